"""Running jobs on a Dask cluster. The client builds, checks and stores; workers only simulate."""

import logging
import pickle
import re
import time
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from pkbench.errors import PkbenchError, RunError
from pkbench.job import Outcome
from pkbench.machine import Machine
from pkbench.sweep import remote
from pkbench.sweep.pool import TICK_SECONDS, Events, attempt
from pkbench.sweep.tasks import Task, Verdicts, accept

CONNECT_SECONDS = 10
_MAX_PORT = 65535
_EXAMPLE = "tcp://127.0.0.1:8786"
_SAME_EVERYWHERE = "install the same pkbench on the client, the scheduler and every worker"


class Cluster:
    """A scheduler with at least one worker, all of one version.

    It is connected only while in use, since a client's threads make forking unsafe.
    """

    def __init__(self, address: str, backend: str, say: Callable[[str], None]) -> None:
        self._address = address = address.strip()
        match = re.fullmatch(r"(?:[a-z]+://)?[^/\s]+:([0-9]{1,5})/?", address)
        if not match or not 0 < int(match[1]) <= _MAX_PORT:
            raise PkbenchError(f"{address!r} is not a scheduler's address, like {_EXAMPLE}")
        self._backend = backend
        self._say = say
        with _connect(address) as client:
            if not client.nthreads():
                say(f"Waiting for a worker to join {address}")
            while not (found := client.run(remote.identity, backend, on_error="return")):
                time.sleep(TICK_SECONDS)
            self.slots: int = max(1, sum(client.nthreads().values()))
        self._identity = self._agree(found)
        self.backend_version = self._identity[1]

    def gem5_notes(self, machines: Sequence[Machine]) -> list[str]:
        with _connect(self._address) as client:
            return list(client.submit(remote.gem5_notes, pickle.dumps(machines)).result())

    def run(self, tasks: Sequence[Task]) -> Events[Task, Verdicts]:
        """Starts the tasks in order. Closing the generator stops those that are running."""
        import distributed

        wait: Any = distributed.wait
        waiting = deque(tasks)
        flying: dict[Any, Task] = {}
        with _connect(self._address) as client:
            slots = self.slots
            while waiting or flying:
                had_workers, slots = slots, sum(client.nthreads().values())
                if had_workers and not slots:
                    self._say(f"Every worker has left {self._address}; waiting for one to join")
                # A job carries its program, so the scheduler is given only what it soon needs.
                while waiting and len(flying) < 2 * slots + 2:
                    task = waiting.popleft()
                    flying[self._submit(client, task, priority=len(waiting))] = task
                with suppress(TimeoutError):
                    wait(list(flying), timeout=TICK_SECONDS, return_when="FIRST_COMPLETED")
                for future in [future for future in flying if future.done()]:
                    if (result := self._collect(future, flying[future])) is not None:
                        yield flying.pop(future), result
                yield None

    def _submit(self, client: Any, task: Task, priority: int) -> Any:
        arguments = (self._identity, self._backend, pickle.dumps(task.job))
        key = f"pkbench-{uuid.uuid4().hex}"
        return client.submit(remote.execute, *arguments, key=key, priority=priority)

    def _collect(self, future: Any, task: Task) -> Verdicts | RunError | None:
        """None if the result was lost with its worker. The scheduler then runs the job again."""
        from distributed import KilledWorker

        try:
            result = pickle.loads(future.result(timeout=CONNECT_SECONDS))
        except TimeoutError:
            return None
        except KilledWorker:
            return RunError("every worker that took this job died while running it")
        except (ImportError, AttributeError, TypeError, RuntimeError) as error:
            raise PkbenchError(
                f"the cluster cannot run our jobs ({error}); {_SAME_EVERYWHERE}"
            ) from error
        if isinstance(result, Outcome):
            result = attempt(partial(accept, task), result)
        if isinstance(result, list | RunError):
            return result
        raise PkbenchError(str(result))

    def _agree(self, found: dict[str, Any]) -> tuple[str, str]:
        """The client needs no gem5 of its own, so for gem5 the workers' version is the sweep's."""
        ours = remote.identity(self._backend) if self._backend == "fast" else None
        code = remote.code_version()
        for worker, theirs in sorted(found.items()):
            if isinstance(theirs, PkbenchError):
                raise PkbenchError(f"worker {worker}: {theirs}")
            if isinstance(theirs, Exception):
                raise PkbenchError(
                    f"worker {worker} has no pkbench of this version ({theirs}); {_SAME_EVERYWHERE}"
                )
            ours = ours or (code, theirs[1])
            if tuple(theirs) != ours:
                raise PkbenchError(
                    f"worker {worker} is of another version: it has pkbench {theirs[0]} with "
                    f"{theirs[1]}, and this sweep has pkbench {ours[0]} with {ours[1]}; "
                    f"{_SAME_EVERYWHERE}, and the same gem5 on every worker"
                )
        assert ours is not None
        return ours


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError as error:
        raise PkbenchError(
            "--scheduler needs Dask: install pkbench with its `cluster` extra, "
            "or run `make setup EXTRAS=cluster` in a checkout"
        ) from error
    # Dask logs, with tracebacks, the faults that become one message here.
    for name in ("distributed", "distributed.client", "tornado", "tornado.application"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "Sending large graph")
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=CONNECT_SECONDS, set_as_default=True)
    except Exception as error:
        raise PkbenchError(
            f"cannot reach a Dask scheduler at {address} ({error}); "
            f"give the address that it prints, like {_EXAMPLE}"
        ) from error
    try:
        yield client
    except (OSError, CancelledError, distributed.client.ClosedClientError) as error:
        raise PkbenchError(
            f"lost the scheduler at {address} ({error}); the same command finishes the rest"
        ) from error
    finally:
        with suppress(OSError):
            client.close(timeout=0.5)
