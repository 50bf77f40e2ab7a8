import csv
import io
import math
from itertools import product
from xml.etree import ElementTree

import pytest
from matplotlib.colors import to_rgb
from matplotlib.patches import PathPatch
from matplotlib.text import Text
from support.paper_results import other_experiments, paper_rows
from support.results import SIZES, result, write_database

from pkbench_analysis.exhibits import Skipped, make
from pkbench_analysis.registry import MAKERS
from pkbench_analysis.render import style
from pkbench_analysis.render.escaping import plot_labels
from pkbench_analysis.render.legibility import faults
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.studies.paper.code_density import code_density
from pkbench_analysis.studies.paper.execution_time import execution_time
from pkbench_analysis.studies.paper.instruction_mix import instruction_mix
from pkbench_analysis.studies.paper.miss_bars import miss_bars
from pkbench_analysis.studies.paper.security_levels import security_levels
from pkbench_analysis.studies.sweeps.curves import miss_curves, sweep_plots
from pkbench_analysis.studies.sweeps.heat_map import heat_map

ODD_NAMES = ("a_b&c$%<i>", "=1+1", r"_$\frac$--", "né 暗号", "very-" * 20 + "long")


def plots_of(rows):
    return {each.name: each for each in make(rows, MAKERS) if isinstance(each, Plot)}


def records(plot):
    return list(csv.DictReader(io.StringIO(plot.render("csv").decode())))


def texts(plot):
    return [text.get_text() for text in plot.finished.findobj(Text)]


def bar_ends(axes, side):
    """The far end of each bar of the outermost layer."""
    layer = [patch for patch in axes.patches if isinstance(patch, PathPatch)][-1]
    return list(layer.get_path().vertices[2::5, side])


@pytest.fixture(scope="module")
def everything():
    return plots_of(paper_rows() + other_experiments())


def test_every_figure_of_a_full_database_is_legible(everything):
    assert {name: faults(plot) for name, plot in everything.items()} == {
        name: []
        for name in (
            *("fig3-instruction-mix", "fig4-execution-time", "cpi-stack", "fig5-misses"),
            *("fig6-misses-by-workload", "security-levels", "sweep-l1-ways", "code-density"),
            "heat-map-slowdown-percent",
        )
    }


def test_other_experiments_do_not_change_the_papers_figure(everything):
    (alone,) = miss_curves([r for r in paper_rows() if (r.build, r.mem_latency) == ("O2", 24)])
    assert everything["fig5-misses"].rows == alone.rows
    assert len(alone.rows) == 54 * 8
    assert sum(len(axes.lines) for axes in alone.figure.axes) == 54 * 2


def test_stand_ins_are_labelled_on_the_figure_and_in_its_csv(everything):
    plot = everything["fig6-misses-by-workload"]
    for words in (" ".join(texts(plot)).replace("\n", " "), records(plot)[0]["notes"]):
        assert "stand-ins for MiBench" in words and "but misses less" in words


def test_odd_names_and_gem5_rows_give_legible_figures():
    rows = [
        result(name, suite="own", l1=size, latency=latency, backend="gem5", build="paper")
        for name, size, latency in product(ODD_NAMES, (1024, 4096), (24, 96))
    ]
    plots = plots_of(rows)
    for plot in plots.values():
        assert faults(plot) == []
        assert set(ODD_NAMES[:4]) <= set(texts(plot))
        assert "inference" in " ".join(texts(plot))
        assert "'=1+1" in {record["workload"] for record in records(plot)}
    assert ElementTree.fromstring(plots["fig5-misses"].render("svg")).tag.endswith("svg")
    assert "Executed micro-ops (%)" in texts(plots["fig3-instruction-mix"])
    assert "TLB stalls" not in texts(plots["fig4-execution-time"])
    assert records(plots["fig4-execution-time"])[0]["stall_tlb"] == ""


