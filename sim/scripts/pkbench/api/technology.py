"""The table of energy and area that a user names: a shipped one, or their own file."""

import os
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from pkbench import userfile
from pkbench.api.calls import public
from pkbench.api.values import File
from pkbench.errors import PkbenchError
from pkbench.sizes import parse_size
from pkbench_analysis.energy.technology import (
    KINDS,
    Cost,
    Technology,
    applied,
    arrays_of,
    over_base,
    shipped,
    shipped_names,
)

_Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)] | None
_Count = Annotated[int, Field(gt=0)]
_Size = Annotated[_Count, BeforeValidator(lambda typed: parse_size(str(typed)))]
_SCALARS = ("clock_mhz", "memory_read_pj_per_byte", "memory_write_pj_per_byte")


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _no_truth_for_a_number(cls, typed: object) -> object:
        for key, value in typed.items() if isinstance(typed, dict) else ():
            if isinstance(value, bool) and key not in ("refused", "same_technology"):
                raise ValueError(f"{key} cannot be {str(value).lower()}")
        return typed


class _Array(_Table):
    read_pj: _Amount = None
    write_pj: _Amount = None
    leakage_mw: _Amount = None
    area_mm2: _Amount = None
    refused: bool = False

    @model_validator(mode="after")
    def _whole(self) -> Self:
        for key in Cost._fields:
            if self.refused == (getattr(self, key) is not None):
                raise ValueError(
                    f"{key} cannot go with refused" if self.refused else f"{key} is missing"
                )
        return self


class _Ram(_Array):
    bytes: _Size


class _Cache(_Ram):
    ways: _Count
    line_bytes: _Size


class _Cam(_Array):
    entries: _Count


class _File(_Table):
    base: str | None = None
    same_technology: bool = False
    description: str = ""
    clock_mhz: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    memory_read_pj_per_byte: _Amount = None
    memory_write_pj_per_byte: _Amount = None
    l1: tuple[_Cache, ...] = ()
    l2: tuple[_Cache, ...] = ()
    ram: tuple[_Ram, ...] = ()
    cam: tuple[_Cam, ...] = ()


@public
def energy(table: File) -> AbstractContextManager[None]:
    """`with api.energy("45nm-hp"):` prices energy and area as `--energy` does."""
    return applied(load_technology(os.fspath(table)))


def load_technology(name_or_path: str | Path) -> Technology:
    path = Path(name_or_path).expanduser()
    if not path.is_file() and not path.suffix and len(path.parts) == 1:
        return _shipped(str(name_or_path))
    file = userfile.load_toml(path, _File)
    try:
        return _technology(file, path.name)
    except PkbenchError as error:
        raise PkbenchError(f"{path}: {error}") from error


def _shipped(typed: str) -> Technology:
    names = {userfile.fold(name): name for name in shipped_names()}
    if userfile.fold(typed) not in names:
        raise PkbenchError(
            f"{typed!r} is not a shipped table of energy ({', '.join(names.values())}); "
            "`pkbench cacti` makes others"
        )
    return shipped(names[userfile.fold(typed)])


def _technology(file: _File, file_name: str) -> Technology:
    if not file.model_fields_set:
        raise PkbenchError("the file sets nothing")
    values = file.model_dump()
    for kind, keys in KINDS.items():
        shapes = [", ".join(f"{key} = {entry[key]}" for key in keys) for entry in values[kind]]
        if twice := [shape for shape in shapes if shapes.count(shape) > 1]:
            raise PkbenchError(f"the {kind} with {twice[0]} is given twice")
    arrays = arrays_of(values)
    scalars = {key: values[key] for key in _SCALARS if values[key] is not None}
    own = file.description or f"the table {file_name}"
    if file.base is None:
        if absent := [key for key in _SCALARS if key not in scalars]:
            raise PkbenchError(f'{absent[0]} is missing; give it, or a base such as "90nm-lstp"')
        return Technology(own, **scalars, arrays=arrays)
    base = replace(_shipped(file.base), **scalars)
    return over_base(base, own, arrays, same_technology=file.same_technology)
