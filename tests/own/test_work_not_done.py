"""A run that did not do its work gives no row, unless the user allows one that says so."""

import pytest
from support.command import pkbench, query

from pkbench.inputs.stream import RandomStream

WORK = "for (volatile int i = 0; i < 9000; i++) {}"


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


def source(project, body):
    headers = ("stdio.h", "stdlib.h", "unistd.h", "pkbench.h")
    includes = "".join(f'#include "{name}"\n' for name in headers)
    (project / "p.c").write_text(f"{includes}int main(void) {{ {body} }}")
    return "--source", "p.c"


def told(done):
    return " ".join(done.err.split())


@pytest.mark.parametrize(
    ("args", "kind", "cause"),
    [
        ("-i absent.bin", "missing-input", "could not open absent.bin"),
        ("put x no/such", "lost-output", "could not create no/such"),
        ("cat", "empty-stdin", "read standard input, which was empty"),
    ],
)
def test_a_refused_run_is_stored_and_reused_only_while_it_is_allowed(project, args, kind, cause):
    def refused(keys):
        done = manifest(project, f'args = "{args}"\n{keys}')
        assert cause in told(done)
        return done.status == 1 and f"--allow {kind}" in told(done) and rows() == []

    assert refused("") and refused('allow = "heap-full"')
    for expected in ("1 point simulated", "1 reused"):
        done = manifest(project, f'args = "{args}"\nallow = ["{kind}"]')
        assert expected in done.out and cause in told(done)
        assert rows("allowed") == [(kind,)] and cause in rows()[0][0]
    assert refused("")


@pytest.mark.parametrize(
    "body",
    [
        'if (!fopen("keys.dat", "r")) perror("keys.dat");',
        'if (!fopen("keys.dat", "r")) puts("sorry");',
        f'fopen("keys.dat", "r"); {WORK}',
        f'{WORK} getchar(); fopen("keys.dat", "r");',
        f'getchar(); fopen("keys.dat", "r"); {WORK}',
        f'fopen("main.src", "r"); {WORK}',
        f'getchar(); if (!fopen("keys.dat", "r")) perror("keys.dat"); {WORK}',
        'if (!access("keys.dat", R_OK)) puts("there");',
        'if (!fopen("keys.cfg", "r")) fputs("no settings", stderr);',
        f'access("data/a.txt", R_OK); {WORK}',
    ],
)
def test_a_program_that_goes_without_an_input_is_refused(project, body):
    done = sweep(*source(project, body), *["--stdin", "in.bin"] * ("getchar" in body))
    assert (done.status, rows()) == (1, []) and "--allow missing-input" in told(done)


@pytest.mark.parametrize(
    "body",
    [
        'if (access("keys.dat", R_OK)) puts("done");',
        f'access("keys.dat", R_OK); {WORK}',
        f'if (!fopen(".toolrc", "r")) perror(".toolrc"); {WORK}',
        'fopen("/etc/tool/defaults", "r"); puts("done");',
        f'if (!fopen("lib/in.bin", "r")) fopen("in.bin", "r"); puts("in.bin"); {WORK}',
    ],
)
def test_a_program_that_only_probes_for_a_file_is_not(project, body):
    done = sweep(*source(project, body), "--stdin", "in.bin", "--file", "in.bin")
    assert (done.status, rows("allowed")) == (0, [(None,)])


@pytest.mark.parametrize(
    ("absent", "args", "status"),
    [("in", "in", 0), ("in", "in in.bin", 1), ("b/in.bin", "in.bin b/in.bin", 1), ("i", "", 1)],
)
def test_only_a_search_lets_a_file_of_a_like_name_stand_in(project, absent, args, status):
    body = f'fopen("{absent}", "r"); fopen("in.bin", "r"); {WORK}'
    done = sweep(*source(project, body), "--args", args, "--file", "in.bin")
    assert (done.status, len(rows())) == (status, 1 - status)
    assert (f"could not open {absent};" in told(done)) == bool(status)


def test_a_probe_can_be_expected_and_a_temporary_name_needs_no_excuse(project):
    done = manifest(project, 'args = "config temp cat"\nexpect_missing = ["etc/*", "/dev/stdin"]')
    assert (done.status, rows()) == (0, [(None,)])


def test_empty_input_is_meant_only_if_it_is_dev_null(project):
    (project / "empty").touch()
    for stdin, status in (("/dev/null", 0), ("empty", 1)):
        assert sweep("--elf", "tool", "--args", "cat", "--stdin", stdin).status == status


@pytest.mark.parametrize("args", ["", "2>/dev/null"])
def test_a_full_heap_is_refused_and_its_cure_works(project, args):
    program = (*source(project, "void* volatile all = malloc(33 << 20);"), "--args", args)
    done = sweep(*program)
    assert (done.status, rows()) == (1, []) and "the heap of 32MB ran out" in told(done)
    assert sweep(*program, "--cflags", "-Wl,--defsym=__heap_bytes=256M").status == 0


@pytest.mark.parametrize("command", [("profile", "--out", "p"), ("trace", "--out", "t")])
def test_a_profile_and_a_trace_are_judged_as_a_row_is(project, command):
    flags = (*command, "--elf", "tool", "--args", "cat")
    done = pkbench(*flags)
    assert done.status == 1 and "which was empty" in told(done)
    assert not (project / command[-1]).exists()
    done = pkbench(*flags, "--allow", "empty-stdin")
    assert done.status == 0 and "which was empty" in done.out + told(done)


@pytest.mark.parametrize(("after", "status"), [(WORK, 1), ('puts("done");', 0), ("for (;;) {}", 0)])
def test_an_m5_exit_before_the_work_is_refused(project, after, status):
    done = sweep(*source(project, f'{WORK} __asm__ volatile(".inst 0xee210110"); {after}'))
    assert (done.status, "--allow early-exit" in told(done)) == (status, bool(status))


def test_an_unknown_kind_is_bad_input(project):
    done = manifest(project, 'allow = "heap-ful"')
    assert done.status == 2 and "heap-full" in done.err


def test_the_seed_chooses_a_programs_random_stream_at_no_cost(project):
    program = source(project, "char b[8]; pkbench_random_bytes(b, 8); write(1, b, 8);")
    for seed in (1, 2):
        (project / "want").write_bytes(RandomStream(seed - 1).take(8))
        (project / "manifest.toml").write_text(
            '[[workload]]\nname = "w"\nsources = "p.c"\nexpect_stdout = "want"'
        )
        assert sweep("--manifest", ".", "--seed", seed).status == 0
    done = sweep(*program, "--name", "w", "--seed", "1..3")
    assert "does not reach" not in done.err and "also holds" not in done.err
    assert len(rows()) == 3 and len(set(rows("elf_sha256, cycles"))) == 1
    fixed = source(project, "char b[8]; pkbench_seed(7); pkbench_random_bytes(b, 8);")
    assert "does not reach" in sweep(*fixed, "--seed", "1,2").err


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


@pytest.mark.parametrize(("work", "regions", "refused"), [(0, 1, 1), (0, 500, 1), (100, 1, 0)])
def test_a_region_with_next_to_nothing_in_it_is_refused(project, work, regions, refused):
    (project / "short.c").write_text(
        '#include "pkbench.h"\n'
        f"int main(void) {{ for (volatile int i = 0; i < {regions}; i++) {{"
        f'pkbench_region_start(); __asm__ volatile(".rept {work}\\nnop\\n.endr");'
        "pkbench_region_stop(); } }"
    )
    done = sweep("--source", "short.c", "--region", "kernel")
    assert (done.status, "next to nothing" in told(done), not rows()) == (refused,) * 3
