"""Flags that several commands share, declared once as the fields of a dataclass."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from typing import Any


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it, with each dataclass parameter spread into its fields."""

    def flattened(**flags: Any) -> None:
        _call(command, flags)

    flat = [each.replace(kind=each.KEYWORD_ONLY) for each in _flags(command)]
    vars(flattened)["__signature__"] = inspect.Signature(flat)
    flattened.__annotations__ = {each.name: each.annotation for each in flat}
    return flattened


def _flags(function: Any) -> Iterator[inspect.Parameter]:
    for each in inspect.signature(function).parameters.values():
        yield from _flags(each.annotation) if is_dataclass(each.annotation) else [each]


def _call(function: Any, flags: dict[str, Any]) -> object:
    return function(
        **{
            name: _call(each.annotation, flags) if is_dataclass(each.annotation) else flags[name]
            for name, each in inspect.signature(function).parameters.items()
        }
    )
