"""Whether a file is a program for a target at all: whole, static, and for its processor."""

import io
from collections.abc import Iterator
from itertools import islice
from typing import Any

from elftools.elf.descriptions import describe_e_machine
from elftools.elf.elffile import ELFFile

from pkbench import targets
from pkbench.targets import Target

_HEADER_BYTES = 52
_MAX_ATTRIBUTES = 200
_PROCESSORS = {"EM_386": "32-bit x86", "EM_X86_64": "x86-64"}


class UnfitError(Exception):
    """Why a file cannot run. The loader adds the advice for its core."""


def require_bytes(elf: bytes, needed: int) -> None:
    if needed > len(elf):
        raise UnfitError(
            f"the ELF file is truncated: it has {len(elf):,} bytes, and its headers call for "
            f"{needed:,}, so it may need copying again"
        )


def opened(elf: bytes, target: Target) -> Any:
    """The file as pyelftools reads it, if its header is that of a program for this processor."""
    if not elf.startswith(b"\x7fELF"):
        raise UnfitError("this is not an ELF file" + ("" if elf else ": it is empty"))
    require_bytes(elf, _HEADER_BYTES)
    file = ELFFile(io.BytesIO(elf))  # type: ignore[no-untyped-call, unused-ignore]
    machine, kind = file["e_machine"], file["e_type"]
    if machine != target.elf_machine or file.elfclass != 32:
        name = _PROCESSORS.get(machine) or describe_e_machine(machine)  # type: ignore[no-untyped-call, unused-ignore]
        if machine == target.elf_machine or name.startswith("<"):
            name = f"another processor (ELF machine {machine}, {file.elfclass}-bit)"
        fitting = [core for core, other in targets.cores().items() if other.elf_machine == machine]
        hint = f" (try --machine {fitting[0]})" if fitting and file.elfclass == 32 else ""
        raise UnfitError(f"the program is for {name}, not {target.processor}{hint}")
    if not file.little_endian:
        raise UnfitError(
            "the program is big-endian, and the core is little-endian (-mlittle-endian)"
        )
    if kind == "ET_REL":
        raise UnfitError("this is an object file, not yet linked into a program")
    if kind not in ("ET_EXEC", "ET_DYN"):
        raise UnfitError(f"this ELF file is not a program (its type is {kind})")
    for table in ("ph", "sh"):
        if count := file[f"e_{table}num"]:
            require_bytes(elf, file[f"e_{table}off"] + count * file[f"e_{table}entsize"])
    return file


def linking_faults(file: Any) -> Iterator[str]:
    if any(file.iter_segments("PT_INTERP")):
        yield "is dynamically linked"
    elif file["e_type"] == "ET_DYN":
        yield "is position-independent or a shared library"


def attributes(sections: list[Any]) -> dict[str, int | str]:
    """The build attributes of the whole file, which a linker puts before any others."""
    for section in sections:
        if str(section["sh_type"]).endswith("_ATTRIBUTES") and hasattr(section, "iter_subsections"):
            for vendor in section.iter_subsections():
                for scope in vendor.iter_subsubsections():
                    found = islice(scope.iter_attributes(), _MAX_ATTRIBUTES)
                    return {each.tag: each.value for each in found}
    return {}
