"""A guest's input files.

A manifest's `make = "module.function"` names a function of this package that takes
`(params, seed)` and returns the file's bytes, the same on every host.
"""

from collections.abc import Callable, Mapping
from typing import Any

from pkbench.catalog import functions
from pkbench.catalog.workload import MAX_INPUT_BYTES, InputFile
from pkbench.errors import RunError
from pkbench.userfile import read_bytes

Maker = Callable[[Mapping[str, Any], int], bytes]


def resolve(name: str) -> Maker:
    return functions.resolve(__name__, name)


def content(file: InputFile, params: Mapping[str, Any], seed: int) -> bytes:
    """An input's bytes. `params` are the workload's; the file's own take precedence."""
    if file.make:
        try:
            return resolve(file.make)({**params, **file.params}, seed)
        except (KeyError, ValueError) as error:
            raise RunError(f"{file.make} cannot make {file.name}: {error!r}") from error
    if file.path:
        return read_bytes(file.path, MAX_INPUT_BYTES)
    return file.content or b""
