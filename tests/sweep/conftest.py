import pytest

# Walks an array for as many rounds as its argument and its input file's first digit say.
WALK = r"""
#include <stdio.h>
#include <stdlib.h>
static _Alignas(32) volatile int cells[1024];
int main(int argc, char **argv) {
    long rounds = argc > 1 ? atol(argv[1]) : 1;
    FILE *input = fopen("extra.cfg", "r");
    if (input) rounds += fgetc(input) - '0';
    for (long round = 0; round < rounds; round++)
        for (int i = 0; i < 1024; i += 4) cells[i] += i;
    return 0;
}
"""


@pytest.fixture
def walk(tmp_path):
    source = tmp_path / "walk.c"
    source.write_text(WALK)
    return source


@pytest.fixture
def suite(tmp_path, walk):
    """Writes a manifest of walks from `name=rounds`, and gives its path."""

    def write(**rounds):
        entries = [
            f'[[workload]]\nname = "{name}"\nsources = ["walk.c"]\nargs = ["{count}"]\n'
            f'cost = {count / 500}\nexpect_missing = "extra.cfg"\n'
            for name, count in rounds.items()
        ]
        path = tmp_path / "manifest.toml"
        path.write_text("\n".join(entries))
        return path

    return write


@pytest.fixture
def db(tmp_path):
    return tmp_path / "results" / "pkbench.db"
