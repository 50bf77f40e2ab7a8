import pytest
from support.results import result, write_database

from pkbench.api.selecting import selection_of
from pkbench.errors import PkbenchError
from pkbench_analysis.errors import AnalysisError, Unsupported
from pkbench_analysis.rows import caveats
from pkbench_analysis.rows.result import SIZE_KEYS
from pkbench_analysis.rows.selection import load
from pkbench_analysis.rows.slices import DEFAULTS, RUN_KEYS, one_slice

ROWS = [
    result("dh.1024"),
    result("dh.1024", l1=4096, latency=96, build="paper"),
    result("ec-dh.b163", dcache=2048, machine={"l1.ways": "full"}, tags={"curve": "b163"}),
    result("sha", suite="mibench-like", backend="gem5", machine={"l1.ways": 2}, l1=512),
    result("é[1]", suite="own", l1=256),
]


@pytest.fixture(scope="module")
def chosen(tmp_path_factory):
    """The places in ROWS of the rows that some flags choose."""
    database = write_database(tmp_path_factory.mktemp("selection") / "a.db", ROWS)

    def choose(patterns=(), build=None, backend=None, where=()):
        rows = load(database, selection_of(patterns, build, backend, where))
        return sorted(row.run_id - 1 for row in rows)

    return choose


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({"patterns": ["*dh.*"]}, [0, 1, 2]),
        ({"patterns": [" MiBench-Like ", "ec-*"]}, [2, 3]),
        ({"patterns": ["sha, ec-*"]}, [2, 3]),
        ({"patterns": ["É[1]"]}, [4]),
        ({"build": "PAPER"}, [1]),
        ({"backend": "gem5"}, [3]),
        ({"where": ["l1=1KB"]}, [0]),
        ({"where": ["latency=96"]}, [1]),
        ({"where": ["Memory.Latency = 96"]}, [1]),
        ({"where": ["l1.ways=2,full"]}, [2, 3]),
        ({"where": ["l1.ways!=32", "backend=fast"]}, [2]),
        ({"where": ["dcache_bytes>=2k"]}, [1, 2]),
        ({"where": ["dcache_bytes<512"]}, [4]),
        ({"where": ["stall_tlb=null"]}, [3]),
        ({"where": ["tags.curve=b163"]}, [2]),
    ],
)
def test_flags_choose_rows(chosen, flags, expected):
    assert chosen(**flags) == expected


@pytest.mark.parametrize("size", ["1k", "1KB", "1 kB", "1KiB", "1024"])
def test_every_spelling_of_a_size_is_one_size(chosen, size):
    assert chosen(where=[f"icache_bytes={size}"]) == [0, 2]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"patterns": ["sha", "dh.1042"]}, "did you mean 'dh.1024'"),
        ({"build": "O3"}, "they have O2 and paper"),
        ({"where": ["mem_latncy=24"]}, "did you mean 'mem_latency'"),
        ({"where": ["cycles"]}, "not a condition"),
        ({"where": ["l1=big"]}, "not a size"),
        ({"where": ["cpi>high"]}, "needs one number"),
        ({"where": ["workload=x' OR '1'='1"]}, "no selected row"),
    ],
)
def test_a_selection_of_nothing_says_why(chosen, flags, message):
    with pytest.raises((AnalysisError, PkbenchError), match=message):
        chosen(**flags)


@pytest.mark.parametrize(
    ("other", "key"),
    [
        ({"build": "O3"}, "build"),
        ({"region": "kernel"}, "region"),
        ({"seed": 2}, "seed"),
        ({"backend": "gem5"}, "backend"),
        ({"latency": 96}, "mem_latency"),
        ({"machine": {"l1.replacement": "lru"}}, "replacement"),
        ({"machine": {"tlb.entries": 8}}, "tlb.entries"),
    ],
)
def test_other_conditions_are_left_out_aloud_even_when_they_have_more_rows(other, key):
    usual = [result("a"), result("a", l1=2048)]
    found = one_slice([*(result(name, **other) for name in "abc"), *usual], SIZE_KEYS)
    assert list(found.rows) == usual
    assert found.left_out[0].startswith(f"uses {key}=")
    assert "leaves out 2 workloads" in found.left_out[1]


@pytest.mark.parametrize("key", [key for key in result().machine if key.startswith("pipeline.")])
def test_a_changed_pipeline_is_in_the_notes_though_no_row_has_the_usual_one(key):
    slower = result().machine[key] + 1
    assert f"{key} = {slower}" in one_slice([result(machine={key: slower})]).notes[0]


def test_the_usual_machine_is_the_whole_shipped_one():
    shipped = result(l1=32768)
    assert {key: shipped.value(key) for key in (*RUN_KEYS, *shipped.machine)} == {
        key: value for key, value in DEFAULTS.items() if value is not None
    }
    assert "=" not in one_slice([shipped]).notes[0]


def test_the_notes_state_unusual_conditions():
    (note,) = one_slice([result(seed=7, backend="gem5", machine={"tlb.entries": 8})]).notes
    assert all(part in note for part in ("seed 7", "gem5", "tlb.entries = 8", "1 KB I-cache"))


def test_no_usable_slice_says_what_is_needed():
    with pytest.raises(Unsupported, match="needs two rows"):
        one_slice([result()], usable=lambda found: len(found.rows) > 1, needs="two rows")


def test_a_finished_binary_joins_any_build_and_is_marked():
    found = one_slice([result("a"), result("a", build="O0"), result("mine", build="prebuilt")])
    assert [(row.workload, row.build) for row in found.rows] == [("a", "O2"), ("mine", "prebuilt")]
    assert "no build of ours: mine" in found.notes[-1]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([{"build": "paper"}], "is an inference"),
        ([{"suite": "mibench-like"}], "stand-ins"),
        ([{"suite": "mibench-like", "family": "pgp", "tags": {"revision": "2"}}], "misses less"),
        ([{"backend_version": "1"}, {"backend_version": "2"}], "2 versions of the fast backend"),
        ([{"elf_sha256": "0"}, {"elf_sha256": "1"}], "different binaries"),
        ([{"elf_sha256": "0"}, {"elf_sha256": "1", "seed": 2}], "different binaries"),
        ([{"stdin_sha256": "0"}, {"stdin_sha256": "1"}], "different binaries or inputs"),
        ([{}, {"workload": "b", "compiler": "gcc 14"}], "2 versions of the compiler"),
        ([{"libraries": '{"m": "1"}'}, {"workload": "b", "libraries": '{"m": "2"}'}], "of m;"),
        ([{"tags": {"kernel": "ec-sign"}}], "include hashing"),
    ],
)
def test_caveats(rows, expected):
    assert expected in " ".join(caveats.caveats([result(**row) for row in rows]))


def test_ordinary_rows_have_no_caveat():
    signing = result("c", tags={"kernel": "ec-sign"}, region="kernel")
    assert caveats.caveats([*(result("a", seed=n, argv=f'["{n}"]') for n in (1, 2)), signing]) == ()


def test_a_cache_of_eight_lines_is_not_called_32_way():
    assert "32-way, FIFO" in one_slice([result(l1=1024)]).notes[0]
    assert "32-way (fully associative where" in one_slice([result(l1=256)]).notes[0]
