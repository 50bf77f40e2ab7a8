"""The simulated machine, as both backends read it. Every Machine is one that could be built."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from pkbench import userfile
from pkbench.errors import PkbenchError
from pkbench.paths import CONFIGS
from pkbench.sizes import format_size, parse_count, parse_size

MAX_CACHE_BYTES = 16 << 20
MAX_MISS_PENALTY_CYCLES = 10_000


def _between(
    low: int, high: int, *, size: bool = False, power_of_two: bool = False, word: str | None = None
) -> BeforeValidator:
    """Reads a number as typed, and keeps it within bounds. `word` is allowed in its place."""
    parse, show = (parse_size, format_size) if size else (parse_count, str)
    wanted = "a power of two" if power_of_two else "a size" if size else "a whole number"
    wanted += f" from {show(low)} to {show(high)}" + (f', or "{word}"' if word else "")

    def read(value: Any) -> int | str:
        if word is not None and value == word:
            return word
        try:
            number = value if type(value) is int else parse(str(value))
        except PkbenchError:
            raise ValueError(f"must be {wanted}, not {value!r:.80}") from None
        if not low <= number <= high or (power_of_two and number.bit_count() != 1):
            raise ValueError(f"must be {wanted}, not {show(number)}")
        return number

    return BeforeValidator(read)


_CacheBytes = Annotated[int, _between(16, MAX_CACHE_BYTES, size=True)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


class Core(_Section):
    fetch_ahead: Annotated[int, _between(0, 16)]
    fetch_width: Literal[1]
    issue_width: Literal[1]
    int_alus: Literal[1]
    int_multipliers: Literal[1]


class Pipeline(_Section):
    load_use_cycles: Annotated[int, _between(1, 32)]
    multiply_cycles: Annotated[int, _between(1, 32)]
    mispredict_cycles: Annotated[int, _between(0, 64)]


class Predictor(_Section):
    counters: Annotated[int, _between(1, 1 << 20, power_of_two=True)]
    btb_entries: Annotated[int, _between(1, 1 << 16, power_of_two=True)]
    btb_ways: Annotated[int, _between(1, 1 << 16, power_of_two=True)]

    @model_validator(mode="after")
    def _has_a_set(self) -> Self:
        if self.btb_ways > self.btb_entries:
            raise ValueError(f"a BTB of {self.btb_entries} entries cannot be {self.btb_ways}-way")
        return self


class Tlb(_Section):
    entries: Annotated[int, _between(1, 4096)]
    page_bytes: Annotated[int, _between(1 << 10, 16 << 20, size=True, power_of_two=True)]
    miss_cycles: Annotated[int, _between(0, MAX_MISS_PENALTY_CYCLES)]


class L1(_Section):
    icache_bytes: _CacheBytes
    dcache_bytes: _CacheBytes
    ways: Annotated[int | Literal["full"], _between(1, MAX_CACHE_BYTES // 16, word="full")]
    line_bytes: Annotated[int, _between(16, 128, size=True, power_of_two=True)]
    hit_cycles: Literal[1]
    replacement: Literal["fifo", "lru", "random"]
    random_seed: Annotated[int, _between(0, 2**32 - 1)]

    def ways_of(self, size_bytes: int) -> int:
        """A cache with fewer lines than `ways` is fully associative."""
        lines = size_bytes // self.line_bytes
        return lines if self.ways == "full" else min(self.ways, lines)

    @model_validator(mode="after")
    def _can_be_indexed(self) -> Self:
        for size in (self.icache_bytes, self.dcache_bytes):
            name, line = format_size(size), format_size(self.line_bytes)
            if size < self.line_bytes:
                raise ValueError(f"a {name} cache is smaller than one {line} line")
            if size % self.line_bytes:
                raise ValueError(f"a {name} cache is not a whole number of {line} lines")
            set_bytes = self.ways_of(size) * self.line_bytes
            sets, rest = divmod(size, set_bytes)
            if rest or sets.bit_count() != 1:
                below = set_bytes << (sets.bit_length() - 1)
                raise ValueError(
                    f"a {name} {self.ways}-way cache of {line} lines has {size / set_bytes:.6g} "
                    "sets, which is not a power of two; the nearest sizes that work are "
                    f"{format_size(below)} and {format_size(2 * below)}"
                )
        return self


class Memory(_Section):
    latency: Annotated[int, _between(0, MAX_MISS_PENALTY_CYCLES)]
    bus_bytes: Annotated[int, _between(1, 128, size=True, power_of_two=True)]
    beat_cycles: Annotated[int, _between(0, 1000)]


class Machine(_Section):
    name: Annotated[str, Field(min_length=1, max_length=200)]
    core: Core
    pipeline: Pipeline
    predictor: Predictor
    tlb: Tlb
    l1: L1
    memory: Memory

    @property
    def miss_penalty_cycles(self) -> int:
        beats = self.l1.line_bytes // self.memory.bus_bytes
        return self.memory.latency + self.memory.beat_cycles * (beats - 1)

    @property
    def id(self) -> str:
        """A digest of every value but the name."""
        values = json.dumps(self.model_dump(exclude={"name"}), sort_keys=True)
        return hashlib.sha256(values.encode()).hexdigest()[:16]

    def value(self, key: str) -> int | str:
        """The value of one of `machine_keys()`."""
        section, field = key.split(".")
        value: int | str = getattr(getattr(self, section), field)
        return value

    def with_values(self, settings: Mapping[str, object]) -> "Machine":
        """This machine with some dotted keys changed. Keys and values may be as typed."""
        # A section that does not change is shared, and is not validated again.
        table = vars(self).copy()
        for key, value in by_machine_key(settings).items():
            section, field = key.split(".")
            table[section] = dict(table[section]) | {field: value}
        return userfile.validate(table, Machine)

    @model_validator(mode="after")
    def _can_fill_a_line(self) -> Self:
        if self.memory.bus_bytes > self.l1.line_bytes:
            raise ValueError(
                f"memory.bus_bytes ({self.memory.bus_bytes}) is wider than "
                f"l1.line_bytes ({self.l1.line_bytes})"
            )
        if self.miss_penalty_cycles > MAX_MISS_PENALTY_CYCLES:
            raise ValueError(
                f"memory.latency and memory.beat_cycles give a miss penalty of "
                f"{self.miss_penalty_cycles} cycles; the limit is {MAX_MISS_PENALTY_CYCLES}"
            )
        return self


@cache
def machine_keys() -> tuple[str, ...]:
    """Every dotted key, in the machine file's order."""
    return tuple(
        f"{section}.{key}"
        for section, field in Machine.model_fields.items()
        for key in getattr(field.annotation, "model_fields", ())
    )


