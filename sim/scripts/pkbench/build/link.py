"""From a workload's sources to its ELF."""

import hashlib
import json
import os
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from pkbench import inputs, targets
from pkbench.build import (
    arguments,
    cache,
    inquiry,
    library,
    runtime,
    secrets,
    static_sizes,
    toolchain,
    variants,
    version,
)
from pkbench.build.library import Library
from pkbench.build.objects import Object, compile_source
from pkbench.build.runtime import RUNTIME
from pkbench.catalog import own
from pkbench.catalog.workload import Workload
from pkbench.paths import BENCHMARKS
from pkbench.program import StaticSizes


@dataclass(frozen=True)
class Executable:
    """`read` has the files that went into it, but for the toolchain's and the libraries' own."""

    elf: bytes
    sizes: StaticSizes
    libraries: dict[str, str]
    compiler: str
    code_sha256: str
    read: tuple[Path, ...] = ()


def executable(given: Workload, flags: tuple[str, ...]) -> Executable:
    """The workload's ELF. Workloads whose object files are equal share one."""
    tools, variant = toolchain.of(given), given.variant
    pins = library.pins_of(given.libraries, given.folder) if variant.sources else []
    replaced = tuple(variants.replacements(given, pins))
    workload = variants.applied(given, replaced)
    changes = library.Changes(
        tuple(arguments.without_linking(variants.flags_of(variant))), replaced
    )
    library_flags = (*flags, *secrets.library_flags(workload))
    libraries = library.compile_all(given.libraries, given.folder, tools, library_flags, changes)
    generated = _generated_headers(workload)
    own_flags = [*compile_flags(workload, flags, libraries), *variants.beside(replaced)]
    listing = _listing(workload)
    # A variant must get no flag that its plain program lacks, or that would pass for its effect.
    guarded = _runtime_kind(given) != "sealed" or bool(given.cflags)
    objects = [
        compile_source(p, tools, own_flags, workload.folder, listing, guarded=guarded)
        for p in workload.sources
    ]
    elf, sizes, linked = _linked(workload, flags, objects, libraries)

    ours = tuple(f"{folder}/" for folder in (RUNTIME, *generated, *(u.folder for u in libraries)))
    read = [[path for path in made.read if not str(path).startswith(ours)] for made in objects]
    lines = static_sizes.source_lines({path.resolve() for paths in read for path in paths})
    files = {*linked, *(path for made in objects for path in made.other)}
    for source, paths in zip(workload.sources, read, strict=True):
        files.update(
            paths
            if listing
            else version.read_by_any_build(source, paths, tools, own_flags, workload.folder)
        )
    files.update(path for used in libraries for path in used.read)
    files.update(filter(None, [variant.function_order]), (each.file for each in replaced))
    theirs = tuple(path for path in files if not str(path).startswith(ours))
    code_sha256 = version.of_code(
        replace(workload, cflags=(*given.cflags, *variant.cflags)),
        theirs,
        [[folder.name for folder in generated], [used.origin for used in libraries]],
    )
    versions = {used.name: used.version for used in libraries}
    sizes = replace(sizes, app_source_lines=lines)
    originals = variants.own_files(given) if variant.sources else []
    inputs_read = (*theirs, *originals)
    return Executable(elf, sizes, versions, toolchain.compiler(tools), code_sha256, inputs_read)


def compile_flags(
    workload: Workload, flags: Sequence[str], libraries: Sequence[Library]
) -> list[str]:
    """All the flags for the workload's own sources."""
    own_folders = [*(source.parent for source in workload.sources), *workload.include]
    generated = _generated_headers(workload)
    return [
        *flags,
        *toolchain.SECTION_FLAGS,
        *toolchain.without_folders([workload.folder, *own_folders, *generated]),
        *(f"-D{define}" for define in workload.defines),
        *(f"-I{folder}" for folder in (*workload.include, *generated, RUNTIME)),
        *library.usage_flags(libraries),
        *runtime.header_flags(_runtime_kind(workload), targets.of(workload.core)),
        *secrets.own_flags(workload, shipped=_runtime_kind(workload) == "sealed"),
        *workload.cflags,
    ]


def _runtime_kind(workload: Workload) -> runtime.Kind:
    shipped = workload.folder.is_relative_to(BENCHMARKS) and workload.info.suite != own.SUITE
    return "sealed" if shipped else "posix"


