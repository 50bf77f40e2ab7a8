"""Derived metrics, a user's own, and means over seeds."""

import pytest
from support.results import result, write_database

from pkbench import api
from pkbench.api.frames import frame_of
from pkbench.looks import load_design
from pkbench_analysis.render.table import Column
from pkbench_analysis.rows.metrics import resolve_metric
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.slices import one_slice
from pkbench_analysis.studies.paper.code_density import code_density
from pkbench_analysis.studies.paper.execution_time import execution_time
from pkbench_analysis.studies.paper.miss_bars import miss_bars
from pkbench_analysis.studies.sweeps.curves import miss_curves
from pkbench_analysis.studies.sweeps.seeds import seed_spread

pytestmark = pytest.mark.filterwarnings("ignore::pkbench.api.PkbenchWarning")
COUNTS = {key: 0 for key in Result._fields if key.endswith(("prefetches", "_hits", "_writes"))}
COUNTS |= {"icache_accesses": 900, "dcache_accesses": 300, "scratchpad_accesses": 0}
COUNTS |= {"l2_accesses": 0, "l2_misses": 0, "memory_read_bytes": 64, "memory_write_bytes": 0}


def test_a_frame_has_energy_area_and_the_derived_metrics(tmp_path):
    prefetches = {"prefetches": 100, "useful_prefetches": 80, "late_prefetches": 20}
    rows = [
        result("a", **COUNTS),
        result("b", machine={"icache.prefetch": "next-line"}, icache_misses=120, **prefetches),
    ]
    db = write_database(tmp_path / "r.db", rows)
    plain, fetching = api.results(db).itertuples()
    assert plain.ipc == pytest.approx(1 / plain.cpi) and plain.area_mm2 > 0
    (tmp_path / "t.toml").write_text('base = "90nm-lstp"\nclock_mhz = 250')
    with api.energy(tmp_path / "t.toml"):
        (priced,) = api.results(db, "a").itertuples()
    assert priced.edp == pytest.approx(priced.energy_uj * priced.cycles / 250e3)
    shares = (fetching.prefetch_accuracy, fetching.prefetch_coverage, fetching.prefetch_timeliness)
    assert shares == (0.8, 0.4, 0.75)
    assert list(api.results(db, where="prefetch_coverage>0").workload) == ["b"]


def look_with(folder, *lines):
    (folder / "look.toml").write_text("\n".join(["[metrics]", *lines]))
    return folder / "look.toml"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 + 3 * -loads ** 2 / (1 + 1)", -22),
        ("half * L1.Ways + latency", 88),
        ("loads / writebacks", None),
        ("(-loads) ** 0.5", None),
        ("cycles ** cycles", None),
        ("l2_misses + 1", None),
    ],
)
def test_a_formula_is_arithmetic_and_has_no_value_where_that_has_none(tmp_path, text, value):
    look = load_design(look_with(tmp_path, 'half = "loads / 2"', f'Mine = "{text}"')).look
    row = result(loads=4)
    assert row.value(resolve_metric("mine", [row], look.formulas)) == value


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["m = \"__import__('os').getcwd()\""], "is not allowed"),
        (['m = "().__class__"'], "is not allowed"),
        (['m = "[x for x in cycles]"'], "is not allowed"),
        (['m = "cycles.__class__"'], "in the formula of m, there is no column"),
        (['m = "cycles ^ 2"'], "is not allowed"),
        (['m = "cycles # / 2"'], "is not allowed"),
        (['m = "9 ** 9 ** 9 ** 9"'], "too large"),
        ([f'm = "{"9" * 900}"'], "too large"),
        (['m = ""'], "not arithmetic"),
        (['m = "m + 1"'], "there is no column"),
        ([f'm = "{"(" * 400}1{")" * 400}"'], "not arithmetic"),
        ([f'm = "{"-" * 900}cycles"'], "at most 200 terms"),
        ([f'm = "{"1+" * 100000}1"'], "at most 1000 characters"),
        (['m0 = "cycles"', *(f'm{n + 1} = "m{n} * m{n}"' for n in range(60))], "at most 200 terms"),
        (['energy = "1"'], "already a key"),
    ],
)
def test_what_is_not_a_small_formula_is_refused(tmp_path, lines, message):
    rows = frame_of([result(), result(l1=2048)])
    with pytest.raises(api.PkbenchError, match=message):
        api.figure("sweep", rows, metric="m", look=look_with(tmp_path, *lines))


