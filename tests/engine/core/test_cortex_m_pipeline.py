"""Each rule of the Cortex-M pipeline, with no wait states. Counts are worked out from the rules."""

import pytest
from support.flash_image import FRAME_CYCLES, assemble, counters, machine

M3, M4 = machine("cortex-m3"), machine("cortex-m4")


def timed(body, on=M3, **parts):
    return counters(assemble(body, **parts), on)[0]


def cycles(body, on=M3, **parts):
    return timed(body, on, **parts).cycles - FRAME_CYCLES


RULES = {
    "nothing": ("", 0),
    "alu": ("adds r0, #1; eor r1, r0, r0, lsl #3; muls r1, r0", 3),
    "load": ("ldr r0, [r7]", 2),
    "a loaded value is forwarded": ("ldr r0, [r7]; adds r0, #1", 2 + 1),
    "loads overlap": ("ldr r0, [r7]; ldr r1, [r7]; ldr r2, [r7]", 2 + 1 + 1),
    "a chased pointer does not": ("ldr r0, [r7]; ldr r1, [r0]", 2 + 2),
    "a nop hides under a load": ("ldr r0, [r7]; nop", 2),
    "an address just made": ("adds r0, r7, #4; ldr r1, [r0]", 1 + 1 + 2),
    "an address made earlier": ("adds r0, r7, #4; adds r2, #1; ldr r1, [r0]", 1 + 1 + 2),
    "write-back delays the value": ("ldr r0, [r7], #4; ldr r1, [r0]", 2 + 1 + 2),
    "even for a store": ("mov r1, r7; adds r2, #1; ldr r0, [r7], #4; str r0, [r1, r5]", 2 + 2 + 2),
    "store, immediate offset": ("str r0, [r7, #4]", 1),
    "store, register offset": ("str r0, [r7, r5]", 2),
    "load then store": ("ldr r0, [r7]; str r0, [r7, #4]", 3),
    "store then load": ("str r0, [r7, #4]; ldr r1, [r7]", 1 + 1 + 2),
    "multiple": ("push {r0-r3}; adds r0, #1; pop {r0-r2}", (1 + 4) + 1 + (1 + 3)),
    "doubleword": ("ldrd r0, r1, [r7]", 1 + 2),
    "word on a halfword": ("ldr r0, [r7, #2]", 2 + 1),
    "word on an odd byte": ("ldr r0, [r7, #1]", 2 + 2),
    "odd halfword": ("ldrh r0, [r7, #1]", 2 + 1),
    "odd byte": ("ldrb r0, [r7, #1]", 2),
    "branch": ("b 1f; nop; 1:", 1 + 1),
    "branch to the next instruction": ("b 1f; 1:", 1 + 1),
    "branch to a split instruction": ("b 1f; 1: add.w r0, r0, #1", 1 + 2 + 1),
    "branch not taken": ("cmp r5, #1; beq 1f; adds r0, #1; 1:", 3),
    "cbz is decided in execute": ("cbz r5, 1f; nop; 1:", 1 + 2),
    "add to the pc": ("add pc, r5; nop", 1 + 3),
    "table branch": ("tbb [pc, r5]; .byte 2, 2, 2, 2", 2 + 1 + 3),
    "it folds": ("cmp r5, #0; it eq; addeq r0, #1", 2),
    "but not onto a wide instruction": ("cmp.w r5, #0; it eq; addeq r0, #1", 3),
    "nor onto another's block": ("cmp r5, #0; it eq; addeq r0, #1; it eq; addeq r0, #1", 4),
    "a skipped load takes a cycle": ("cmp r5, #0; it ne; ldrne r0, [r7]", 2),
    "a skipped division too": ("cmp r5, #0; it ne; udivne r0, r7, r6", 2),
    "isb": ("isb", 1 + 2),
}


