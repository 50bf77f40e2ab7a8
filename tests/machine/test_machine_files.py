import codecs
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pkbench.errors import PkbenchError
from pkbench.machine import load_machine, machine_keys
from pkbench.paths import CONFIGS
from pkbench.sizes import format_size, parse_count, parse_size

CLEAN = 'name = "small"\n[l1]\nicache_bytes = "1KB"\nways = "full"\nreplacement = "lru"\n'


def machine_from(tmp_path, content):
    path = tmp_path / "ma machine à café.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_machine(path)


@pytest.mark.parametrize(
    "text", ["1k", "1KB", "1 kB", "1KiB", "1024", " 1024 bytes ", "1.0K", 1024]
)
def test_spellings_of_one_size(text):
    assert parse_size(text) == 1024


@pytest.mark.parametrize("text", ["", "KB", "1.024", "1,024", "-1KB", "0.1KB", "1TB", "1 k B s"])
def test_what_is_not_a_size(text):
    with pytest.raises(PkbenchError):
        parse_size(text)


@given(st.integers(0, 1 << 40))
def test_a_formatted_size_reads_back(size):
    assert parse_size(format_size(size)) == size


def test_counts_are_decimal():
    assert {parse_count(text) for text in ("2500000", "2.5M", "25e5", "2_500_000")} == {2_500_000}


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n\n" + CLEAN.replace("\n", "  \n\n\t"),
        CLEAN.upper().replace("SMALL", "small"),
        CLEAN.replace('"1KB"', '" 1 KiB "').replace('"lru"', '" Lru"'),
        CLEAN.replace("icache_bytes", "icache-bytes"),
        'FORMAT = 1\nname = " small "\nl1.icache_bytes = 1024\n"l1.ways" = "full"\n'
        'L1.replacement = "lru"',
    ],
)
def test_a_file_as_people_save_it_is_the_clean_one(tmp_path, saved):
    machine = machine_from(tmp_path, saved)
    l1 = machine.l1
    assert (machine.name, l1.icache_bytes, l1.ways, l1.replacement) == (
        "small",
        1024,
        "full",
        "lru",
    )
    assert machine == machine_from(tmp_path, CLEAN)


def test_a_partial_file_takes_the_rest_from_xscale_and_its_name_from_its_own(tmp_path):
    machine, xscale = machine_from(tmp_path, "memory.latency = 50"), load_machine()
    assert [k for k in machine_keys() if machine.value(k) != xscale.value(k)] == ["memory.latency"]
    assert machine.name == "ma machine à café"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[l1]\nwasy = 4", "did you mean l1.ways?"),
        ("[memory]\nways = 4", "did you mean l1.ways?"),
        ("[memroy]\nlatency = 4", "did you mean memory.latency?"),
        ("latency = 4", "did you mean memory.latency?"),
        ("[l1]\nways = 4\nWAYS = 8", "l1.ways is given twice"),
        ("[l1]\nways = 4\nways = 8", "given twice"),
        ("[l1]\nways = 0", "l1.ways: must be a whole number from 1"),
        ("[l1]\nways = true", "must be a number"),
        ("[l1]\nways = 2.5", "must be a whole number"),
        ("[l1]\nways = 3", "the nearest sizes that work are 24KB and 48KB"),
        ("[l1]\nicache_bytes = 16", "smaller than one 32B line"),
        ("[l1]\ndcache_bytes = 1000", "not a whole number of 32B lines"),
        ("[l1]\nline_bytes = 48", "a power of two from 16B to 128B"),
        ('[l1]\nicache_bytes = "32MB"', "from 16B to 16MB"),
        ("[l1]\nicache_bytes = 32KB", "need quotes"),
        ("[l1]\nreplacement = \u201clru\u201d", "curly quotes"),
        ('[l1]\nreplacement = "lfu"', "is not built in"),
        ("[memory]\nlatency = -1", "from 0 to 10000, not -1"),
        ("[memory]\nlatency = 9999", "miss penalty of 10013 cycles"),
        ("[memory]\nbus_bytes = 64", "wider than l1.line_bytes"),
        ("[core]\nissue_width = 2", "must be 1"),
        ("[predictor]\nbtb_entries = 2", "cannot be 4-way"),
        ("format = 2\nl1.ways = 4", "has format 2"),
        ("# nothing yet", "sets no machine key"),
        (b"# caf\xe9\nl1.ways = 4", "line 1 is not UTF-8"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * (2 << 20), "larger than the limit of 1MB", id="large"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_cause(tmp_path, content, cause):
    with pytest.raises(PkbenchError, match=f"à café.toml.*{re.escape(cause)}"):
        machine_from(tmp_path, content)


def test_an_endless_file_is_refused():
    with pytest.raises(PkbenchError, match="larger than the limit"):
        load_machine(Path("/dev/zero"))


def test_a_48kb_three_way_cache_has_512_sets():
    machine = load_machine(None, {"l1.ways": 3, "l1.icache_bytes": "48KB", "l1.dcache_bytes": "3k"})
    assert machine.caches["icache"].sets == 512


def test_the_miss_penalties_are_simplescalars():
    penalties = [load_machine(None, {"memory.latency": n}).miss_penalty_cycles for n in (24, 96)]
    assert penalties == [24 + 2 * 7, 96 + 2 * 7]


def test_the_id_ignores_the_name(tmp_path):
    renamed = machine_from(tmp_path, (CONFIGS / "xscale.toml").read_text().replace("xscale", "x"))
    assert (renamed.name, renamed.id) == ("x", load_machine().id)


def test_every_value_that_can_change_changes_the_id():
    xscale = load_machine()
    fixed, ids = [], {xscale.id}
    required = [key for key in machine_keys() if xscale.is_significant(key)]
    for key in required:
        value = xscale.value(key)
        try:
            ids.add(xscale.with_values({key: "lru" if value == "fifo" else value * 2}).id)
        except PkbenchError as error:
            assert "must be 1" in str(error)
            fixed.append(key)
    assert len(ids) == 1 + len(required) - len(fixed)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"l2.bytes": "48KB"}, "l2: a 48KB 8-way cache"),
        ({"l2.bytes": 16}, "smaller than one"),
        ({"dcache.ways": 3, "l1.dcache_bytes": "3KB", "l1.replacement": "plru"}, "plru needs"),
        ({"icache.prefetch": "stride"}, "icache.prefetch"),
        ({"scratchpad.bytes": 100}, "whole number of 32B lines"),
        ({"icache.line_bytes": 16, "memory.bus_bytes": 32}, "icache.line_bytes"),
    ],
)
def test_an_impossible_memory_system_is_refused(settings, cause):
    with pytest.raises(PkbenchError, match=cause):
        load_machine(None, settings)
