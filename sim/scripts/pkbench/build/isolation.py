"""Calling a user's native code in a child process, so that its crash is only an error here.

`multiprocessing` would do, but that a sweep's workers and Dask's may not have children through it.
"""

import faulthandler
import os
import pickle
import signal
from collections.abc import Callable
from functools import partial
from typing import IO, Any, TypeVar

from pkbench.errors import RunError

T = TypeVar("T")
Sink = Callable[[bytes], object]


def isolated(function: Callable[[], T], culprit: str) -> T:
    """What `function` returns or raises. A crash, or an error from C++, is blamed on `culprit`."""
    return streaming(lambda _: function(), culprit, len)


def streaming(function: Callable[[Sink], T], culprit: str, sink: Sink) -> T:
    """As `isolated`. What the function sends goes to `sink` in this process."""
    read_end, write_end = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            faulthandler.disable()  # the parent reports the crash
            os.close(read_end)
            with os.fdopen(write_end, "wb") as pipe:
                send = partial(pickle.dump, file=pipe)
                pickle.dump([_attempt(lambda: function(send), culprit)], pipe)
        finally:
            os._exit(0)
    os.close(write_end)
    try:
        with os.fdopen(read_end, "rb") as pipe:
            answer = _relayed(pipe, sink)
    except BaseException:
        os.kill(child, signal.SIGKILL)
        raise
    finally:
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status or not answer:
        cause = signal.strsignal(-status) if status < 0 else f"it called exit({status})"
        raise RunError(f"{culprit} crashed: {cause}")
    result: T | Exception = answer[0]
    if isinstance(result, Exception):
        raise result
    return result


def _relayed(pipe: IO[bytes], sink: Sink) -> list[Any]:
    """The list that follows the bytes. It is empty if the child died first."""
    while True:
        try:
            message = pickle.load(pipe)
        except (EOFError, pickle.UnpicklingError):
            return []
        if isinstance(message, list):
            return message
        sink(message)


def _attempt(function: Callable[[], T], culprit: str) -> T | Exception:
    try:
        return function()
    except (RuntimeError, ValueError, IndexError, OverflowError, SystemError) as error:
        # These are what the bindings make of C++'s exceptions.
        return RunError(f"{culprit} failed: {error}")
    except Exception as error:
        return error
