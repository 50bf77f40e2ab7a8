import io
import subprocess
from itertools import product
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.image import imread
from support.results import result, write_database

from pkbench.errors import PkbenchError
from pkbench.looks import load_design
from pkbench.paths import DATA
from pkbench_analysis.choosing import figure
from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.render.collisions import drawn_texts
from pkbench_analysis.render.look import USUAL
from pkbench_analysis.render.style import applied
from pkbench_analysis.studies.paper.execution_time import execution_time
from pkbench_analysis.studies.sweeps.curves import miss_curves

NAMES = ("dh.1024", "ec-dh.b163", "rsad.1024")
ROWS = [
    result(name, l1=size, latency=latency, icache_misses=(NAMES.index(name) + 1) * 10**7 // size)
    for name, size, latency in product(NAMES, (1024, 2048, 4096), (24, 96))
]


@pytest.fixture
def look(tmp_path):
    def read(text="", style=None):
        (tmp_path / "look.toml").write_text(text)
        (tmp_path / "own.mplstyle").write_bytes((style or "").encode())
        return load_design(tmp_path / "look.toml", tmp_path / "own.mplstyle").look

    return read


@pytest.fixture
def figures(pkbench, tmp_path):
    database = write_database(tmp_path / "a.db", ROWS)
    return lambda *flags: pkbench("figures", "--db", database, "--out", tmp_path / "out", *flags)


def svg_texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).findall(".//{*}text")]


def ticks(axes):
    return [label.get_text() for label in axes.get_xticklabels()]


def test_an_unsaved_figure_keeps_its_text_and_leaves_the_session_alone():
    with matplotlib.rc_context(matplotlib.rcParamsDefault):
        before = dict.copy(matplotlib.rcParams)
        drawn = figure("fig5", ROWS)
        drawn.axes[0].set_title("Mine")
        drawn.savefig(svg := io.BytesIO(), format="svg")
        assert dict.copy(matplotlib.rcParams) == before
    assert isinstance(drawn, Figure) and "Build O2" in drawn.caption
    assert {"Mine", *NAMES} <= set(svg_texts(svg.getvalue()))
    assert list(drawn.axes[0].lines[0].get_xdata()) == [1, 2, 4]


