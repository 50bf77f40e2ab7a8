"""One cache of a machine, once its keys are resolved, and whether it could be built."""

from dataclasses import dataclass
from typing import Self

from pkbench.declaration import Value
from pkbench.sizes import format_size


@dataclass(frozen=True)
class Cache:
    """`ways` are those in effect: the number of lines, in a fully associative cache."""

    bytes: int
    line_bytes: int
    ways: int
    replacement: str

    @property
    def sets(self) -> int:
        return self.bytes // self.line_bytes // self.ways

    @classmethod
    def of(cls, size: int, line_bytes: int, ways: Value, replacement: str) -> Self:
        """Raises ValueError if it cannot be indexed. With too few lines, it has only one set."""
        name, line = format_size(size), format_size(line_bytes)
        lines, rest = divmod(size, line_bytes)
        if not lines:
            raise ValueError(f"a {name} cache is smaller than one {line} line")
        if rest:
            raise ValueError(f"a {name} cache is not a whole number of {line} lines")
        count = min(ways, lines) if isinstance(ways, int) else lines
        sets, rest = divmod(lines, count)
        if rest or sets.bit_count() != 1:
            below = count * line_bytes << (sets.bit_length() - 1)
            raise ValueError(
                f"a {name} {ways}-way cache of {line} lines has {lines / count:.6g} sets, which "
                f"is not a power of two; the nearest sizes that work are {format_size(below)} "
                f"and {format_size(2 * below)}"
            )
        if replacement == "plru" and count.bit_count() != 1:
            raise ValueError(f"plru needs a power of two of ways, and a {name} cache has {count}")
        return cls(size, line_bytes, count, replacement)
