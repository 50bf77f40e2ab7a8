"""A process group that cannot outlive its owner, even one that dies by `kill -9`."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from typing import Self

# The pipe closes when the owner dies, however it dies. The group's leader then kills the group,
# having first left a process outside it to remove the scratch folder.
_GUARD = 'read _; setsid sh -c \'sleep 1; rm -rf "$0"\' "$0" & sleep 0.1; kill -KILL 0'


class ProcessGroup:
    """Processes that join group `id` end with it, as do their children. So does `scratch`."""

    def __init__(self) -> None:
        self.scratch = tempfile.mkdtemp(prefix="pkbench-")
        read_end, self._lifeline = os.pipe()
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, self.scratch],
            env={"PATH": os.pathsep.join([os.defpath, *os.get_exec_path()])},
            stdin=read_end,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        os.close(read_end)
        self.id = self._guard.pid

    def join(self) -> None:
        """Moves a forked child of the owner into the group."""
        os.setpgid(0, self.id)
        os.close(self._lifeline)
        # Outside the terminal's own group, a read of the terminal would stop the reader.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.environ["TMPDIR"] = tempfile.tempdir = self.scratch

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.id, signal.SIGKILL)
        os.close(self._lifeline)
        self._guard.wait()
        shutil.rmtree(self.scratch, ignore_errors=True)
