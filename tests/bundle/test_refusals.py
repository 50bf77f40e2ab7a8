"""Bundles that are damaged, too large, or ask for more than a reviewer has agreed to."""

import hashlib
import io
import json
import stat
import zipfile

import pytest
from support.command import pkbench

from pkbench import api
from pkbench.bundle import archive, replay

ROWS = "workload,variant,build,region,seed,backend,machine_id,cycles\na,plain,O2,whole,1,fast,m,9\n"
MANIFEST = '[[workload]]\nname = "a"\nsources = ["a.c"]\n'


@pytest.fixture(autouse=True)
def _nothing_runs(project, monkeypatch):
    monkeypatch.setattr(replay._Run, "run", lambda *_: None)
    monkeypatch.setattr("sys.stdin", io.StringIO())


def bundle(flags=None, files=None, *, command="sweep", folder="1", more=None):
    files = {f"1/{name}": text for name, text in (files or {}).items()}
    hashes = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()}
    step = {"command": command, "flags": flags or {}, "pkbench_version": "1"}
    step |= {"folder": folder, "files": hashes}
    index = json.dumps({"format": 1, "pkbench_version": "1", "steps": [step]})
    members = {"bundle.json": index, "rows.csv": ROWS, "machines.csv": "", "README.txt": ""}
    members |= {f"files/1/{name}": text for name, text in files.items()} | (more or {})
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as file:
        for name, text in members.items():
            file.writestr(name, text)


def refusal(project, *flags):
    done = pkbench("reproduce", "a.zip", "--out", "again", *flags)
    assert done.status == 2, done.out
    assert [path.name for path in project.iterdir()] == ["a.zip"]
    return done.err


@pytest.mark.parametrize(
    ("made", "cause"),
    [
        ({"files": {"../../../../out.txt": ""}}, "not a path inside it"),
        ({"folder": "/"}, "not a path inside it"),
        ({"more": {"../out.txt": ""}}, "is not in its index"),
        ({"files": {"a.c": "one"}, "more": {"files/1/1/a.c": "two"}}, "not the file that"),
        ({"command": "cc"}, "the command 'cc'"),
        ({"command": "figures", "flags": {"out": ["elsewhere"]}}, "the flag 'out'"),
        ({"flags": {"db": ["elsewhere.db"]}}, "the flag 'db'"),
        ({"flags": {"db=elsewhere": ["db"]}}, "the flag 'db=elsewhere'"),
        ({"flags": {"scheduler": ["none"]}}, "the flag 'scheduler'"),
        ({"flags": {"plugin": []}}, "the flag 'plugin'"),
        ({"more": {"bundle.json": '{"format": 2}'}}, "has format 2"),
        ({"more": {"bundle.json": "[]"}}, "damaged"),
        ({"more": {"rows.csv": "workload\na\n"}}, "rows are damaged"),
        ({"more": {"rows.csv": ""}}, "has no rows"),
    ],
)
def test_trust_does_not_open_a_damaged_bundle(project, made, cause):
    bundle(**made)
    assert cause in refusal(project, "--trust")


def test_a_link_is_refused(project):
    bundle(files={"a.c": "elsewhere"})
    with zipfile.ZipFile("a.zip") as old:
        members = {each: old.read(each) for each in old.infolist()}
    with zipfile.ZipFile("a.zip", "w") as new:
        for member, content in members.items():
            if member.filename.endswith("a.c"):
                member.external_attr = (stat.S_IFLNK | 0o777) << 16
            new.writestr(member, content)
    assert "not a plain file" in refusal(project)


def test_no_cut_or_changed_byte_gives_a_traceback_or_other_contents(project):
    bundle(files={"a.c": "int main(void) {}"})
    whole = (file := project / "a.zip").read_bytes()
    with archive.opened(file) as opened:
        index = opened.index
    refused = 0
    for at in range(len(whole)):
        for content in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]):
            file.write_bytes(content)
            try:
                with archive.opened(file) as opened:
                    assert opened.index == index
            except api.PkbenchError:
                refused += 1
    assert refused > 1.5 * len(whole)


def test_an_oversized_bundle_is_refused_by_what_it_declares(project, monkeypatch):
    bundle(files={"zeros": "0" * 5000})
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 4096)
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    assert "larger than the limit of 4" in refusal(project)


@pytest.mark.parametrize(
    ("flags", "files", "named"),
    [
        ({"plugin": ["p.cpp"]}, {}, "the plug-in p.cpp"),
        ({"study": ["mine"]}, {}, "the study mine"),
        ({"compiler": ["gcc,x=./cc"]}, {}, "the program ./cc"),
        ({"replace-source": ["mex.c"]}, {}, "the replaced source mex.c"),
        *(
            ({"cflags": [f"-O2 {flag}"]}, {}, f"the compiler flag {flag}")
            for flag in ("-fplugin=p.so", "-wrapper", "-Btools", "-specs=s", "@more", "-D @more")
        ),
        ({"cflags": ["-Wl,-Map=m"]}, {}, "-Wl,-Map=m"),
        ({"cflags": ["-fdump-tree-all"]}, {}, "-fdump-tree-all"),
        ({}, {"a.h.gch": ""}, "a.h.gch"),
        ({"experiment": ["e"]}, {"e": 'Plugins = "p.cpp"'}, "the plug-in p.cpp"),
        ({"experiment": ["e"]}, {"e": '[[part]]\n[[part.variant]]\ncflags = ["-Bx"]'}, "-Bx"),
        (
            {"experiment": ["e"]},
            {
                "e": 'manifests = ["m"]',
                "m": f'{MANIFEST}matrix = "x"\ncflags = "{{x}}"\n[matrix]\nx = ["-By"]',
            },
            "-By",
        ),
        (
            {"manifest": ["m"]},
            {"m": f'{MANIFEST}libraries = ["own"]', "libraries/own.toml": ""},
            "libraries/own.toml",
        ),
        (
            {"manifest": ["m"]},
            {"m": f'{MANIFEST}libraries = [{{ name = "miracl-kcm", template = "../x" }}]'},
            "the build recipe of miracl-kcm",
        ),
    ],
)
def test_what_would_run_on_the_host_is_named(project, flags, files, named):
    bundle(flags, files)
    said = refusal(project)
    assert named in said
    assert "--trust" in said


def test_ordinary_flags_need_no_trust(project):
    bundle({"cflags": ["-O3 -DN=4 -I inc -funroll-loops -Wall -lm"], "compiler": ["clang"]})
    found = api.reproduce("a.zip", "again")
    assert (found.points, found.differing) == (1, 1)
    assert "not an empty folder" in pkbench("reproduce", "a.zip", "--out", "again").err


@pytest.mark.parametrize(("answer", "status"), [("y\n", 1), ("\n", 2)])
def test_the_prompt(monkeypatch, answer, status):
    bundle({"plugin": ["p.cpp"]})
    monkeypatch.setattr("sys.stdin", keys := io.StringIO(answer))
    keys.isatty = lambda: True
    done = pkbench("reproduce", "a.zip", "--out", "again")
    assert done.status == status
    assert "the plug-in p.cpp" in done.err.partition("[y/N]")[0]
