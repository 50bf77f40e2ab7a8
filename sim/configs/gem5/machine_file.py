"""The machine file as gem5's embedded Python reads it.

gem5's interpreter has none of pkbench's dependencies, so this uses the standard library alone.
"""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

DEFAULT = Path(__file__).resolve().parents[1] / "xscale.toml"
SIDES = ("icache", "dcache")

# The keys that xscale.toml leaves out. A side's None stands for the value of the same key of `l1`.
_EACH_SIDE = {
    "ways": None,
    "line_bytes": None,
    "replacement": None,
    "prefetch": "none",
    "prefetch_degree": 1,
    "victim_lines": 0,
}
OPTIONAL = {
    "core.model": "xscale",
    **{f"{side}.{field}": value for side in SIDES for field, value in _EACH_SIDE.items()},
    "dcache.write": "back",
    "dcache.allocate": "write",
    "dcache.write_buffer_entries": 0,
    "l2.bytes": 0,
    "l2.ways": 8,
    "l2.hit_cycles": 8,
    "scratchpad.bytes": 0,
    "scratchpad.holds": "auto",
}
_WORD_FIELDS = ("replacement", "prefetch", "write", "allocate", "holds")
_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20}


def load(path: Path | None, settings: list[str]) -> dict[str, Any]:
    """The machine by dotted key. A JSON file is a whole machine; a TOML file may be part of one."""
    if path is not None and path.suffix == ".json":
        given = flatten(json.loads(path.read_text(encoding="utf-8-sig")))
    else:
        given = {**_read_toml(DEFAULT), **(_read_toml(path) if path is not None else {})}
    for setting in settings:
        key, _, value = setting.partition("=")
        given[_fold(key)] = value
    return complete(given)


def complete(given: dict[str, Any]) -> dict[str, Any]:
    """With a value for each key that was left out. A key that is not known here stays as given."""
    machine = {**OPTIONAL, **{key: _value(key, value) for key, value in given.items()}}
    for key, value in machine.items():
        if value is None:
            machine[key] = machine.get(f"l1.{key.partition('.')[2]}")
    return machine


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        import tomllib
    except ImportError:
        raise ValueError("this gem5's Python is older than 3.11; give a JSON machine") from None
    try:
        data = path.read_bytes()
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        return flatten(tomllib.loads("\n".join(text.splitlines())))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def flatten(table: dict[str, Any]) -> dict[str, Any]:
    flat = {}
    for name, value in table.items():
        if isinstance(value, dict):
            flat.update({f"{_fold(name)}.{_fold(key)}": item for key, item in value.items()})
        elif _fold(name) == "format":
            if value != 1:
                raise ValueError(f"format {value!r} is not one that this script reads")
        elif _fold(name) != "name":
            flat[_fold(name)] = value
    if not flat:
        raise ValueError("the file sets no machine key")
    return flat


def _fold(word: str) -> str:
    return word.strip().lower().replace("-", "_")


def _value(key: str, typed: object) -> int | str:
    text = str(typed).strip().lower()
    number = re.fullmatch(r"([0-9]+) *(?:([km])i?)?b?", text)
    if number is None or key.rpartition(".")[2] in _WORD_FIELDS:
        return text
    return int(number[1]) * _UNITS[number[2] or ""]
