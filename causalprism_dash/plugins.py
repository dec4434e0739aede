"""Commands, pages, callbacks and kinds of result are the modules of a folder, so adding one edits no list."""

from __future__ import annotations

import pkgutil
from importlib import import_module
from types import ModuleType


def modules_in(package: str) -> dict[str, ModuleType]:
    """A package's modules, imported, by their own names."""
    names = (module.name for module in pkgutil.iter_modules(import_module(package).__path__))
    return {name: import_module(f"{package}.{name}") for name in names}
