"""The paper's Table 5, from the machines that were simulated."""

from collections.abc import Iterator, Sequence

from pkbench_analysis.render.export import later_keys
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.declarations import COLUMN_OF_KEY, MACHINE_KEYS
from pkbench_analysis.rows.result import SIZE_KEYS, Result
from pkbench_analysis.rows.slices import one_slice, value_order
from pkbench_analysis.rows.wording import key_title, value_text

_TITLES = {
    "icache_bytes": "L1 I-cache",
    "dcache_bytes": "L1 D-cache",
    "l1.ways": "L1 ways, at most",
    "line_bytes": "L1 line size",
    "replacement": "L1 replacement",
    "miss_penalty_cycles": "L1 miss penalty (cycles)",
}


def architecture(rows: Sequence[Result]) -> Iterator[Table]:
    found = one_slice(rows, (*SIZE_KEYS, "mem_latency"))
    has_l1 = found.rows[0].icache_bytes > 0
    machines = list({row.machine_id: row for row in found.rows}.values())
    keys = list(dict.fromkeys([*machines[0].machine, *later_keys(machines)]))
    # A key that both L1s share is left out when each L1 overrides it.
    followed = [MACHINE_KEYS[key].follows or "" for key in keys if key in MACHINE_KEYS]
    unused = {"machine_name", *(COLUMN_OF_KEY.get(k, k) for k in followed if k.startswith("l1."))}
    if "random" not in {machines[0].value(f"{side}.replacement") for side in ("icache", "dcache")}:
        unused.add("l1.random_seed")
    lines = []
    for key in (*keys, *["miss_penalty_cycles"] * has_l1):
        if key not in unused:
            values = sorted({row.value(key) for row in machines}, key=value_order)
            texts = [value_text(key, value) for value in values]
            spelt = ", ".join(texts) if len(texts) <= 4 else f"{texts[0]} to {texts[-1]}"
            lines.append(
                [
                    _TITLES.get(key, key_title(key)),
                    spelt.replace("fifo", "FIFO").replace("plru", "PLRU").replace("lru", "LRU"),
                ]
            )
    absent = "mini-data cache" if "l2.bytes" in found.fixed else "L2 cache and no mini-data cache"
    notes = [f"TLBs are fully associative. There is no {absent}."] * has_l1
    if found.fixed["backend"] == "gem5":
        notes.append("gem5 does not honour the TLB values or the BTB's ways.")
    yield Table(
        "table5-machine",
        f"Simulated architecture ({found.fixed['machine_name']})",
        [Column("parameter", "Parameter"), Column("value", "Value")],
        lines,
        notes,
        found.left_out,
    )
