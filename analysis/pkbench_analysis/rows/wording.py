"""How sizes, keys and lists are put into words."""

import math
import re
from collections.abc import Sequence

from pkbench_analysis.energy import metrics as energy
from pkbench_analysis.rows.declarations import DECLARATIONS
from pkbench_analysis.rows.result import PLAIN, Value

_TITLES = {key: each.title for key, each in DECLARATIONS.items()} | {
    **energy.TITLES,
    "l1": "Cache size",
    "cpi": "Cycles per instruction",
    "ipc": "Instructions per cycle",
    "prefetch_accuracy": "Prefetch accuracy",
    "prefetch_coverage": "Prefetch coverage",
    "prefetch_timeliness": "Prefetch timeliness",
    "icache_mpki": "I-misses per 1000 instructions",
    "dcache_mpki": "D-misses per 1000 instructions",
    "memory_stall_percent": "Memory stalls (% of cycles)",
    "memory_stall_cycles": "Memory stalls (cycles)",
    "ideal_cycles": "Time with ideal memory (cycles)",
    "slowdown_percent": "Extra time over ideal memory (%)",
}


def one_line(text: str) -> str:
    """The text with each control character, line breaks among them, as a space."""
    return text if text.isprintable() else re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def size_text(size_bytes: int) -> str:
    """`256 B`, `1 KB`, `1.5 KB`, `2 MB`: always exact."""
    for unit, name in ((1 << 20, "MB"), (1 << 10, "KB")):
        if size_bytes >= unit and size_bytes % (unit // 4) == 0:
            return f"{size_bytes / unit:g} {name}"
    return f"{size_bytes} B"


def is_size(key: str) -> bool:
    return key == "l1" or key.endswith(("_bytes", ".bytes"))


def value_text(key: str, value: Value) -> str:
    if value is None:
        return "null"
    return size_text(value) if is_size(key) and isinstance(value, int) else str(value)


def key_title(key: str) -> str:
    """An axis label for a column or machine key. The names of the rest hold their unit."""
    return _TITLES.get(key, key.capitalize() if key.isalpha() else key)


def in_sentence(title: str) -> str:
    return title[0].lower() + title[1:] if title[1:2].islower() else title


def scaled_title(key: str, unit: str) -> str:
    """The key's title for values in `count_unit`'s unit, which may be empty."""
    title = key_title(key)
    if not unit:
        return title
    return title.replace("(", f"({unit} of ") if "(" in title else f"{title} ({unit})"


def listing(items: Sequence[str], limit: int = 6, last: str = "and") -> str:
    """`a, b and c`, or `a, b and 9 more`."""
    shown = list(items) if len(items) <= limit else [*items[:limit], f"{len(items) - limit} more"]
    return "".join(shown) if len(shown) < 2 else f"{', '.join(shown[:-1])} {last} {shown[-1]}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def figures_text(value: float, digits: int = 3) -> str:
    """The number to about that many significant digits, with no exponent and no lost integers."""
    if value == 0:
        return "0"
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


def short_number(value: float) -> str:
    """At most one decimal, and never 0 for what is not."""
    if value < 0:
        return f"-{short_number(-value)}".replace("-<", ">-")
    if 0 < value < 0.05:
        return "<0.1"
    return f"{value:.1f}" if 0 < value < 9.95 else f"{value:.0f}"


def count_unit(largest: float) -> tuple[int, str]:
    """A divisor that keeps tick labels short, and its name."""
    if largest >= 2e6:
        return 10**6, "millions"
    return (1000, "thousands") if largest >= 2e3 else (1, "count")


def natural_key(text: str) -> tuple[str | int, ...]:
    """Sorts `mul.768` before `mul.1024`."""
    parts = re.split(r"([0-9]+)", text)
    return tuple(int(part) if index % 2 else part for index, part in enumerate(parts))


def build_text(build: str, variant: str) -> str:
    """`O2`, or `O2, variant unrolled`."""
    return build if variant == PLAIN else f"{build}, variant {variant}"
