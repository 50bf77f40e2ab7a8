"""Finding the function that a manifest or a pin names as `module.function`."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any

from pkbench.errors import PkbenchError
from pkbench.userfile import suggestion


def resolve(package: str, name: str) -> Callable[..., Any]:
    """The public function `<package>.<name>`. Its module is imported only now."""
    module_name, _, function_name = name.strip().lower().partition(".")
    folders = importlib.import_module(package).__path__
    modules = [module.name for module in pkgutil.iter_modules(folders)]
    if module_name not in modules:
        raise PkbenchError(f"{name!r} is not in {package}; {suggestion(module_name, modules)}")
    module = importlib.import_module(f"{package}.{module_name}")
    functions = {
        key: value
        for key, value in vars(module).items()
        if callable(value) and not key.startswith("_")
    }
    if function_name not in functions:
        own = [key for key, value in functions.items() if value.__module__ == module.__name__]
        hint = suggestion(name, [f"{module_name}.{key}" for key in own])
        raise PkbenchError(f"{name!r} is not in {package}; {hint}")
    function: Callable[..., Any] = functions[function_name]
    return function
