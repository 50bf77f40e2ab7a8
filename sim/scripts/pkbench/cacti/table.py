"""Making a table: CACTI's answers for the usual shapes, and for those of some stored machines."""

import json
from collections.abc import Iterable
from contextlib import suppress
from itertools import product

from pkbench.cacti.asking import Process, array_cost, memory_pj_per_byte
from pkbench_analysis.energy import parts
from pkbench_analysis.energy.metrics import priced_with
from pkbench_analysis.energy.system import Row
from pkbench_analysis.energy.technology import KINDS, Arrays, Cost, Shape, Technology

# Only leakage depends on it.
CLOCK_MHZ = 400
_SCALARS = ("description", "clock_mhz", "memory_read_pj_per_byte", "memory_write_pj_per_byte")


class _Answers(dict[Shape, Cost | None]):
    """Runs CACTI for each shape that a composition asks for."""

    process: Process

    def __missing__(self, shape: Shape) -> Cost | None:
        self[shape] = array_cost(self.process, shape)
        return self[shape]


def empty(process: Process) -> Technology:
    read, write = (memory_pj_per_byte(writing=each) for each in (False, True))
    return Technology(process.description, CLOCK_MHZ, round(read, 1), round(write, 1), {})


def extended(known: Arrays, process: Process, rows: Iterable[Row] | None) -> Arrays:
    """With all that these rows' machines need, or else the usual shapes."""
    answers = _Answers(known)
    answers.process = process
    if rows is None:
        _ask_for_usual_shapes(answers)
    for row in rows or ():
        with suppress(parts.Unpriced):
            priced_with(row, answers)
    return dict(answers)


def _ask_for_usual_shapes(answers: _Answers) -> None:
    caches = [
        (1 << power, min(1 << log_ways, (1 << power) // line_bytes), line_bytes)
        for power, log_ways, line_bytes in product(range(7, 18), range(11), (16, 32, 64, 128))
    ]
    caches += product([3 << power for power in range(9, 16)], (3, 12, 24, 48), [32])
    second_levels = product([1 << power for power in range(11, 21)], (2, 4, 8, 16), (32, 64))
    for price, shapes in ((parts.l1, caches), (parts.l2, second_levels)):
        for shape in shapes:
            with suppress(parts.Unpriced):
                price(answers, *shape)
    for kilobytes in range(1, 17):
        parts.scratchpad(answers, kilobytes << 10)


def to_toml(table: Technology) -> str:
    lines = [
        "# Made by `pkbench cacti`. docs/energy.md describes the keys.",
        "format = 1",
        *(f"{key} = {json.dumps(value)}" for key, value in vars(table).items() if key in _SCALARS),
    ]
    for kind, keys in KINDS.items():
        lines += ["", f"{kind} = ["]
        for shape in sorted(each for each in table.arrays if each[0] == kind):
            cost = table.arrays[shape]
            costs = [f"{k} = {v:.4g}" for k, v in cost._asdict().items()] if cost else []
            sizes = map("{} = {}".format, keys, shape[1])
            lines.append(f"  {{ {', '.join([*sizes, *(costs or ['refused = true'])])} }},")
        lines.append("]")
    return "\n".join(lines) + "\n"