def _listing(workload: Workload) -> str | None:
    """A shipped source can include only files of benchmarks/, or of folders named by their hash."""
    if _runtime_kind(workload) != "sealed" or workload.cflags or workload.variant.sources:
        return None
    return cache.once(BENCHMARKS, lambda: cache.key_of(sorted(BENCHMARKS.rglob("*"))))


def _generated_headers(workload: Workload) -> list[Path]:
    """The folder of its `headers`, if any. They ignore the seed, as one ELF serves all seeds."""
    headers = {file.name: inputs.content(file, workload.params, 0) for file in workload.headers}

    def make(folder: Path) -> None:
        for name, content in headers.items():
            (folder / name).write_bytes(content)

    return [cache.entry("headers", cache.key_of(headers), make)] if headers else []


def _linked(
    workload: Workload,
    flags: tuple[str, ...],
    objects: Sequence[Object],
    libraries: Sequence[Library],
) -> tuple[bytes, StaticSizes, list[Path]]:
    """Also gives the files that the workload's own flags made the linker read."""
    kind, tools = _runtime_kind(workload), toolchain.of(workload)
    is_cxx = toolchain.is_cxx(workload.sources) or any(used.is_cxx for used in libraries)
    support = runtime.compiled(
        "sealed-c++" if kind == "sealed" and is_cxx else kind,
        targets.of(workload.core),
        replace(tools, clang=()),
        targets.of(workload.core).flags(workload.core, workload.cflags),
    )
    link_flags = [
        *flags,
        *support.flags,
        "-nostartfiles",
        secrets.link_flag(workload),
        f"-Wl,--defsym=__stack_bytes={workload.stack_bytes}",
        f"-Wl,--defsym=__heap_bytes={workload.heap_bytes}",
        *(["-Wl,--defsym=__hide_name=1"] if kind == "posix" else []),
    ]

    order_file = workload.variant.function_order
    order = variants.function_names(order_file) if order_file else []

    def make(folder: Path, *reporting: str) -> None:
        # The symbol table can hold an object's file name, so these are the same every time.
        paths = [folder / f"{number}.o" for number in range(len(objects))]
        for path, made in zip(paths, objects, strict=True):
            path.write_bytes(made.content)
        archives = {path: rows for used in libraries for path, rows in used.members().items()}
        elf, link_map = folder / "program.elf", folder / "program.map"
        script = support.folder / "guest.ld"
        if order:
            # GCC's specs name the script too, and find it in the first folder of -B.
            (folder / script.name).write_text(variants.ordered(script.read_text(), order))
            script = folder / script.name
        command: list[str | Path] = [
            *tools.driver,
            f"-B{script.parent}/",
            *link_flags,
            "-T",
            script,
        ]
        command += [*support.objects, *paths]
        command += ["-Wl,--start-group", *archives, "-Wl,--end-group"]
        command += [*arguments.for_link(workload.cflags, tools), "-lm"]
        toolchain.run(
            [*command, *reporting, "-Xlinker", f"-Map={link_map}", "-o", elf], workload.folder
        )
        placed = os.fsdecode(link_map.read_bytes())
        sizes = static_sizes.of_link(elf.read_bytes(), placed, paths, archives, tools)
        (folder / "sizes.json").write_text(json.dumps(asdict(sizes)))
        for path in (*paths, link_map):
            path.unlink()

    def read(folder: Path) -> tuple[bytes, StaticSizes]:
        sizes = StaticSizes(**json.loads((folder / "sizes.json").read_text()))
        return (folder / "program.elf").read_bytes(), sizes

    if workload.cflags or workload.variant.changes_the_build:
        # The user's flags may name files that only the linker can find, so this is never cached.
        with tempfile.TemporaryDirectory() as scratch:
            rule = Path(scratch) / "program.d"
            make(Path(scratch), "-Xlinker", f"--dependency-file={rule}")
            found = inquiry.link_inputs(os.fsdecode(rule.read_bytes()), tools, workload.folder)
            ours = (f"{support.folder}/", f"{scratch}/")
            theirs = [path for path in found if not str(path).startswith(ours)]
            return *read(Path(scratch)), theirs
    key = cache.key_of(
        support.folder.name,
        link_flags,
        [hashlib.sha256(made.content).hexdigest() for made in objects],
        [used.folder.name for used in libraries],
    )
    return *read(cache.entry("programs", key, make)), []
