"""The part of a cluster sweep that runs on a Dask worker.

Only bytes and built-in types reach these functions, so that a worker of another version can say
so rather than fail to unpickle. Each job has a process of its own, which ends with the worker, or
as soon as the client gives the job up.
"""

import hashlib
import os
import pickle
import subprocess
import sys
from pathlib import Path

from pkbench.backends import gem5, load_backend
from pkbench.errors import PkbenchError
from pkbench.sweep.group import ProcessGroup
from pkbench.sweep.pool import TICK_SECONDS, attempt, death_notice
from pkbench.version import installed_version

_PACKAGE = Path(__file__).parents[1]
_SOURCES = (
    "job.py",
    "program.py",
    "machine/*.py",
    "elf/*.py",
    "backends/**/*.py",
    "sweep/remote.py",
)


def code_version() -> str:
    """pkbench's version, with a digest that tells apart two checkouts which both claim it."""
    paths = sorted(path for pattern in _SOURCES for path in _PACKAGE.glob(pattern))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in paths))
    return f"{installed_version()}+{digest.hexdigest()[:8]}"


def identity(backend: str) -> tuple[str, str]:
    """The versions of pkbench and of the backend on this host."""
    return code_version(), load_backend(backend).version()


def gem5_notes(machines: bytes) -> list[str]:
    """What this host's gem5 cannot honour of some pickled machines."""
    return gem5.notes(pickle.loads(machines))


def execute(expected: tuple[str, str], backend: str, job: bytes) -> bytes:
    """A pickled Job's pickled Outcome or PkbenchError."""
    from distributed import Reschedule, get_worker

    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    with ProcessGroup() as group:
        job_file, result_file = Path(group.scratch, "job"), Path(group.scratch, "result")
        job_file.write_bytes(job)
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *expected, backend, job_file, result_file],
            stdin=subprocess.DEVNULL,
            env=os.environ | {"TMPDIR": group.scratch},
            process_group=group.id,
        )
        while process.poll() is None:
            try:
                process.wait(TICK_SECONDS)
            except subprocess.TimeoutExpired:
                if state.state == "cancelled" or worker.status.name in ("closing", "closed"):
                    process.kill()
                    process.wait()
                    raise Reschedule from None
        if process.returncode:
            return pickle.dumps(death_notice(process.returncode))
        return result_file.read_bytes()


def _main(code: str, version: str, backend: str, job_file: str, result_file: str) -> None:
    result: object
    try:
        # A worker may have joined, or been upgraded, since the client looked at them all.
        if (found := identity(backend)) != (code, version):
            raise PkbenchError(f"it has pkbench {found[0]} with {found[1]}")
        result = attempt(load_backend(backend).run, pickle.loads(Path(job_file).read_bytes()))
    except PkbenchError as error:
        result = PkbenchError(
            f"a worker on {os.uname().nodename} is not of this sweep's version "
            f"(pkbench {code} with {version}): {error}"
        )
    Path(result_file).write_bytes(pickle.dumps(result))


if __name__ == "__main__":
    _main(*sys.argv[1:])
