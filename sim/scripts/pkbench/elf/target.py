"""Whether an ELF file was built for our core: static, little-endian, soft-float ARMv5TE."""

import struct

from pkbench.errors import PkbenchError

ADVICE = (
    "build it with `arm-linux-gnueabi-gcc -static -march=armv5te -mfloat-abi=soft` or "
    "`arm-none-eabi-gcc -mcpu=xscale -mfloat-abi=soft --specs=rdimon.specs`, "
    "or give its C files to --source"
)

_HEADER_BYTES = 52
_ARM = 40
_MACHINES = {
    3: "32-bit x86",
    8: "MIPS",
    20: "PowerPC",
    21: "PowerPC",
    62: "x86-64",
    183: "AArch64",
    243: "RISC-V",
}
_OBJECT, _EXECUTABLE, _SHARED = 1, 2, 3
_HARD_FLOAT = 0x400

# From "Addenda to, and Errata in, the ABI for the Arm Architecture".
_CPU_ARCH, _FP_ARCH, _WMMX_ARCH, _VFP_ARGS, _COMPATIBILITY = 6, 10, 11, 28, 32
_TEXT_TAGS = (4, 5)
_ARMV5TEJ = 5
_LATER_ARCHITECTURES = ("6", "6KZ", "6T2", "6K", "7", "6-M", "6S-M", "7E-M", "8", "8-R")
_MAX_ATTRIBUTE_BYTES = 4096


def refuse(cause: str) -> PkbenchError:
    return PkbenchError(f"{cause}; {ADVICE}")


def truncated(elf: bytes, needed: int) -> PkbenchError:
    return PkbenchError(
        f"the ELF file is truncated: it has {len(elf):,} bytes, and its headers call for "
        f"{needed:,}; copy it again, or {ADVICE}"
    )


def check_identity(elf: bytes) -> None:
    """What the first bytes tell, in any class and byte order."""
    if not elf.startswith(b"\x7fELF"):
        raise refuse("this is not an ELF file" + ("" if elf else ": it is empty"))
    if len(elf) < _HEADER_BYTES:
        raise truncated(elf, _HEADER_BYTES)
    big_endian = elf[5] == 2
    kind, machine = struct.unpack_from(">HH" if big_endian else "<HH", elf, 16)
    if machine != _ARM or elf[4] != 1:
        name = _MACHINES.get(machine, f"another processor (ELF machine {machine}, class {elf[4]})")
        raise refuse(f"the program is for {name}, not 32-bit ARM")
    if big_endian:
        raise refuse("the program is big-endian, and the core is little-endian (-mlittle-endian)")
    if kind == _OBJECT:
        raise refuse("this is an object file, not yet linked into a program")
    if kind not in (_EXECUTABLE, _SHARED):
        raise refuse(f"this ELF file is not a program (its type is {kind})")


def check_build(elf: bytes, attributes: bytes, *, dynamic: bool) -> None:
    """Names every fault at once, since one wrong compiler usually brings several."""
    kind, flags = struct.unpack_from("<H18xI", elf, 16)
    tags = _file_attributes(attributes[:_MAX_ATTRIBUTE_BYTES])
    faults = []
    if dynamic:
        faults.append("is dynamically linked")
    elif kind == _SHARED:
        faults.append("is position-independent or a shared library")
    if (later := tags.get(_CPU_ARCH, 0) - _ARMV5TEJ) > 0:
        version = _LATER_ARCHITECTURES[later - 1] if later <= len(_LATER_ARCHITECTURES) else "8+"
        faults.append(f"is built for ARMv{version}, and the core is ARMv5TE")
    if flags >> 24 == 0:
        faults.append("uses the old ARM ABI, not the EABI")
    elif flags & _HARD_FLOAT or tags.get(_VFP_ARGS) == 1:
        faults.append("is hard-float, and the core has no floating-point unit")
    elif tags.get(_FP_ARCH):
        faults.append("uses VFP instructions (softfp), and the core has no floating-point unit")
    if tags.get(_WMMX_ARCH):
        faults.append("uses iWMMXt instructions, and the core has no coprocessor")
    if faults:
        raise refuse("the program " + "; it ".join(faults))


def _file_attributes(section: bytes) -> dict[int, int]:
    """The numeric attributes of the whole file. A linker puts them first."""
    if section[:1] != b"A" or section[5:12] != b"aeabi\0\1":
        return {}
    stream = iter(section[16 : 11 + int.from_bytes(section[12:16], "little")])

    def number() -> int:
        value = 0
        for place, byte in enumerate(stream):
            value |= (byte & 0x7F) << 7 * place
            if byte < 0x80:
                break
        return value

    tags = {}
    while tag := number():
        is_text = tag in _TEXT_TAGS or (tag > _COMPATIBILITY and tag % 2 == 1)
        if not is_text:
            tags[tag] = number()
        if is_text or tag == _COMPATIBILITY:
            while next(stream, 0):
                pass
    return tags
