import json
from itertools import product

import pytest
from support.results import result

from pkbench_analysis.render.legibility import faults
from pkbench_analysis.studies.sweeps.curves import every_sweep, sweep_plots


def with_plugin(depth, source="a", **columns):
    row = result(**columns)
    machine = json.loads(row.machine_json) | {"dcache": {"prefetch": "mine"}}
    machine["mine"] = {"depth": depth, "source": source}
    counters = json.dumps({"dcache.mine.hits": 10 * depth})
    return row._replace(machine_json=json.dumps(machine), plugin_counters=counters)


def test_no_l2_is_the_first_point_of_a_sweep_of_its_size():
    rows = [
        result(machine={"l2.bytes": size, "l2.ways": 4}, memory_read_bytes=3_000_000 - 10 * size)
        for size in (0, 16384, 32768, 65536)
    ]
    (plot,) = (each for each in every_sweep(rows) if each.name == "sweep-l2-bytes")
    axes = plot.figure.axes[0]
    assert plot.title == "Read from memory and cycles per instruction against L2 size"
    assert (axes.get_xlabel(), axes.get_ylabel()) == (
        "L2 size (KB)",
        "Read from memory\n(millions of bytes)",
    )
    assert list(axes.lines[0].get_xdata()) == [0, 16, 32, 64]
    assert list(axes.lines[0].get_ydata()) == [row.memory_read_bytes / 1e6 for row in rows]
    assert list(axes.xaxis.get_transform().transform([0, 16, 32, 64]) / 16) == [0, 1, 2, 3]
    assert faults(plot) == []


def test_a_key_that_follows_another_has_that_ones_value_where_it_is_left_out():
    rows = [result(machine={"dcache.ways": ways}, dcache_misses=64 // ways) for ways in (1, 2, 32)]
    (plot,) = every_sweep(rows)
    assert [line[2:4] for line in plot.rows] == [[1, 0.064], [2, 0.032], [32, 0.002]]


@pytest.mark.parametrize(("useful", "count"), [(7, 4), (None, 2)])
def test_the_usual_metrics_are_those_that_the_rows_have(useful, count):
    rows = [
        result(
            machine={"dcache.prefetch": kind}, useful_prefetches=useful, memory_read_bytes=useful
        )
        for kind in ("none", "stride")
    ]
    (plot,) = every_sweep(rows)
    assert len(plot.figure.axes) == count and faults(plot) == []


def test_a_plugins_parameter_is_a_key_and_its_counter_a_metric():
    rows = [result(), *(with_plugin(depth) for depth in (1, 2, 3))]
    (plot,) = sweep_plots(rows, "mine.depth", ["plugin_counters.dcache.mine.hits"])
    assert [line[2:] for line in plot.rows] == [[1, 10], [2, 20], [3, 30]]
    assert faults(plot) == []


def test_an_edited_plugin_is_not_drawn_as_a_sweep():
    rows = [with_plugin(depth, source) for depth, source in product((1, 2), "ab")]
    assert [(plot.name, len(plot.rows)) for plot in every_sweep(rows)] == [("sweep-mine-depth", 2)]
