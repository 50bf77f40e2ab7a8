"""Sensitivity, Pareto fronts and budgets, on made-up rows whose answers are worked out here."""

import csv
import itertools
import random

import pytest
from matplotlib.cbook import STEP_LOOKUP_MAP
from matplotlib.path import Path
from support.results import policy, result, write_database

from pkbench import api
from pkbench.api.frames import frame_of
from pkbench.api.studying import compared
from pkbench_analysis.render.collisions import drawn_texts
from pkbench_analysis.render.legibility import faults
from pkbench_analysis.rows.runs import Runs
from pkbench_analysis.rows.selection import select
from pkbench_analysis.studies.compare.files import figures_of

pytestmark = pytest.mark.filterwarnings("ignore::pkbench.api.PkbenchWarning")
L2 = {"l2.bytes": 32768}
VICTIMS = {"icache.victim_lines": 8}
PREFETCH = {"icache.prefetch": "next-line"}


def timed(workload, cycles, machine=None, **more):
    stalls = dict.fromkeys(("stall_dcache", "stall_core", "stall_tlb", "stall_branch"), 0)
    return result(
        workload, machine=machine, instructions=100, stall_icache=cycles - 100, **stalls | more
    )


def ratios(rows, baseline, **asked):
    frame = api.compare(frame_of(rows), baseline, **asked).ratios
    return {(name, design, *at): ratio for name, design, ratio, *at in frame.values}


def read(path):
    with path.open() as file:
        return list(csv.DictReader(file))


SIZED = [
    timed(name, cycles, machine, l1=size)
    for name, size, own in (
        ("a", 1024, (1000, 500, 900)),
        ("a", 2048, (400, 300, 400)),
        ("b", 1024, (1600, 200, 640)),
        ("b", 2048, (600, 200, 150)),
    )
    for cycles, machine in zip(own, (None, L2, PREFETCH), strict=True)
]


def test_each_design_is_a_line_over_the_baseline_at_the_same_value(pkbench, tmp_path):
    db = write_database(tmp_path / "r.db", SIZED)
    words = ("compare", "--db", db, "--baseline", "l2.bytes=0", "--out", tmp_path / "out")
    assert pkbench(*words)[0] == pkbench(*words, "--against", "l1")[0] == 0
    rows = read(tmp_path / "out" / "compare.csv")
    means = {(r["design"], r["l1"]): float(r["ratio"]) for r in rows if r["workload"] == "geomean"}
    assert means == pytest.approx(
        {
            ("l2.bytes=32KB", "1024"): 0.25,
            ("l2.bytes=32KB", "2048"): 0.5,
            ("icache.prefetch=next-line", "1024"): 0.6,
            ("icache.prefetch=next-line", "2048"): 0.5,
        }
    )
    assert len(rows) == 12 and not list(tmp_path.glob("out/compare-stalls*"))
    lines = api.compare(frame_of(SIZED), "l2.bytes=0", against="l1").figure().axes[0].lines
    assert [list(each.get_ydata()) for each in lines[:2]] == [
        pytest.approx(own) for own in ([0.6, 0.5], [0.25, 0.5])
    ]


def test_a_workload_that_lacks_one_point_is_in_no_mean():
    found = ratios(SIZED[:-1], "l2.bytes=0", against="l1")
    assert found["geomean", "l2.bytes=32KB", 1024] == 0.5
    assert found["b", "l2.bytes=32KB", 1024] == 0.125


def test_a_machine_with_no_use_for_the_key_is_the_same_at_every_value():
    rows = [timed("a", 1000), timed("a", 900, PREFETCH)]
    rows += [timed("a", 100 * n, L2 | {"l2.hit_cycles": n}) for n in (4, 8)]
    found = ratios(rows, "l2.bytes=0", against="l2.hit_cycles")
    assert [found["a", "l2.bytes=32KB", n] for n in (4, 8)] == [0.4, 0.8]
    assert [found["a", "icache.prefetch=next-line", n] for n in (4, 8)] == [0.9, 0.9]