@pytest.mark.parametrize("on", [M3, M4], ids=["m3", "m4"])
@pytest.mark.parametrize("rule", RULES)
def test_a_rule_that_both_cores_have(rule, on):
    body, expected = RULES[rule]
    assert cycles(body, on) == expected


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("adds r0, #1; bx lr", 1 + 2),
        ("mov lr, lr; bx lr", 1 + 3),
        ("push {lr}; adds r0, #1; pop {pc}", 2 + 1 + (2 + 3)),
    ],
)
def test_a_return_is_quick_unless_the_link_register_is_late(function, expected):
    assert cycles("bl function", after=f"function: {function}") == 2 + expected


@pytest.mark.parametrize(
    ("body", "on_m3", "on_m4"),
    [
        ("mla r0, r1, r2, r3", 2, 1),
        ("umull r0, r1, r5, r5; mla r1, r2, r3, r1", 3 + 1, 2),
        ("ldr r0, [r7]; ldr r1, [r7], #4", 2 + 2, 2 + 1),
    ],
)
def test_where_the_cores_differ(body, on_m3, on_m4):
    assert (cycles(body, M3), cycles(body, M4)) == (on_m3, on_m4)


@pytest.mark.parametrize(
    ("name", "n", "m", "expected"),
    [
        ("umull", 0, 0x12345678, 3),
        ("umull", 0x1234, 0x5678, 3),
        ("umull", 0x12340000, 0x56780000, 3),
        ("umull", 0x1234, 0x12345678, 4),
        ("umull", 0x12345678, 0x9ABCDEF0, 5),
        ("umlal", 0x1234, 0x5678, 3),
        ("umlal", 0x1234, 0x12345678, 5),
        ("umlal", 0x12340000, 0x12345678, 6),
        ("umlal", 0x12345678, 0x9ABCDEF0, 7),
        ("smull", 0x1234, -2, 5),
        ("smull", -2, 0x1234, 4),
        ("smlal", -2, -3, 7),
    ],
)
def test_the_m3_leaves_out_the_products_of_zero_halves(name, n, m, expected):
    body, setup = f"{name} r2, r3, r0, r1", f"ldr r0, ={n}; ldr r1, ={m}"
    assert (cycles(body, M3, setup=setup), cycles(body, M4, setup=setup)) == (expected, 1)


@pytest.mark.parametrize(
    ("name", "n", "m", "expected"),
    [
        ("udiv", 0, 7, 2),
        ("udiv", 3, 100, 3),
        ("udiv", 15, 1, 5),
        ("udiv", 16, 1, 6),
        ("udiv", 0xFFFFFFFF, 1, 12),
        ("sdiv", -15, 1, 5),
        ("sdiv", 0x7FFFFFFF, -1, 12),
    ],
)
def test_a_division_finds_four_bits_a_cycle(name, n, m, expected):
    assert cycles(f"{name} r2, r0, r1", M4, setup=f"ldr r0, ={n}; ldr r1, ={m}") == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("vmov s0, r0; vmov r1, s0", 2),
        ("vmov r0, r1, s0, s1", 2),
        ("vldr s0, [r7]", 2),
        ("vadd.f32 s0, s1, s2; vadd.f32 s3, s1, s2", 2),
        ("vadd.f32 s0, s1, s2; vadd.f32 s3, s0, s2", 3),
        ("vmla.f32 s0, s1, s2", 3),
        ("vdiv.f32 s0, s1, s2; adds r0, #1; vmov r1, s0", 14 + 1),
    ],
)
def test_the_fpu_follows_the_manual(body, expected):
    assert cycles(body, M4) == expected


def test_without_the_write_buffer_a_store_waits_for_its_data_phase():
    assert cycles("str r0, [r7, #4]", M3.with_values({"core.write_buffer": "off"})) == 2


def test_each_stall_goes_to_its_cause():
    found = timed("ldr r0, [r7]; adds r0, #1; b 1f; nop; 1:")
    # The body's load and the frame's last one each have a second cycle.
    assert (found.stall_core, found.stall_branch) == (2, 1)
    assert (found.stall_icache, found.stall_dcache) == (0, 0)


def test_folded_its_can_make_fewer_cycles_than_instructions():
    found = timed(".rept 10; cmp r5, #0; it eq; addeq r0, #1; adds r1, #1; .endr")
    assert (found.cycles, found.instructions, found.stall_core) == (30 + FRAME_CYCLES, 43, 1 - 10)
