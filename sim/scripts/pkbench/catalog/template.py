"""Filling in the `{variables}` of manifests and library pins."""

import re
from collections.abc import Mapping
from typing import Any

from pkbench.errors import PkbenchError
from pkbench.userfile import fold, suggestion

_VARIABLE = re.compile(r"\{\{(\w+)\}\}|\{ *([A-Za-z_]\w*) *\}")


def fill(value: Any, variables: Mapping[str, Any]) -> Any:
    """`value` with variables replaced in every string inside it. `{{x}}` is a literal `{x}`.

    A string that is one variable and nothing else takes that variable's type.
    """
    if isinstance(value, str):
        if "{" not in value:
            return value
        whole = _VARIABLE.fullmatch(value)
        if whole:
            return _value_of(whole, variables)
        return _VARIABLE.sub(lambda match: str(_value_of(match, variables)), value)
    if isinstance(value, dict):
        return {key: fill(item, variables) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [fill(item, variables) for item in value]
    return value


def _value_of(match: re.Match[str], variables: Mapping[str, Any]) -> Any:
    if match[1]:
        return f"{{{match[1]}}}"
    if match[2] in variables:
        return variables[match[2]]
    for name, value in variables.items():
        if fold(name) == fold(match[2]):
            return value
    if fold(match[2]) == "seed":
        raise PkbenchError(f"{match[0]} works only in args, since one build serves every seed")
    hint = f"; {suggestion(match[2], variables)}" if variables else ""
    raise PkbenchError(f"unknown variable {match[0]}{hint}")
