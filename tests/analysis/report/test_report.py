"""Findings, claims and figures, with the links between them, on a desk and on a phone."""

import base64
import csv
from itertools import product

import pytest
from support.paper_results import paper_workloads
from support.results import result, write_database

from pkbench_analysis.exhibits import draw_each
from pkbench_analysis.registry import MAKERS
from pkbench_analysis.report import FORMATS
from pkbench_analysis.report.page import report_html
from pkbench_analysis.rows.selection import load

ODD_NAME = "</script><i>a&b</i>"
RSA_AND_ELGAMAL = ["rsad.1024", "rsae.1024", "ec-elg.b163", "ec-elg.p192"]


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    """Claim 13 holds in the build paper alone, where RSA has few instruction misses."""
    workloads = [each for each in paper_workloads() if each["workload"] in RSA_AND_ELGAMAL]
    rows = [
        result(**each, l1=size, build=build, icache_misses=each["instructions"] // rarity)
        for each, size, build in product(workloads, (1024, 2048), ("O2", "paper"))
        for rarity in [1000 if build == "paper" and "rsa" in each["workload"] else 50]
    ]
    rows += [result(ODD_NAME, suite="own", seed=n, instructions=n * 10**5) for n in range(1, 501)]
    return write_database(tmp_path_factory.mktemp("report") / "a.db", rows)


@pytest.fixture(scope="module")
def path(database):
    rows, path = load(database), database.with_name("report.html")
    makers = {name: MAKERS[name] for name in ("claims", "fig6", "seeds")}
    path.write_text(report_html(rows, database, draw_each(rows, makers, FORMATS)))
    return path


@pytest.fixture(scope="module")
def page(path, visit):
    return visit(path)


def column(page, title):
    place = page.locator("#results-table thead button").all_text_contents().index(title)
    return page.locator(f"#results-table td:nth-child({place + 1})").all_text_contents()


def test_the_page_needs_no_other_file_and_every_link_leads_somewhere(page, path, database):
    addresses = page.eval_on_selector_all(
        "[src], [href]", "(all) => all.map((e) => e.getAttribute('src') ?? e.getAttribute('href'))"
    )
    ids = page.eval_on_selector_all("[id]", "(all) => all.map((each) => each.id)")
    assert all(each.startswith("data:") or each.partition("#")[2] in ids for each in addresses)
    assert len(set(ids)) == len(ids)
    assert page.evaluate("[...document.images].map((each) => each.naturalWidth > 0)") == [True] * 2
    text = path.read_text()
    assert ODD_NAME not in text and page.locator("i").count() == 0
    assert all(each in text for each in ("is an inference", load(database)[0].elf_sha256))


@pytest.mark.parametrize(
    ("place", "build", "verdict", "rate"), [(0, "paper", "holds", 1), (1, "O2", "fails", 20)]
)
def test_a_verdict_leads_to_the_figure_and_rows_of_its_own_build(page, place, build, verdict, rate):
    cell = page.locator("#table-claims tr", has_text="13. RSA").locator(".verdict").nth(place)
    assert cell.inner_text().startswith(verdict)
    link, rows = cell.locator("a").all()
    caption = page.locator(f"{link.get_attribute('href')} figcaption")
    assert caption.inner_text().startswith(f"{link.inner_text()}. Instruction and data")
    numbers = base64.b64decode(caption.locator("a").get_attribute("href").partition(",")[2])
    drawn = {line["workload"]: line for line in csv.DictReader(numbers.decode().splitlines())}
    assert float(drawn["rsae.1024"]["icache_mpki"]) == pytest.approx(rate, rel=1e-3)
    rows.click()
    assert column(page, "Workload") == RSA_AND_ELGAMAL
    assert {*column(page, "Build"), *column(page, "I-cache bytes")} == {build, "1024"}
    page.go_back()
    assert len(column(page, "Workload")) == 500


def test_each_finding_leads_to_a_table_and_its_rows(page):
    for finding in page.locator(".findings li").all():
        assert finding.locator("a").count() == 2
    page.locator(".findings li", has_text="Over 500 seeds").locator("a[data-rows]").click()
    assert column(page, "Workload") == [ODD_NAME] * 500
    page.click("#clear")


def test_the_pairs_and_workloads_of_the_claims_are_named(page):
    text = page.inner_text("#findings")
    assert "ec-elg with elge.1024+elgd.1024" in text and "23 public-key workloads are dh" in text


def test_the_results_sort(page, database):
    cycles = [f"{count:,}" for count in sorted(row.cycles for row in load(database))]
    for expected in (cycles, cycles[::-1]):
        page.click("#results-table >> text='Cycles'")
        page.click("#more")
        assert column(page, "Cycles") == expected


def test_a_phone_shows_verdicts_opens_figures_and_scrolls_past_the_chart(path, visit):
    page = visit(path, viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    claim = page.locator("#table-claims tr", has_text="13. RSA")
    boxes = [cell.bounding_box() for cell in claim.locator("td").all()]
    assert max(box["x"] + box["width"] for box in boxes) <= 360
    page.locator("figure button").first.tap()
    assert page.locator("dialog img").bounding_box()["width"] > 2 * 360
    page.click("text='Close'")
    page.evaluate("document.querySelector('#explore-chart .nsewdrag').scrollIntoView()")
    start = page.evaluate("scrollY")
    fingers = page.context.new_cdp_session(page)
    for kind, y in (("Start", 300), ("Move", 250), ("Move", 200), ("Move", 100), ("End", None)):
        touches = [{"x": 200, "y": y}] if y else []
        fingers.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    page.wait_for_function(f"scrollY > {start + 50}", timeout=30_000)


def test_figures_can_write_the_same_report_from_one_drawing(pkbench, tmp_path):
    database = write_database(tmp_path / "a.db", [result()])
    status, output, _ = pkbench("figures", "--db", database, "--format", "md", "--report")
    assert status == 0 and output.endswith(f"Report: {tmp_path / 'report.html'}\n")
    assert {path.suffix for path in (tmp_path / "figures").glob("[!.]*")} == {".md"}
    pkbench("report", "--db", database, "--out", tmp_path / "alone.html")
    assert (tmp_path / "alone.html").read_bytes() == (tmp_path / "report.html").read_bytes()