def test_playing_back_a_recording_gives_matplotlibs_own_picture(look):
    with applied(look("[figure.fig5]\ny = [0, 12]")):
        plots = [*miss_curves(ROWS), next(execution_time(ROWS))]
    for plot in plots:
        ours = imread(io.BytesIO(plot.render("png")))
        plot.finished.savefig(direct := io.BytesIO(), format="png")
        theirs = imread(io.BytesIO(direct.getvalue()))
        height, width = (side // 12 * 12 for side in ours.shape[:2])
        blocks = (ours - theirs)[:height, :width].reshape(height // 12, 12, -1, 12, 4)
        # A lost or misplaced mark would change some block by far more than smoothing does.
        assert np.abs(blocks.mean(axis=(1, 3))).max() < 0.1


def test_no_notes_moves_them_to_a_caption_and_text_stays_text(figures, tmp_path):
    stem = tmp_path / "out" / "cpi-stack"
    assert figures("--only", "out/CPI-stack.pdf", "--no-notes", "--format", "svg,pdf")[0] == 0
    endings = sorted(path.name.partition(".")[2] for path in stem.parent.glob("[!.]*"))
    assert endings == ["caption.txt", "pdf", "svg"]
    svg, caption = stem.with_suffix(".svg").read_text(), stem.with_suffix(".caption.txt")
    assert set(NAMES) <= set(svg_texts(svg)) and "@font-face" in svg and "Build O2" not in svg
    assert '<g id="legend_1">' in svg
    assert caption.read_text().startswith("Cycles per instruction by cause with 1 KB")
    assert "Build O2, whole program" in caption.read_text()
    figures("--only", "cpi-stack", "--where", "l1=2KB", "--format", "csv")
    assert "2 KB I-cache" in caption.read_text()
    try:
        command = ["pdftotext", stem.with_suffix(".pdf"), "-"]
        assert b"ec-dh.b163" in subprocess.run(command, capture_output=True, check=True).stdout
    except FileNotFoundError:
        pytest.skip("needs pdftotext")


def test_a_style_sets_the_font_of_every_text_and_the_palette(look):
    style = "\ufefffont.family: DejaVu Sans Mono\r\nFont.Size : 16 # twice ours\r\n"
    style += "axes.prop_cycle: cycler(color=['112233'])\r\nxtick.labelsize: 5\r\n"
    drawn = figure("fig6", ROWS, look(style=style))
    labels = drawn.axes[1].get_xticklabels()
    shown = drawn_texts(drawn)
    assert {text.get_fontname() for text in shown} == {"DejaVu Sans Mono"}
    assert {text.get_fontsize() for text in labels} == {5}
    assert min(text.get_fontsize() for text in shown if text not in labels) == 14
    assert to_hex(drawn.axes[0].patches[0].get_facecolor()) == "#112233"


def test_a_renamed_and_moved_workload_keeps_its_own_numbers(look):
    own = look("""
        order = ["RSA*"]
        [labels]
        dh.1024 = "rsad.1024"
        rsad.1024 = "dh.1024"
        "i-misses per 1000 instructions" = "MPKI"
        [groups]
        Curves = "ec-*"
    """)
    drawn = figure("fig6", ROWS, own)
    assert ticks(drawn.axes[1]) == ["ec-dh.b163", "dh.1024", "rsad.1024"]
    heights = drawn.axes[0].patches[0].get_path().vertices[2::5, 1]
    assert list(heights) == pytest.approx([19.531, 29.296, 9.765])
    assert drawn.axes[0].get_ylabel() == "MPKI"
    assert drawn.axes[0].texts[0].get_text() == "Curves"


def test_colours_reach_a_workload_and_a_series_with_its_legend(look):
    own = look('[colors]\n"*.1024" = "blue"\n"rsad.1024" = "#FF0000"\n"I-cache stalls" = "lime"')
    lines = figure("fig5", ROWS, own).axes[0].lines
    assert [to_hex(line.get_color()) for line in lines] == ["#0000ff", "#d55e00", "#ff0000"]
    stack = figure("cpi-stack", ROWS, own)
    for patches in (stack.legends[0].legend_handles, stack.axes[1].patches):
        assert [to_hex(each.get_facecolor()) for each in patches].index("#00ff00") == 4


def test_a_section_sets_one_figures_size_and_ranges_and_a_cut_is_noted(look):
    own = look("""
        notes = false
        [figure.fig5]
        width = "12.7cm"
        y = [[0, 50], [0, 20]]
        [figure.fig5-misses]
        height = 2
        [figure.fig6]
        y = [0, 20]
    """)
    curves, bars = figure("fig5", ROWS, own), figure("fig6", ROWS, own)
    assert list(curves.get_size_inches()) == pytest.approx([5, 2])
    assert [axes.get_ylim() for axes in curves.axes] == [(0, 50), (0, 20)]
    assert bars.get_figwidth() == 3.33
    assert ["cuts off" in each.caption for each in (curves, bars)] == [False, True]
    with pytest.raises(AnalysisError, match="is a list, not a scale"):
        figure("fig6", ROWS, look("[figure.fig6]\nx = [0, 1]"))


def test_one_command_remakes_a_papers_figures(figures, tmp_path):
    (tmp_path / "paper.toml").write_text("""
        only = ["fig5", "latency", "table7"]
        labels = {"dh.1024" = "DH & co", "dh.2048" = "Typo"}
        [figure.fig5-misses]
        workloads = ["dh.*"]
        where = "latency=96"
        [figure.latency]
        against = "latency"
        metric = "cycles"
    """)
    status, output, _ = figures("--look", tmp_path / "paper.toml", "--format", "csv,tex")
    files = {path.name: path.read_text() for path in (tmp_path / "out").glob("[!.]*")}
    assert status == 0 and "matches 'dh.2048'." in output
    assert files["fig5-misses.csv"].count("\ndh.1024,") == 3
    assert "96-cycle" in files["fig5-misses.csv"] and "rsad" not in files["fig5-misses.csv"]
    assert files["latency.csv"].startswith("workload,suite,mem_latency,cycles,")
    assert r"DH \& co" in files["table7-public-key.tex"]
    assert "dh.1024" in files["table7-public-key.csv"] and len(files) == 4


def test_a_look_that_makes_texts_collide_is_reported(look):
    with applied(look("width = 1.2")):
        (cramped,) = miss_curves(ROWS)
    assert cramped.drawn(["svg"]).collisions and cramped.look is not USUAL


@pytest.mark.parametrize(
    ("text", "style", "message"),
    [
        ("", "font.famly: serif", "line 1: no setting 'font.famly'; did you mean font.family"),
        ("", "\nfont.size: big", "line 2: .*big"),
        ("", "font.size = 9", "is not a setting"),
        ("", "axes.facecolor: #eeeeee", "double quotes"),
        ("", "font.family: DejaVu Sens", "not installed; did you mean DejaVu Sans"),
        ("", "text.usetex: True", "cannot be on"),
        ("lables = {}", "", "did you mean labels"),
        ("colours = {a = 'bleu'}", "", "not a colour"),
        ("width = '3 furlongs'", "", "not a length"),
        ("[figure.fig5]\ny = [5, 1]", "", r"\[lowest, highest\]"),
        ("[figure.'../x']\ndraw = 'fig5'", "", "not a figure's name"),
        ("[figure.mine]\nmetrics = ['cpi']", "", "needs `against"),
    ],
)
def test_a_bad_file_is_an_error_that_names_the_cause(look, text, style, message):
    with pytest.raises(PkbenchError, match=message):
        look(text, style)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("table5", "is a table"),
        ("cpi-stak", "did you mean cpi-stack"),
        ("seed-spread", "seeds needs a workload under two or more seeds"),
    ],
)
def test_a_name_that_gives_no_figure_says_why(name, message):
    with pytest.raises(AnalysisError, match=message):
        figure(name, ROWS[:1])


def test_the_documented_files_work(figures, tmp_path):
    style, own = (DATA / "docs" / "looks.md").read_text().split("```")[1:4:2]
    (tmp_path / "a.mplstyle").write_text(style)
    (tmp_path / "a.toml").write_text(own.removeprefix("toml"))
    files = ("--style", tmp_path / "a.mplstyle", "--look", tmp_path / "a.toml")
    status, output, _ = figures(*files, "--format", "svg")
    assert status == 0 and "matches" not in output
    for name in ("fig5-misses", "cpi-stack", "latency"):
        assert "ECDH B-163" in svg_texts((tmp_path / "out" / f"{name}.svg").read_text())
