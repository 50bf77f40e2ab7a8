"""What derives from the declared keys and counters, and the ids that must never change."""

import hashlib
import json

import pytest
from support import engine, guest

from pkbench.machine import load_machine
from pkbench.machine.counters import COUNTERS
from pkbench.machine.describe import derived_files
from pkbench.machine.model import KEYS

# As the first release gave them.
RELEASED_IDS = [
    ({}, "0d93f8b1098a813a"),
    ({"l1.icache_bytes": 256, "l1.dcache_bytes": 256, "memory.latency": 96}, "a178978757519160"),
    ({"l1.ways": "full", "l1.replacement": "random", "tlb.entries": 8}, "8f7e209d2af56a8b"),
]


def test_the_derived_tables_are_up_to_date():
    stale = [path.name for path, text in derived_files() if path.read_text() != text]
    assert stale == [], "run make declarations"


@pytest.mark.parametrize(("settings", "released"), RELEASED_IDS)
def test_a_released_machine_keeps_its_id(settings, released):
    assert load_machine(None, settings).id == released


def test_the_id_is_a_hash_of_the_stored_machine():
    machine = load_machine(None, {"l2.bytes": "64KB", "dcache.ways": 2})
    stored = json.loads(machine.to_json())
    del stored["name"]
    assert stored["l2"] == {"bytes": 65536}
    assert (
        machine.id == hashlib.sha256(json.dumps(stored, sort_keys=True).encode()).hexdigest()[:16]
    )


@pytest.mark.parametrize("key", [name for name, key in KEYS.items() if key.optional])
def test_a_key_at_its_neutral_value_changes_no_id(key):
    usual = load_machine()
    assert usual.with_values({key: usual.value(key)}).id == usual.id


def test_a_key_that_can_have_no_effect_changes_no_id():
    idle = {"l2.ways": 2, "icache.prefetch_degree": 4, "dcache.write_buffer_entries": 8}
    assert load_machine(None, idle).id == load_machine().id


def test_the_engine_gives_every_counter_of_the_xscale():
    counters = vars(engine.count(guest.from_c("int main(void) { return 0; }")))
    assert counters.keys() == COUNTERS.keys()
    absent = {name for name, value in counters.items() if value is None}
    assert {name for name in absent if not name.startswith(("flash", "stall_"))} == {
        "plugin_counters"
    }
