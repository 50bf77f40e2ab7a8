"""The report as a reader uses it, in Chromium."""

import csv
from itertools import product
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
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
    rows += [result(f"twin{number}", l1=size) for number in range(28) for size in SIZES]
    return write_database(tmp_path_factory.mktemp("explore") / "a.db", rows)


@pytest.fixture(scope="module")
def opened(database, visit):
    path = database.with_name("report.html")
    path.write_text(report_html(load(database), database, {}))
    return visit(path)


@pytest.fixture
def page(opened):
    go(opened, {"metric": "cycles", "workloads": "dh =*", "at.mem_latency": "96"})
    return opened


def go(page, choices):
    """As Back or Forward to that address, which spares loading the page."""
    page.evaluate(
        "(query) => { history.pushState(null, '', query); dispatchEvent(new Event('popstate')) }",
        f"?{urlencode(choices)}",
    )


def hold(page, title, value):
    page.locator("#explore-conditions label", has_text=title).locator("select").select_option(value)


def drawn(page):
    return page.evaluate("document.getElementById('explore-chart').data.map((trace) => trace.y)")


def cycles(database, name, **wanted):
    wanted = {"l2.bytes": 0, "workload": name, "build": "O2", "mem_latency": 96} | wanted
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
    keys = ["l1", "mem_latency", "l2.bytes", "build", "design", "workload"]
    assert [axis["key"] for axis in axes] == keys
    for axis in axes:
        assert len({tuple(each["at"]) for each in axis["slices"]}) == len(axis["slices"])
        others = {"l1", "mem_latency", "l2.bytes", "build"} - {
            axis["key"].replace("design", "l2.bytes")
        }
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


def menus(page):
    return page.eval_on_selector_all("select, #filter", "(all) => all.map((each) => each.value)")


def listed(page):
    return page.locator("#results-table tbody tr").all_text_contents()


def test_the_view_and_the_filters_outlast_a_reload_and_back(page, database):
    hold(page, "Build", "paper")
    page.select_option("#explore-workloads", label="dh")
    page.check("#explore-log")
    page.fill("#filter", "dh 1KB")
    page.get_by_label("Filter by Latency").select_option("96")
    before = menus(page), drawn(page), listed(page)
    assert before[1] == [cycles(database, "dh", build="paper")] and len(before[2]) == 2
    page.click("nav >> text=Methods")
    page.select_option("#explore-metric", "cpi")
    page.fill("#filter", "")
    page.go_back()
    assert (menus(page), drawn(page), listed(page)) == before
    page.reload()
    assert (menus(page), drawn(page), listed(page)) == before
    page.goto("about:blank")
    page.go_back()
    assert (menus(page), drawn(page), listed(page)) == before
    assert page.is_checked("#explore-log")


def test_what_matches_nothing_is_named_and_stays_text(page):
    tag = "<img src=x>"
    names = ("metric", "against", "baseline", "at.build", "rows", "row.build", "zoom", "sort")
    go(page, dict.fromkeys(names, tag) | {"workloads": "dh,hd", "filter": "hd"})
    said = page.inner_text("#explore-missing")
    assert said.count(tag) == 4 and "No workload matches “hd”." in said
    said = page.inner_text("#faults")
    assert said.count(tag) == 2 and "No row matches “hd”." in said
    assert page.locator("img").count() == 0 and len(drawn(page)) == 1


@pytest.mark.parametrize(
    ("typed", "count"),
    [
        ("twin? 1KB", 10),
        ("TWIN[!0-6] 2 kb", 3),
        ("twin1? twin2?,dh 4,096 O2 24", 10 + 8 + 3),
        ("64KB", 1),
        ("public-key paper 96", 5),
        ("twin 7", 3),
        ("twin 12", 3),
        ("win1 n12", 3),
        ("win12 win27 1KB", 2),
        ("twin12 win27 1KB", 2),
    ],
)
def test_the_results_filter_takes_patterns_and_sizes(opened, typed, count):
    go(opened, {"filter": typed})
    assert len(listed(opened)) == count


def test_the_metric_menu_has_words_and_no_metric_that_is_always_zero(page):
    titles = page.locator("#explore-metric option").all_text_contents()
    assert "Memory stalls (cycles)" in titles and "Write-backs" not in titles
    assert [title for title in titles if "_" in title] == []


def test_a_baseline_divides_each_point_by_its_own_twin(page, database):
    hold(page, "Build", "paper")
    page.select_option("#explore-baseline", "build=O2")
    odd, dh = (
        [
            a and a / b
            for a, b in zip(cycles(database, n, build="paper"), cycles(database, n), strict=True)
        ]
        for n in (ODD, "dh")
    )
    assert drawn(page) == [odd, dh]
    hold(page, "Memory latency", "24")
    first, second, mean = drawn(page)
    assert mean == pytest.approx([(a * b) ** 0.5 for a, b in zip(first, second, strict=True)])
    with saved(page, "csv").open() as file:
        line = next(csv.DictReader(file))
    assert float(line["cycles_over_baseline"]) == int(line["cycles"]) / int(line["baseline_cycles"])


def test_designs_are_drawn_over_the_usual_one(page, database):
    go(page, {"against": "design", "metric": "speedup", "workloads": "dh"})
    labels = page.locator("#explore-chart .xtick").all_text_contents()
    assert labels == ["xscale", "l2.bytes=16 KB", "l2.bytes=64 KB"]
    times = [
        cycles(database, "dh", mem_latency=24, **{"l2.bytes": n})[2] for n in (0, 16384, 65536)
    ]
    assert drawn(page) == [[times[0] / each for each in times]]


def test_every_point_under_the_pointer_is_read(page):
    go(page, {"workloads": "twin*"})
    page.locator("#explore-chart .point").nth(1).hover(force=True)
    assert page.inner_text("#explore-value").count("twin") == 28


def test_a_logarithmic_axis_has_whole_labels(page):
    go(page, {"metric": "dcache_mpki", "workloads": "dh", "log": 1, "zoom": "10_12_-2_2.5"})
    labels = page.locator("#explore-chart .ytick").all_text_contents()
    assert {"0.02", "2", "200"} <= set(labels) and len(set(labels)) == len(labels)


def test_a_saved_picture_has_its_whole_legend_and_the_zoom(page):
    go(page, {"workloads": "*"})
    page.locator("#explore-chart").scroll_into_view_if_needed()
    box = page.locator("#explore-chart .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.7 * box["width"], box["y"] + 200, steps=3)
    page.mouse.up()
    page.wait_for_selector("#explore-unzoom")
    assert "zoom=" in page.evaluate("location.search")
    picture = ElementTree.parse(saved(page, "svg")).getroot()

    def of_class(name):
        return [each for each in picture.iter() if each.get("class") == name]

    assert ["".join(each.itertext()) for each in of_class("xtick")] == ["2 KB"]
    (legend,) = of_class("legend")
    last = of_class("traces")[-1].get("transform").strip(")").rpartition(",")[2]
    assert len(of_class("traces")) == 30 and float(last) < float(legend[0].get("height"))
