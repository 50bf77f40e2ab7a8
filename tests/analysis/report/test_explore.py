"""The report as a reader uses it, in Chromium."""

import csv
import shutil
from itertools import product
from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright
from support.results import result, write_database

from pkbench_analysis.report.explore import explore_data
from pkbench_analysis.report.page import report_html
from pkbench_analysis.rows.selection import load

ODD = "=</script><b>a&b</b>"
SIZES = (1024, 2048, 4096)


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    rows = [
        result(name, l1=size, latency=latency, build=build, instructions=len(name + build) * 10**5)
        for name, size, latency, build in product(("dh", ODD), SIZES, (24, 96), ("O2", "paper"))
        if (name, size, latency) != ("dh", 2048, 96)
    ]
    rows += [
        result("dh", l1=4096, machine={"l2.bytes": size}, l2_misses=2**26 // size)
        for size in (16384, 65536)
    ]
    return write_database(tmp_path_factory.mktemp("explore") / "a.db", rows)


@pytest.fixture(scope="module")
def opened(database):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium")
    path = database.with_name("report.html")
    path.write_text(report_html(load(database), database, []))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        page.set_default_timeout(120_000)
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith("http") and faults.append(sent.url))
        page.goto(path.as_uri())
        yield page, faults


@pytest.fixture
def page(opened):
    page, faults = opened
    page.select_option("#explore-axis", "l1")
    page.select_option("#explore-metric", "cycles")
    page.fill("#explore-pattern", "*")
    hold(page, "Build", "O2")
    hold(page, "Memory latency", "96")
    yield page
    assert faults == []


def hold(page, title, value):
    page.locator("#explore-conditions label", has_text=title).locator("select").select_option(value)


def drawn(page):
    return page.evaluate("document.getElementById('explore-chart').data.map((trace) => trace.y)")


def cycles(database, name, **wanted):
    wanted = {"workload": name, "build": "O2", "mem_latency": 96} | wanted
    rows = [row for row in load(database) if all(row.value(k) == v for k, v in wanted.items())]
    return [next((row.cycles for row in rows if row.l1 == size), None) for size in SIZES]


def saved(page, kind):
    with page.expect_download() as download:
        page.focus(f"#explore-{kind}")
        page.keyboard.press("Enter")
    return download.value.path()


def test_no_slice_mixes_conditions_and_each_can_be_chosen(database):
    rows = load(database)
    axes = explore_data(rows)["axes"]
    assert [axis["key"] for axis in axes] == ["l1", "mem_latency", "l2.bytes", "build", "workload"]
    for axis in axes:
        assert len({tuple(each["at"]) for each in axis["slices"]}) == len(axis["slices"])
        others = {"l1", "mem_latency", "l2.bytes", "build"} - {axis["key"]}
        for each, key in product(axis["slices"], others):
            assert len({rows[number].value(key) for number in each["rows"]}) == 1


def test_the_chart_has_one_conditions_rows_and_a_gap_for_a_missing_point(page, database):
    assert drawn(page) == [cycles(database, ODD), cycles(database, "dh")]
    assert drawn(page)[1][1] is None
    assert page.locator("#explore-chart .point").count() == 5
    assert "not zero: dh at 2 KB." in page.inner_text("#explore-missing")
    hold(page, "Build", "paper")
    assert drawn(page)[0] == cycles(database, ODD, build="paper")
    assert "is an inference" in page.inner_text("#explore-notes")
    assert page.locator("#explore-chart .legendtext").all_text_contents() == [ODD, "dh"]


def test_any_swept_key_and_counter_can_be_chosen(page):
    page.select_option("#explore-axis", "l2.bytes")
    page.select_option("#explore-metric", "l2_misses")
    assert drawn(page) == [[None] * 3, [None, 4096, 1024]]
    assert "24-cycle memory" in page.inner_text("#explore-notes")
    page.select_option("#explore-metric", "area_mm2")
    assert "Costs: " in page.inner_text("#explore-notes")
    page.select_option("#explore-metric", "l2_misses")
    page.select_option("#explore-axis", "build")
    assert page.locator("#explore-chart .annotation", has_text="missing").count() == 4


def test_values_are_read_by_hovering_and_by_keyboard(page, database):
    first = cycles(database, ODD)
    page.locator("#explore-chart .point").nth(1).hover(force=True)
    assert page.text_content("#explore-chart .hovertext") == f"{ODD}, Cache size 2 KB: {first[1]:,}"
    page.mouse.move(0, 0)
    page.focus("#explore-workloads")
    heard = []
    for key in ("Tab", "End", "ArrowDown", "ArrowLeft"):
        page.keyboard.press(key)
        heard.append(page.inner_text("#explore-value").rpartition(": ")[2])
    assert heard[1:] == [f"{first[2]:,}", f"{cycles(database, 'dh')[2]:,}", "missing"]
    page.keyboard.press("ArrowLeft")
    assert page.locator("#explore-chart .hovertext").count() == 1
    hold(page, "Build", "paper")
    assert page.locator("#explore-chart .hovertext").count() == 0


def test_the_chart_and_its_rows_are_saved_with_their_conditions(page, database):
    with saved(page, "csv").open() as file:
        lines = list(csv.DictReader(file))
    expected = [str(each or "") for name in (ODD, "dh") for each in cycles(database, name)]
    assert [line["cycles"] for line in lines] == expected
    assert lines[0]["workload"] == f"'{ODD}" and "96-cycle memory" in lines[0]["notes"]
    words = " ".join(ElementTree.parse(saved(page, "svg")).getroot().itertext())
    assert ODD in words and "Build O2" in words and "Missing" in words
    assert saved(page, "png").read_bytes().startswith(b"\x89PNG")
