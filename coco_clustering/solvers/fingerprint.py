"""What tells one Python solver from another: its code, and the values that it refers to.

The user's own functions, classes and objects are taken apart, so that comments and line numbers do
not count and a refusal can say what differs. A library's object is known by its pickle.
"""

import ast
import dis
import inspect
import io
import os
import random
import sys
import textwrap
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
from typing import Any

import cloudpickle
import numpy as np

from coco_clustering.files import digest
from coco_clustering.logs.layout import STATE, UNKNOWN
from coco_clustering.solvers.protocol import Fingerprint
from coco_clustering.solvers.user_modules import imported_sources, is_users

Parts = Iterator[tuple[str, object]]

_PLAIN = (type(None), Number, str, bytes, range, np.generic, PurePath, Enum)
_BAGS = (Namespace, SimpleNamespace)
_DEEPEST, _MOST_KEYS = 20, 100


class Inspection:
    def __init__(self, solver: object) -> None:
        self.modules: set[str] = set()  # those that the solver refers to
        self.holders: dict[str, object] = {}  # for each part, the object in which it could change
        self._states: dict[str, list[str]] = {}
        texts = self._leaves(solver, "", "", {}, ())
        self.fingerprint: Fingerprint = {path or "solver": digest(text) for path, text in texts}
        for path, states in self._states.items():
            part = STATE + path
            self.fingerprint[part] = UNKNOWN if UNKNOWN in states else digest(repr(sorted(states)))
            self.holders[part] = self.holders[path]

    def _leaves(
        self, value: object, path: str, within: str, seen: dict[int, object], above: tuple[Any, ...]
    ) -> Iterator[tuple[str, str]]:
        """`within` is the path of the list or set that holds the value, if one does."""
        chain, is_shallow = (*above, value), len(above) <= _DEEPEST
        where = within or path or "solver"
        if not within:
            self.holders[where] = _holder(chain)
        if isinstance(value, _PLAIN):
            yield path, repr(value)
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            yield path, f"{value.shape}{digest(value.tobytes())}"
        elif id(value) in seen:
            yield path, _name(value)
        elif is_shallow and (parts := self._parts(value)) is not None:
            seen[id(value)] = value  # held, so that no other object takes its id
            for name, part in parts:
                inner = f"{path}.{name.removeprefix(STATE)}".lstrip(".")
                if not name.startswith(STATE):
                    yield from self._leaves(part, inner, within, seen, chain)
                else:  # with the pickles, since a folder of version 0.1 has no record of it
                    self.holders.setdefault(own := within or inner, _holder((*chain, part)))
                    leaves = list(self._leaves(part, "", own, {id(value): value}, chain))
                    self._states.setdefault(own, []).append(repr(leaves))
        elif is_shallow and isinstance(value, list | tuple | set | frozenset | Mapping | CodeType):
            if isinstance(value, CodeType):
                value = value.co_code, value.co_consts, value.co_names
            items = value.items() if isinstance(value, Mapping) else value
            inside = where, {**seen, id(value): value}, chain
            texts = [repr(list(self._leaves(item, "", *inside))) for item in items]
            yield path, digest(repr(texts if isinstance(value, list | tuple) else sorted(texts)))
        else:
            yield path, _name(value)
            is_module = isinstance(value, ModuleType)
            self.modules.add(str(getattr(value, "__name__" if is_module else "__module__", "")))
            if not (is_module or _is_settled_by_its_name(value) or path.endswith("_abc_impl")):
                self._states.setdefault(where, []).append(_pickled(value))

    def _parts(self, value: object) -> Parts | None:
        """The named parts of what is worth looking into: the user's own, and bags of settings."""
        if isinstance(value, partial):
            bound = ("function", value.func), ("arguments", value.args), *value.keywords.items()
            return iter(bound)
        if isinstance(value, MethodType):
            return iter([("method", value.__func__), ("self", value.__self__)])
        if isinstance(value, Mapping):
            small = len(value) <= _MOST_KEYS and all(isinstance(key, _PLAIN) for key in value)
            items = [(str(key), item) for key, item in value.items()] if small else None
            if items is not None and is_users(type(value).__module__):
                items.append((f"{STATE}attributes", dict(_instance_parts(value))))
            return None if items is None else iter(items)
        if isinstance(value, FunctionType):
            return self._function_parts(value) if is_users(value.__module__) else None
        if isinstance(value, type):
            return _class_parts(value) if is_users(value.__module__) else None
        if isinstance(value, list | tuple | ModuleType):
            return None
        if isinstance(value, _BAGS) or is_dataclass(value) or is_users(type(value).__module__):
            return _instance_parts(value)
        wrapped = inspect.getattr_static(value, "__wrapped__", None)  # by a cache or a compiler
        return iter([("function", wrapped)]) if wrapped is not None else None

    def _function_parts(self, function: FunctionType) -> Parts:
        code, uses = function.__code__, list(_uses(function.__code__))
        imported = [name for how, name in uses if how == "IMPORT_NAME"]
        self.modules.update(imported)
        yield "code", _source(code)
        yield "defaults", (function.__defaults__, function.__kwdefaults__)
        yield from imported_sources(imported).items()
        if attributes := [name for name in vars(function) if not name.startswith("_")]:
            yield f"{STATE}attributes", _Excerpt(function, attributes)
        if {"environ", "getenv"} & {name for _, name in uses}:
            texts = (constant for constant in code.co_consts if isinstance(constant, str))
            named = {
                text: os.environ[text]
                for text in texts
                if text.isidentifier() and text in os.environ
            }
            yield f"{STATE}environment", named
        outer = {
            name: function.__globals__[name]
            for how, name in uses
            if how in ("LOAD_GLOBAL", "LOAD_NAME") and name in function.__globals__
            if not name.startswith("__")
        }
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # not assigned yet
                outer[name] = cell.cell_contents
        for name, value in sorted(outer.items()):
            # Of a module or of a script's arguments, only what the code names is a setting.
            is_bag = isinstance(value, _BAGS) or (
                isinstance(value, ModuleType) and is_users(value.__name__)
            )
            used = sorted({used for _, used in uses} & set(vars(value))) if is_bag else []
            yield name, _Excerpt(value, used) or value
            if used and isinstance(value, _BAGS) and _is_passed_on(code, name):
                yield f"{STATE}{name}", value


