"""Options as the flags that would give them, which is how a database records a command."""

import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path

from pkbench.api.calls import warn
from pkbench.api.values import listed
from pkbench.bundle.recording import Recorder
from pkbench.errors import PkbenchError

_FLAG_OF = {"workloads": "workload", "further": "baseline"}
_NOT_FLAGS = ("quiet",)


def recorder(command: str, given: Mapping[str, object]) -> Recorder:
    """`given` are a command's parameters: dataclasses of options, and single ones."""
    values: dict[str, object] = {}
    for name, value in given.items():
        own = (
            {f.name: getattr(value, f.name) for f in fields(value)} if is_dataclass(value) else None
        )
        values |= own or {name: value}
    flags: dict[str, list[str]] = {} if values.pop("notes", True) else {"no-notes": []}
    for name, value in values.items():
        if name not in _NOT_FLAGS and value is not False and listed(value):
            flag = _FLAG_OF.get(name, name).replace("_", "-")
            flags.setdefault(flag, []).extend([] if value is True else _texts(name, value))
    return Recorder(command, flags)


def _texts(name: str, value: object) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{key}={','.join(_texts(key, each))}" for key, each in value.items()]
    texts = [os.fspath(e) if isinstance(e, os.PathLike) else str(e) for e in listed(value)]
    is_words = name in ("args", "cflags") and not isinstance(value, str)
    return [shlex.join(texts)] if is_words else texts


@contextmanager
def drawing(command: str, given: Mapping[str, object], db: Path) -> Iterator[None]:
    """If the command inside this succeeds, a bundle of the database will repeat it."""
    record = recorder(command, given)
    with record.watching():
        yield
    try:
        record.keep_drawing(db)
    except PkbenchError as error:
        warn([f"a bundle will not have this command: {error}"])
