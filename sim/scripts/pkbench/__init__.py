"""Build ARM workloads, time them over many caches, and store the results."""

import importlib
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import TYPE_CHECKING


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """For the import of an extension module, which may not survive an exception.

    nanobind crashes if a module is freed after Python has created it and before it has run. While
    the module runs, it drops the exception.
    """
    handler = signal.getsignal(signal.SIGINT)
    # Python runs handlers in the main thread alone. Blocking the signal would not do, as any
    # other thread could still receive it.
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    caught: list[FrameType | None] = []
    signal.signal(signal.SIGINT, lambda _, frame: caught.append(frame))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if caught:
            handler(signal.SIGINT, caught[0])


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Serves `from pkbench import _engine`, in a user's own Python as in the command."""
        if name != "_engine":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        with _ctrl_c_put_off():
            return importlib.import_module(f"{__name__}._engine")
