"""Building users' programs: the cache, reproducibility, sizes and refusals."""

from dataclasses import replace

import pytest
from support import guest, qemu

from pkbench import build, catalog, checks
from pkbench.build import objects, toolchain
from pkbench.catalog import InputFile, LibraryUse, own
from pkbench.errors import PkbenchError, RunError
from pkbench.job import Output
from pkbench.targets.arm import NEWLIB

MAIN = """\
#include <assert.h>
#include "value.h"
int twice(int);
const char *volatile stamp = __FILE__ __DATE__ __TIME__;
int main(int argc, char **argv) { assert(stamp); return twice(value()); }
"""
VALUE = "#include <assert.h>\nstatic int value(void) { assert(VALUE); return VALUE; }\n"
TWICE = ".global twice\n.type twice, %function\ntwice:\nlocal: add r0, r0, r0\nbx lr\n.word 7\n"


@pytest.fixture(scope="module")
def empty_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("build cache")


@pytest.fixture(autouse=True)
def private_cache(empty_cache, monkeypatch):
    monkeypatch.setenv("PKBENCH_CACHE", str(empty_cache))


def project(folder, cflags="-DVALUE=4"):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {"main.c": MAIN, "value.h": VALUE, "twice.s": TWICE}.items():
        (folder / name).write_text(text)
    return own.from_sources([folder / "main.c", folder / "twice.s"], cflags)


def status(workload):
    return qemu.run(build.build(workload, "O2", 1).program).exit_status


def test_the_elf_does_not_depend_on_any_folder_or_variable(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = build.build(project(tmp_path / "a"), "O0", 1)
    monkeypatch.setenv("PKBENCH_CACHE", str(tmp_path / "autre caché, (2)"))
    (tmp_path / "assert.h").write_text("#error the environment reached the compiler")
    monkeypatch.setenv("CPATH", str(tmp_path))
    second = build.build(project(tmp_path / "résumé #2 $x" / "a=b"), "O0", 1)
    assert first == second
    assert b"1970" in first.program.elf


def test_a_second_build_compiles_nothing_and_other_inputs_share_the_elf(tmp_path, monkeypatch):
    workload = project(tmp_path / "with space #1 $x")
    first = build.build(workload, "O2", 1)
    monkeypatch.setattr(objects, "_compile", lambda *_: pytest.fail("the compiler ran"))
    other = replace(workload, args=("{seed}", "n={seed}"), files=(InputFile("a", b"b"),))
    second = build.build(other, "o2", 7)
    assert second.program.elf == first.program.elf
    assert (second.program.argv[1:], second.program.files) == (("7", "n=7"), {"a": b"b"})


def test_a_changed_header_source_or_flag_is_built_again(tmp_path):
    workload = project(tmp_path)
    assert status(workload) == 8
    (tmp_path / "value.h").write_text(VALUE.replace("return VALUE", "return VALUE + 1"))
    assert status(workload) == 10
    (tmp_path / "twice.s").write_text(TWICE.replace("r0, r0, r0", "r0, r0, r0, lsl #1"))
    assert status(workload) == 15
    assert status(replace(workload, cflags=("-DVALUE=5",))) == 18


def test_files_that_only_the_assembler_or_a_flag_names_are_watched(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "main.c").write_text(
        r"""asm(".include \"the macros.s\"\n.data\nblob: .incbin \"a#b.bin\"\n.byte TEN\n.text");
        extern char blob[]; int main(void) { return blob[0] + blob[1] + HUNDRED; }"""
    )
    workload = own.from_sources([tmp_path / "main.c"], "@flags.txt")
    files = {"a#b.bin": "\1", "the macros.s": ".set TEN, 10\n", "flags.txt": "-DHUNDRED=100"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert status(workload) == 111
    for (name, text), expected in zip(files.items(), (112, 122, 222), strict=True):
        (tmp_path / name).write_text(text.replace("1", "2").replace("\1", "\2"))
        assert status(workload) == expected
    assert build.build(workload, "O2", 1).sizes.app_source_lines == 2


@pytest.mark.parametrize(
    ("cflags", "libraries", "names"),
    [
        ("-mthumb-interwork", (), ["O0", "O2"]),
        ("-O1 -O3", (), ["O3"]),
        ("-O2", (), ["O2"]),
        ("-O1", (), ["O0+O1", "O2+O1"]),
        ("-mthumb", (), ["O0+mthumb", "thumb"]),
        ("-Os -mthumb", (), ["O0+mthumb+Os", "O2+mthumb+Os"]),
        ("-O2", (LibraryUse("miracl"),), ["O0+O2", "O2"]),
    ],
)
def test_flags_that_undo_a_profile_rename_the_build(tmp_path, cflags, libraries, names):
    workload = replace(project(tmp_path, cflags), libraries=libraries)
    assert build.builds_for(workload, ["O0", "O2"]) == names
    assert build.builds_for(workload, names) == names
    with pytest.raises(PkbenchError, match="unknown build"):
        build.builds_for(workload, ["O2+Og"])


def test_a_renamed_build_is_the_build_of_that_name(tmp_path):
    renamed = build.build(project(tmp_path, "-DVALUE=4 -O0"), "O2", 1)
    plain = build.build(project(tmp_path), "O0", 1)
    assert (renamed.build, renamed.program) == ("O0", plain.program)


def test_a_link_error_gives_the_linkers_own_words(tmp_path):
    with pytest.raises(RunError, match="cannot find -labsent"):
        build.build(project(tmp_path, "-DVALUE=4 -labsent"), "O2", 1)


def test_instructions_that_link_time_optimisation_hides_are_unknown_not_zero(tmp_path):
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    built = build.build(own.from_sources([tmp_path / "main.c"], "-flto"), "O2", 1)
    assert built.sizes.app_static_instructions is None


def test_sizes_count_own_lines_and_instructions_but_no_stack_heap_or_literal(tmp_path):
    (tmp_path / "main.S").write_text(
        '#include "three.h"\n.global main\n.type main, %function\n'
        "main: ldr r0, =table\nmov r0, #THREE\nbx lr\n.bss\ntable: .space 50000\n"
    )
    (tmp_path / "three.h").write_text("// A comment counts.\n#define THREE 3")
    sizes = build.build(own.from_sources([tmp_path / "main.S"]), "O2", 1).sizes
    assert (sizes.app_source_lines, sizes.app_static_instructions) == (10, 3)
    assert 50_000 < sizes.data_bytes < 54_000
    assert 0 < sizes.text_bytes < sizes.file_bytes


def test_paper_is_o0_unless_the_suite_says_otherwise(tmp_path):
    workload = project(tmp_path)
    assert "-O0" in build.build(workload, "paper", 1).cflags
    built = build.build(replace(workload, profiles={"paper": "O3"}), "Paper", 1)
    assert (built.build, built.cflags) == (
        "paper",
        "-mcpu=xscale -mfloat-abi=soft -marm -O3 -DVALUE=4",
    )


def test_thumb_gives_smaller_code_with_the_same_result(tmp_path):
    arm, thumb = (build.build(project(tmp_path), name, 1) for name in ("O2", "thumb"))
    assert thumb.sizes.text_bytes < 0.8 * arm.sizes.text_bytes
    assert qemu.run(thumb.program).exit_status == 8


def test_a_finished_binary_has_one_build_and_no_source_sizes(tmp_path):
    binary = guest.from_assembly("mov r0, #1").elf
    (tmp_path / "mine.elf").write_bytes(binary)
    workload = own.from_elf(tmp_path / "mine.elf", own.RunOptions(expect_exit=1))
    build.prepare([workload], ["O2", "O3"])
    assert build.builds_for(workload, ["O2", "O3"]) == ["prebuilt"]
    built = build.build(workload, "prebuilt", 1)
    assert (built.program.elf, built.sizes.app_source_lines) == (binary, None)
    checks.check(workload, built.program, qemu.run(built.program))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int main(void) { return missing; }", r"main\.c:1:\d+: error: 'missing' undeclared"),
        ("int absent(void); int main(void) { return absent(); }", "undefined reference to `absent"),
    ],
)
def test_a_failed_build_gives_the_compilers_words_and_is_not_cached(tmp_path, source, message):
    (tmp_path / "main.c").write_text(source)
    workload = own.from_sources([tmp_path / "main.c"])
    with pytest.raises(RunError, match=message):
        build.build(workload, "O2", 1)
    (tmp_path / "main.c").write_text("int main(void) { return 5; }")
    assert status(workload) == 5


