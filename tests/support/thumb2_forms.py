"""ARMv7E-M's instructions, as assembly with blanks. GNU as encodes it, so our tables have no say.

`(a|b)` gives a form for each choice, and a name in capitals is drawn afresh for each trial.
Instructions before a semicolon only prepare the last one.
"""

import itertools
import random
import re

REGISTERS = [*(f"r{number}" for number in range(13)), "lr"]
CONDITIONS = "eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le"


def _forms(text: str) -> list[str]:
    lines = (re.split(r"\((.*?)\)", line.strip()) for line in text.strip().splitlines())
    return [
        "".join(chosen)
        for parts in lines
        for chosen in itertools.product(*(part.split("|") for part in parts))
    ]


# Each of these is one instruction, which may stand anywhere in an IT block.
INTEGER = _forms("""
    (and|bic|orr|orn|eor|add|adc|sbc|sub|rsb)(|s).w R, R, (MODIFIED|R|R, SHIFT)
    (tst|teq|cmn|cmp|mvn|mvns).w R, (MODIFIED|R|R, SHIFT)
    (mov|movs).w R, (MODIFIED|R)
    (lsl|lsr|asr|ror)(|s).w R, R, #1-31
    (lsr|asr)(|s).w R, R, #32
    rrx(|s) R, R
    (lsl|lsr|asr|ror)(|s).w R, R, R
    (add|sub)w R, (R|sp|pc), #0-4095
    mov(w|t) R, #0-65535
    (ands|eors|adcs|sbcs|orrs|bics|mvns|lsls|lsrs|asrs|rors|muls|negs|tst|cmp|cmn).n LOW, LOW
    (adds|subs).n LOW, LOW, (LOW|#0-7)
    (adds|subs|movs|cmp).n LOW, #0-255
    (lsls|lsrs|asrs).n LOW, LOW, #1-31
    (add|mov).n R, (R|sp|pc)
    add.n LOW, (sp|pc), WORDS
    (sxth|sxtb|uxth|uxtb|rev|rev16|revsh).n LOW, LOW
    (rev|rev16|revsh|rbit|clz).w R, R
    (sbfx|ubfx|bfi) R, R, FIELD
    bfc R, FIELD
    ssat R, #1-32, R, (lsl #0-31|asr #1-31)
    usat R, #0-31, R, (lsl #0-31|asr #1-31)
    ssat16 R, #1-16, R
    usat16 R, #0-15, R
    (s|u)xt(b|h|b16).w R, R, ROTATION
    (s|u)xta(b|h|b16) R, R, R, ROTATION
    pkhbt R, R, R, lsl #0-31
    pkhtb R, R, R, asr #1-32
    (s|q|sh|u|uq|uh)(add8|add16|asx|sub8|sub16|sax) R, R, R
    (qadd|qsub|qdadd|qdsub|sel|usad8|mul|sdiv|udiv) R, R, R
    (smulbb|smulbt|smultb|smultt|smulwb|smulwt|smuad|smuadx|smusd|smusdx|smmul|smmulr) R, R, R
    (mla|mls|usada8|smlabb|smlabt|smlatb|smlatt|smlawb|smlawt) R, R, R, R
    (smlad|smladx|smlsd|smlsdx|smmla|smmlar|smmls|smmlsr) R, R, R, R
    (smull|umull|smlal|umlal|umaal|smlalbb|smlalbt|smlaltb|smlaltt) A, B, R, R
    (smlald|smlaldx|smlsld|smlsldx) A, B, R, R
    mrs R, (apsr|ipsr|msp)
    msr APSR_(nzcvq|g|nzcvqg), R
    (nop.n|nop.w|dmb|dsb|clrex)
    (pld|pli) [R, (#0-4095|#-1-255|R, lsl #0-3)]
""")

FLOAT = _forms("""
    v(add|sub|mul|nmul|div|mla|mls|nmla|nmls|fma|fms|fnma|fnms).f32 S, S, S
    v(mov|abs|neg|sqrt|cmp|cmpe).f32 S, S
    vcmp(|e).f32 S, #0
    vmov.f32 S, CONSTANT
    vcvt(|r).(s|u)32.f32 S, S
    vcvt.f32.(s|u)32 S, S
    vcvt.(s|u)32.f32 SAME, SAME, #1-32
    vcvt.(f32.s16|f32.u16|s16.f32|u16.f32) SAME, SAME, #0-16
    vcvt(b|t).(f16.f32|f32.f16) S, S
    vmov (S, R|R, S|D, R, R|A, B, D|PAIR, R, R|A, B, PAIR)
    vmov.32 (D[0], R|D[1], R|R, D[0]|R, D[1])
    vmrs (R|APSR_nzcv), fpscr
    vmsr fpscr, R
""")

