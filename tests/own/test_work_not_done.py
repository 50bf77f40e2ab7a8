"""A run that did not do its work gives no row, or a row that says so."""

import pytest
from support.command import pkbench, query


def sweep(*flags):
    return pkbench("sweep", "--l1", "1KB", "--latency", "24", "-j", "1", "--db", "r.db", *flags)


def rows(columns="notes"):
    return [tuple(row.values()) for row in query("r.db", f"SELECT {columns} FROM results")]


def manifest(project, keys):
    (project / "manifest.toml").write_text(f'[[workload]]\nname = "w"\nelf = "tool"\n{keys}')
    return sweep("--manifest", ".")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("--oddin.bin", "looked for in.bin, which it was not given"),
        ("-i *.bin", "looked for *.bin"),
        ("ls data", "looked for data"),
        ("ls data -i data/a.txt", "listed data, but was not given its files"),
        ("ls .", "listed ., but was not given its files"),
        ("put x {above}/new", "could not create"),
    ],
)
def test_an_argument_that_names_what_the_guest_lacks_gives_no_row(project, args, cause):
    done = sweep("--elf", "tool", "--args", args.format(above=project.parent))
    assert (done.status, rows()) == (1, [])
    assert cause in " ".join(done.err.split())


def test_a_folder_that_is_given_whole_may_be_listed(project):
    assert sweep("--elf", "tool", "--args", "ls . ls data", "--file", ".").status == 0
    assert rows() == [(None,)]


def test_a_manifest_must_list_the_files_that_its_arguments_name(project):
    assert manifest(project, 'args = "--in=./in.bin"').status == 1
    assert manifest(project, 'args = "--in=./in.bin"\nfiles = "in.bin"').status == 0
    assert rows() == [(None,)]


@pytest.mark.parametrize(
    ("args", "note"),
    [
        ("-i absent.bin", "could not open absent.bin"),
        ("config", "could not open etc/settings.ini"),
        ("put x no/such", "could not create no/such"),
        ("cat", "read standard input, which was empty"),
    ],
)
def test_a_failed_open_is_told_kept_and_told_again(project, args, note):
    first, again = (sweep("--elf", "tool", "--args", args) for _ in range(2))
    assert "1 reused" in again.out
    assert note in first.err
    assert note in again.err
    assert note in rows()[0][0]


def test_a_probe_can_be_expected_and_a_temporary_name_needs_no_excuse(project):
    done = manifest(project, 'args = "config temp cat"\nexpect_missing = ["etc/*", "/dev/stdin"]')
    assert (done.status, rows()) == (0, [(None,)])
    assert "could not open" in manifest(project, 'args = "config temp cat"').err


@pytest.mark.parametrize("ending", ["exit 3", "crash", "exit 3 2>log"])
def test_a_failed_sweep_shows_the_end_of_standard_error(project, ending):
    said = " ".join(f"say line{number}." for number in range(30))
    done = sweep("--elf", "tool", "--args", f"{said} say '\x1b[2J' {ending}")
    assert done.status == 1
    assert "line29." in done.err
    assert "line1." not in done.err
    assert "\x1b" not in done.err


def test_the_environment_and_redirects_tell_runs_apart(project):
    for flags in ([], ["--env", "A=1"], ["--args", "> out"], ["--replaces", " BF.enc"]):
        assert "1 point simulated" in sweep("--elf", "tool", *flags).out
    assert rows("replaces") == [("bf.enc",)]


def test_a_program_with_no_markers_is_refused_before_it_runs(project):
    done = sweep("--elf", "tool", "--args", "crash", "--region", "kernel")
    assert done.status == 2
    assert "marks no kernel" in done.err
    assert "Simulating" not in done.err


@pytest.mark.parametrize(("work", "regions", "warned"), [(0, 1, 1), (0, 500, 1), (100, 1, 0)])
def test_an_implausibly_short_region_gets_a_warning(project, work, regions, warned):
    (project / "short.c").write_text(
        '#include "pkbench.h"\n'
        f"int main(void) {{ for (volatile int i = 0; i < {regions}; i++) {{"
        f'pkbench_region_start(); __asm__ volatile(".rept {work}\\nnop\\n.endr");'
        "pkbench_region_stop(); } }"
    )
    done = sweep("--source", "short.c", "--region", "kernel")
    assert done.status == 0
    assert ("implausibly short" in done.err, rows()[0][0] is not None) == (warned, warned)
