"""The guard against mixing, on the keys that a stored machine may leave out."""

import json

import pytest
from support.results import policy, result, write_database

from pkbench.machine import load_machine, machine_path
from pkbench.store.records import machine_columns
from pkbench_analysis.rows.caveats import CORES, caveats
from pkbench_analysis.rows.declarations import MACHINE_KEYS
from pkbench_analysis.rows.result import SIZE_KEYS
from pkbench_analysis.rows.slices import one_slice
from pkbench_analysis.rows.views import any_machine
from pkbench_analysis.studies.paper.architecture import architecture
from pkbench_analysis.studies.paper.execution_time import execution_time

OPTIONAL = [key for key, each in MACHINE_KEYS.items() if each.optional]


def with_keys(row, **values):
    """The row with more keys in its stored machine, whether or not an engine could run it."""
    machine = json.loads(row.machine_json)
    for key, value in values.items():
        section, field = key.split(".")
        machine.setdefault(section, {})[field] = value
    return row._replace(machine_json=json.dumps(machine, separators=(",", ":")))


@pytest.mark.parametrize("key", [*OPTIONAL, "core.not_yet_declared"])
@pytest.mark.parametrize("build", ["O2", "prebuilt"])
def test_no_optional_key_is_mixed_with_its_absence(key, build):
    needs = MACHINE_KEYS[key].needs[:1] if key in MACHINE_KEYS else ()
    usual = with_keys(result("a", build=build), **dict.fromkeys(needs, 64))
    other = with_keys(result("b"), **dict.fromkeys(needs, 64), **{key: 77})
    found = one_slice([usual, other], SIZE_KEYS, prefer={"build": "O2", key: 77})
    assert found.rows == (other,)
    assert "77" in found.notes[0]
    assert found.left_out[-1].endswith("under other conditions: a")


def test_the_machine_without_extras_is_preferred_and_the_others_are_named():
    found = one_slice([result(machine={"l2.bytes": "64KB"}), plain := result()])
    assert (found.rows, found.left_out) == ((plain,), ("uses l2.bytes=0 B, not 64 KB",))


def test_a_machine_with_no_l2_starts_a_sweep_of_its_size_at_any_ways():
    rows = [result(machine={"l2.bytes": size, "l2.ways": 4}) for size in (0, "16KB", "64KB")]
    found = one_slice(rows, ["l2.bytes"], usable=lambda found: len(found.rows) > 1)
    assert set(found.rows) == set(rows)


def plugged(name, **plugin):
    machine = {"plugins": (policy(name, **plugin),), "dcache.replacement": name}
    return result(machine=machine)


@pytest.mark.parametrize("change", [{"bits": 3}, {"source": "edited"}])
def test_a_plug_ins_parameters_and_source_are_conditions(change):
    assert len(one_slice([plugged("srrip"), plugged("srrip", **change)]).rows) == 1


def test_a_plug_ins_parameter_is_held_at_its_default():
    machine = {"plugins": (policy("srrip", bits=2),), "dcache.replacement": "srrip"}
    rows = [result(machine=machine | {"srrip.bits": bits}, run_id=bits) for bits in (1, 2, 3)]
    found = one_slice(rows)
    assert (found.fixed["srrip.bits"], found.left_out) == (2, ("uses srrip.bits=2, not 1 or 3",))


def test_two_plug_ins_and_a_built_in_policy_share_a_figure():
    rows = [plugged("srrip"), plugged("ship"), result()]
    found = one_slice([*rows, plugged("ship", source="old")], ["dcache.replacement"])
    assert sorted(row.value("dcache.replacement") for row in found.rows) == [
        "fifo",
        "ship",
        "srrip",
    ]
    assert found.left_out == ()


def test_two_versions_of_a_plug_in_are_warned_of(pkbench, tmp_path):
    rows = [plugged("srrip"), plugged("srrip", source="edited")]
    output = pkbench("show", "--db", write_database(tmp_path / "a.db", rows))[1]
    assert "2 versions of the plug-in srrip" in " ".join(output.split())


