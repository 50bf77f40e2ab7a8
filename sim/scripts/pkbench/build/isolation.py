"""Calling a user's native code in a child process, so that its crash is only an error here.

`multiprocessing` would do, but that a sweep's workers and Dask's may not have children through it.
"""

import faulthandler
import os
import pickle
import signal
from collections.abc import Callable
from typing import TypeVar

from pkbench.errors import RunError

T = TypeVar("T")


def isolated(function: Callable[[], T], culprit: str) -> T:
    """What `function` returns or raises. A crash, or an error from C++, is blamed on `culprit`."""
    read_end, write_end = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            faulthandler.disable()  # the parent reports the crash
            os.close(read_end)
            with os.fdopen(write_end, "wb") as pipe:
                pickle.dump(_attempt(function, culprit), pipe)
        finally:
            os._exit(0)
    os.close(write_end)
    try:
        with os.fdopen(read_end, "rb") as pipe:
            answer = pipe.read()
    except BaseException:
        os.kill(child, signal.SIGKILL)
        raise
    finally:
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status or not answer:
        cause = signal.strsignal(-status) if status < 0 else f"it called exit({status})"
        raise RunError(f"{culprit} crashed: {cause}")
    result: T | Exception = pickle.loads(answer)
    if isinstance(result, Exception):
        raise result
    return result


def _attempt(function: Callable[[], T], culprit: str) -> T | Exception:
    try:
        return function()
    except (RuntimeError, ValueError, IndexError, OverflowError, SystemError) as error:
        # These are what the bindings make of C++'s exceptions.
        return RunError(f"{culprit} failed: {error}")
    except Exception as error:
        return error