class _Excerpt(dict[str, object]):
    """Some attributes of an object."""

    def __init__(self, whole: object, names: list[str]) -> None:
        super().__init__({name: vars(whole)[name] for name in names})
        self.whole = whole


def _holder(chain: tuple[Any, ...]) -> object:
    """The outermost value below the last function or class that can change; else that one."""
    holder: object = None
    is_settled = False
    for value in chain:
        if isinstance(value, FunctionType | type):
            holder, is_settled = value, isinstance(value, type)
        elif not (is_settled or isinstance(value, (*_PLAIN, partial, MethodType, tuple))):
            holder, is_settled = value.whole if isinstance(value, _Excerpt) else value, True
    return holder


def _name(value: object) -> str:
    named = value if hasattr(value, "__name__") else type(value)
    return str(getattr(named, "__qualname__", getattr(named, "__name__", "")))


def _is_settled_by_its_name(value: object) -> bool:
    """A library's function or class, as opposed to an object or a closure that it has made."""
    if inspect.ismemberdescriptor(value) or isinstance(value, np.ufunc):
        return True
    found: object = sys.modules.get(getattr(value, "__module__", None) or "")
    for part in _name(value).split("."):
        found = getattr(found, part, None)
    return found is value


def _pickled(value: object) -> str:
    """The runner seeds the global generators; any other's state may be a seed or mere chance."""
    seeded = np.random.rand.__self__, random.random.__self__  # type: ignore[attr-defined]

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, part: object) -> str | None:
            if any(part is generator for generator in seeded):
                return "global"
            if isinstance(part, np.random.Generator | np.random.RandomState | random.Random):
                raise ValueError
            return None

    try:
        pickler = Pickler(buffer := io.BytesIO())
        pickler.dump(value)
    except Exception:
        return UNKNOWN
    return digest(buffer.getvalue())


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


def _source(code: CodeType) -> object:
    """The source without its layout, which outlasts a new Python; else the compiled code."""
    if code.co_name == "<lambda>":  # its line may hold other lambdas too
        return code
    try:
        return ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(code))))
    except (OSError, SyntaxError):
        return code


def _is_passed_on(code: CodeType, name: str) -> bool:
    """Whether the code does more with this name than to take attributes of it."""
    instructions = [i for i in dis.get_instructions(code) if i.opname != "EXTENDED_ARG"]
    return any(
        load.argval == name and load.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF")
        for load, following in pairwise(instructions)
        if "ATTR" not in following.opname
    ) or any(_is_passed_on(c, name) for c in code.co_consts if isinstance(c, CodeType))


def _uses(code: CodeType) -> Iterator[tuple[str, str]]:
    """Each global, attribute or module name in the code, with the instruction that uses it."""
    yield from ((i.opname, i.argval) for i in dis.get_instructions(code) if i.opcode in dis.hasname)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _uses(constant)
