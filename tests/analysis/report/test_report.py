import json
import os
import shutil
import subprocess
from html.parser import HTMLParser
from itertools import product

import pytest
from support.results import SIZES, result, write_database

from pkbench_analysis.exhibits import draw
from pkbench_analysis.registry import MAKERS
from pkbench_analysis.report import FORMATS
from pkbench_analysis.report.page import report_html

ODD_NAME = "</script><i>a&b</i>"
# Uses the page as a reader would, and leaves what it saw in the title.
READER = """
<script>
const errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("load", () => {
  const table = document.getElementById("results-table");
  const headings = [...table.tHead.rows[0].cells];
  const place = (title) => headings.findIndex((cell) => cell.textContent === title);
  const column = (title) =>
    [...table.tBodies[0].rows].map((row) => row.cells[place(title)].textContent);
  const change = (control, value, event) => {
    control.value = value;
    control.dispatchEvent(new Event(event));
  };
  const seen = { errors, first: column("Workload").length };
  document.getElementById("more").click();
  seen.all = column("Workload");
  headings[place("Cycles")].querySelector("button").click();
  seen.ascending = column("Cycles");
  headings[place("Cycles")].querySelector("button").click();
  seen.descending = column("Cycles");
  change(document.getElementById("filter"), "EC-DH  2048", "input");
  seen.filtered = [column("Workload"), column("I-cache bytes")];
  change(table.tHead.rows[1].cells[place("Seed")].firstChild, "3", "change");
  seen.chosen = column("Seed");
  seen.images = [...document.images].map((image) => image.naturalWidth > 0);
  seen.italics = document.querySelectorAll("i").length;
  seen.requests = performance.getEntriesByType("resource").map((entry) => entry.name);
  seen.overflow = document.documentElement.scrollWidth > innerWidth;
  document.title = JSON.stringify(seen);
});
</script>
"""


class Outline(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.sections, self.addresses, self.title = [], [], None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.sections += [value for name, value in attributes if (tag, name) == ("section", "id")]
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        if self.lasttag == "title" and self.title is None:
            self.title = data


@pytest.fixture(scope="module")
def rows():
    return [
        result(name, l1=size, seed=seed, instructions=seed * 100_000, build="paper")
        for name, size, seed in product((ODD_NAME, "ec-dh.b163"), SIZES, range(1, 34))
    ]


@pytest.fixture(scope="module")
def page(rows, tmp_path_factory):
    database = write_database(tmp_path_factory.mktemp("report") / "a.db", rows)
    return report_html(rows, database, draw(rows, MAKERS, FORMATS))


def test_the_page_opens_with_findings_and_needs_no_other_file(page, rows):
    outline = Outline(page)
    assert outline.sections == [
        "findings",
        "figures",
        "explore",
        "tables",
        "results",
        "methods",
        "provenance",
    ]
    assert all(address.startswith(("data:", "#")) for address in outline.addresses)
    assert ODD_NAME not in page
    assert all(words in page for words in ("is an inference", rows[0].elf_sha256, "gcc 12.2"))


def test_the_results_sort_and_filter_in_a_browser(page, rows, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("needs chromium")
    driven = tmp_path / "report.html"
    driven.write_text(page.replace("<head>", "<head><meta charset='utf-8'>" + READER, 1))
    command = [
        *(browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *(f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", driven.as_uri()),
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
    seen = json.loads(Outline(done.stdout).title)
    cycles = [f"{count:,}" for count in sorted(row.cycles for row in rows)]
    assert (seen["errors"], seen["requests"], seen["italics"], seen["overflow"]) == (
        [],
        [],
        0,
        False,
    )
    assert (seen["first"], len(seen["all"]), seen["all"][0]) == (500, len(rows), ODD_NAME)
    assert (seen["ascending"], seen["descending"]) == (cycles, cycles[::-1])
    assert seen["filtered"] == [["ec-dh.b163"] * 33, ["2048"] * 33]
    assert seen["chosen"] == ["3"]
    assert seen["images"] == [True] * 5


def test_figures_can_write_the_same_report_from_one_drawing(pkbench, tmp_path):
    database = write_database(tmp_path / "a.db", [result()])
    status, output, _ = pkbench("figures", "--db", database, "--format", "md", "--report")
    assert status == 0 and output.endswith(f"Report: {tmp_path / 'report.html'}\n")
    assert {path.suffix for path in (tmp_path / "figures").glob("[!.]*")} == {".md"}
    pkbench("report", "--db", database, "--out", tmp_path / "alone.html")
    assert (tmp_path / "alone.html").read_bytes() == (tmp_path / "report.html").read_bytes()
