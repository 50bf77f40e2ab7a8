"""Machine files: the shipped ones, by name, and users' own."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from pkbench import userfile
from pkbench.errors import PkbenchError
from pkbench.machine.model import Machine, by_machine_key
from pkbench.machine.plugin import Plugin
from pkbench.paths import CONFIGS
from pkbench.targets import DEFAULT_CORE

# It has a value for every key of format 1, so every other machine starts from it.
_BASE = CONFIGS / f"{DEFAULT_CORE}.toml"


def shipped_machines() -> dict[str, Path]:
    return {path.stem: path for path in (_BASE, *sorted(CONFIGS.glob("machines/*.toml")))}


def machine_path(name_or_path: str | Path, folder: Path = Path()) -> Path:
    """A file, relative to `folder`, or else the shipped machine of that name."""
    path = folder / Path(name_or_path).expanduser()
    name, shipped = str(name_or_path).strip().lower(), shipped_machines()
    if path.is_file() or path.suffix == ".toml" or "/" in name:
        return path
    if name not in shipped:
        hint = userfile.suggestion(name, shipped)
        raise PkbenchError(f"{str(name_or_path)!r} is neither a machine nor a file; {hint}")
    return shipped[name]


def load_machine(
    path: Path | None = None, settings: Mapping[str, object] = {}, plugins: Sequence[Plugin] = ()
) -> Machine:
    """xscale.toml, then the keys that `path` gives, then `settings`.

    A user's file may give only the keys that it changes. Its name defaults to its file's.
    """
    machine = _relabelled(_base(), plugins=tuple(plugins)) if plugins else _base()
    if path is not None:
        name, table = read_machine_file(path, plugins)
        try:
            machine = _relabelled(machine, name=name).with_values(table)
            machine = _relabelled(machine, replaced_values=())
        except PkbenchError as error:
            raise PkbenchError(f"{path}: {error}") from error
    return machine.with_values(settings) if settings else machine


def read_machine_file(
    path: Path, plugins: Sequence[Plugin] = ()
) -> tuple[object, dict[str, object]]:
    """The machine's name, and the keys that the file itself sets."""
    table = userfile.read_toml(path)
    names = [table.pop(key) for key in list(table) if userfile.fold(key) == "name"]
    try:
        if len(names) > 1:
            raise PkbenchError("name is given twice")
        if not (settings := by_machine_key(table, plugins)):
            raise PkbenchError("the file sets no machine key")
    except PkbenchError as error:
        raise PkbenchError(f"{path}: {error}") from error
    return names[0] if names else path.stem, settings


def _relabelled(machine: Machine, **fields: object) -> Machine:
    table = {name: getattr(machine, name) for name in Machine.model_fields}
    return userfile.validate(table | fields, Machine)


@cache
def _base() -> Machine:
    return userfile.load_toml(_BASE, Machine)
