"""What is written: no page of an earlier run stays, and a PDF's fonts are what it says they are."""

import re
import zlib

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from matplotlib.font_manager import fontManager
from support.results import result, write_database

from pkbench_analysis.render.look import Look
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import applied, new_figure


def test_a_second_run_removes_its_old_pages_and_nothing_of_the_users(pkbench, tmp_path):
    db = write_database(tmp_path / "r.db", [result(f"w{number}") for number in range(60)])
    out = tmp_path / "figures"
    words = ("figures", "--db", db, "--out", out, "--only", "fig4", "--format", "csv")
    assert pkbench(*words)[0] == 0
    assert (out / "fig4-execution-time-2.csv").exists()
    for name in ("cpi-stack-2.csv", "cpi-stack-3.csv"):
        (out / name).write_text("mine")
    assert pkbench(*words, "-w", "w1")[0] == 0
    assert {path.name for path in out.glob("[!.]*")} == {
        *("fig4-execution-time.csv", "cpi-stack.csv", "cpi-stack-2.csv", "cpi-stack-3.csv")
    }


def test_a_figure_that_a_second_run_skips_goes_unless_it_was_edited_or_not_asked_for(
    pkbench, tmp_path
):
    db = write_database(tmp_path / "r.db", [result(), result(l1=2048)])
    words = ("figures", "--db", db, "--out", tmp_path, "--format", "csv,md")
    assert pkbench(*words)[0] == pkbench(*words, "--against", "l1", "--metric", "ipc")[0] == 0
    assert pkbench(*words, "--only", "fig5-misses")[0] == 0
    (tmp_path / "cache-needs.md").write_text("mine")
    before = set(tmp_path.iterdir())
    assert pkbench(*words, "--where", "l1=1KB", "--only", "fig6")[0] == 0
    assert set(tmp_path.iterdir()) == before
    assert pkbench(*words[:-1], "md", "--where", "l1=1KB")[0] == 0
    gone = {path.name for path in before - set(tmp_path.iterdir())}
    assert gone - {"findings.md"} == {"fig5-misses.csv", "cache-needs.csv"}


def write_opentype(path, family):
    """A font with PostScript outlines, whose one letter is an arch."""
    pen = T2CharStringPen(600, None)
    pen.moveTo((50, 0))
    pen.curveTo((50, 700), (550, 700), (550, 0))
    pen.closePath()
    names, builder = [".notdef", "A"], FontBuilder(1000, isTTF=False)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({ord("A"): "A"})
    builder.setupCFF(family, {}, {name: pen.getCharString() for name in names}, {})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (600, 50)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular", "psName": family})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)


def test_an_opentype_font_is_embedded_as_the_truetype_that_the_pdf_declares(tmp_path, monkeypatch):
    monkeypatch.setattr(fontManager, "ttflist", list(fontManager.ttflist))
    monkeypatch.setattr("matplotlib.get_cachedir", lambda: str(tmp_path))
    write_opentype(tmp_path / "arch.otf", "Arch")
    fontManager.addfont(tmp_path / "arch.otf")
    with applied(Look(style={"font.family": ["Arch"]})):
        figure = new_figure(2, 1)
        figure.subplots().set(title="AAA", xticks=[], yticks=[])
        pdf = Plot("arch", "Arch", figure, (), ()).render("pdf")
    (stream,) = re.findall(rb"/Length1 .*?stream\n(.*?)\nendstream", pdf, re.DOTALL)
    assert zlib.decompress(stream).startswith(b"\0\1\0\0")
    assert b"+Arch" in pdf and b"/FontFile2" in pdf and b"/Type3" not in pdf
