"""A home for one random instruction, with places round it to jump to and to load from."""

from support.encodings import operand
from support.raw_elf import halves, words
from support.trials import CODE, THUMB_FILLER, Bench, Trial, arm_pad, random_flags, thumb_pad

SLOT_BYTES = 128
SCRATCH_BYTES = 160
# Offsets in a slot. A Thumb pad can be entered at either of two fillers.
ARM_PADS, THUMB_PADS, LITERALS, INSTRUCTION = (0, 76), (12, 88), (32, 112), 48


class Slot:
    def __init__(self, bench: Bench, *, thumb: bool):
        self.bench, self.rng, self.thumb = bench, bench.rng, thumb
        self.start = bench.here
        self.address = self.start + INSTRUCTION + (self.rng.choice([0, 2]) if thumb else 0)
        self.pc = self.address + (4 if thumb else 8)
        self.registers = [operand(self.rng) for _ in range(15)] + [self.address | thumb]
        self.flags = random_flags(self.rng)
        self._filling = None

    def pad(self, *, thumb=None, reach=1 << 21) -> int:
        """A landing pad of this slot or of an earlier one, with bit 0 set if it is Thumb code."""
        thumb = self.rng.random() < 0.5 if thumb is None else thumb
        earlier = min(self.start - CODE, reach - SLOT_BYTES) // SLOT_BYTES
        start = self.start - SLOT_BYTES * self.rng.choice([0, self.rng.randint(0, earlier)])
        if thumb:
            return start + self.rng.choice(THUMB_PADS) + self.rng.choice([1, 3])
        return start + self.rng.choice(ARM_PADS)

    def literal(self, *, ahead=False) -> int:
        """Eight free bytes near the instruction."""
        return self.start + (LITERALS[1] if ahead else self.rng.choice(LITERALS))

    def data(self, *, aligned: bool) -> int:
        """An address with 68 bytes of the trial's own memory on each side."""
        address = self.bench.next_scratch + 72 + self.rng.randrange(16)
        return address & ~3 if aligned or self.rng.random() < 0.7 else address

    def load_only_pads(self):
        self._filling = words(self.pad())

    def finish(self, code: bytes):
        def filling(size):
            return self._filling * (size // 4) if self._filling else self.rng.randbytes(size)

        def surroundings(at):
            return arm_pad(at) + halves(THUMB_FILLER) * 2 + thumb_pad(at + 16)

        start = self.start
        body = bytes(self.address - start - INSTRUCTION) + code
        if self.thumb:
            body += halves(THUMB_FILLER) * (4 - len(body) // 2) + thumb_pad(start + INSTRUCTION + 8)
        else:
            # The second branch is for `bx pc` and `mov pc, pc`, which skip the first.
            body += words(0xEA000000) + words(0xEA000003) + arm_pad(self.address + 12)
        slot = surroundings(start) + filling(16) + body.ljust(28, b"\0")
        slot += surroundings(start + ARM_PADS[1]) + bytes(4) + filling(16)
        self.bench.code += slot
        scratch = self.bench.new_scratch(filling(SCRATCH_BYTES))
        self.bench.trials.append(Trial(self.flags, self.registers, scratch, code))