# The SP is in the middle of the trial's own memory, so every base is made from it.
MEMORY = _forms("""
    subw A, sp, FAR; addw A, A, #0-7; (ldr|ldrb|ldrh|ldrsb|ldrsh|str|strb|strh).w R, [A, FAR]
    addw A, sp, #0-7; (ldr|ldrb|ldrh|ldrsb|ldrsh|str|strb|strh) B, ([A, NEAR]|[A, NEAR]!|[A], NEAR)
    addw A, sp, #0-7; (ldr|ldrb|ldrh|ldrsb|ldrsh|str|strb|strh)t B, [A, #0-255]
    mov A, sp; mov B, #0-31; (ldr|ldrb|ldrh|ldrsb|ldrsh|str|strb|strh).w R, [A, B, lsl #0-3]
    (ldr|ldrb|ldrh|ldrsb|ldrsh).w R, [pc, (#0-4095|#-1-4095)]
    (pld|pli) [pc, (#0-4095|#-1-4095)]
    mov r1, sp; mov r2, #0-99; (ldr|ldrb|ldrh|ldrsb|ldrsh|str|strb|strh).n LOW, [r1, r2]
    mov r1, sp; (ldr|ldrb|ldrh|str|strb|strh).n LOW, [r1, #(0|4|28)]
    ldr.n LOW, [pc, WORDS]
    (ldr|str) R, ([sp, WORDS]|[sp, #-4]!|[sp], #8)
    mov A, sp; (ldrd|strd) B, C, ([A, ALIGNED]|[A, ALIGNED]!|[A], ALIGNED)
    mov A, sp; ldrd (A, B|B, A), [A, ALIGNED]
    .balign 4; ldrd A, B, [pc, ALIGNED]
    mov A, sp; (ldm|stm|ldmdb|stmdb).w A(|!), LIST
    mov A, sp; ldm.w A, {r0-r12, lr}
    mov r1, sp; (ldm|stm).n r1!, {r0, r2-r7}
    (push|pop)(.w LIST|.n {LOW})
    (add|sub) sp, WORDS
    mov A, sp; ldrex B, [A, #8]; (nop|clrex); strex C, R_NOT_C, [A, #8]
    mov A, sp; (ldrexb B, [A]; strexb|ldrexh B, [A]; strexh|strexb|strexh) C, R_NOT_C, [A]
    mov A, sp; (vldr|vstr) (S|D), [A, ALIGNED]
    vldr (S|D), [pc, ALIGNED]
    mov A, sp; (vldm|vstm)( A| A!|db A!), (SINGLES|DOUBLES)
    (vpush|vpop) (SINGLES|DOUBLES)
    mov A, sp; ite (eq|cc|lt); .inst.w 0xf84d0d04; .inst.w 0xf85d1b04
""")

# Unicorn departs from the manual in two ways, which these avoid: ISB loses its place in an IT
# block, and a conversion from fixed point obeys the FPSCR's rounding mode.
CONTROL = _forms(f"""
    b(|{CONDITIONS})(.n|.w) 1f; GAP; 1:
    b 2f; 1: b 3f; GAP; 2: b(|{CONDITIONS})(.n|.w) 1b; adds r0, #1; 3:
    (cbz|cbnz) LOW, 1f; GAP; 1:
    bl 1f; GAP; 1:
    adr.w A, 1f + 1; (bx|blx|mov pc,) A; GAP; 1:
    adr.w A, 1f + 1; push {{A}}; (pop {{pc}}|ldr pc, [sp], #4|ldr.w pc, [sp]); GAP; 1:
    adr.w lr, 1f + 1; push {{r0, r8, lr}}; it ge; popge {{r1, r9, pc}}; GAP; 1:
    adr.w A, 1f + 1; ite hi; addhi B, #1; bxls A; GAP; 1:
    itt mi; addmi R, #1; (bmi.n|bmi.w|blmi) 1f; GAP; 1:
    mov A, #0-3; tbb [pc, A]; .byte 2, 3, 5, 130; .rept 130; adds r0, #1; .endr
    mov A, #0-2; tbh [pc, A, lsl #1]; .short 3, 4, 260; .rept 260; adds r0, #1; .endr
    mov A, #0-1; adr.w B, 1f; tbb [B, A]; 1: .byte 1, 2; adds r0, #1
    msr (primask|basepri|faultmask), R; mrs R, (primask|basepri|faultmask)
    msr basepri_max, R; mrs R, basepri_max
    cps(ie|id) (i|f|if); mrs R, (primask|faultmask)
    sub A, sp, #64; msr psp, A; mov A, #6; msr control, A; isb; mov B, sp; mrs C, msp; mov A, #4; msr control, A
    vmrs A, fpscr; bic A, #0xc00000; vmsr fpscr, A; vcvt.f32.(s|u)32 SAME, SAME, #1-32
""")  # noqa: E501

