"""Telling whether a Python solver is still the one that a result folder was begun with.

A fingerprint covers the solver's code, its defaults, and the values and functions that it
refers to, as far as they are the user's own. Comments and line numbers do not count.
"""

import ast
import dis
import inspect
import textwrap
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from enum import Enum
from functools import partial
from numbers import Number
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from coco_clustering.files import digest
from coco_clustering.solvers.protocol import Fingerprint
from coco_clustering.solvers.user_modules import imported_sources, is_users

Parts = Iterator[tuple[str, object]]

_PLAIN = (type(None), Number, str, bytes, range, np.generic, PurePath, Enum)
_BAGS = (Namespace, SimpleNamespace)
_DEEPEST, _MOST_KEYS = 20, 100


def fingerprint(solver: object) -> Fingerprint:
    """A checksum for each smallest named part, so that a refusal can say what differs."""
    return {path or "solver": digest(text) for path, text in _leaves(solver, "", {}, 0)}


def _leaves(
    value: object, path: str, seen: dict[int, object], depth: int
) -> Iterator[tuple[str, str]]:
    if isinstance(value, _PLAIN):
        yield path, repr(value)
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield path, f"{value.shape}{digest(value.tobytes())}"
    elif id(value) in seen or depth > _DEEPEST:
        yield path, _name(value)
    elif (parts := _parts(value)) is not None:
        seen[id(value)] = value  # held, so that no other object takes its id
        for name, part in parts:
            yield from _leaves(part, f"{path}.{name}".lstrip("."), seen, depth + 1)
    elif isinstance(value, list | tuple | set | frozenset | Mapping | CodeType):
        if isinstance(value, CodeType):
            value = value.co_code, value.co_consts, value.co_names
        items = value.items() if isinstance(value, Mapping) else value
        inside = {**seen, id(value): value}
        texts = [repr(list(_leaves(item, "", inside, depth + 1))) for item in items]
        yield path, digest(repr(texts if isinstance(value, list | tuple) else sorted(texts)))
    else:
        yield path, _name(value)


def _name(value: object) -> str:
    named = value if hasattr(value, "__name__") else type(value)
    return str(getattr(named, "__qualname__", getattr(named, "__name__", "")))


def _parts(value: object) -> Parts | None:
    """The named parts of what is worth looking into: the user's own, and bags of settings."""
    if isinstance(value, partial):
        return iter([("function", value.func), ("arguments", value.args), *value.keywords.items()])
    if isinstance(value, MethodType):
        return iter([("method", value.__func__), ("self", value.__self__)])
    if isinstance(value, Mapping):
        small = len(value) <= _MOST_KEYS and all(isinstance(key, _PLAIN) for key in value)
        return ((str(key), item) for key, item in value.items()) if small else None
    if isinstance(value, FunctionType):
        return _function_parts(value) if is_users(value.__module__) else None
    if isinstance(value, type):
        return _class_parts(value) if is_users(value.__module__) else None
    if isinstance(value, list | tuple | ModuleType):
        return None
    if isinstance(value, _BAGS) or is_dataclass(value) or is_users(type(value).__module__):
        return _instance_parts(value)
    wrapped = inspect.getattr_static(value, "__wrapped__", None)  # by a cache or a compiler
    return iter([("function", wrapped)]) if wrapped is not None else None


def _class_parts(kind: type) -> Parts:
    yield "bases", kind.__bases__
    for name, member in vars(kind).items():
        member = getattr(member, "__func__", getattr(member, "fget", member))
        if not name.startswith("__") or callable(member):
            yield name, member


def _instance_parts(value: object) -> Parts:
    yield "class", type(value)
    state: Any = object.__getstate__(value)  # its dict or, with slots, a pair of dicts
    for attributes in state if isinstance(state, tuple) else [state]:
        yield from (attributes or {}).items()


def _function_parts(function: FunctionType) -> Parts:
    uses = list(_uses(function.__code__))
    yield "code", _source(function)
    yield "defaults", (function.__defaults__, function.__kwdefaults__)
    yield from imported_sources(name for how, name in uses if how == "IMPORT_NAME").items()
    outer = {
        name: function.__globals__[name]
        for how, name in uses
        if how in ("LOAD_GLOBAL", "LOAD_NAME") and name in function.__globals__
        if not name.startswith("__")
    }
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            outer[name] = cell.cell_contents
    for name, value in sorted(outer.items()):
        # Of a module or of a script's arguments, only what the code names is a setting.
        is_bag = isinstance(value, _BAGS) or (
            isinstance(value, ModuleType) and is_users(value.__name__)
        )
        used = sorted({used for _, used in uses} & set(vars(value))) if is_bag else []
        yield name, {attribute: vars(value)[attribute] for attribute in used} or value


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
    """Each global, attribute or module name in the code, with the instruction that uses it."""
    yield from ((i.opname, i.argval) for i in dis.get_instructions(code) if i.opcode in dis.hasname)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _uses(constant)
