"""The build cache follows what the tools read and would find first, and mends itself."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support import qemu

from pkbench import build, catalog
from pkbench.build import cache, toolchain
from pkbench.catalog import InputFile, own
from pkbench.targets.arm import NEWLIB

RETURNS_N = '#include "lib/n.h"\nint main(void) { return N; }'
RETURNS_SYMBOL = "extern char n[]; int main(void) { return (int)n; }"
RETURNS_CALL = "int n(void); int main(void) { return n(); }"
RETURNS_BYTE = r"""asm(".data\n.global n\nn: .incbin \"n.bin\"\n.text");
extern char n[]; int main(void) { return n[0]; }"""
OPTIONAL = """#if __has_include("lib/n.h")
int main(void) { return 2; }
#else
int main(void) { return 1; }
#endif"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    """The text of an object file or an archive is the C to compile."""
    for name, text in files.items():
        path = Path(name).absolute()
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix not in (".o", ".a"):
            path.write_text(text)
            continue
        path.with_suffix(".c").write_text(text)
        toolchain.run([NEWLIB.cc, "-c", f"{path.stem}.c"], path.parent)
        if path.suffix == ".a":
            toolchain.run([NEWLIB.tool("ar"), "rcs", path, f"{path.stem}.o"], path.parent)


def built(cflags="", profile="O2", seed=1, **changes):
    return build.build(
        replace(own.from_sources([Path("main.c")], cflags), **changes), profile, seed
    )


def function(n):
    return f"int n(void) {{ return {n}; }}"


CHANGES = {
    "a header in a subfolder hides another": (
        RETURNS_N, "-Ia -Ib", {"b/lib/n.h": "#define N 1"}, {"a/lib/n.h": "#define N 2"},
    ),
    "a header beside the source hides another": (
        RETURNS_N, "-Ib", {"b/lib/n.h": "#define N 1"}, {"lib/n.h": "#define N 2"},
    ),
    "an optional header appears": (OPTIONAL, "", {}, {"lib/n.h": ""}),
    "a response file within another": (
        "int main(void) { return N; }", "@a", {"a": "@b", "b": "-DN=1"}, {"b": "-DN=2"},
    ),
    "a specs file": (
        "int main(void) { return N; }", "-specs=s", {"s": "*cpp:\n+ -DN=1\n"},
        {"s": "*cpp:\n+ -DN=2\n"},
    ),
    "a linker script within another": (
        RETURNS_SYMBOL, "a.ld", {"a.ld": "INCLUDE b.ld", "b.ld": "n = 1;"}, {"b.ld": "n = 2;"},
    ),
    "a symbol file": (
        RETURNS_SYMBOL, "-Xlinker --just-symbols=s", {"s": "n = 1;"}, {"s": "n = 2;"},
    ),
    "the linker's response file": (
        RETURNS_SYMBOL, "-Wl,@r", {"r": "--defsym=n=1"}, {"r": "--defsym=n=2"},
    ),
    "an object": (RETURNS_CALL, "n.o", {"n.o": function(1)}, {"n.o": function(2)}),
    "an archive hides another": (
        RETURNS_CALL, "-La -Lb -ln", {"b/libn.a": function(1)}, {"a/libn.a": function(2)},
    ),
    "included bytes hide others": (RETURNS_BYTE, "-Wa,-Ib", {"b/n.bin": "\1"}, {"n.bin": "\2"}),
    "included bytes under -flto": (RETURNS_BYTE, "-flto", {"n.bin": "\1"}, {"n.bin": "\2"}),
}  # fmt: skip


@pytest.mark.parametrize("change", CHANGES)
def test_whatever_the_tools_would_now_read_is_built_and_is_another_version(change):
    main, cflags, before, after = CHANGES[change]
    write({"main.c": main, **before})
    first = built(cflags)
    write(after)
    second = built(cflags)
    assert [qemu.run(each.program).exit_status for each in (first, second)] == [1, 2]
    if "optional" not in change:
        assert first.source_sha256 != second.source_sha256
    assert built(cflags, "thumb").source_sha256 == second.source_sha256


def test_a_version_is_the_same_in_every_build_seed_and_folder(tmp_path, monkeypatch):
    write(
        {
            "here/main.c": '#if __thumb__\n#include "t.h"\n#elif __OPTIMIZE__\n#include "o.h"\n'
            "#endif\nint main(void) { return 0; }",
            "here/t.h": "// Thumb",
            "here/o.h": "// optimised",
        }
    )
    run = {"args": ("{seed}",), "files": (InputFile("in", make="text.small"),)}
    monkeypatch.chdir("here")
    first = built(**run).source_sha256
    others = [built("", "O0", 2, **run), built("", "thumb", 3, **run), built("-Os", **run)]
    shutil.copytree(tmp_path / "here", tmp_path / "there")
    monkeypatch.chdir("../there")
    assert {each.source_sha256 for each in (*others, built(**run))} == {first}
    write({"t.h": "// changed, though only the Thumb build reads it"})
    assert built(**run).source_sha256 != first


def test_arguments_inputs_and_macros_each_make_another_version():
    write({"main.c": "int main(void) { return 0; }"})
    changes = [
        {},
        {"args": ("1",)},
        {"args": ("{seed}",)},
        {"files": (InputFile("in", b"a"),)},
        {"files": (InputFile("in", b"b"),)},
        {"stdin": InputFile("stdin", b"a")},
        {"defines": ("N=1",)},
    ]
    assert len({built(**change).source_sha256 for change in changes}) == len(changes)


def test_a_shipped_workload_has_one_version_and_its_second_build_runs_no_tool(monkeypatch):
    (workload,) = catalog.select(["sha"])
    first, other = build.build(workload, "O2", 1), build.build(workload, "thumb", 2)
    assert first.source_sha256 == other.source_sha256
    monkeypatch.setattr(toolchain, "attempt", lambda line, *_: pytest.fail(str(line)))
    assert build.build(workload, "O2", 1) == first


def test_any_damaged_or_lost_file_of_the_cache_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("PKBENCH_CACHE", str(tmp_path / "cache"))
    write({"main.c": "int main(void) { return 3; }"})
    good = built()

    def flip_a_bit(path):
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.write_bytes(content)

    for pattern, damage in [
        ("programs/*/program.elf", lambda path: path.write_bytes(b"")),
        ("programs/*/program.elf", flip_a_bit),
        ("programs/*/sizes.json", Path.unlink),
        ("programs/[!.]*", lambda path: (shutil.rmtree(path), path.touch())),
        ("objects/*/record.json", lambda path: path.write_text("[]")),
        ("objects/*/object.o", flip_a_bit),
        ("runtime/*/start.c.o", lambda path: path.write_bytes(b"")),
    ]:
        (path,) = (tmp_path / "cache").glob(pattern)
        damage(path)
        assert built() == good
    assert path.stat().st_size


def test_one_sweep_builds_every_seed_from_one_look_at_the_sources():
    write({"main.c": "int main(void) { return 1; }"})
    with cache.one_look():
        first = built()
        write({"main.c": "int main(void) { return 2; }"})
        assert built(seed=2).program.elf == first.program.elf
    assert built().program.elf != first.program.elf
