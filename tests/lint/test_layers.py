"""Imports go one way between folders, as docs/architecture.md lays them out."""

import ast
import re
from pathlib import Path

import pytest

from pkbench import targets

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = {
    "pkbench": ROOT / "sim" / "scripts" / "pkbench",
    "pkbench_analysis": ROOT / "analysis" / "pkbench_analysis",
}

# Each may use those before it.
ORDER = {
    "pkbench": """errors paths version sizes userfile declaration targets machine program job
        _engine crypto elf catalog inputs checks build backends store sweep bundle importing profile
        leaks validate cacti looks api cli bench __main__""",
    "pkbench_analysis": """errors output parallel energy rows render studies registry exhibits
        choosing report""",
}


def imports(package):
    """Each import of our own, wherever in a file it stands, as (file, package, top-level name)."""
    for path in PACKAGES[package].rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for name in node.names:
                    top, _, rest = f"{start}{name.name}".partition(".")
                    if top in PACKAGES and rest and rest != "_ctrl_c_put_off":
                        yield path.relative_to(PACKAGES[package]), top, rest.split(".")[0]


@pytest.mark.parametrize("package", PACKAGES)
def test_imports_go_one_way(package):
    place = ORDER[package].split().index
    backwards = [
        (str(path), name)
        for path, top, name in imports(package)
        if top == package and place(name) > place(Path(path.parts[0]).stem)
    ]
    assert backwards == []


def test_analysis_never_imports_the_simulator():
    assert {top for _, top, _ in imports("pkbench_analysis")} == {"pkbench_analysis"}


@pytest.mark.parametrize(("package", "most"), [("pkbench", 8), ("pkbench_analysis", 6)])
def test_a_packages_root_has_few_modules(package, most):
    names = {path.stem for path in PACKAGES[package].glob("[a-z]*.py")}
    assert 0 < len(names) <= most


def test_only_the_command_line_imports_typer():
    importing = re.compile(r"^\s*(import|from) (typer|click)\b", re.MULTILINE)
    folders = {
        path.relative_to(root).parts[0]
        for root in PACKAGES.values()
        for path in root.rglob("*.py")
        if importing.search(path.read_text())
    }
    assert folders == {"cli"}


# These are about particular cores: the targets, the benchmark's programs, the comparison with
# Cortex-M chips, and the studies of them and of RISC-V.
ABOUT_PARTICULAR_CORES = (
    *("targets/", "bench/", "validate/silicon"),
    *("studies/cortex_m/", "studies/extensions/", "studies/risc_v/"),
)


def knowledge_of_targets(source):
    """The line of each name of a core or of its tools, each Thumb bit, and each import of one."""
    every = targets.every()
    names = {*targets.cores(), *(each.name for each in every)}
    tools = [word for each in every for word in (each.toolchain.prefix, each.qemu[0])]
    tools += [each.elf_machine for each in every]
    own_modules = ("pkbench.targets.arm", *(type(each).__module__ for each in every))
    tree = ast.parse(source)
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        match node:
            case ast.Constant(str(text)) if node not in docstrings:
                found = text in names or any(tool in text for tool in tools)
            case ast.ImportFrom(str(module), aliases):
                found = any(f"{module}.{each.name}".startswith(own_modules) for each in aliases)
            case ast.BinOp(op=ast.BitAnd(), right=ast.UnaryOp(ast.Invert(), ast.Constant(1))):
                found = True
            case _:
                found = False
        if found:
            yield node.lineno


def test_only_a_target_knows_its_cores():
    found = [
        f"{package}/{path.relative_to(root)}:{line}"
        for package, root in PACKAGES.items()
        for path in root.rglob("*.py")
        if not str(path.relative_to(root)).startswith(ABOUT_PARTICULAR_CORES)
        for line in knowledge_of_targets(path.read_text())
    ]
    assert found == [], "ask what parts the machine has, or ask its target"


@pytest.mark.parametrize(
    "source",
    [
        'is_small = machine.core.model != "xscale"',
        'run(["arm-none-eabi-nm"])',
        "address = symbol & ~1",
        "from pkbench.targets import cortex_m",
    ],
)
def test_knowledge_of_a_target_is_noticed(source):
    assert list(knowledge_of_targets(source)) == [1]
