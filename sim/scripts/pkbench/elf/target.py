"""Whether an ELF file was built for a core: static, little-endian, and of its architecture."""

import struct
from collections.abc import Iterator

XSCALE = "xscale"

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
_CPU_PROFILE = 7
_ARMV5TEJ, _ARMV7, _ARMV7E_M = 5, 10, 13
_LATER_ARCHITECTURES = (
    "6",
    "6KZ",
    "6T2",
    "6K",
    "7",
    "6-M",
    "6S-M",
    "7E-M",
    "8",
    "8-R",
    "8-M",
    "8-M",
)
_MAX_ATTRIBUTE_BYTES = 4096


class UnfitError(Exception):
    """Why a file cannot run. The loader adds the advice for its core."""


def advice(core: str) -> str:
    if core == XSCALE:
        return ADVICE
    return (
        f"build it with `arm-none-eabi-gcc -mcpu={core} -mthumb --specs=rdimon.specs`, or as "
        "firmware that starts with a vector table, or give its C files to --source"
    )


def truncated(elf: bytes, needed: int) -> UnfitError:
    return UnfitError(
        f"the ELF file is truncated: it has {len(elf):,} bytes, and its headers call for "
        f"{needed:,}, so it may need copying again"
    )


def check_identity(elf: bytes) -> None:
    """What the first bytes tell, in any class and byte order."""
    if not elf.startswith(b"\x7fELF"):
        raise UnfitError("this is not an ELF file" + ("" if elf else ": it is empty"))
    if len(elf) < _HEADER_BYTES:
        raise truncated(elf, _HEADER_BYTES)
    big_endian = elf[5] == 2
    kind, machine = struct.unpack_from(">HH" if big_endian else "<HH", elf, 16)
    if machine != _ARM or elf[4] != 1:
        name = _MACHINES.get(machine, f"another processor (ELF machine {machine}, class {elf[4]})")
        raise UnfitError(f"the program is for {name}, not 32-bit ARM")
    if big_endian:
        raise UnfitError(
            "the program is big-endian, and the core is little-endian (-mlittle-endian)"
        )
    if kind == _OBJECT:
        raise UnfitError("this is an object file, not yet linked into a program")
    if kind not in (_EXECUTABLE, _SHARED):
        raise UnfitError(f"this ELF file is not a program (its type is {kind})")


def check_build(elf: bytes, attributes: bytes, core: str, *, dynamic: bool) -> None:
    """Names every fault at once, since one wrong compiler usually brings several."""
    kind, flags = struct.unpack_from("<H18xI", elf, 16)
    tags = _file_attributes(attributes[:_MAX_ATTRIBUTE_BYTES])
    faults = []
    if dynamic:
        faults.append("is dynamically linked")
    elif kind == _SHARED:
        faults.append("is position-independent or a shared library")
    if flags >> 24 == 0:
        faults.append("uses the old ARM ABI, not the EABI")
    faults += _unfit_for_xscale(tags, flags) if core == XSCALE else _unfit_for_cortex_m(tags)
    if faults:
        raise UnfitError("the program " + "; it ".join(faults))


def _version(tags: dict[int, int]) -> str:
    later = tags.get(_CPU_ARCH, 0) - _ARMV5TEJ
    if later <= 0:
        return "ARMv5 or earlier"
    if tags[_CPU_ARCH] == _ARMV7 and _is_for_cortex_m(tags):
        return "ARMv7-M"
    return "ARMv" + (
        _LATER_ARCHITECTURES[later - 1] if later <= len(_LATER_ARCHITECTURES) else "8+"
    )


def _is_for_cortex_m(tags: dict[int, int]) -> bool:
    return tags.get(_CPU_PROFILE) == ord("M") and tags.get(_CPU_ARCH, 0) <= _ARMV7E_M


def _unfit_for_xscale(tags: dict[int, int], flags: int) -> Iterator[str]:
    if _is_for_cortex_m(tags):
        machine = "cortex-m4" if tags.get(_CPU_ARCH) == _ARMV7E_M else "cortex-m3"
        yield f"is built for {_version(tags)}, and the core is ARMv5TE (try --machine {machine})"
    elif tags.get(_CPU_ARCH, 0) > _ARMV5TEJ:
        yield f"is built for {_version(tags)}, and the core is ARMv5TE"
    if flags & _HARD_FLOAT or tags.get(_VFP_ARGS) == 1:
        yield "is hard-float, and the core has no floating-point unit"
    elif tags.get(_FP_ARCH):
        yield "uses VFP instructions (softfp), and the core has no floating-point unit"
    if tags.get(_WMMX_ARCH):
        yield "uses iWMMXt instructions, and the core has no coprocessor"


def _unfit_for_cortex_m(tags: dict[int, int]) -> Iterator[str]:
    """As on a chip, an M4's program runs on an M3 until it meets an instruction that is lacking."""
    if _CPU_ARCH in tags and not _is_for_cortex_m(tags):
        yield f"is built for {_version(tags)}, and the core is ARMv7-M"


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
