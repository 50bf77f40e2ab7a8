"""Compiling one of a workload's own sources, again only when it or a file it includes changes."""

import glob
import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pkbench.build import cache, toolchain
from pkbench.errors import RunError

_ATTEMPTS = 3


@dataclass(frozen=True)
class Object:
    """An object file's bytes, and its source with the headers that are not the toolchain's."""

    content: bytes
    read: tuple[Path, ...]


def compile_source(source: Path, flags: Sequence[str], cwd: Path) -> Object:
    """The source's object file. A header added where it could hide another also recompiles it."""
    folders = [source.parent, *(cwd / name for name in _search_folders(flags))]
    headers = [sorted(glob.glob("*.h", root_dir=folder)) for folder in folders]  # noqa: PTH207
    key = cache.key_of(toolchain.identity(), source, flags, cwd, headers)
    found: list[Object] = []

    def is_current(folder: Path) -> bool:
        # Reads the object first: if the entry is replaced meanwhile, its hash will not match.
        try:
            content = (folder / "object.o").read_bytes()
            record = json.loads((folder / "record.json").read_text())
            hashes = record["read"] | record.get("other", {})
            if any(cache.file_hash(Path(name)) != sha for name, sha in hashes.items()):
                return False
        except (OSError, ValueError):
            return False
        if record["object"] != cache.key_of(content.hex()):
            return False
        found.append(Object(content, tuple(map(Path, record["read"]))))
        return True

    def make(folder: Path) -> None:
        made, hashes = _compile(source, flags, cwd, folder)
        read = {str(path): hashes.pop(str(path)) for path in made.read}
        record = {"object": cache.key_of(made.content.hex()), "read": read, "other": hashes}
        (folder / "record.json").write_text(json.dumps(record))
        found.append(made)

    cache.entry("objects", key, make, is_current)
    return found[-1]


def _search_folders(flags: Sequence[str]) -> list[str]:
    joined = "\0".join(["", *flags])
    return sorted(set(re.findall("\0-(?:I|iquote|isystem|idirafter)\0?([^\0]+)", joined)))


def _compile(
    source: Path, flags: Sequence[str], cwd: Path, folder: Path
) -> tuple[Object, dict[str, str]]:
    output, rule, assembler_rule = (folder / name for name in ("object.o", "object.d", "as.d"))
    command = [toolchain.CC, *flags, "-pipe", "-MD", "-MT", "object", "-MF", str(rule)]
    # Only the assembler knows of the files that `.include` and `.incbin` read.
    command += ["-Xassembler", f"--MD={assembler_rule}"]
    # Nothing lists a file that a flag names, as in `@flags.txt` or `-specs=my.specs`.
    in_flags = [named[1] for flag in flags if (named := re.match(r"(?:@|-[-\w]+=)(.+)", flag))]
    for _ in range(_ATTEMPTS):
        started = folder / "started"
        started.touch()
        toolchain.run([*command, "-c", source, "-o", output], cwd)
        if not output.is_file():
            raise RunError(f"compiling {source.name} gave no object file; check the cflags")
        paths = dict.fromkeys([source, *(cwd / name for name in _prerequisites(rule))])
        # The toolchain's identity, which is in the key, stands for its headers.
        system = toolchain.system_include()
        read = tuple(path for path in paths if not str(path.resolve()).startswith(system))
        others = (cwd / name for name in (*_prerequisites(assembler_rule), *in_flags))
        watched = [*read, *filter(os.path.isfile, others)]
        hashes = {str(path): cache.file_hash(path) for path in watched}
        # A file saved during the compilation would get its new hash recorded beside old code.
        start, end = started.stat().st_ctime_ns, output.stat().st_ctime_ns + 10**9
        if not any(start <= path.stat().st_ctime_ns <= end for path in watched):
            return Object(output.read_bytes(), read), hashes
    raise RunError(f"{source} or one of its headers keeps changing while it is compiled")


def _prerequisites(path: Path) -> list[str]:
    """The file names after the colon of a make rule, with make's escapes undone."""
    # Assembly that is not preprocessed leaves no rule.
    rule = os.fsdecode(path.read_bytes()) if path.is_file() else ""
    words = re.findall(r"(?:\\[ #]|[^ \t\n])+", rule.partition(":")[2].replace("\\\n", " "))
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]
