"""Taking a Python solver apart, one level at a time: what a function, class or object is made of.

Only what the user wrote is taken apart, and bags of settings such as a dict. `fingerprint.py`
walks through the parts. Their names are recorded in result folders, so they must not change.
"""

import dis
import inspect
import os
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from enum import Enum
from functools import partial
from itertools import pairwise
from numbers import Number
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, TypeGuard

import numpy as np

from coco_clustering.logs.experiment import STATE
from coco_clustering.solvers.user_modules import imported_sources, is_users, without_layout

Parts = list[tuple[str, object]]

# Values whose `repr` says all about them.
PLAIN = (type(None), Number, str, bytes, range, np.generic, PurePath, Enum)
_BAGS = (Namespace, SimpleNamespace)  # such as a script's parsed arguments
_MOST_KEYS = 100  # a larger dict is data, and its entries get no names of their own


class Excerpt(dict[str, object]):
    """The attributes of `owner` that the solver's code names."""

    def __init__(self, owner: object, names: list[str]) -> None:
        super().__init__({name: vars(owner)[name] for name in names})
        self.owner = owner


def parts_of(value: object, revision: int) -> Parts | None:
    """The named parts of a value, or None if it is not to be taken apart."""
    if isinstance(value, partial):
        return [("function", value.func), ("arguments", value.args), *value.keywords.items()]
    if isinstance(value, MethodType):
        return [("method", value.__func__), ("self", value.__self__)]
    if isinstance(value, Mapping):
        return _mapping_parts(value)
    if isinstance(value, FunctionType):
        return _function_parts(value, revision) if is_users(value.__module__) else None
    if isinstance(value, type):
        return _class_parts(value) if is_users(value.__module__) else None
    if isinstance(value, list | tuple | ModuleType):
        return None
    if isinstance(value, _BAGS) or is_dataclass(value) or is_users(type(value).__module__):
        return _instance_parts(value)
    wrapped = inspect.getattr_static(value, "__wrapped__", None)  # by a cache or a compiler
    return None if wrapped is None else [("function", wrapped)]


def modules_imported_by(function: FunctionType) -> list[str]:
    """By the `import` statements inside it."""
    return [name for how, name in _names_in(function.__code__) if how == "IMPORT_NAME"]


def _mapping_parts(mapping: Mapping[Any, object]) -> Parts | None:
    if len(mapping) > _MOST_KEYS or not all(isinstance(key, PLAIN) for key in mapping):
        return None
    parts: Parts = [(str(key), item) for key, item in mapping.items()]
    if is_users(type(mapping).__module__):  # the user's own subclass may have attributes too
        parts.append((f"{STATE}attributes", dict(_instance_parts(mapping))))
    return parts


def _class_parts(kind: type) -> Parts:
    parts: Parts = [("bases", kind.__bases__)]
    for name, member in vars(kind).items():
        # A class method, a static method or a property stands for the function inside it.
        member = getattr(member, "__func__", getattr(member, "fget", member))
        if callable(member) or not name.startswith("__"):
            parts.append((name, member))
    return parts


def _instance_parts(value: object) -> Parts:
    parts: Parts = [("class", type(value))]
    state: Any = object.__getstate__(value)  # its dict or, with slots, a pair of dicts
    for attributes in state if isinstance(state, tuple) else [state]:
        parts += (attributes or {}).items()
    return parts


def _function_parts(function: FunctionType, revision: int) -> Parts:
    """Its code and defaults, and everything outside it that the code refers to."""
    code = function.__code__
    named = {name for _, name in _names_in(code)}
    parts: Parts = [
        ("code", _source(function, with_docstrings=revision == 1)),
        ("defaults", (function.__defaults__, function.__kwdefaults__)),
        *imported_sources(modules_imported_by(function), revision).items(),
    ]
    attributes = [name for name in vars(function) if not name.startswith("_")]
    if attributes:
        parts.append((f"{STATE}attributes", Excerpt(function, attributes)))
    if named & {"environ", "getenv"}:
        constants = _constants_in(code) if revision >= 3 else code.co_consts
        texts = [each for each in constants if isinstance(each, str) and each.isidentifier()]
        variables = {text: os.environ[text] for text in texts if text in os.environ}
        parts.append((f"{STATE}environment", variables))
    for name, value in sorted(_outer_variables(function).items()):
        # Of the user's module or a script's arguments, only what the code names is a setting.
        has_settings = _is_own_module(value) or isinstance(value, _BAGS)
        used = sorted(named & set(vars(value))) if has_settings else []
        parts.append((name, Excerpt(value, used) if used else value))
        if revision >= 3:
            # For a call such as utils.ops.step(), the excerpt of utils has only the name of the
            # sub-module ops. So the sub-module's files are added.
            inner = [getattr(value, each) for each in used]
            modules = [each.__name__ for each in inner if _is_own_module(each)]
            parts += imported_sources(modules, revision).items()
        if used and isinstance(value, _BAGS) and _is_passed_on(code, name):
            parts.append((f"{STATE}{name}", value))
    return parts


def _is_own_module(value: object) -> TypeGuard[ModuleType]:
    return isinstance(value, ModuleType) and is_users(value.__name__)


def _constants_in(code: CodeType) -> list[object]:
    """Those of its nested functions and comprehensions too."""
    return [*code.co_consts, *(each for inner in _nested(code) for each in _constants_in(inner))]


def _outer_variables(function: FunctionType) -> dict[str, object]:
    """The globals and closure variables that it reads.

    `inspect.getclosurevars` does not serve: it misses those of a nested function or comprehension.
    """
    found = {}
    for how, name in _names_in(function.__code__):
        is_read = how in ("LOAD_GLOBAL", "LOAD_NAME") and not name.startswith("__")
        if is_read and name in function.__globals__:
            found[name] = function.__globals__[name]
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            found[name] = cell.cell_contents
    return found


def _source(function: FunctionType, with_docstrings: bool) -> object:
    """The source without its layout, which outlasts a new Python; or else the compiled code."""
    code = function.__code__
    if code.co_name != "<lambda>":  # whose line may hold other lambdas too
        with suppress(OSError, SyntaxError):
            return without_layout(inspect.getsource(code), with_docstrings)
    if not with_docstrings and function.__doc__ and code.co_consts[:1] == (function.__doc__,):
        return code.replace(co_consts=("", *code.co_consts[1:]))
    return code


def _is_passed_on(code: CodeType, name: str) -> bool:
    """Whether the code does more with this name than to take attributes of it."""
    instructions = [i for i in dis.get_instructions(code) if i.opname != "EXTENDED_ARG"]
    for load, following in pairwise(instructions):
        is_read = load.argval == name and load.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF")
        if is_read and "ATTR" not in following.opname:
            return True
    return any(_is_passed_on(inner, name) for inner in _nested(code))


def _names_in(code: CodeType) -> Iterator[tuple[str, str]]:
    """Each global, attribute or module name in the code, with the instruction that uses it."""
    for instruction in dis.get_instructions(code):
        if instruction.opcode in dis.hasname:
            yield instruction.opname, instruction.argval
    for inner in _nested(code):
        yield from _names_in(inner)


def _nested(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]