@cache
def machine_key(typed: str) -> str:
    """The dotted key that `typed` spells, in any case."""
    key = ".".join(userfile.fold(part) for part in typed.split("."))
    if key in machine_keys():
        return key
    elsewhere = [known for known in machine_keys() if known.endswith("." + key.split(".")[-1])]
    hint = userfile.suggestion(elsewhere[0] if elsewhere else key, machine_keys())
    raise PkbenchError(f"unknown machine key {typed.strip()!r}; {hint}")


def by_machine_key(table: Mapping[str, object]) -> dict[str, object]:
    """A table of sections, of dotted keys or of both, as one flat table of machine keys."""
    flat: dict[str, object] = {}
    for typed, value in _flatten(table, ""):
        key = machine_key(typed)
        if key in flat:
            raise PkbenchError(f"{key} is given twice")
        flat[key] = value
    return flat


def load_machine(path: Path | None = None, settings: Mapping[str, object] = {}) -> Machine:
    """xscale.toml, then the keys that `path` gives, then `settings`.

    A user's file may give only the keys that it changes. Its name defaults to its file's.
    """
    machine = _xscale()
    if path is not None:
        table = userfile.read_toml(path)
        names = [table.pop(key) for key in list(table) if userfile.fold(key) == "name"]
        try:
            if len(names) > 1:
                raise PkbenchError("name is given twice")
            if not by_machine_key(table):
                raise PkbenchError("the file sets no machine key")
            named = machine.model_dump() | {"name": names[0] if names else path.stem}
            machine = userfile.validate(named, Machine).with_values(table)
        except PkbenchError as error:
            raise PkbenchError(f"{path}: {error}") from error
    return machine.with_values(settings) if settings else machine


@cache
def _xscale() -> Machine:
    return userfile.load_toml(CONFIGS / "xscale.toml", Machine)


def _flatten(table: Mapping[str, object], prefix: str) -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, Mapping) and not prefix:
            yield from _flatten(value, f"{key}.")
        else:
            yield prefix + key, value
