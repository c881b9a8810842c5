"""Telling whether a Python solver is still the one that a result folder was begun with.

A fingerprint covers the solver's code, its defaults, and the values and functions that it
refers to, as far as they are the user's own. Comments and line numbers do not count.
"""

import ast
import dis
import inspect
import re
import sys
import sysconfig
import textwrap
from collections.abc import Iterator
from enum import Enum
from functools import partial
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType

import numpy as np

from coco_clustering.files import digest
from coco_clustering.solvers.protocol import Fingerprint

_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, np.generic, PurePath, Enum)
_DEEPEST = 12


def fingerprint(solver: object) -> Fingerprint:
    """A checksum for each named part, so that a refusal can say which part differs."""
    walk = _Walk()
    return {name: digest(walk.text(part, 0)) for name, part in walk.parts(solver)}


def is_users(module_name: str | None) -> bool:
    """Whether a module is the user's own, and not Python's, this package's or an installed one."""
    top = (module_name or "").partition(".")[0]
    if top in sys.stdlib_module_names or top == "coco_clustering":
        return False
    file = getattr(sys.modules.get(top), "__file__", None)
    if file is None or top == "__main__":
        return True
    installed = {"site-packages", "dist-packages"} & set(Path(file).parts)
    return not installed and not Path(file).is_relative_to(sysconfig.get_path("stdlib"))


class _Walk:
    def __init__(self) -> None:
        self._open: list[int] = []
        self._done: dict[int, str] = {}

    def parts(self, value: object) -> Iterator[tuple[str, object]]:
        if isinstance(value, partial):
            yield from self.parts(value.func)
            yield "arguments", value.args
            yield from ((f"argument {name}", v) for name, v in value.keywords.items())
        elif isinstance(value, MethodType):
            yield "method", value.__func__
            yield from self.parts(value.__self__)
        elif isinstance(value, FunctionType):
            yield from _function_parts(value)
        elif isinstance(value, type):
            yield "bases", value.__bases__
            for name, member in vars(value).items():
                if not name.startswith("_") or callable(member):
                    yield name, getattr(member, "__func__", getattr(member, "fget", member))
        else:
            yield "class", type(value)
            yield from getattr(value, "__dict__", {}).items()

    def text(self, value: object, depth: int) -> str:
        if isinstance(value, _PLAIN):
            return repr(value)
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return f"{value.shape}{digest(value.tobytes())}"
        if id(value) in self._open or depth > _DEEPEST:
            return "…"
        if id(value) in self._done:
            return self._done[id(value)]
        self._open.append(id(value))
        text = self._compound(value, depth + 1)
        self._open.pop()
        if isinstance(value, FunctionType | type):  # these outlive the walk, so their id holds
            self._done[id(value)] = text
        return text

    def _compound(self, value: object, depth: int) -> str:
        if isinstance(value, list | tuple):
            return repr([self.text(item, depth) for item in value])
        if isinstance(value, set | frozenset | dict):
            items = value.items() if isinstance(value, dict) else value
            return repr(sorted(self.text(item, depth) for item in items))
        if isinstance(value, CodeType):
            return self.text((value.co_code, value.co_consts, value.co_names), depth)
        if isinstance(value, ModuleType):
            return value.__name__
        owner = value if isinstance(value, FunctionType | type) else type(value)
        if isinstance(value, partial | MethodType) or is_users(owner.__module__):
            return digest(self.text(list(self.parts(value)), depth))
        return f"{owner.__module__}.{getattr(value, '__qualname__', owner.__qualname__)}"


def _function_parts(function: FunctionType) -> Iterator[tuple[str, object]]:
    yield "code", _source(function)
    yield "defaults", (function.__defaults__, function.__kwdefaults__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            yield name, cell.cell_contents
        except ValueError:  # not assigned yet
            continue
    uses = list(_uses(function.__code__))
    names = sorted({name for _, name in uses})
    for name in sorted({name for how, name in uses if how in ("LOAD_GLOBAL", "LOAD_NAME")}):
        if name in function.__globals__ and not re.fullmatch(r"__\w+__", name):
            yield name, (value := function.__globals__[name])
            if isinstance(value, ModuleType) and is_users(value.__name__):
                yield from ((f"{name}.{a}", vars(value)[a]) for a in names if a in vars(value))


def _source(function: FunctionType) -> object:
    """The source without its layout, which outlasts a new Python; else the compiled code."""
    code = function.__code__
    if code.co_name == "<lambda>":  # its line may hold other lambdas too
        return code
    try:
        return ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(code))))
    except (OSError, SyntaxError):
        return code


def _uses(code: CodeType) -> Iterator[tuple[str, str]]:
    """Each global or attribute name in the code, with the instruction that uses it."""
    yield from ((i.opname, i.argval) for i in dis.get_instructions(code) if i.opcode in dis.hasname)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _uses(constant)
