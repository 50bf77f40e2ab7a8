"""Flags that several commands share, declared once as the fields of a dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it, with each dataclass parameter spread into its fields."""
    groups: dict[str, tuple[Callable[..., Any], list[str]]] = {}
    flat: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation) and callable(parameter.annotation):
            members = inspect.signature(parameter.annotation).parameters
            groups[name] = (parameter.annotation, list(members))
            flat += members.values()
        else:
            flat.append(parameter)

    def flattened(**flags: Any) -> None:
        for name, (group, members) in groups.items():
            flags[name] = group(**{member: flags.pop(member) for member in members})
        command(**flags)

    signature = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])
    vars(flattened)["__signature__"] = signature
    flattened.__annotations__ = {each.name: each.annotation for each in flat}
    return flattened
