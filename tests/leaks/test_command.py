"""`pkbench leaks`, as a user runs it."""

import csv
import json

import pytest
from support.command import pkbench

from pkbench import api
from pkbench.build import toolchain
from pkbench.leaks.model import Finding, Frame, Report
from pkbench.leaks.tables import findings_table

SOURCE = """#include <stdlib.h>
#include "pkbench.h"
volatile char table[256];
unsigned char key[4]; const unsigned char fixed[4] = {1, 2};
static inline void look_up(int index) { table[index]; }
__attribute__((noipa)) void cipher(void) {
    for (volatile int i = 0; i < 4; i++) look_up(key[i]);
}
int main(int count, char** words) {
    const char mode = words[1][0];
    pkbench_secret(mode == 'w' ? NULL : mode == 'c' ? fixed : key, mode == 'e' ? 0 : sizeof key);
    if (mode == 'l' || mode == 'e') cipher();
    if (mode == 'c') look_up(fixed[1]);
    pkbench_region_start();
    table[0] = mode == 'u' ? 0 : key[0];
    pkbench_region_stop();
    return mode == 'f';
}
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("leaks") / "cipher.c"
    path.write_text(SOURCE)
    return path


@pytest.fixture(scope="module")
def binary(source):
    done = pkbench("cc", "-O2", "-g", source, "-o", source.with_suffix(""))
    assert done.status == 0
    return source.with_suffix("")


def test_a_leak_gives_status_1_a_table_and_json(source, tmp_path):
    done = pkbench("leaks", "--source", source, "--args", "leak", "--out", tmp_path / "a.json")
    assert done.status == 1
    (row,) = (line for line in done.out.splitlines() if line.startswith("address"))
    assert row.split()[-6:] == ["look_up", "cipher.c:5", "4", "cipher", "<", "main"]
    (finding,) = json.loads((tmp_path / "a.json").read_text())
    assert [tuple(frame.values()) for frame in finding.pop("stack")[:3]] == [
        ("look_up", "cipher.c", 5),
        ("cipher", "cipher.c", 7),
        ("main", "cipher.c", 12),
    ]
    assert len(finding.pop("addresses")) == 1
    assert finding == {
        "kind": "address",
        "cause": "load",
        "function": "look_up",
        "file": "cipher.c",
        "line": 5,
        "count": 4,
        "crosses_line": True,
    }


def test_a_pass_gives_status_0_and_an_empty_list(binary, tmp_path):
    done = pkbench("leaks", "--elf", binary, "--out", tmp_path / "a.json", "--args", "pass")
    assert (done.status, json.loads((tmp_path / "a.json").read_text())) == (0, [])
    assert "No leak" in done.out + done.err
    assert "warning" not in done.out + done.err


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("void std::sort<it<int*, v<int> > >(it<int*>, void (*)(int))", "std::sort"),
        ("Big<4>::operator<(Big<4> const&) const", "Big::operator<"),
        ("bool less::operator()(int, int) const", "less::operator()"),
        ("ternary_operator_test", "ternary_operator_test"),
    ],
)
def test_the_table_leaves_the_types_out_of_a_cxx_name(name, shown):
    report = Report((Finding("branch", (Frame(name),), (0,), 1, None),), 1, ())
    assert findings_table(report, "").rows[0][2] == shown


@pytest.mark.parametrize(
    ("mode", "message"),
    [
        ("empty", "the mark at cipher.c:11 in main has no bytes"),
        ("unread", "the secret marked at cipher.c:11 in main is never loaded"),
        ("wild", "not all in the program's memory"),
        ("fail", "status"),
        ("constant", "drop the const"),
    ],
)
def test_a_run_that_checks_nothing_is_an_error_and_leaves_no_old_pass(
    binary, tmp_path, mode, message
):
    (tmp_path / "a.json").write_text("[]")
    done = pkbench("leaks", "--elf", binary, "--args", mode, "--out", tmp_path / "a.json")
    assert done.status == 2
    assert message in done.err
    assert not (tmp_path / "a.json").exists()


def test_a_run_that_a_sweep_would_refuse_has_no_verdict_unless_it_is_allowed(binary):
    words = ["leaks", "--elf", binary, "--args", "pass", "--region", "kernel"]
    refused = pkbench(*words)
    assert (refused.status, "--allow empty-region" in refused.err) == (2, True)
    assert pkbench(*words, "--allow", "empty-region").status == 0


def test_a_program_with_no_mark_or_no_symbols_is_an_error(binary, tmp_path):
    toolchain.run(["arm-none-eabi-strip", binary, "-o", "stripped"], tmp_path)
    done = pkbench("leaks", "--elf", tmp_path / "stripped", "--args", "leak")
    assert (done.status, "is stripped" in done.err) == (2, True)
    with pytest.raises(api.PkbenchError, match="1024 marks no secret"):
        api.leaks("dsverify.1024")


def test_a_survey_has_a_column_for_each_machine_and_build(source, tmp_path):
    flags = ["--machine", "xscale,cortex-m3", "--build", "O2,thumb", "--survey", tmp_path]
    assert pkbench("leaks", "--source", source, "--args", "leak", *flags).status == 1
    with (tmp_path / "leaks.csv").open() as file:
        (row,) = csv.DictReader(file)
    assert row.pop("workload") == "cipher"
    assert [row[f"{m} {b}"] for m in ("xscale", "cortex-m3") for b in ("O2", "thumb")] == ["A1"] * 4