def test_a_plug_ins_counter_is_a_key(pkbench, tmp_path):
    rows = [plugged("srrip")._replace(plugin_counters='{"dcache.srrip.Hits": 7}'), result()]
    key, database = "plugin_counters.dcache.srrip.hits", write_database(tmp_path / "a.db", rows)
    output = pkbench("export", "--db", database, "--where", f"{key}>6", "--columns", key)[1]
    assert output.splitlines()[1:] == ["7,"]


UNEQUAL = {"dcache.line_bytes": 64, "icache.replacement": "lru", "dcache.ways": 2}


@pytest.mark.parametrize(
    ("machine", "expected"),
    [(UNEQUAL, (None, None)), ({"icache.line_bytes": 64, "dcache.line_bytes": 64}, (64, "fifo"))],
)
def test_the_shared_columns_hold_only_what_both_caches_have(machine, expected):
    row = result(machine=machine)
    assert (row.line_bytes, row.replacement) == expected


def test_notes_and_table_5_state_each_cache_apart():
    rows = [result(l1=4096, machine=UNEQUAL)]
    assert (
        "I-cache 32-way, D-cache 2-way, I-cache LRU, D-cache FIFO, I-cache 32 B lines, "
        "D-cache 64 B lines, 24-cycle"
    ) in one_slice(rows).notes[0]
    table = dict(next(architecture(rows)).rows)
    assert (table["I-cache line size"], table["D-cache line size"]) == ("32 B", "64 B")
    assert not {"L1 line size", "L1 replacement"} & set(table)


def test_a_sweep_of_one_caches_lines_states_only_the_others():
    rows = [result(machine={"dcache.line_bytes": size}) for size in (16, 32, 64)]
    note = one_slice(rows, ["dcache.line_bytes"]).notes[0]
    assert "I-cache 32 B lines" in note and note.count("B lines") == 1


def test_choosing_and_exporting_tell_unequal_caches_apart(pkbench, tmp_path):
    database = write_database(tmp_path / "a.db", [result(), result(machine=UNEQUAL)])

    def exported(*words):
        return json.loads(pkbench("export", "--db", database, "--format", "json", *words)[1])

    assert [row["run_id"] for row in exported("--where", "replacement=fifo")] == [1]
    keys = ("line_bytes", "icache.line_bytes", "dcache.line_bytes")
    rows = exported("--compact", "--where", "l1.line_bytes=32")
    assert {tuple(map(row.get, keys)) for row in rows} == {(32, 32, 32), (None, 32, 64)}


def cortex(name="cortex-m4", **columns):
    return result(**columns)._replace(
        **machine_columns(load_machine(machine_path(name))),
        cflags=f"-mcpu={name} -O2",
        elf_sha256=name,
        stall_tlb=None,
    )


def test_another_cores_binary_is_no_other_version_and_its_counts_are_not_mixed():
    rows = [result("a"), cortex(workload="a", run_id=2), cortex(workload="b", run_id=3)]
    found = any_machine(rows)
    assert found.rows == (rows[0],) and caveats(rows) == (CORES,)
    assert "uses core.model=xscale, not cortex-m4" in found.left_out


def test_nothing_gives_a_cortex_m_an_l1():
    table, plot = next(architecture([cortex()])), next(execution_time([cortex()]))
    assert not table.notes and not any("L1" in line[0] for line in table.rows)
    assert plot.title.endswith("no L1 caches") and "I-cache" not in plot.notes[0]
    assert "include branch stalls" not in " ".join(plot.notes)


def test_show_describes_two_families_apart(pkbench, tmp_path):
    database = write_database(tmp_path / "a.db", [result(stall_tlb=0), cortex(stall_tlb=0)])
    words = pkbench("show", "--db", database, "--columns", "cpi")[1].split()
    assert words[2:6] == ["Workload", "machine_name", "core.model", "CPI"]
    assert "On xscale: 1 KB I-cache" in " ".join(words)
