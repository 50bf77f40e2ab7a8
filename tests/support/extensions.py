"""Plug-ins from text, and machines that use them."""

from functools import cache

from support.guest import _source

from pkbench.build.plugins import load_plugins, plugin_path
from pkbench.machine import load_machine, machine_path

CORES = ("xscale", "cortex-m3", "cortex-m4", "ibex", "ibex-maxperf", "cv32e40p", "vexriscv")


@cache
def plugin(name, members=None, kind="Instruction"):
    """A shipped plug-in, or one whose struct `Own` has these members."""
    if members is None:
        return load_plugins([plugin_path(name)])[0]
    text = f"#include <pkbench/plugin.hpp>\nstruct Own : pkbench::{kind} {{ {members} }};\n"
    return load_plugins([_source(f"{name}.cpp", text + "PKBENCH_PLUGIN(Own);\n")])[0]


def machine(name, *plugins, **keys):
    """In a key, two underscores stand for the dot."""
    settings = {key.replace("__", "."): value for key, value in keys.items()}
    for kind in {each.kind for each in plugins} & {"instruction", "accelerator"}:
        settings[f"core.{kind}s"] = "+".join(each.name for each in plugins if each.kind == kind)
    return load_machine(machine_path(name), settings, plugins)