def test_a_formula_and_an_added_column_are_drawn_and_compared(pkbench, tmp_path):
    rows = [result(l1=size, writebacks=n) for size, n in ((1024, 6), (2048, 3))]
    look = look_with(tmp_path, 'twice = "2 * writebacks"')
    db = write_database(tmp_path / "r.db", rows)
    words = ("--against", "l1", "--metric", "twice", "--format", "csv", "--look", look)
    assert pkbench("figures", "--db", db, "--out", tmp_path, *words)[0] == 0
    lines = (tmp_path / "sweep-l1-twice.csv").read_text().splitlines()
    assert [line.split(",")[3] for line in lines] == ["twice", "12.0", "6.0"]
    assert "twice = 2 * writebacks" in lines[1]
    frame = frame_of(rows).assign(**{"Cost in $.": [4, 1.0]})
    assert list(api.figure("sweep", frame, metric="Cost in $.").axes[0].lines[0].get_ydata()) == [
        4,
        1,
    ]
    for metric, ratio in (("cost in $.", 0.25), ("twice", 0.5)):
        assert api.compare(frame, "l1=1KB", metric=metric, look=look).ratios.ratio[0] == ratio


def seeded(workload, *misses, **columns):
    return [result(workload, seed=n, icache_misses=m, **columns) for n, m in enumerate(misses, 1)]


def table_of_plot(plot):
    return [dict(zip(plot.header, row, strict=True)) for row in plot.rows]


def test_figures_draw_the_mean_and_the_spread_but_none_for_a_seed_that_changes_nothing():
    rows = [*seeded("a", 1000, 2000, 6000), *seeded("b", 500, 500)]
    (plot,) = miss_bars(rows)
    keys = ("icache_mpki_least", "icache_mpki", "icache_mpki_most", "seeds")
    assert [[row[key] for key in keys] for row in table_of_plot(plot)] == [
        [1, 3, 6, 3],
        [None, 0.5, None, 2],
    ]
    assert list(plot.figure.axes[0].lines[0].get_ydata()[:2]) == [1, 6]
    assert "Seeds: b, seeds 1 and 2; a, seeds 1 to 3." in plot.notes and not plot.left_out
    cycles = [row.cycles for row in rows[:3]]
    row = table_of_plot(next(execution_time(rows)))[0]
    assert row["cycles"] == pytest.approx(sum(cycles) / 3)
    assert (row["cycles_least"], row["cycles_most"]) == (cycles[0], cycles[2])
    table = next(seed_spread(rows))
    assert table.rows[0][-3:] == pytest.approx([cycles[0], sum(cycles) / 3, cycles[2]])


def test_a_table_of_counts_rounds_their_mean():
    (row,) = one_slice(seeded("a", 1000, 1001, 1001)).rows
    texts = [
        Column("n", "N", style).text(row.value("icache_misses")) for style in ("d", ",", ".2f")
    ]
    assert texts == ["1001", "1,001", "1000.67"]


def test_a_whisker_never_takes_a_lines_place_in_the_legend():
    rows = [*seeded("a", 1000, 3000), *seeded("a", 500, 900, build="thumb", elf_sha256="thumb")]
    (plot,) = code_density(rows)
    assert [each.get_marker() for each in plot.figure.legends[0].legend_handles] == ["o", "s"]


def test_all_points_of_a_line_are_means_of_the_same_seeds():
    rows = [*seeded("a", 1000, 3000, 8000), *seeded("a", 500, 1500, l1=2048)]
    (lines,), (bars,) = miss_curves(rows), miss_bars(rows)
    assert [row["icache_mpki"] for row in table_of_plot(lines)] == [2, 1]
    assert "mean of seeds 1 and 2" in lines.notes[0]
    assert table_of_plot(bars)[0]["icache_mpki"] == 4


@pytest.mark.parametrize(
    ("change", "what"),
    [
        ({"backend_version": "2"}, "the simulator"),
        ({"compiler": "gcc 14"}, "the compiler"),
        ({"compiler": "clang 14"}, "the compiler"),
        ({"libraries": '{"gmp": "6.3"}'}, "gmp"),
    ],
)
def test_workloads_of_one_figure_come_from_one_version_of_each_tool(change, what):
    old = {"libraries": '{"gmp": "6.2"}'}
    found = one_slice([result("a", run_id=1, **old), result("b", run_id=2, **old | change)])
    assert list(found.by_workload) == ["b"]
    assert f"another version of {what}" in found.notes[-1] and found.left_out[1].endswith(
        "version: a"
    )


def test_another_core_variant_or_finished_binary_may_have_its_own_compiler():
    riscv = {"cflags": "-march=rv32imc -O2", "compiler": "riscv-gcc 13", "elf_sha256": "other"}
    rows = [
        result("a"),
        result("a", latency=1, **riscv),
        result("a", latency=2, **riscv | {"cflags": "-march=rv32imc_zbb -O2", "elf_sha256": "zbb"}),
        result("a", variant="newer", compiler="gcc 14", elf_sha256="newer"),
        result("b", build="prebuilt", compiler="gcc 9"),
    ]
    found = one_slice(rows, ["mem_latency", "variant"])
    assert len(found.rows) == 5 and "version" not in " ".join(found.notes)
