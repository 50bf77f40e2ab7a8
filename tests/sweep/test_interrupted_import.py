"""Ctrl-C at each step of loading an extension, a window that is otherwise microseconds wide."""

import subprocess
import sys

import pytest

# `interrupt_main` acts as Ctrl-C does. Through `map`, no Python runs between it and the step, so
# the interrupt is still pending when the step starts.
INTERRUPTED = """
import _imp, _thread, functools, operator, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
step = getattr(_imp, sys.argv[1])

def interrupted(subject):
    if getattr(subject, "__spec__", subject).name != sys.argv[2]:
        return step(subject)
    return list(map(operator.call, [_thread.interrupt_main, functools.partial(step, subject)]))[1]

setattr(_imp, sys.argv[1], interrupted)
"""

THE_ENGINE = """
try:
    from pkbench import _engine
except KeyboardInterrupt:
    from pkbench import _engine
    assert callable(_engine.run) and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    sys.exit(130)
"""

ANOTHER_LIBRARY = """
from pkbench.cli.interrupts import shield_imports
shield_imports()
try:
    import matplotlib.ft2font
except KeyboardInterrupt:
    sys.exit(130)
"""

IN_A_THREAD = """
from concurrent.futures import ThreadPoolExecutor
import pkbench
assert callable(ThreadPoolExecutor().submit(getattr, pkbench, "_engine").result().run)
"""


@pytest.mark.parametrize("step", ["create_dynamic", "exec_dynamic"])
@pytest.mark.parametrize("module", ["pkbench._engine", "matplotlib.ft2font"])
def test_ctrl_c_while_an_extension_loads_is_neither_a_crash_nor_lost(module, step):
    script = INTERRUPTED + (THE_ENGINE if module == "pkbench._engine" else ANOTHER_LIBRARY)
    done = subprocess.run([sys.executable, "-c", script, step, module], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


def test_the_engine_loads_outside_the_main_thread():
    subprocess.run([sys.executable, "-c", IN_A_THREAD], check=True)
