"""What a script has set up around its solver, and a worker would lack.

A worker is sent the callable, and does not run the script. So it imports every other module as it
is on disk, without what the script has put into it since.
"""

import copyreg
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from coco_clustering.solvers.user_modules import Files, is_users

_DEEPEST = 8  # of lists and dicts within each other, which may form a circle


class Entry(NamedTuple):
    module: str
    name: str
    value: object


def of_modules(home: str, modules: Iterable[str], files: Files) -> list[Entry]:
    """`home` is the callable's module. It refers to `modules`, and loads the user's `files`."""
    entries = []
    # Classes that a library makes on request, and knows how to pickle, as in DEAP's `creator`.
    for module in sorted(set(modules) - {home}):
        for name, value in _members(module):
            if isinstance(value, type) and type(value) in copyreg.dispatch_table:
                entries.append(Entry(module, name, value))
    # Settings in the user's own modules, as after `config.SIGMA = 3`.
    for file in files:
        module = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        if module != home and is_users(module):
            entries += [
                Entry(module, n, value) for n, value in _members(module) if _is_plain(value)
            ]
    return entries


def restore(entries: Iterable[Entry], script: str | None = None) -> None:
    """In a worker. `script` is the file of the user's `__main__`, if that has one."""
    for module, name, value in entries:
        if module == "__main__" and getattr(sys.modules[module], "__file__", None) != script:
            sys.modules[module] = ModuleType(module)
            sys.modules[module].__file__ = script  # which a spawned process imports
        with suppress(ImportError):  # a cluster's worker may lack a module that no trial needs
            setattr(import_module(module), name, value)


def _members(module: str) -> list[tuple[str, object]]:
    """Without the private ones, such as a flag that says that the module's data are loaded."""
    members = getattr(sys.modules.get(module), "__dict__", {})
    return [(name, value) for name, value in members.items() if not name.startswith("_")]


def _is_plain(value: object, depth: int = 0) -> bool:
    if isinstance(value, dict) and type(value) is dict:
        value = list(value.items())
    if isinstance(value, list | tuple) and type(value) in (list, tuple):
        return depth < _DEEPEST and all(_is_plain(item, depth + 1) for item in value)
    return value is None or isinstance(value, int | float | str)
