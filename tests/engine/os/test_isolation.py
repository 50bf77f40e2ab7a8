"""A guest sees its own input files, and nothing of the host's."""

import pytest
from support import engine, foreign, guest

PROBE = r"""
#include <stdio.h>
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        char text[16] = "-";
        FILE *in = fopen(argv[i], "r");
        if (in) fgets(text, sizeof text, in);
        const int removed = remove(argv[i]) == 0 && !in;
        FILE *out = fopen(argv[i], "w");
        if (out) { fputs("changed", out); fclose(out); }
        printf("%s %d %d\n", text, removed, out != NULL);
    }
    return 0;
}
"""
BUILDS = {
    "ours": lambda **options: guest.from_c(PROBE, **options),
    "glibc": lambda **options: foreign.from_c(PROBE, foreign.GLIBC, **options),
    "semihosting": lambda **options: foreign.from_c(PROBE, foreign.SEMIHOSTING, **options),
}


@pytest.mark.parametrize("build", BUILDS)
def test_the_hosts_files_cannot_be_read_changed_or_removed(build, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    private = [tmp_path / "above", tmp_path / "work" / "beside"]
    for path in private:
        path.write_text("private")
    monkeypatch.chdir(tmp_path / "work")

    paths = [str(private[0]), "../above", "./../new", "../work/beside", "beside", "own"]
    output = engine.run(BUILDS[build](args=paths, files={"own": b"given"})).output

    assert output.stdout.decode().splitlines() == ["- 0 0"] * 4 + ["- 0 1", "given 0 1"]
    assert output.files == {"beside": b"changed", "own": b"changed"}
    assert {path: path.read_text() for path in tmp_path.rglob("*") if path.is_file()} == (
        dict.fromkeys(private, "private")
    )


def test_nothing_is_left_for_the_next_run():
    program = BUILDS["ours"](args=["own", "new", "né\udcff"], files={"own": b"given"})
    first = engine.run(program)
    assert set(first.output.files) == {"own", "new", "né\udcff"}
    assert engine.run(program) == first
