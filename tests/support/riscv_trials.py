"""Random RISC-V instructions, as text for the GNU assembler. Each logs the register that it wrote.

gp points into the log. At the end the program writes out its memory, the log and every register.
"""

import random
import re

from support.riscv import EXIT

_THREE = """add sub sll slt sltu xor srl sra or and mul mulh mulhsu mulhu div divu rem remu sh1add
sh2add sh3add andn orn xnor min minu max maxu rol ror clmul clmulh clmulr bclr bext binv bset pack
packh xperm4 xperm8 sha512sig0h sha512sig0l sha512sig1h sha512sig1l sha512sum0r sha512sum1r"""
_TWO = """clz ctz cpop sext.b sext.h zext.h orc.b rev8 brev8 zip unzip sha256sig0 sha256sig1
sha256sum0 sha256sum1"""
_AMOS = " ".join(f"amo{n}.w" for n in "swap add xor and or min max minu maxu".split())  # noqa: SIM905
_SLOW = re.compile("div|rem|clmul|aes|memory")
_EDGES = (0, 1, 2, 7, 31, 32, 0x80, 0xFF00, 0x8000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x03020100)
_MEMORY_BYTES = 4400
_WRITABLE = [n for n in range(32) if n != 3]


class _Writer:
    def __init__(self, seed):
        self.dice = random.Random(seed)

    def value(self):
        dice = self.dice
        return dice.choice([dice.choice(_EDGES), dice.getrandbits(32) >> dice.choice([0, 0, 13])])

    def signed(self, width, step=1):
        return step * self.dice.randrange(-(1 << width - 1), 1 << width - 1)

    def point(self, base, alignment=1):
        return f"la x{base}, memory + {2048 + self.dice.randrange(0, 64, alignment)}"

    def jump(self, instruction, reach, witness):
        """Forwards or backwards over a gap, changing the witness on one path alone."""
        gap = 2 * self.dice.randrange(reach // 2 if self.dice.random() < 0.1 else 8)
        change = f"xori x{witness}, x{witness}, 1"
        if self.dice.random() < 0.5:
            return f"{instruction} 1f\n{change}\nj 1f\n.skip {gap}\n1:"
        return f"j 2f\n1:\n{change}\nj 3f\n.skip {gap}\n2:\n{instruction} 1b\n3:"

    def forms(self):
        """For some mnemonics, a function that gives a trial's text and the register to log."""
        dice, signed, point, jump = self.dice, self.signed, self.point, self.jump

        def below(count, step=1):
            return step * dice.randrange(count)

        # d may be x0, and b may not. s and t are among the eight that compressed code can name.
        return {
            _THREE: lambda op, d, n, m, **_: (f"{op} x{d}, x{n}, x{m}", d),
            _TWO: lambda op, d, n, **_: (f"{op} x{d}, x{n}", d),
            "addi slti sltiu xori ori andi": lambda op, d, n, **_: (
                f"{op} x{d}, x{n}, {signed(12)}",
                d,
            ),
            "slli srli srai rori bclri bexti binvi bseti": lambda op, d, n, **_: (
                f"{op} x{d}, x{n}, {below(32)}",
                d,
            ),
            "aes32esi aes32esmi aes32dsi aes32dsmi": lambda op, d, n, m, **_: (
                f"{op} x{d}, x{n}, x{m}, {below(4)}",
                d,
            ),
            "lui auipc": lambda op, d, **_: (f"{op} x{d}, {below(1 << 20)}", d),
            "lb lh lw lbu lhu sb sh sw": lambda op, d, b, **_: (
                f"{point(b)}\n{op} x{d}, {signed(12)}(x{b})",
                d,
            ),
            _AMOS: lambda op, d, b, m, **_: (f"{point(b, 4)}\n{op} x{d}, x{m}, (x{b})", d),
            "sc.w": lambda op, d, b, m, **_: (f"{point(b, 4)}\n{op} x{d}, x{m}, (x{b})", d),
            "lr.w": lambda op, d, m, s, **_: (
                f"{point(s, 4)}\n{op} x{s + 8}, (x{s})\nsc.w x{d}, x{m}, (x{s})",
                d,
            ),
            "beq bne blt bge bltu bgeu": lambda op, b, n, m, **_: (
                jump(f"{op} x{n}, x{m},", 4000, b),
                b,
            ),
            "jal": lambda op, d, b, **_: (jump(f"{op} x{d},", 40000, b), d),
            "jalr": lambda op, d, b, **_: (
                f"la x{b}, 1f - {(k := signed(12))} + {below(2)}\n{op} x{d}, {k}(x{b})\nebreak\n1:",
                d,
            ),
            "fence fence.i": lambda op, d, **_: (op, d),
            "c.addi c.li": lambda op, b, **_: (f"{op} x{b}, {signed(6)}", b),
            "c.lui": lambda op, s, **_: (f"{op} x{s}, {(signed(6) or 1) % (1 << 20)}", s),
            "c.slli": lambda op, b, **_: (f"{op} x{b}, {1 + below(31)}", b),
            "c.srli c.srai": lambda op, s, **_: (f"{op} x{s}, {1 + below(31)}", s),
            "c.andi": lambda op, s, **_: (f"{op} x{s}, {signed(6)}", s),
            "c.sub c.xor c.or c.and": lambda op, s, t, **_: (f"{op} x{s}, x{t}", s),
            "c.mv c.add": lambda op, b, m, **_: (f"{op} x{b}, x{m or 1}", b),
            "c.addi4spn": lambda op, s, **_: (f"{op} x{s}, sp, {4 + below(255, 4)}", s),
            "c.addi16sp": lambda op, **_: (f"{op} sp, {signed(6, 16) or 16}", 2),
            "c.lw c.sw": lambda op, s, t, **_: (f"{point(t)}\n{op} x{s}, {below(32, 4)}(x{t})", s),
            "c.lwsp c.swsp": lambda op, b, **_: (f"{point(2)}\n{op} x{b}, {below(64, 4)}(sp)", b),
            "c.beqz c.bnez": lambda op, s, b, **_: (
                f"andi x{s}, x{s}, 1\n" + jump(f"{op} x{s},", 240, b),
                b,
            ),
            "c.j c.jal": lambda op, b, **_: (jump(op, 2030, b), dice.choice([1, b])),
            "c.jr c.jalr": lambda op, b, **_: (f"la x{b}, 1f\n{op} x{b}\nebreak\n1:", 1),
        }

    def trials(self, count):
        dice = self.dice
        choices = [(op, form) for ops, form in self.forms().items() for op in ops.split()]
        for _ in range(count):
            op, form = dice.choice(choices)
            d, n, m = dice.choices(_WRITABLE, k=3)
            m = n if dice.random() < 0.05 else m
            s, t = dice.choices(range(8, 16), k=2)
            text, logged = form(op, d=d, n=n, m=m, b=dice.choice(_WRITABLE[1:]), s=s, t=t)
            fresh = "".join(f"li x{x}, {self.value()}\n" for x in (n, m) if dice.random() < 0.4)
            yield fresh + text, logged


def program_text(seed: int, count: int) -> tuple[str, list[str]]:
    """Also gives each trial's own text. Its word of the log is word 0 of the output, and so on."""
    writer = _Writer(seed)
    trials = [*writer.trials(count), *(("", x) for x in range(32))]
    lines = ["la gp, log", *(f"li x{x}, {writer.value()}" for x in _WRITABLE)]
    # Host code leaves the rest of a block to the interpreter once it meets what it cannot do, so
    # blocks are kept short.
    for number, (text, logged) in enumerate(trials):
        lines += [text, f"sw x{logged}, 0(gp)\naddi gp, gp, 4"]
        lines += ["j .+4"] * (number % 8 == 0 or bool(_SLOW.search(text)))
    lines += [
        f"li a0, 1\nla a1, log\nli a2, {4 * len(trials) + _MEMORY_BYTES}\nli a7, 64\necall",
        f"li a0, 0{EXIT}.data\n.balign 4\nlog: .skip {4 * len(trials)}\nmemory:",
        *(f".word {writer.value()}" for _ in range(_MEMORY_BYTES // 4)),
    ]
    return "\n".join(lines), [text for text, _ in trials]
