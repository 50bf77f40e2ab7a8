"""`pkbench run`, and the files that a command line gives a guest."""

import pytest
from support.command import pkbench

from pkbench.program import read_tree


def run(args, *more):
    return pkbench("run", "--elf", "tool", "--args", args, *more)


@pytest.mark.parametrize(
    ("args", "printed"),
    [
        ("-i ./in.bin", "IN"),
        ("--in=in.bin -iin.bin", "ININ"),
        ("-i data//deep/../a.txt", "A"),
        ("-i ../beside/c.txt -i ../project/in.bin", "CIN"),
        ("--in={project}/data/a.txt -i{project}/../beside/c.txt", "AC"),
        ("cat <in.bin", "IN"),
        ("cat 0< 'data/a.txt'", "A"),
        ("cat </dev/null", ""),
        (r"'<' \> 'a|b' a;b x&y $HOME *", "[<][>][a|b][a;b][x&y][$HOME][*]"),
    ],
)
def test_a_file_is_found_in_any_spelling(project, args, printed):
    done = run(args.format(project=project))
    assert (done.status, done.out, done.err) == (0, printed, "")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("cat | sort", "| is a pipe"),
        ("a|b", "| is a pipe"),
        ("a && b", "&& is shell syntax"),
        ("$(cat key)", "a command's output"),
        ("cat <", "needs one file's name"),
        ("cat << END", "<<END is not supported"),
        ("3>x", "3>x is not supported"),
        ("cat <in.bin >in.bin", "both the input and the output"),
        ("cat < absent", "cannot read"),
    ],
)
def test_shell_that_cannot_work_is_refused(project, args, cause):
    done = run(args)
    assert done.status == 2
    assert cause in done.err


def test_the_guests_streams_and_status_are_the_commands(project):
    done = run("env A say oh exit 7", "--env", "A=b=c d")
    assert (done.status, done.out, done.err) == (7, "[b=c d]", "oh\n")


def test_a_fault_keeps_what_was_printed_and_written(project):
    done = run("said crash >log", "--out", "out")
    assert done.status == 1
    assert "write to unmapped address 0x00000008" in done.err
    assert read_tree(project / "out") == {"log": b"[said]"}


def test_a_folder_is_given_whole_and_a_file_by_both_of_its_names(project):
    (project / "etc").mkdir()
    (project / "etc/settings.ini").write_text("S")
    (project / "data/loop").symlink_to(project / "data")
    assert (
        run("ls data ls data/deep", "--file", "data").out
        == "[.][..][a.txt][deep][loop][.][..][b.txt]"
    )
    assert run("config -isettings.ini", "--file", "etc/settings.ini").out == "SS"


def test_files_stay_inside_the_folder_whatever_they_are_called(project):
    before = read_tree(project.parent)
    names = ["../up", "/root", "/tmp/t", "/tmp/../guest/g", "a/../../../x", "data/new", "tmp"]
    args = " ".join(f"put x {name}" for name in names) + " mkdir empty >o 2>>in.bin say oh"
    done = run(args, "--out", "out")
    assert "could not create ../../x and /root" in done.err
    # It wrote above its working folder, so `out` stands for the folder above.
    made = dict.fromkeys(["up", "g", "tmp/t", "project/tmp", "project/data/new"], b"x")
    made |= {"project/in.bin": b"INoh\n", "project/o": b"", "project/empty/": b""}
    after = {f"project/out/{name}": data for name, data in made.items()}
    assert read_tree(project.parent) == before | after


def test_a_link_does_not_lead_a_file_out_of_the_folder(project):
    (project / "out").mkdir()
    (project / "out/data").symlink_to(project / "data")
    done = run("put x data/new", "--out", "out")
    assert (done.status, (project / "data/new").exists()) == (2, False)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--env", "A"], "NAME=VALUE"),
        (["--env", "A=1", "--env", "A=2"], "two values"),
        (["--replaces", "bf.encc"], "did you mean bf.enc"),
        (["--stdin", "in.bin"], "both give standard input"),
    ],
)
def test_bad_flags_are_refused(project, flags, cause):
    done = run("<in.bin", *flags)
    assert done.status == 2
    assert cause in done.err
