"""The keys of the RISC-V machines, and the compiler's target that they choose."""

import pickle

import pytest
from support.riscv import machine

from pkbench import targets
from pkbench.build import arguments
from pkbench.errors import PkbenchError


def test_extensions_have_one_spelling():
    spellings = ["zkn", "ZKNH + zkne+zknd+zbkx+zbkc+zbkb", ["zbkb", "zkn"], "zicsr_zkn"]
    assert len({machine("ibex", each).id for each in spellings}) == 1
    assert machine("ibex", "zkn").id != machine("ibex").id
    with pytest.raises(PkbenchError, match=r"no extension 'zbbb'.*zbb"):
        machine("ibex", "zbbb")


@pytest.mark.parametrize(
    ("name", "extensions", "march"),
    [
        ("ibex", "none", "rv32imc"),
        ("cv32e40p", "zbkc+a+zbkb", "rv32imac_zbkb_zbkc"),
        ("vexriscv", "none", "rv32im"),
        ("vexriscv", "c+b", "rv32imc_zba_zbb_zbs"),
    ],
)
def test_extensions_choose_the_compiler_s_target(name, extensions, march):
    core = machine(name, extensions).core_name
    assert targets.of(core).flags(core) == (f"-march={march}", "-mabi=ilp32")


def test_a_latency_counts_only_with_its_extension_and_is_said_to_be_assumed():
    slow = {"zbkc.cycles": 3}
    assert machine("ibex", "zbb", **slow).id == machine("ibex", "zbb").id
    heeding = machine("ibex", "zbkc", **slow)
    assert heeding.id != machine("ibex", "zbkc").id
    assert "zbkc is assumed" in heeding.caveats[0]
    assert pickle.loads(pickle.dumps(heeding)) == heeding


@pytest.mark.parametrize(
    ("settings", "unheld"), [({}, 0), ({"zbb.cycles": 2}, 0), ({"loop_buffer.bytes": 64}, 1)]
)
def test_an_assumed_extension_does_not_hide_another_part_with_no_reference(settings, unheld):
    assumed, *others = machine("ibex", "zbb", **settings).caveats
    assert "zbb is assumed" in assumed
    assert others == ["this combination of parts has been held to no reference"] * unheld


def test_l1s_take_the_place_of_wait_states():
    assert machine(**{"memory.wait_states": 2}).miss_penalty_cycles == 2
    with pytest.raises(PkbenchError, match=r"wait_states does not apply with l1"):
        machine(**{"memory.wait_states": 2, "l1.icache_bytes": "4KB"})
    with pytest.raises(PkbenchError, match=r"latency applies only with l1"):
        machine(**{"memory.latency": 9})


@pytest.mark.parametrize(
    ("march", "core"),
    [("rv32imc", "ibex"), ("rv32im", "vexriscv"), ("rv32i2p1_m2p0_a_c_zicsr_zbb", "ibex+a+zbb")],
)
def test_march_alone_chooses_a_core(march, core):
    given = [f"-march={march}"]
    assert arguments.core_asked(given, None) == core
    arguments.refuse_unusable(given, core)


@pytest.mark.parametrize(
    ("flag", "core", "cause"),
    [
        ("-march=rv32imc", "vexriscv", "lacks the extension c"),
        ("-march=rv32imc_zkn", "ibex+zbkb", "lacks the extension zbkc"),
        ("-march=rv32imafc", "ibex", "a core that pkbench lacks"),
        ("-march=rv64imc", "ibex", "a core that pkbench lacks"),
        ("-mabi=ilp32f", "ibex", "no floating-point unit"),
    ],
)
def test_a_flag_for_code_that_the_core_cannot_run_is_refused(flag, core, cause):
    with pytest.raises(PkbenchError, match=cause):
        arguments.core_asked([flag], core)
        arguments.refuse_unusable([flag], core)