def test_keys_that_come_with_the_swept_one_make_no_design():
    rows = [
        timed("a", cycles - size // 1024, {"l2.bytes": size, "l2.ways": 4} | machine)
        for size in (0, 16384, 32768)
        for cycles, machine in ((232, {}), (132, VICTIMS))
    ]
    found = ratios(rows, "icache.victim_lines=0", against="l2.bytes")
    assert {key[1] for key in found} == {"icache.victim_lines=8"}
    assert found["a", "icache.victim_lines=8", 32768] == 0.5
    staying = ratios(rows, "l2.bytes=0", against="l2.bytes")
    assert staying["a", "unchanged", 32768] == 200 / 232
    assert staying["a", "icache.victim_lines=8", 32768] == 100 / 232


def test_a_plugins_parameter_and_a_variant_are_keys_like_any_other():
    srrip = {"plugins": (policy("srrip"),), "l1.replacement": "srrip"}
    rows = [timed("a", 1000), *(timed("a", 200 * n, srrip | {"srrip.bits": n}) for n in (2, 3))]
    assert (
        ratios(rows, "replacement=fifo", against="srrip.bits")["a", "replacement=srrip", 3] == 0.6
    )
    fast = {"variant": "fast", "elf_sha256": "other", "compiler": "clang 14"}
    rows = [timed("a", 10 * n, latency=n) for n in (24, 96)]
    rows += [timed("a", 240, latency=n, **fast) for n in (24, 96)]
    found = ratios(rows, "variant=plain", against="latency", metric="speedup")
    assert [found["a", "variant=fast", n] for n in (24, 96)] == [1, 4]


def test_ratios_are_paired_by_seed():
    times = {1: (1000, 500), 2: (3200, 400), 3: (9000, None)}
    rows = [
        timed("a", cycles, machine, seed=seed)
        for seed, own in times.items()
        for cycles, machine in zip(own, (None, L2), strict=True)
        if cycles
    ]
    found = api.compare(frame_of(rows), "l2.bytes=0")
    assert list(found.ratios.ratio) == pytest.approx([0.25, 0.25])
    baseline, design, _ = found.seeds.values.tolist()
    assert baseline[2:6] == [2, 1000, 2100, 3200]
    assert design[2:] == pytest.approx([2, 400, 450, 500, 0.125, 0.25, 0.5])
    assert "that only some points have are left out" in " ".join(found.notes)
    assert list(found.figure().axes[0].lines[1].get_ydata()[:2]) == [0.125, 0.5]


@pytest.mark.parametrize(
    ("other", "said"), [(3000, "from 0.5 to 1.5 of their mean"), (1001, "vary by under 1%")]
)
def test_the_notes_say_how_far_the_seeds_move_the_cycles(other, said):
    rows = [
        timed("a", cycles, machine, seed=seed)
        for seed, cycles in enumerate((1000, other), 1)
        for machine in (None, L2)
    ]
    assert said in " ".join(api.compare(frame_of(rows), "l2.bytes=0").notes)


@pytest.mark.parametrize("aims", ["cycles,cost", "speedup,cost", "max:cost,max:cycles"])
def test_the_front_is_the_designs_that_no_other_beats(aims):
    draw = random.Random(1).randrange
    frame = frame_of([timed("a", 100 * draw(2, 9), latency=n) for n in range(1, 31)])
    frame["cost"] = [draw(3) + 900 // cycles for cycles in frame.cycles]
    found = api.compare(frame, "latency=1", pareto=aims).pareto
    signs = [-1 if aim.startswith(("speedup", "max:")) else 1 for aim in aims.split(",")]
    points = [(signs[0] * x, signs[1] * y) for _, x, y, _ in found.values]
    unbeaten = [not any(o != p and o[0] <= p[0] and o[1] <= p[1] for o in points) for p in points]
    assert list(found.on_front) == unbeaten and len(points) == 30 and 1 < sum(unbeaten) < 30


def test_a_design_of_unknown_area_is_named_and_never_free(pkbench, tmp_path):
    db = write_database(tmp_path / "r.db", SIZED)
    status, out, _ = pkbench("compare", "--db", db, "--pareto", "area,cycles", "--out", tmp_path)
    rows = read(tmp_path / "pareto.csv")
    assert status == 0 and list(rows[0]) == ["design", "area", "cycles", "on_front"]
    assert {row["design"]: float(row["cycles"]) ** 2 for row in rows} == pytest.approx(
        {"baseline": 16e5, "l1=2KB": 24e4, "l2.bytes=32KB": 1e5, "l1=2KB l2.bytes=32KB": 6e4}
    )
    assert "for lack of a value: next-line I-prefetch" in " ".join(out.split())


def test_advice_is_the_fastest_design_within_every_budget():
    frame = frame_of(SIZED)
    area = dict(
        zip(zip(frame.l1, frame["l2.bytes"], strict=True), frame.area_mm2.fillna(0), strict=True)
    )
    assert api.advise(frame, budget={"area": frame.area_mm2.max()}).design == "l1=2KB l2.bytes=32KB"
    assert api.advise(frame, budget=f"area={area[2048, 32768] * 0.99}mm2").design == "l2.bytes=32KB"
    assert api.advise(frame, budget="area=2x", baseline="l1=1KB").design == "l1=2KB"
    # The geometric mean of this design's cycles is 490, but those of b are 600.
    assert api.advise(frame, budget="cycles=550", metric="area").design == "l2.bytes=32KB"
    nothing = api.advise(frame, budget=["area=2x", "cycles=550"], baseline="l1=1KB")
    assert nothing.design is None and nothing.text.startswith("No compared design")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("compare", "name the baseline"),
        ("compare --pareto cycles", "two different metrics"),
        ("compare --pareto cycles,aera", "did you mean 'area'"),
        ("compare --pareto cycles,suite", "no design has a number"),
        ("compare --baseline l2.bytes=0 --against cycles", "not something that a sweep sets"),
        ("compare --baseline l2.bytes=0 --against latency", "two or more values of mem_latency"),
        ("compare --baseline l2.bytes=0 --against l1 --pareto cpi,area", "give one"),
        ("advise --budget area", "is not a budget"),
        ("advise --budget area=1uJ", "not a unit of area"),
        ("advise --budget area=2x", "name a --baseline"),
        ("advise --budget ipc=1", "upper limit"),
        ("advise --budget area=1 --within 5", "slowdown_percent=5"),
        ("figures --against l1 --metric speedup", "needs a baseline"),
    ],
)
def test_what_cannot_be_answered_is_refused(pkbench, tmp_path, words, message):
    status, _, error = pkbench(*words.split(), "--db", write_database(tmp_path / "r.db", SIZED))
    assert status == 2 and message in " ".join(error.split())


