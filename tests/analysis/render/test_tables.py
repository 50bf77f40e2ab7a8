import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt
from support.paper_results import other_experiments, paper_rows
from support.results import result

from pkbench_analysis import exhibits
from pkbench_analysis.registry import MAKERS
from pkbench_analysis.render.table import Column, Table, to_markdown
from pkbench_analysis.studies.paper.architecture import architecture
from pkbench_analysis.studies.paper.programs import program_statistics
from pkbench_analysis.studies.sweeps.curves import miss_curves
from pkbench_analysis.studies.sweeps.seeds import seed_spread

ODD_NAMES = ("a_b&c$%<i>", "=1+1", r"\input{x}#~^", "[1cm]a|b", "*a*--b", "`x`")
ODD_TABLE = Table(
    "odd",
    "Names & more",
    [Column("name", "Name_"), Column("count", "Count %", ",")],
    [[name, None] for name in (*ODD_NAMES, "né 暗 ą þ")],
)


def test_markdown_shows_names_as_they_are():
    tokens = MarkdownIt("commonmark").enable("table").parse(to_markdown(ODD_TABLE))
    cells = [token.children for token in tokens if token.type == "inline"][3::2]
    assert [[(part.type, part.content) for part in cell] for cell in cells[: len(ODD_NAMES)]] == [
        [("text", name)] for name in ODD_NAMES
    ]


def can_typeset():
    """LaTeX's smallest packages have neither booktabs nor Times, in which the proof is set."""
    if not all(map(shutil.which, ("pdflatex", "kpsewhich", "pdftotext"))):
        return False
    files = ["booktabs.sty", "geometry.sty", "mathptmx.sty", "ptmr8t.tfm", "utmr8a.pfb"]
    return subprocess.run(["kpsewhich", *files], capture_output=True).returncode == 0


@pytest.mark.skipif(not can_typeset(), reason="needs LaTeX with booktabs and Times, and poppler")
def test_tables_compile_within_the_margins_of_a_two_column_page(tmp_path):
    names = ("claims", "table5", "table7", "counts", "cache-needs", "seeds")
    made = exhibits.make(paper_rows() + other_experiments(), {n: MAKERS[n] for n in names})
    shown = [ODD_TABLE, *(each for each in made if isinstance(each, Table))]
    shown += [plot.drawn(["pdf"]) for plot in miss_curves([result(), result(l1=2048)])]
    for each in shown:
        exhibits.save(each, tmp_path, ("tex", "pdf"))
    exhibits.save_proof(shown, tmp_path)
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "proof.tex"]
    status = subprocess.run(command, cwd=tmp_path, capture_output=True).returncode
    log = (tmp_path / "proof.log").read_text(errors="replace")
    assert status == 0, log[-2000:]
    assert re.findall(r"Overfull .*|Float too large.*", log) == []
    text = subprocess.check_output(["pdftotext", "proof.pdf", "-"], cwd=tmp_path, text=True)
    assert [name for name in ODD_NAMES if name not in text] == []


def test_table_5_is_the_stored_machine():
    rows = [
        result(l1=size, latency=96, machine={"predictor.counters": 128}) for size in (512, 1024)
    ]
    (table,) = architecture(rows)
    values = dict(table.rows)
    assert values["Bimodal predictor (counters)"] == "128"
    assert values["L1 I-cache"] == "512 B, 1 KB"
    assert values["L1 miss penalty (cycles)"] == "110"


def test_tables_7_and_8_split_by_suite_and_show_unknown_counts_as_missing():
    sizes = {"app_source_lines": 47, "library_source_lines": 8365}
    seven, eight = program_statistics([result(**sizes), result("sha", suite="mibench-like")])
    assert seven.cells() == [
        [
            "dh.1024",
            "47",
            "8,365",
            "–",
            "–",
            "90,000",
            "60,000",
            "4,000",
            "1,000,000",
            "333,333",
            "125,000",
        ]
    ]
    assert "stand-ins" in " ".join(eight.notes) and "stand-ins" not in " ".join(seven.notes)


def test_seed_spread_is_the_range_over_the_median():
    counts = {1: 900_000, 2: 1_000_000, 3: 1_150_000}
    rows = [result(seed=seed, instructions=count, stall_tlb=0) for seed, count in counts.items()]
    table, finding = seed_spread([*rows, result("one-seed")])
    (row,) = table.rows
    assert row[:7] == ["dh.1024", 3, rows[1].cycles, pytest.approx(25), 25, 0, 0]
    assert finding.headline == "Over 3 seeds, the cycles of dh.1024 have a range of 25.0%."


def test_the_widest_spread_is_shown_and_seeds_that_change_nothing_have_none():
    signing = {"suite": "modern", "family": "post-quantum", "tags": {"operation": "sign"}}
    rows = [result("ml-dsa-44.sign", seed=n, instructions=n * 1000, **signing) for n in (1, 2, 9)]
    deaf = [result("deaf", seed=n) for n in (1, 2)]
    table, finding = seed_spread([*rows, *deaf, result("once")])
    assert "the cycles of ml-dsa-44.sign" in finding.headline
    assert table.rows[0] == ["deaf", 2, deaf[0].cycles, *[None] * 5, deaf[0].cycles, None]
    assert "The seed changes no count of deaf" in " ".join(table.notes)
    assert table.left_out == ("leaves out 1 workload swept under one seed: once",)
    assert len(list(seed_spread(deaf))) == 1
