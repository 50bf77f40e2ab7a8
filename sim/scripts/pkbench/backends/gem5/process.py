"""One gem5 process, which never outlives the call that started it."""

import re
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from pkbench.errors import RunError

_POLL_SECONDS = 0.25
_LOG_TAIL_BYTES = 1 << 16


def run_process(
    command: Sequence[str],
    folder: Path,
    log: Path,
    seconds: float,
    watch: Callable[[], None] = lambda: None,
) -> None:
    """Raises RunError unless the command succeeds in time. `watch` may raise to end it early."""
    deadline = time.monotonic() + seconds
    try:
        with log.open("wb") as sink:
            process = subprocess.Popen(
                command, cwd=folder, stdin=subprocess.DEVNULL, stdout=sink, stderr=sink
            )
    except OSError as error:
        raise RunError(f"{command[0]} could not be started: {error.strerror}") from None
    try:
        while process.poll() is None:
            watch()
            if time.monotonic() > deadline:
                raise RunError(f"gem5 was stopped at the time-out of {seconds:g} s")
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
    finally:
        _end(process)
    if process.returncode:
        raise RunError(_failure(process.returncode, log))


def _end(process: subprocess.Popen[bytes]) -> None:
    """Ends its children too, since GEM5 may name a wrapper script."""
    if process.poll() is None:
        # Imported here because every sweep loads this module, and psutil is slow to load.
        import psutil

        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()
    process.wait()


def _failure(status: int, log: Path) -> str:
    if status == -signal.SIGKILL:
        return "gem5 was killed, perhaps for want of memory"
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _LOG_TAIL_BYTES))
        text = file.read().decode(errors="replace")
    # gem5's own verdict, or a Python error in the script, which gem5 prints before the trace.
    verdict = re.search(r"\b(?:fatal|panic): .*|^\w*(?:Error|Exception): .*", text, re.MULTILINE)
    said = verdict[0] if verdict else text.strip().rpartition("\n")[2]
    ending = f"died of signal {-status}" if status < 0 else f"exited with status {status}"
    return f"gem5 {ending}: {said.strip()[:400]}" if said else f"gem5 {ending}"