def drawn_path(line):
    corners = STEP_LOOKUP_MAP[line.get_drawstyle()](*line.get_xydata().T)
    return Path(line.get_transform().transform(list(zip(*corners, strict=True))))


@pytest.mark.parametrize("asked", [{"against": "l1"}, {"pareto": "area,speedup"}])
def test_twelve_designs_are_legible_and_no_line_crosses_a_label(asked):
    sizes = itertools.product((0, 8, 32, 64), (0, 16384, 65536))
    machines = [{"icache.victim_lines": lines, "l2.bytes": size} for lines, size in sizes]
    rows = [
        timed(name, (3000 - 200 * n + 50 * seed) * 4096 // l1, machine, l1=l1, seed=seed)
        for n, machine in enumerate(machines)
        for name, l1, seed in itertools.product("abc", (2048, 4096), (1, 2))
    ]
    found = compared(rows, "l2.bytes=0", "cycles", asked.get("against"), asked.get("pareto"))
    for name, pages in figures_of(*found).items():
        if name == "pareto" or "against" in asked:
            (plot,) = pages()
            assert faults(plot) == []
            lines = [line for axes in plot.finished.axes for line in axes.lines]
            drawn = [line for line in lines if line.get_linestyle() != "None" and line.zorder >= 2]
            paths = [drawn_path(line) for line in drawn]
            boxes = [text.get_window_extent() for text in drawn_texts(plot.finished)]
            assert not any(p.intersects_bbox(b, filled=False) for p in paths for b in boxes)


def test_a_comparison_reads_only_the_rows_that_it_needs(tmp_path, monkeypatch):
    rows = [
        timed("a", 1000 + n - 500 * bool(machine) + seed, machine, latency=n, l1=size, seed=seed)
        for n, size, machine, seed in itertools.product(
            range(20, 40), (256 << step for step in range(8)), (None, L2), (1, 2)
        )
    ]
    stored, counts, read_runs = select(write_database(tmp_path / "r.db", rows)), [], Runs.read
    monkeypatch.setattr(
        Runs, "read", lambda self, ids: counts.append(len(ids)) or read_runs(self, ids)
    )
    lazy, whole = (compared(each, "l2.bytes=0", "cycles", "l1", None)[0] for each in (stored, rows))
    assert list(lazy.records()) == list(whole.records()) and lazy.notes() == whole.notes()
    assert sum(counts) < len(rows) / 3
