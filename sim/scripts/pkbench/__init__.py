"""Build ARM workloads, time them over many caches, and store the results."""

from typing import TYPE_CHECKING

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Serves `from pkbench import _engine`, with Ctrl-C put off until the import has ended.

        nanobind crashes if a module is freed after Python has created it and before it has run,
        which an exception in between brings about. While the module runs, it drops the exception.
        """
        if name != "_engine":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        import importlib
        import signal
        import threading

        handler = signal.getsignal(signal.SIGINT)
        # Python runs handlers in the main thread alone. Blocking the signal would not do, as any
        # other thread could still receive it.
        if threading.current_thread() is not threading.main_thread() or not callable(handler):
            return importlib.import_module(f"{__name__}._engine")
        caught = []
        signal.signal(signal.SIGINT, lambda *arguments: caught.append(arguments))
        try:
            return importlib.import_module(f"{__name__}._engine")
        finally:
            signal.signal(signal.SIGINT, handler)
            if caught:
                handler(*caught[0])
