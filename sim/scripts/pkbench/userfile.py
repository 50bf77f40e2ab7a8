"""Reading the text and TOML files that users write, with errors that name the line or the key."""

import difflib
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import webencodings

from pkbench.errors import PkbenchError
from pkbench.sizes import format_size

# pydantic alone takes most of the time that `pkbench list` is allowed, so it loads on first use.
if TYPE_CHECKING:
    from pydantic import BaseModel, ValidationError

MAX_TEXT_BYTES = 1 << 20
FORMAT = 1

ModelT = TypeVar("ModelT", bound="BaseModel")


_read: ContextVar[set[Path] | None] = ContextVar("read", default=None)


@contextmanager
def noting_reads(paths: set[Path]) -> Iterator[None]:
    """Meanwhile, each file that this module reads is added to `paths`."""
    token = _read.set(paths)
    try:
        yield
    finally:
        _read.reset(token)


def read_bytes(path: Path, limit_bytes: int) -> bytes:
    """A file's content. Never reads past the limit, so an endless file is refused too."""
    try:
        with path.open("rb") as file:
            data = file.read(limit_bytes + 1)
    except OSError as error:
        raise PkbenchError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > limit_bytes:
        raise PkbenchError(f"{path} is larger than the limit of {format_size(limit_bytes)}")
    if (paths := _read.get()) is not None:
        paths.add(path.absolute())
    return data


