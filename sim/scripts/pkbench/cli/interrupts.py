"""Keeps Ctrl-C out of every extension module's import. matplotlib's, for one, would abort."""

import sys
from functools import cache
from importlib.machinery import ExtensionFileLoader, ModuleSpec

from pkbench import _ctrl_c_put_off


@cache
def shield_imports() -> None:
    """A loader's two steps have a gap between them, so this wraps the function that calls both."""
    machinery = vars(sys.modules["importlib._bootstrap"])
    load = machinery["_load_unlocked"]

    def shielded(spec: ModuleSpec) -> object:
        if not isinstance(spec.loader, ExtensionFileLoader):
            return load(spec)
        with _ctrl_c_put_off():
            return load(spec)

    machinery["_load_unlocked"] = shielded
