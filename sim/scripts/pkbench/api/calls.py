"""What every public function does for its caller: it checks types, and raises only our errors."""

import inspect
import os
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeVar, get_args, get_origin

from pkbench.errors import PkbenchError, PkbenchWarning
from pkbench.userfile import suggestion
from pkbench_analysis.errors import AnalysisError

P = ParamSpec("P")
T = TypeVar("T")
Options = TypeVar("Options")

_TYPE_NAMES = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    os.PathLike: "a path",
    Mapping: "a dict",
    Iterable: "a list",
}


def public(function: Callable[P, T]) -> Callable[P, T]:
    """Whatever would give a command the exit status 2 becomes a PkbenchError."""
    signature = inspect.signature(function)
    *_, last = signature.parameters.values()

    @wraps(function)
    def call(*args: P.args, **keywords: P.kwargs) -> T:
        for name in keywords:
            if name not in signature.parameters and last.kind != last.VAR_KEYWORD:
                hint = suggestion(name, signature.parameters)
                raise PkbenchError(f"unknown keyword {name!r}; {hint}")
        given = signature.bind(*args, **keywords)
        for name, value in given.arguments.items():
            parameter = signature.parameters[name]
            if parameter.kind == parameter.VAR_KEYWORD:
                value.update({key: _checked(key, each, parameter) for key, each in value.items()})
            elif name != "self":
                given.arguments[name] = _checked(name, value, parameter)
        try:
            return function(*given.args, **given.kwargs)
        except AnalysisError as error:
            raise PkbenchError(str(error)) from None
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise PkbenchError(f"{where}{error.strerror or error}") from error

    return call


def public_with(
    options: Callable[P, Options],
) -> Callable[[Callable[[Options], T]], Callable[P, T]]:
    """As `public`, for a function of one dataclass, whose fields become the function's parameters.

    Type checkers and `help` both see those parameters.
    """

    def decorate(function: Callable[[Options], T]) -> Callable[P, T]:
        @wraps(function)
        def call(*args: P.args, **keywords: P.kwargs) -> T:
            return function(options(*args, **keywords))

        gives = function.__annotations__["return"]
        vars(call)["__signature__"] = inspect.signature(options).replace(return_annotation=gives)
        return public(call)

    return decorate


def warn(texts: Iterable[str], category: type[PkbenchWarning] = PkbenchWarning) -> None:
    """Each warning names the line that called the API. A command prints it as a note."""
    frames = enumerate(traceback.walk_stack(inspect.currentframe()), start=1)
    depth = max(n for n, (frame, _) in frames if frame.f_globals.get("__package__") == __package__)
    for text in filter(None, texts):
        warnings.warn(text, category, stacklevel=depth + 1)


def _checked(name: str, given: object, parameter: inspect.Parameter) -> object:
    kinds = alternatives(parameter.annotation)
    value = _plain(given) if kinds.keys() <= {*_TYPE_NAMES, NoneType} else given
    if not _fits(value, parameter.annotation):
        shown = f"a {type(given).__name__}" if "\n" in repr(given) else f"{given!r:.80}"
        raise PkbenchError(
            f"{name} cannot be {shown}; it must be {_described(parameter.annotation)}"
        )
    if isinstance(value, list) and not value and parameter.default is None:
        raise PkbenchError(f"{name} is empty")
    return value


def alternatives(annotation: Any) -> dict[Any, tuple[Any, ...]]:
    """Each class in a union, with its type arguments."""
    members = get_args(annotation) if isinstance(annotation, UnionType) else [annotation]
    return {get_origin(member) or member: get_args(member) for member in members}


def _plain(value: Any) -> object:
    """NumPy's and pandas' values become Python's, and an iterator can then be read twice."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    is_several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return list(map(_plain, value)) if is_several else value


def _fits(value: object, annotation: Any) -> bool:
    kinds = alternatives(annotation)
    if isinstance(value, dict) and Mapping in kinds:
        return all(all(map(_fits, item, kinds[Mapping])) for item in value.items())
    if isinstance(value, list) and Iterable in kinds:
        return all(_fits(each, *kinds[Iterable]) for each in value)
    if isinstance(value, bool):
        return bool in kinds
    single = tuple(kinds.keys() - {Mapping, Iterable})
    return isinstance(value, single) or (isinstance(value, int) and float in kinds)


def _described(annotation: Any) -> str:
    return " or ".join(
        _TYPE_NAMES.get(kind, f"a {kind.__name__}")
        + (f" of ({_described(inner[-1])})" if kind in (Mapping, Iterable) else "")
        for kind, inner in alternatives(annotation).items()
        if kind is not NoneType
    )
