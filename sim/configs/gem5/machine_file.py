"""The machine file as gem5's embedded Python reads it, and the values that gem5 cannot honour.

gem5's interpreter has none of pkbench's dependencies, so this uses the standard library alone.
"""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

DEFAULT = Path(__file__).resolve().parents[1] / "xscale.toml"
PAGE_BYTES = 4096

# MinorCPU's stages are each at least one cycle long, which puts a floor under these keys.
FLOORS = {"core.fetch_ahead": 4, "pipeline.load_use_cycles": 2, "pipeline.mispredict_cycles": 5}
_ALWAYS_ONE = (
    "core.fetch_width",
    "core.issue_width",
    "core.int_alus",
    "core.int_multipliers",
    "l1.hit_cycles",
)
_WORDS = {"l1.ways": ("full",), "l1.replacement": ("fifo", "lru", "random")}
_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20}


def load(path: Path | None, settings: list[str]) -> dict[str, Any]:
    """The machine by dotted key. A JSON file is a whole machine; a TOML file may be part of one."""
    if path is not None and path.suffix == ".json":
        machine = _flatten(json.loads(path.read_text(encoding="utf-8-sig")))
        changes = {}
    else:
        machine = _read_toml(DEFAULT)
        changes = _read_toml(path) if path is not None else {}
    for setting in settings:
        key, _, value = setting.partition("=")
        changes[_fold(key)] = value
    for key in changes:
        if key not in machine:
            raise ValueError(f"unknown machine key {key!r}")
    machine = {key: _value(key, value) for key, value in {**machine, **changes}.items()}
    for key in _ALWAYS_ONE:
        if machine[key] != 1:
            raise ValueError(f"{key} must be 1, not {machine[key]}")
    return machine


def ways(machine: dict[str, Any], size_bytes: int) -> int:
    lines: int = size_bytes // machine["l1.line_bytes"]
    return lines if machine["l1.ways"] == "full" else int(min(machine["l1.ways"], lines))


def miss_penalty_cycles(machine: dict[str, Any]) -> int:
    beats = machine["l1.line_bytes"] // machine["memory.bus_bytes"]
    return int(machine["memory.latency"] + machine["memory.beat_cycles"] * (beats - 1))


def realised(machine: dict[str, Any], key: str) -> int:
    """The value nearest to the machine's that MinorCPU can take."""
    return int(max(machine[key], FLOORS[key]))


def notes(machine: dict[str, Any], btb_has_ways: bool) -> list[str]:
    """One sentence for each value that gem5 cannot honour."""
    tlb = ", ".join(f"{key} = {value}" for key, value in machine.items() if key.startswith("tlb."))
    found = [f"gem5 cannot honour {tlb}: its syscall-emulation mode has no TLB"]
    found += [
        f"gem5 cannot honour {key} = {machine[key]}: MinorCPU's least is {floor}, which it uses"
        for key, floor in FLOORS.items()
        if machine[key] < floor
    ]
    if machine["predictor.btb_ways"] > 1 and not btb_has_ways:
        found.append(
            f"gem5 cannot honour predictor.btb_ways = {machine['predictor.btb_ways']}: "
            "this version's BTB is direct-mapped"
        )
    if machine["l1.replacement"] == "random":
        found.append(
            f"gem5 cannot honour l1.random_seed = {machine['l1.random_seed']}: "
            "it picks victims with its own generator and seed"
        )
    sizes = (machine["l1.icache_bytes"], machine["l1.dcache_bytes"])
    if any(size // ways(machine, size) > PAGE_BYTES for size in sizes):
        found.append(
            "gem5's caches see physical addresses, so where a way is larger than a 4 KB page "
            "its conflict misses may differ from the built-in engine's"
        )
    return found


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        import tomllib
    except ImportError:
        raise ValueError("this gem5's Python is older than 3.11; give a JSON machine") from None
    try:
        data = path.read_bytes()
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        return _flatten(tomllib.loads("\n".join(text.splitlines())))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _flatten(table: dict[str, Any]) -> dict[str, Any]:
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
    if text in _WORDS.get(key, ()):
        return text
    number = re.fullmatch(r"([0-9]+) *(?:([km])i?)?b?", text)
    if number is None or key == "l1.replacement":
        raise ValueError(f"{key} cannot be {typed!r}")
    return int(number[1]) * _UNITS[number[2] or ""]