@pytest.mark.parametrize(
    ("operation", "label"),
    [("sign", "slh-dsa-shake-{}.sign"), ("sign-and-verify", "slh-dsa-sh…{}.…-and-verify")],
)
def test_long_names_that_differ_in_the_middle_can_be_told_apart(operation, label):
    levels = ("128f", "192f")
    names = [f"slh-dsa-shake-{level}.{operation}" for level in levels]
    rows = [
        result(name, suite="own", l1=size, build=build)
        for name, size, build in product(names, (1024, 4096), ("O2", "thumb"))
    ]
    for make_plots in (execution_time, code_density):
        plot = next(make_plots(rows))
        assert faults(plot) == []
        shown = {text.partition("\n")[0] for text in texts(plot)}
        assert set(map(label.format, levels)) <= shown


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (
            ["slh-dsa-shake-128f.sign-and-verify", "slh-dsa-shake-192f.sign-and-verify", "rsa"],
            ["slh-dsa-sh…128f.…-and-verify", "slh-dsa-sh…192f.…-and-verify", "rsa"],
        ),
        (
            ["a-long-shared-start.x.a-long-shared-end", "a-long-shared-start.a-long-shared-end"],
            ["a-long-share…x.…g-shared-end", "a-long-share…g-shared-end"],
        ),
        (
            ["a" * 20 + "1" + "a" * 20, "a" * 20 + "2" + "a" * 20],
            [f"{'a' * 13}…{'a' * 14} ({number})" for number in (1, 2)],
        ),
    ],
)
def test_shortening_keeps_the_words_that_differ(names, labels):
    assert plot_labels(names) == labels


def test_one_row_gives_what_it_can_and_says_what_the_rest_needs():
    made = list(make([result("mine", suite="own", l1=32768)], MAKERS))
    assert [faults(each) for each in made if isinstance(each, Plot)] == [[]] * 4
    skipped = {each.name: each.reason for each in made if isinstance(each, Skipped)}
    assert "two or more sizes" in skipped["fig5"] and "sweep paper" in skipped["claims"]


def test_a_missing_point_is_a_gap_and_never_zero():
    rows = [result(name, l1=size) for name in "ab" for size in (512, 1024, 2048)]
    del rows[4]
    (curves,) = miss_curves(rows)
    first, gap, last = curves.figure.axes[0].lines[1].get_ydata()
    assert (first, math.isnan(gap), last) == (128, True, 32)
    assert [record["icache_mpki"] for record in records(curves)][3:] == ["128.0", "", "32.0"]
    for plot in (*miss_bars(rows), *execution_time(rows)):
        assert "missing" in texts(plot)
        assert plot.rows[1][0] == "b" and plot.rows[1][-1] is None


def test_bars_end_at_the_stored_numbers():
    rows = [result("a", instructions=2_000_000), result("b", dcache_misses=5000)]
    time, cpi = execution_time(rows)
    assert bar_ends(time.figure.axes[0], 0) == pytest.approx([row.cycles / 1e6 for row in rows])
    assert bar_ends(cpi.figure.axes[0], 1) == pytest.approx([row.cpi for row in rows])
    (misses,) = miss_bars(rows)
    assert [bar_ends(axes, 1) for axes in misses.figure.axes] == [[64, 64], [16, 5]]
    (mix,) = instruction_mix(rows)
    assert mix.rows[0][3:] == [25, 10, 10, 5, 50]


def test_the_heat_map_has_icache_across_and_dcache_up():
    rows = [result(l1=i, dcache=d) for i in (1024, 2048, 4096) for d in (512, 1024)][:-1]
    (plot,) = heat_map(rows, "icache_mpki")
    cells = plot.figure.axes[0].collections[0].get_array()
    assert cells.tolist() == [[64, 32, 16], [64, 32, None]]


def test_thumb_misses_are_counted_against_arm_instructions():
    thumb = result(build="thumb", instructions=2_000_000, icache_misses=32_000)
    (plot,) = code_density([result(), thumb])
    assert [line.get_ydata()[0] for line in plot.figure.axes[0].lines] == [64, 32]


def test_security_levels_use_kernel_regions_alone(everything):
    kernel = {(r.workload, r.l1): r.cycles for r in other_experiments() if r.region == "kernel"}
    drawn = records(everything["security-levels"])
    assert len(drawn) == 2 * 3 * 11
    assert all(int(r["cycles"]) == kernel[r["workload"], int(r["l1_bytes"])] for r in drawn)
    assert [type(each) for each in make(paper_rows(), {"": security_levels})] == [Skipped]


def test_a_users_curve_is_not_drawn_as_the_nist_curve_of_its_strength():
    levels = {"ec-dh.p192": 80, "ec-dh.p256": 128, "ec-dh.p255": 128, "ec-dh.bn25": 128}
    (plot,) = security_levels(
        [result(name, security_bits=bits, region="kernel") for name, bits in levels.items()]
    )
    assert [record["workload"] for record in records(plot)] == ["ec-dh.p192", "ec-dh.p256"]


