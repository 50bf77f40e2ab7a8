"""The host's checks of what a guest wrote.

A manifest's `check = "module.function"` names a function of this package that takes
`(program, output, params)` and raises `RunError` when the output is wrong.
"""

from collections.abc import Callable, Mapping
from typing import Any

from pkbench.catalog import functions
from pkbench.catalog.workload import MAX_INPUT_BYTES, Workload
from pkbench.checks import files
from pkbench.errors import RunError
from pkbench.job import Output
from pkbench.program import Program
from pkbench.userfile import read_bytes

Check = Callable[[Program, Output, Mapping[str, Any]], None]


def resolve(name: str) -> Check:
    return functions.resolve(__name__, name)


def check(workload: Workload, program: Program, output: Output) -> None:
    """Raise `RunError` unless the exit status and the output are right. `judging` asks more."""
    try:
        _check_output(workload, program, output)
    except RunError as error:
        notes = "; ".join(files.notes(workload, program, output))
        cause = f"{error} ({notes})" if notes else str(error)
        raise RunError(output.explain(cause, program)) from error


def _check_output(workload: Workload, program: Program, output: Output) -> None:
    if output.exit_status != program.expect_exit:
        raise RunError(f"exited with status {output.exit_status}, not {program.expect_exit}")
    if workload.expect_stdout:
        expected = read_bytes(workload.expect_stdout, MAX_INPUT_BYTES)
        if _lines(output.stream(1, program)) != _lines(expected):
            raise RunError(f"standard output differs from {workload.expect_stdout.name}")
    if workload.check:
        function = resolve(workload.check)
        try:
            function(program, output, workload.params)
        except (LookupError, ValueError) as error:
            # A missing file or a garbled number is a wrong output like any other.
            raise RunError(f"{workload.check} could not read the output: {error!r}") from error


def _lines(text: bytes) -> list[bytes]:
    """Text apart from what editors change: the byte-order mark and the line endings."""
    return text.removeprefix(b"\xef\xbb\xbf").splitlines()
