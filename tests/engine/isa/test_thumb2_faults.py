"""What a Cortex-M cannot run is a fault that says why, and never a guess."""

import random
import re

import pytest
from support import cortex_m, raw_elf
from support import thumb2_forms as forms
from support.raw_elf import EXECUTE, READ, WRITE

from pkbench.errors import RunError

START, RAM = 0x08000000, 0x20000000
EXIT = "; mov r7, #1; svc 0"


def fault_of(code: bytes, core: str) -> str | None:
    program = raw_elf.program(START | 1, (START, code, READ | EXECUTE), (RAM, bytes(64), WRITE))
    try:
        cortex_m.run(program, core)
    except RunError as error:
        return str(error)
    return None


def test_the_m3_lacks_just_what_the_assembler_says_it_does_and_names_each():
    rng = random.Random(1)
    one_each = {re.match(r"\w+", form)[0]: form for form in forms.INTEGER + forms.FLOAT}
    lines = [forms.fill(form, rng) for form in one_each.values()]
    lines += ["vldr s0, [sp]", "vstr d1, [sp]", "vpush {s0}", "vpop {s0}", "vldm sp, {s0}"]
    with pytest.raises(ValueError, match="does not support") as refusal:
        cortex_m.assemble("\n".join(lines), "cortex-m3", "softvfp")
    refused = {int(number) - 1 for number in re.findall(r":(\d+): Error", str(refusal.value))}
    assert 100 < len(refused) < len(lines) - 50

    slots = cortex_m.assemble("".join(f"{line}{EXIT}; .balign 16\n" for line in lines))
    for index, line in enumerate(lines):
        fault = fault_of(slots[16 * index :][:16], "cortex-m3")
        name = re.match(r"\w+", line)[0].upper()
        if index in refused:
            assert re.search(rf"Cortex-M3 lacks {name}\b.*, at 0x08000000", fault or ""), line
        else:
            assert fault is None, line


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("vadd.f64 d0, d1, d2", "the Cortex-M4 lacks VADD.F64"),
        ("vcvt.f64.f32 d0, s1", "lacks VCVT.F64"),
        ("vmaxnm.f32 s0, s1, s2", "lacks VMAXNM"),
        ("vrintz.f32 s0, s1", "lacks VRINTZ"),
        ("vrintx.f32 s0, s1", "lacks VRINTX"),
        ("mrc p15, 0, r0, c9, c13, 0", "lacks MRC"),
        ("udf #1", "undefined instruction 0x0000de01"),
        ("udf.w #1", "undefined instruction 0xf7f0a001"),
        (".inst.w 0xfba11102", "this use of UMULL unpredictable"),  # umull r1, r1, r1, r2
        (".inst.w 0xf8511f04", "this use of LDR unpredictable"),  # ldr r1, [r1, #4]!
        ("cmp r0, r0; .inst.n 0xbf04; b 1f; 1: nop", "undefined instruction"),  # not last in IT
        ("adr r0, 1f; bx r0; .balign 4; 1: nop", "a Cortex-M has no ARM state"),
        ("bkpt 1", "stopped at a breakpoint"),
        ("wfi", "an interrupt that never comes"),
        ("b .", "endless loop"),
        *(
            (f"mov r0, #{RAM}; adds r0, #2; {each}", "unaligned address 0x20000002")
            for each in ("ldrd r1, r2, [r0]", "stm r0!, {r1}", "ldrex r1, [r0]", "vldr s0, [r0]")
        ),
    ],
)
def test_what_the_m4_cannot_run(line, cause):
    assert cause in fault_of(cortex_m.assemble(line + EXIT, fpu="fp-armv8"), "cortex-m4")


def test_a_lacking_instruction_is_harmless_if_its_condition_fails():
    code = cortex_m.assemble("cmp r0, r0; it ne; umaalne r0, r1, r2, r3" + EXIT)
    assert fault_of(code, "cortex-m3") is None


def test_a_conversion_from_fixed_point_rounds_to_nearest_in_any_mode():
    """Unicorn cannot judge this. (2^25 - 1) / 2 is nearest to 2^24, whose last byte is 0."""
    code = cortex_m.assemble(
        "mov r0, #0xc00000; vmsr fpscr, r0; mvn r0, #0xfe000000; vmov s0, r0; "
        "vcvt.f32.u32 s0, s0, #1; vmov r0, s0; cmp r0, #0x4b800000; it ne; udfne #0" + EXIT
    )
    assert fault_of(code, "cortex-m4") is None