@pytest.mark.parametrize(
    ("key", "settings", "values"),
    [
        ("replacement", "l1.replacement", ["fifo", "lru", "random"]),
        ("line_bytes", "l1.line_bytes", [16, 32, 128]),
        ("mem_latency", "memory.latency", list(range(0, 200, 5))),
    ],
)
def test_any_metric_against_any_key(key, settings, values):
    rows = [result(machine={settings: value}) for value in values]
    (plot,) = sweep_plots(rows, key, ["cycles"])
    assert [line[2:] for line in plot.rows] == [
        [v, r.cycles] for v, r in zip(values, rows, strict=True)
    ]
    assert faults(plot) == []


def test_no_two_lines_of_a_panel_look_alike():
    rows = [result(f"w{n}", suite="own", l1=size) for n in range(10) for size in (512, 1024)]
    (plot,) = miss_curves(rows)
    looks = {(line.get_marker(), line.get_linestyle()) for line in plot.figure.axes[0].lines}
    assert len(looks) == 10


def test_a_long_sweep_has_round_ticks():
    (plot,) = sweep_plots([result(latency=n) for n in range(1, 250, 7)], "mem_latency", ["cpi"])
    labels = [label.get_text() for label in plot.figure.axes[0].get_xticklabels()]
    assert labels == ["0", "50", "100", "150", "200"]


def test_more_workloads_than_fit_go_on_to_a_second_figure_and_then_stop_aloud():
    plots = list(instruction_mix([result(f"w{n}", suite="own") for n in range(150)]))
    assert [len(plot.rows) for plot in plots] == [50, 50]
    assert "Part 2 of 3." in plots[1].notes and "choose fewer" in plots[1].left_out[0]


def test_files_are_the_same_bytes_each_time_with_embedded_truetype_fonts():
    first, second = (next(miss_curves([result(l1=size) for size in SIZES])) for _ in range(2))
    for suffix in ("pdf", "svg", "png"):
        assert first.render(suffix) == second.render(suffix)
    pdf = first.render("pdf")
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf and b"/Subtype /Image" not in pdf


@pytest.mark.parametrize(
    ("place", "size", "fault"),
    [((0.5, 0.5), 8, "overlaps"), ((0.98, 0.1), 8, "clipped"), ((0.1, 0.1), 6.9, "smaller")],
)
def test_the_legibility_check_finds_each_fault(place, size, fault):
    figure = style.new_figure(style.COLUMN_WIDTH, 1)
    figure.subplots().set_axis_off()
    figure.text(0.5, 0.5, "first")
    figure.text(*place, "second", fontsize=size)
    (found,) = faults(Plot("p", "", figure, [], []))
    assert fault in found


def test_fills_and_lines_differ_without_colour():
    def grey(fill):
        red, green, blue = to_rgb(fill["facecolor"])
        return 0.299 * red + 0.587 * green + 0.114 * blue

    fills = [style.bar_style(index) for index in range(7)]
    for a, b in product(fills, repeat=2):
        assert a is b or a["hatch"] != b["hatch"] or abs(grey(a) - grey(b)) > 0.15
    lines = [style.line_style(index) for index in range(14)]
    assert len({(line["marker"], line["linestyle"]) for line in lines}) == 14


def test_the_command_writes_what_was_asked_and_names_its_choices(
    pkbench, many_experiments, tmp_path
):
    flags = ("--db", many_experiments, "--out", tmp_path, "-w", "dh.1024")
    status, output, _ = pkbench("figures", *flags, "--only", "fig6,table5", "--where", "l1=4KB")
    assert status == 0 and "uses build=O2, not paper or thumb" in output
    assert {path.name for path in tmp_path.glob("[!.]*")} == {
        *(f"fig6-misses-by-workload.{suffix}" for suffix in ("pdf", "svg", "png", "csv")),
        *(f"table5-machine.{suffix}" for suffix in ("tex", "md", "csv")),
    }
    assert "dh.1024,public-key,4096,4096," in (tmp_path / "fig6-misses-by-workload.csv").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--against", "l1.ways"], "two or more values of l1.ways"),
        (["--against", "cycles"], "not something that a sweep sets"),
        (["--metric", "stall_tlb"], "stall_tlb is not a number"),
        (["--metric", "cpl"], "did you mean 'cpi'"),
        (["--heat-map"], "swept apart"),
        (["--only", "fig55"], "did you mean fig5"),
        (["--format", "jpg"], "unknown format"),
        (["--only", "fig5", "--heat-map"], "give one"),
    ],
)
def test_a_figure_that_cannot_be_drawn_is_an_error(pkbench, tmp_path, flags, message):
    rows = [result(l1=size, backend="gem5") for size in SIZES]
    status, _, errors = pkbench("figures", "--db", write_database(tmp_path / "a.db", rows), *flags)
    assert status == 2 and message in errors
    assert not (tmp_path / "figures").exists()
