"""Manifests and the selection of workloads."""

from pathlib import Path

import pytest

from pkbench import catalog
from pkbench.catalog import InputFile, LibraryUse, own
from pkbench.errors import PkbenchError

SUITE = """\
suite = "mine"
builds = { paper = "O3" }

[matrix]
size = [{ bits = 64, security_bits = 32, cost = 2 }, { bits = 128, security_bits = 64, cost = 8 }]
mode = ["e", "d"]

[defaults]
sources = ["shared.c"]
tags = { Origin = "us" }
stack_bytes = "1KB"

[[workload]]
name = "x{mode}.{bits}"
matrix = ["size", "mode"]
cost = 5
sources = ["x.c"]
tags = { bits = "{bits}" }
defines = ["BITS={bits}", "INIT={0}", "WORD={{bits}}"]
libraries = ["miracl", { name = "other", words = "{bits}" }]
args = ["{seed}", "{bits}"]
files = ["data/In.txt", { name = "b", text = "{mode}" }]
params = { twice = ["{bits}", "{bits}!"] }
"""


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "manifest.toml").write_bytes(text.encode(encoding))
    return catalog.select([], [tmp_path])


def test_a_matrix_expands_over_the_defaults(tmp_path):
    workloads = load(tmp_path, SUITE)
    assert [w.info.name for w in workloads] == ["xe.64", "xd.64", "xe.128", "xd.128"]
    last = workloads[-1]
    assert (last.info.suite, last.info.security_bits, last.cost) == ("mine", 64, 40)
    assert last.info.tags == {"Origin": "us", "bits": "128"}
    assert last.sources == (tmp_path / "shared.c", tmp_path / "x.c")
    assert last.defines == ("BITS=128", "INIT={0}", "WORD={bits}")
    assert last.libraries == (LibraryUse("miracl"), LibraryUse("other", {"words": 128}))
    assert last.args == ("{seed}", "128")
    given = [InputFile(name, path=tmp_path / "data/In.txt") for name in ("data/In.txt", "In.txt")]
    assert last.files == (given[0], InputFile("b", b"d"), given[1])
    assert last.params == {"bits": 128, "security_bits": 64, "mode": "d", "twice": [128, "128!"]}
    assert last.stack_bytes == 1024


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  \n\n\t"),
        lambda text: text.replace("sources", "Sources").replace("[[workload]]", "[[WORKLOAD]]"),
        lambda text: text.replace("[[workload]]", "[workload]"),
        lambda text: text.replace('stack_bytes = "1KB"', 'Stack-Bytes = "1 kB"'),
        lambda text: text.replace('["x.c"]', '" x.c "').replace('"miracl"', '"MIRACL"'),
        lambda text: text.replace('["{seed}", "{bits}"]', '"{seed}  {BITS}"'),
        lambda text: text.replace("{ bits = 64", "{ Bits = 64").replace("security_", "Security-"),
        lambda text: "format = 1\n" + text,
    ],
)
def test_a_manifest_as_people_type_it_means_the_same(tmp_path, retype):
    assert retype(SUITE) != SUITE
    assert load(tmp_path, retype(SUITE)) == load(tmp_path, SUITE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('sources = ["x.c"]', 'soruces = ["x.c"]', "did you mean sources"),
        ("BITS={bits}", "BITS={bist}", "unknown variable {bist}; did you mean bits"),
        ('["size", "mode"]', '["sizes"]', "did you mean size"),
        ('"x{mode}.{bits}"', '"x.{bits}"', "two workloads are called 'x.64'"),
        ('name = "x{mode}.{bits}"\nmatrix = ["size", "mode"]', "", "needs a name"),
        ('"1KB"', '"lots"', "'lots' is not a size"),
        ('"1KB"', "0", "stack_bytes must be"),
        ("cost = 5", "cost = true", "workload.1.cost must be a number, not True"),
        ("cost = 5", "cost = 5\nCost = 6", "given twice"),
        ('["x.c"]', '[["x.c"]]', "workload.1.sources.1 must be text"),
        ('name = "b"', 'nmae = "b"', "unknown key 'workload.1.files.2.nmae'; did you mean name"),
        ('["{seed}", "{bits}"]', '"it\'s"', "args: no closing quotation"),
        ("cost = 5", "cost = -1", "cost must be"),
        ("cost = 5", "expect_exit = 256", "0 to 255"),
        ("cost = 5", 'elf = "x.elf"', "either sources or an elf"),
        ('name = "b"', 'name = "/b"', "relative path"),
        ('name = "b"', 'name = "data"', "a folder too, are called data"),
        ('name = "b"', 'name = "program.elf"', "reserved"),
        ('text = "{mode}"', 'text = "", path = "b"', "exactly one of"),
        ('["e", "d"]', str(list(range(6000))), "at most 10000 workloads"),
        ('suite = "mine"', "format = 2", "newer pkbench"),
        ('suite = "mine"', 'suite = "MiBench-like"', "built-in suite"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_manifest_is_refused_with_its_cause(tmp_path, old, new, message):
    assert old in SUITE
    with pytest.raises(PkbenchError) as refusal:
        load(tmp_path, SUITE.replace(old, new))
    assert message in str(refusal.value)


def test_a_manifest_cannot_take_a_built_in_name(tmp_path):
    with pytest.raises(PkbenchError, match="two workloads are called 'SHA'"):
        load(tmp_path, '[[workload]]\nname = "SHA"\nsources = "sha.c"')


def test_patterns_match_names_and_suites_in_any_case_and_once():
    names = [w.info.name for w in catalog.select([" SHA ", "bf.*", "MiBench-like"])]
    assert names == ["sha", "bf.enc", "bf.dec", "rj.enc", "rj.dec", "pgp.enc", "pgp.dec"]


def test_a_name_with_pattern_characters_selects_itself(tmp_path):
    (tmp_path / "m.toml").write_text('[[workload]]\nname = "a[1]&$%<i>"\nsources = "a.c"')
    assert len(catalog.select(["a[1]&$%<i>"], [tmp_path / "m.toml"])) == 1


def test_an_unknown_workload_gets_a_suggestion():
    with pytest.raises(PkbenchError, match=r"did you mean bf\.enc"):
        catalog.select(["sha", "bf-enc"])


def test_command_line_programs_name_their_inputs_as_the_guest_sees_them():
    run = own.RunOptions(args="-v ./data/in.txt 'a b'", files=[Path("data/in.txt")])
    workload = own.from_sources([Path("kernel.c")], "-DTEXT='a b' -lm", run)
    assert (workload.info.name, workload.info.suite) == ("kernel", "own")
    assert workload.args == ("-v", "in.txt", "a b")
    assert workload.cflags == ("-DTEXT=a b", "-lm")


def test_command_line_programs_never_stand_in_for_built_in_ones():
    assert own.from_elf(Path("mibench/sha")).info.name == "own.sha"
    with pytest.raises(PkbenchError, match="built-in workload"):
        own.from_elf(Path("sha"), own.RunOptions(name="sha"))


def test_an_unclosed_quote_is_refused():
    with pytest.raises(PkbenchError, match=r"--args .* no closing quotation"):
        own.from_elf(Path("a.elf"), own.RunOptions(args="it's"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('elf = "a"\nheap_bytes = "1MB"', "heap_bytes has no effect"),
        ('sources = "a.c"\nstdin = { text = "{seed}" }', "works only in args"),
        ('sources = "a.c"\nmatrix = "seed"\n[matrix]\nseed = [7]', "another name"),
    ],
)
def test_a_key_that_could_not_have_its_effect_is_refused(tmp_path, keys, message):
    (tmp_path / "manifest.toml").write_text(f'[[workload]]\nname = "w"\n{keys}')
    with pytest.raises(PkbenchError, match=message):
        catalog.select([], [tmp_path])


def test_whole_names_select_what_a_search_of_every_suite_would():
    every = catalog.shipped()
    names = [workload.info.name for workload in every]
    assert not {name.lower() for name in names} & {w.info.suite.lower() for w in every}
    assert catalog.select([f" {name.upper()}" for name in names] + names[:1]) == list(every)
    assert catalog.select(["sha", "dh.1024"]) == catalog.select(["sh[a]", "dh.102?"])


def test_a_shipped_workload_is_the_same_by_its_name_as_in_its_suite():
    everyone = catalog.shipped()
    assert catalog.select([each.info.name.upper() for each in everyone]) == list(everyone)
    for last in {each.folder: each for each in everyone}.values():
        assert catalog.select([last.info.name]) == [last]
