"""Each public-key kernel leaves what it leaves on qemu-arm."""

import pytest
from support import engine, programs, qemu

CLASSIC = [f"{name}.1024" for name in ("dh", "dssign", "dsverify", "rsae", "rsad", "elge", "elgd")]
ELLIPTIC = ["ec-dh.b163", "ec-sign.p192", "ec-verify.k163", "ec-elg.p192"]


@pytest.mark.parametrize("name", CLASSIC + ELLIPTIC)
def test_output_equals_qemus(name):
    program = programs.workload(name)
    output = engine.run(program).output
    assert output == qemu.run(program)
    assert output.exit_status == 0
    assert output.stdout or output.files
