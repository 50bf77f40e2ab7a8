"""Work stays between the region markers that it was written between."""

import subprocess
import sys

import pytest
from support import engine, guest

from pkbench.program import Program

STEPS = 200
PROGRAM = f"""
#include <math.h>
#include <stdio.h>
#include "pkbench.h"
#define TEN(x) x x x x x x x x x x
__attribute__((noinline)) static unsigned called(unsigned x) {{
    for (int i = 0; i < {STEPS}; i++) x = x * x + 12345;
    return x;
}}
static unsigned straight(unsigned x) {{ TEN(TEN(x = x * x + 1; x = x * x + 3;)) return x; }}
int main(int argc, char **argv) {{
    unsigned result = 0;
    BODY
    if (argc > 1) printf("%u", result);
    return 0;
}}"""
REGION = "pkbench_region_start(); {}; pkbench_region_stop();"
BODIES = {
    "a call": REGION.format("result = called(argc)"),
    "inlined work": REGION.format("result = straight(argc)"),
    "a function of libm": REGION.format("result = 9 * sin(argc)"),
    "a call that was made before": "result = called(argc);"
    + REGION.format("result += called(argc)"),
    "a call in a loop": "for (int i = 0; i < argc; i++) {"
    + REGION.format("result += called(argc)")
    + "}",
    "a kept result": REGION.format("unsigned x = straight(argc); PKBENCH_KEEP(x)"),
}


def measured(program):
    return engine.count(program, region="kernel").instructions


@pytest.mark.parametrize(
    ("body", "cflags"), [*((body, ()) for body in BODIES), ("a call", ("-O3", "-flto"))]
)
def test_work_that_touches_no_memory_is_measured(body, cflags):
    program = guest.from_c(PROGRAM.replace("BODY", BODIES[body]), args=["print"], cflags=cflags)
    assert measured(program) >= STEPS


def test_so_it_is_with_pkbench_cc(tmp_path):
    (tmp_path / "main.c").write_text(PROGRAM.replace("BODY", BODIES["a call"]))
    command = [sys.executable, "-m", "pkbench", "cc", "-O2", "main.c", "-o", "program"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert measured(Program((tmp_path / "program").read_bytes(), ("program", "print"))) >= STEPS