_BLANK = re.compile(r"#(-?)(\d+)-(\d+)|\b(?!APSR)[A-Z][A-Z_]*\b")


def _modified(rng):
    byte = rng.getrandbits(8)
    if rng.random() < 0.5:
        return f"#{(byte | 0x80) << rng.randint(1, 24)}"
    return f"#{byte * rng.choice([1, 0x00010001, 0x01000100, 0x01010101])}"


def _shift(rng):
    kind = rng.choice(["lsl", "lsr", "asr", "ror"] * 2 + ["rrx"])
    return kind if kind == "rrx" else f"{kind} #{rng.randint(1, 31 + (kind in ('lsr', 'asr')))}"


def _run(rng, prefix, count):
    first = rng.randrange(count)
    last = rng.randrange(first, count)
    return f"{{{prefix}{first}" + (f"-{prefix}{last}}}" if last > first else "}")


_FRESH = {
    "R": lambda rng: rng.choice(REGISTERS),
    "LOW": lambda rng: f"r{rng.getrandbits(3)}",
    "S": lambda rng: f"s{rng.getrandbits(5)}",
    "D": lambda rng: f"d{rng.getrandbits(4)}",
    "PAIR": lambda rng: f"s{(first := rng.randrange(31))}, s{first + 1}",
    "SINGLES": lambda rng: _run(rng, "s", 32),
    "DOUBLES": lambda rng: _run(rng, "d", 16),
    "MODIFIED": _modified,
    "CONSTANT": lambda rng: f"#{rng.choice([1, -1]) * rng.randint(16, 31) / 2 ** rng.randrange(8)}",
    "SHIFT": _shift,
    "ROTATION": lambda rng: f"ror #{8 * rng.getrandbits(2)}",
    "FIELD": lambda rng: f"#{(low := rng.getrandbits(5))}, #{rng.randint(1, 32 - low)}",
    "NEAR": lambda rng: f"#{rng.randint(-255, 255)}",
    "WORDS": lambda rng: f"#{4 * rng.getrandbits(6)}",
    "ALIGNED": lambda rng: f"#{4 * rng.randint(-64, 64)}",
    "GAP": lambda rng: f".rept {rng.randint(1, 60)}; adds r0, #1; .endr",
}


def fill(form: str, rng: random.Random) -> str:
    """A, B and C are three registers, which like SAME and FAR keep their value within a trial."""
    kept = dict(zip("ABC", rng.sample(REGISTERS, 3), strict=True))
    kept |= {"SAME": _FRESH["S"](rng), "FAR": f"#{rng.getrandbits(12)}"}

    def blank(found):
        name = found[0]
        if found[2]:
            return f"#{found[1]}{rng.randint(int(found[2]), int(found[3]))}"
        if name == "R_NOT_C":
            return rng.choice([each for each in REGISTERS if each != kept["C"]])
        if name == "LIST":
            others = [each for each in REGISTERS if each != kept["A"]]
            listed = sorted(rng.sample(others, rng.randint(2, 13)), key=REGISTERS.index)
            return "{" + ", ".join(listed) + "}"
        return kept.get(name) or _FRESH[name](rng)

    return _BLANK.sub(blank, form)


def it_block(rng: random.Random) -> str:
    """The assembler does not see the IT, so it keeps the 16-bit forms that set flags elsewhere."""
    length = rng.randint(1, 4)
    mask = (rng.getrandbits(length - 1) * 2 + 1) << 4 - length
    body = (fill(rng.choice(rng.choice([INTEGER] * 5 + [FLOAT])), rng) for _ in range(length))
    return "; ".join([f".inst.n {0xBF00 | rng.randrange(14) << 4 | mask:#x}", *body])
