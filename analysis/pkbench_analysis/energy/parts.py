"""What a cache or scratchpad costs: a table's own entry, or a composition of its RAMs and CAMs."""

import math
from dataclasses import dataclass

from pkbench_analysis.energy.technology import Arrays, Cost, Shape

WORD_BYTES = 4
# CACTI reads every way's data at once, which no cache with more ways than this does.
MOST_WAYS_READ_AT_ONCE = 8
# CACTI's smallest arrays.
LEAST_RAM_BYTES, LEAST_CAM_ENTRIES = 128, 16
# A cache with shorter lines, as a narrow flash has, is composed unless a table gives it.
LEAST_LINE_BYTES = 16

CAM_TAGS = "a CAM of tags for each set, of which one is searched, and a data RAM"
RAM_TAGS = "a tag RAM, read once for each way, and a data RAM"


class Unpriced(Exception):
    """The table has no cost for this shape."""

    def __init__(self, shape: Shape, *, refused: bool) -> None:
        self.shape, self.refused = shape, refused


@dataclass(frozen=True)
class Part:
    """An access is one search of the tags, then `accesses_per_line` reads or writes for a line.

    `search_pj` is 0 where those include the tags. `composed` says how, if the part is.
    """

    read_pj: float
    write_pj: float
    leakage_mw: float
    area_mm2: float
    accesses_per_line: int = 1
    search_pj: float = 0
    tag_write_pj: float = 0
    composed: str = ""

    @property
    def line_read_pj(self) -> float:
        return self.accesses_per_line * self.read_pj

    @property
    def line_write_pj(self) -> float:
        return self.accesses_per_line * self.write_pj + self.tag_write_pj


ABSENT = Part(0, 0, 0, 0)


def l1(arrays: Arrays, size_bytes: int, ways: int, line_bytes: int) -> Part:
    """A victim cache is one too, with a single set."""
    shape, words = ("l1", (size_bytes, ways, line_bytes)), line_bytes // WORD_BYTES
    sets = size_bytes // line_bytes // ways
    has_cam = ways > MOST_WAYS_READ_AT_ONCE or sets == 1
    is_composed = has_cam or line_bytes < LEAST_LINE_BYTES
    if whole := arrays.get(shape) if is_composed else _tried(arrays, shape):
        return Part(*whole, accesses_per_line=words)
    data = _at_least(arrays, "ram", size_bytes, LEAST_RAM_BYTES)
    if has_cam:
        tags, copies, reads = _at_least(arrays, "cam", ways, LEAST_CAM_ENTRIES), sets, 1
    else:
        tags = _at_least(arrays, "ram", sets * ways * WORD_BYTES, LEAST_RAM_BYTES)
        copies, reads = 1, ways
    return Part(
        data.read_pj,
        data.write_pj,
        data.leakage_mw + copies * tags.leakage_mw,
        data.area_mm2 + copies * tags.area_mm2,
        accesses_per_line=words,
        search_pj=reads * tags.read_pj,
        tag_write_pj=tags.write_pj,
        composed=CAM_TAGS if has_cam else RAM_TAGS,
    )


def l2(arrays: Arrays, size_bytes: int, ways: int, line_bytes: int) -> Part:
    return Part(*_cost(arrays, ("l2", (size_bytes, ways, line_bytes))))


def scratchpad(arrays: Arrays, size_bytes: int) -> Part:
    return Part(*_at_least(arrays, "ram", size_bytes, LEAST_RAM_BYTES))


def storage(arrays: Arrays, size_bytes: float) -> Part:
    """A RAM of the next size that is a power of two or one and a half times one."""
    power = 1 << (max(math.ceil(size_bytes), LEAST_RAM_BYTES) - 1).bit_length()
    smaller = power * 3 // 4
    return scratchpad(arrays, smaller if LEAST_RAM_BYTES < smaller >= size_bytes else power)


def _at_least(arrays: Arrays, kind: str, size: int, least: int) -> Cost:
    """An array that is too small for CACTI is priced as its smallest, which is an upper bound."""
    return arrays.get((kind, (size,))) or _cost(arrays, (kind, (max(size, least),)))


def _cost(arrays: Arrays, shape: Shape) -> Cost:
    if cost := _tried(arrays, shape):
        return cost
    raise Unpriced(shape, refused=True)


def _tried(arrays: Arrays, shape: Shape) -> Cost | None:
    try:
        return arrays[shape]
    except KeyError:
        raise Unpriced(shape, refused=False) from None
