"""From addresses to functions and source lines, through any calls that were inlined."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from pkbench import targets
from pkbench.build import toolchain
from pkbench.elf import Image
from pkbench.leaks.model import Frame

_ADDRESS = re.compile(r"^0x([0-9a-f]{8})\n", re.MULTILINE)
_LINE = re.compile(r"(.+):([1-9][0-9]*)(?: \(discriminator [0-9]+\))?")

Frames = dict[int, tuple[Frame, ...]]


def frames_at(addresses: Iterable[int], image: Image, elf: bytes | None) -> Frames:
    """Each address's frames, innermost first. With no `elf`, they have only its symbol's name."""
    wanted = sorted(set(addresses))
    tools = targets.of(image.core).toolchain
    lines = _source_lines(wanted, elf, tools) if wanted and elf and b".debug_line\0" in elf else {}
    frames = {}
    for address in wanted:
        function = image.function_at(address)
        symbol = function.name if function else f"0x{address:08x}"
        *inlined, last = lines.get(address) or (Frame(symbol),)
        # In assembly, addr2line takes the nearest label for the function.
        if last.function == "??" or not last.file or last.file.endswith((".S", ".s")):
            last = Frame(symbol, last.file, last.line)
        # A compiler states every size, so this is assembly among C. It has no lines of its own, and
        # addr2line gives those of the function before it.
        elif function and not function.states_size:
            inlined, last = [], Frame(symbol)
        frames[address] = (*inlined, last)
    return frames


def _source_lines(addresses: Iterable[int], elf: bytes, tools: targets.Toolchain) -> Frames:
    addr2line = tools.tool("addr2line")
    toolchain.require(addr2line, tools)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "program").write_bytes(elf)
        (folder / "addresses").write_text("\n".join(map(hex, addresses)))
        # The build keeps folders out of a binary, so only a file's own name can be trusted.
        said = toolchain.run([addr2line, "-afiCs", "-e", "program", "@addresses"], folder)
    parts = _ADDRESS.split(said)[1:]
    return {
        int(address, 16): tuple(map(_frame, text.split("\n")[::2], text.split("\n")[1::2]))
        for address, text in zip(parts[::2], parts[1::2], strict=True)
    }


def _frame(function: str, place: str) -> Frame:
    found = _LINE.fullmatch(place)
    return Frame(function, found[1], int(found[2])) if found else Frame(function)
