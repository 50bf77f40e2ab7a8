"""A machine's custom instructions and accelerators, as the engine takes them for one program."""

import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from elftools.elf.elffile import ELFFile

from pkbench import targets
from pkbench.build import plugins
from pkbench.errors import RunError
from pkbench.job import Job
from pkbench.machine import Machine
from pkbench.machine.plugin import Plugin
from pkbench.targets.image import Extension, Image

KEEP_IT_WHOLE = "declare it with __attribute__((noipa))"


def extended(image: Image, job: Job) -> Image:
    """Raises RunError if the program has nothing for an accelerator to replace."""
    if not any(machine.extensions for machine in job.machines):
        return image
    machine, *others = job.machines
    if any(other.behaviour != machine.behaviour for other in others):
        raise RunError("machines with different instructions or accelerators need a run each")
    made = tuple(_extension(each, machine, image, job.program.elf) for each in machine.extensions)
    owners: dict[int, str] = {}
    for each in made:
        for address, function in each.functions.items():
            if (first := owners.setdefault(address, each.name)) != each.name:
                raise RunError(f"the accelerators {first} and {each.name} both replace {function}")
    return replace(image, extensions=made)


def _extension(plugin: Plugin, machine: Machine, image: Image, elf: bytes) -> Extension:
    return Extension(
        name=plugin.name,
        library=str(plugins.library(plugin.name, plugin.source)),
        parameters=tuple(each.value for each in plugin.parameters),
        functions=_replaced(plugin, image) if plugin.functions else {},
        ignored=tuple(_variables(plugin.ignored, elf)) if plugin.ignored else (),
        over_bus=machine.goes_over_bus(plugin),
        is_checked=bool(plugin.functions and plugin.value("check")),
    )


def _replaced(plugin: Plugin, image: Image) -> dict[int, str]:
    """By address. Several files may each have a static function of one name."""
    code_address = targets.of(image.core).code_address
    found = {each.address: each.name for each in image.functions if each.name in plugin.functions}
    for name in plugin.functions:
        # It may be an alias, by which `functions` does not list it.
        address = code_address(image.symbols.get(name, 0))
        if name in image.symbols and (at := image.function_at(address)) and at.address == address:
            found[address] = name
        clone = re.compile(rf"{re.escape(name)}\.(constprop|isra|part|specialized)\..*")
        for copy in filter(clone.fullmatch, image.symbols):
            raise RunError(
                f"the accelerator {plugin.name} cannot replace {name}, since the compiler made a "
                f"copy of it for some calls, {copy}; {KEEP_IT_WHOLE}"
            )
    if not found:
        raise RunError(
            f"the accelerator {plugin.name} replaces {' or '.join(plugin.functions)}, and the "
            f"program has no such function; if the compiler inlined it, {KEEP_IT_WHOLE}"
        )
    return found


def _variables(names: tuple[str, ...], elf: bytes) -> Iterator[tuple[int, int]]:
    for table in ELFFile(io.BytesIO(elf)).iter_sections("SHT_SYMTAB"):
        for symbol in table.iter_symbols():  # type: ignore[attr-defined]
            if symbol.name in names:
                yield symbol["st_value"], symbol["st_size"]


def has_idle_accelerator(job: Job, counts: Mapping[str, int]) -> bool:
    accelerators = [plugin for plugin in job.machines[0].extensions if plugin.functions]
    return not all(counts[f"core.{plugin.name}.uses"] for plugin in accelerators)


def idle_notes(job: Job, counts: Mapping[str, int]) -> Iterator[str]:
    """Raises RunError for an accelerator that a whole run never called, as it may be inlined."""
    for plugin in job.machines[0].extensions:
        if counts[f"core.{plugin.name}.uses"]:
            continue
        if plugin.functions and job.region == "whole":
            raise RunError(
                f"the program never calls {' or '.join(plugin.functions)}, which the accelerator "
                f"{plugin.name} replaces; if the compiler inlined it, {KEEP_IT_WHOLE}"
            )
        yield f"the {plugin.kind} {plugin.name} is never used in what is measured"