def test_what_cannot_be_built_is_refused_before_any_work(tmp_path):
    workload = project(tmp_path)
    for changes, message in [
        ({"sources": (tmp_path / "absent.c",)}, "absent.c: No such file"),
        ({"sources": (tmp_path / "value.h",)}, "not C"),
        ({"files": (InputFile("a", path=tmp_path),)}, "not an ordinary file"),
        ({"files": (InputFile("a", make="text.lrage"),)}, "did you mean text.large"),
        ({"check": "mibench.shaa"}, "did you mean mibench.sha"),
        ({"libraries": (LibraryUse("miracle"),)}, "did you mean miracl"),
        ({"cflags": ("-mfloat-abi=hard",)}, "no floating-point unit"),
        ({"cflags": ("-Wall", "-c")}, "drop -c"),
        ({"profiles": {"paper": "O9"}}, "unknown build 'O9'"),
        ({"sources": (), "elf": tmp_path / "main.c"}, "ELF"),
    ]:
        with pytest.raises(PkbenchError, match=message):
            build.prepare([replace(workload, **changes)], ["O2"])
    with pytest.raises(PkbenchError, match="did you mean thumb"):
        build.prepare([workload], ["thumbs"])


def test_flags_for_a_newer_core_fail_the_build(tmp_path):
    with pytest.raises(RunError, match="ARMv7"):
        build.build(project(tmp_path, "-DVALUE=4 -mcpu=cortex-a9"), "O2", 1)


def test_a_missing_compiler_gets_the_command_that_installs_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(PkbenchError, match="apt-get install gcc-arm-none-eabi"):
        toolchain.compiler.__wrapped__(NEWLIB)


def test_a_manifests_expected_status_and_output_are_checked(tmp_path):
    project(tmp_path)
    (tmp_path / "golden.txt").write_bytes(b"one\r\ntwo\r\n")
    (tmp_path / "manifest.toml").write_text(
        '[[workload]]\nname = "w"\nsources = ["main.c", "twice.s"]\ndefines = "VALUE=4"\n'
        'expect_exit = 8\nexpect_stdout = "golden.txt"'
    )
    (workload,) = catalog.select([], [tmp_path])
    program = build.build(workload, "O2", 1).program
    checks.check(workload, program, Output(8, b"one\ntwo\n", b"", {}))
    with pytest.raises(RunError, match=r"differs from golden\.txt"):
        checks.check(workload, program, Output(8, b"one\n", b"", {}))
    with pytest.raises(RunError, match="status 0, not 8: oops"):
        checks.check(workload, program, Output(0, b"one\ntwo\n", b"oops\n", {}))