def read_text(path: Path, limit_bytes: int = MAX_TEXT_BYTES) -> str:
    """A file's text, with no byte-order mark, and every line ended by a line feed."""
    data = read_bytes(path, limit_bytes)
    try:
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PkbenchError(f"{path}: line {line} is not UTF-8 text; save it as UTF-8") from error
    if "\0" in text:
        raise PkbenchError(f"{path} is not UTF-8 text: it holds NUL bytes; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file's table, less its `format` version, which must be one that we read."""
    # With a last line feed, an error on the last line has a line number too.
    text = read_text(path) + "\n"
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise PkbenchError(f"{path}: {_explain_syntax(str(error), text)}") from error
    except (RecursionError, ValueError) as error:
        raise PkbenchError(f"{path}: a value is too long or nested too deeply") from error
    for key in [key for key in table if fold(key) == "format"]:
        version = str(table.pop(key)).strip()
        if version != str(FORMAT):
            raise PkbenchError(
                f"{path} has format {version}, but this pkbench reads format {FORMAT}; "
                "a newer file needs a newer pkbench"
            )
    return table


def load_toml(path: Path, model: type[ModelT]) -> ModelT:
    """A TOML file as a model. See `validate`."""
    table = read_toml(path)
    try:
        return validate(table, model)
    except PkbenchError as error:
        raise PkbenchError(f"{path}: {error}") from error


def validate(table: Mapping[str, Any], model: type[ModelT]) -> ModelT:
    """A table as a model.

    Field names and Literal choices match in any case. The keys of a dict field are the user's own
    names, and are kept as written. An unknown key is always an error.
    """
    from pydantic import ValidationError

    try:
        return model.model_validate(_respell(table, model, ""))
    except ValidationError as error:
        raise PkbenchError(_explain_invalid(error)) from error


@lru_cache(maxsize=4096)
def fold(key: str) -> str:
    """The form in which two spellings of one key are equal."""
    return re.sub(r"[-\s]+", "_", key.strip().lower())


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or else all of them."""
    by_fold = {fold(name): name for name in known}
    close = difflib.get_close_matches(fold(word)[:100], by_fold, n=1, cutoff=0.7)
    close = close or [name for name in by_fold if len(word) > 2 and fold(word) in name][:3]
    if close:
        return f"did you mean {' or '.join(by_fold[name] for name in close)}?"
    names = list(by_fold.values())
    return f"choose from {', '.join(names[:30])}{', ...' if len(names) > 30 else ''}"


def _alternatives(annotation: Any) -> list[Any]:
    origin = get_origin(annotation)
    if origin is Annotated:
        return _alternatives(get_args(annotation)[0])
    if origin in (Union, UnionType):
        return [kind for member in get_args(annotation) for kind in _alternatives(member)]
    return [annotation]


def _respell(value: Any, annotation: Any, where: str) -> Any:
    """`value` with its keys and choices spelt as the annotation spells them."""
    if not isinstance(value, str | bool | list | Mapping):
        return value
    kinds = _alternatives(annotation)
    for kind in kinds:
        origin, arguments = get_origin(kind), get_args(kind)
        if origin is Literal:
            for choice in arguments:
                if isinstance(value, str) and fold(str(choice)) == fold(value):
                    return choice
        elif isinstance(value, Mapping) and origin in (dict, Mapping):
            return {k: _respell(v, arguments[1], f"{where}{k}.") for k, v in value.items()}
        elif isinstance(value, list) and (origin is list or arguments[1:] == (...,)):
            return [_respell(v, arguments[0], f"{where}{n}.") for n, v in enumerate(value, 1)]
        elif isinstance(value, Mapping) and hasattr(kind, "model_fields"):
            return _respell_fields(value, kind, where)
    if isinstance(value, bool) and bool not in kinds and int in kinds:
        raise PkbenchError(f"{where[:-1]} must be a number, not {str(value).lower()}")
    return value


def _respell_fields(
    table: Mapping[str, Any], model: "type[BaseModel]", where: str
) -> dict[str, Any]:
    fields, names = _fields_of(model)
    respelt: dict[str, Any] = {}
    for key, value in table.items():
        name = names.get(fold(key))
        if name is None:
            raise PkbenchError(f"unknown key {where + key!r}; {suggestion(key, fields)}")
        if name in respelt:
            raise PkbenchError(f"{where}{name} is given twice")
        respelt[name] = _respell(value, fields[name], f"{where}{name}.")
    return respelt


@cache
def _fields_of(model: "type[BaseModel]") -> tuple[dict[str, Any], dict[str, str]]:
    """Each field's annotation by its name, and each name by its folded form."""
    fields = {field.alias or name: field.annotation for name, field in model.model_fields.items()}
    return fields, {fold(name): name for name in fields}


def _explain_invalid(error: "ValidationError") -> str:
    first = error.errors(include_url=False)[0]
    # pydantic adds the type that it tried to the location of a union's error.
    parts = [
        str(part + 1) if isinstance(part, int) else part
        for part in first["loc"]
        if isinstance(part, int) or not re.search(r"\[|^(str|int|bool|float|constrained-.*)$", part)
    ]
    key = ".".join(parts)
    if first["type"] == "missing":
        return f"{key} is missing"
    if first["type"] == "value_error":
        reason = str(first["ctx"]["error"])
        return f"{key}: {reason}" if key else reason
    reason = first["msg"].removeprefix("Input ").replace("valid tuple", "valid list")
    return f"{key} = {first['input']!r:.80}: {reason}"


def _explain_syntax(message: str, text: str) -> str:
    position = re.search(r" \(at line (\d+), column \d+\)$", message)
    if not position:
        return f"not valid TOML: {message}"
    line = text.split("\n")[int(position[1]) - 1].strip(" \t")
    hint = ""
    if re.search(r"[\u2018\u2019\u201c\u201d\u00a0\u200b\ufeff]", line):
        hint = "; retype its curly quotes or invisible spaces as plain ones"
    elif re.search(r"=\s*(True|TRUE|False|FALSE)\b", line):
        hint = "; write true and false in lower case"
    elif "overwrite" in message or "twice" in message:
        hint = "; it is given twice"
    elif re.search(r"=[\s\[]*[^\"'\s\[]", line):
        hint = '; text, sizes and ranges need quotes, like "32KB"'
    reason = message[: position.start()]
    return f"line {position[1]} is not valid TOML ({reason}): {line[:100]!r}{hint}"
