"""What tells one Python solver from another: a checksum for each of its parts.

For `def solve(problem, budget, rng): problem(STEP * np.ones(4))`, the fingerprint has the parts
`code`, `defaults`, `STEP` and `np`. If a later run finds another checksum for `STEP`, the refusal
can say so. Comments, docstrings and line numbers do not count.

The user's own functions, classes and objects are taken apart by `solver_parts.py`. A library's
function is known by its name, and a library's object by its pickle. Result folders hold these
checksums, so any change to how they are made needs a new revision (see `logs/experiment.py`).
"""

import inspect
import io
import random
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType

import cloudpickle
import numpy as np

from coco_clustering.files import digest
from coco_clustering.logs.experiment import NEWEST, STATE, UNKNOWN, Fingerprint
from coco_clustering.solvers.solver_parts import (
    PLAIN,
    Excerpt,
    Parts,
    modules_imported_by,
    parts_of,
)
from coco_clustering.solvers.user_modules import is_users

Leaves = list[tuple[str, str]]  # each the path of a part, and a text that stands for its value

_DEEPEST = 20
_COLLECTIONS = (list, tuple, set, frozenset, Mapping, CodeType)


@dataclass(frozen=True)
class _Place:
    """Where the walk through a solver has got to."""

    path: str = ""  # such as "options.sigma"; it is empty for the solver, and in a collection
    collection: str = ""  # the path of the list or set that the walk is inside, if any
    above: tuple[object, ...] = ()  # the values that lead here, from the solver down
    seen: dict[int, object] = field(default_factory=dict)  # by id; it ends circular references

    @property
    def part(self) -> str:
        """The name in the fingerprint under which a value here counts."""
        return self.collection or self.path or "solver"


class Inspection:
    def __init__(self, solver: object, revision: int = NEWEST) -> None:
        self.modules: set[str] = set()  # those that the solver refers to
        self.holders: dict[str, object] = {}  # for each part, the object in which it could change
        self._revision = revision
        self._states: dict[str, list[str]] = {}  # for a part, the pickles' checksums in it
        leaves = self._leaves(solver, _Place())
        self.fingerprint: Fingerprint = {path or "solver": digest(text) for path, text in leaves}
        for part, states in self._states.items():
            checksum = UNKNOWN if UNKNOWN in states else digest(repr(sorted(states)))
            self.fingerprint[STATE + part] = checksum
            self.holders[STATE + part] = self.holders[part]

    def _leaves(self, value: object, place: _Place) -> Leaves:
        if not place.collection:
            self.holders[place.part] = _holder((*place.above, value))
        if isinstance(value, PLAIN):
            return [(place.path, repr(value))]
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return [(place.path, f"{value.shape}{digest(value.tobytes())}")]
        if id(value) in place.seen:
            return [(place.path, _name(value))]
        if len(place.above) <= _DEEPEST:
            parts = parts_of(value, self._revision)
            if parts is not None:
                return self._leaves_of_parts(value, parts, place)
            if isinstance(value, _COLLECTIONS):
                return [(place.path, self._checksum_of_items(value, place))]
        return [(place.path, self._name_of_foreign(value, place))]

    def _leaves_of_parts(self, value: object, parts: Parts, place: _Place) -> Leaves:
        if isinstance(value, FunctionType):
            self.modules.update(modules_imported_by(value))
        place.seen[id(value)] = value  # held, so that no other object takes its id
        above, leaves = (*place.above, value), []
        for name, part in parts:
            path = f"{place.path}.{name.removeprefix(STATE)}".lstrip(".")
            if name.startswith(STATE):
                # It goes with the pickles, since a folder of version 0.1 has no record of it.
                owner = place.collection or path
                self.holders.setdefault(owner, _holder((*above, part)))
                inside = self._leaves(part, _Place("", owner, above, {id(value): value}))
                self._states.setdefault(owner, []).append(repr(inside))
            else:
                leaves += self._leaves(part, replace(place, path=path, above=above))
        return leaves

    def _checksum_of_items(self, value: object, place: _Place) -> str:
        """Of a collection, whose items have no names."""
        above = (*place.above, value)
        if isinstance(value, CodeType):
            value = value.co_code, value.co_consts, value.co_names
        assert isinstance(value, list | tuple | set | frozenset | Mapping)
        inside = _Place("", place.part, above, {**place.seen, id(value): value})
        items = value.items() if isinstance(value, Mapping) else value
        texts = [repr(self._leaves(item, inside)) for item in items]
        return digest(repr(texts if isinstance(value, list | tuple) else sorted(texts)))

    def _name_of_foreign(self, value: object, place: _Place) -> str:
        """Of a module, or of a library's object, whose pickle is noted as well."""
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return value.__name__
        module = str(getattr(value, "__module__", ""))
        self.modules.add(module)
        if not _is_settled_by_its_name(value) and not place.path.endswith("_abc_impl"):
            self._states.setdefault(place.part, []).append(_checksum_of_pickle(value))
        if self._revision == 1 or is_users(module):
            return _name(value)
        return f"{module}.{_name(value)}"


def _holder(chain: tuple[object, ...]) -> object:
    """The object that would change, if the last value of this chain were changed by a trial.

    That is the first mutable value after the last function in the chain; or the last class, whose
    attributes all its objects share; or else that function.
    """
    holder: object = None
    is_found = False
    for value in chain:
        if isinstance(value, FunctionType | type):
            holder, is_found = value, isinstance(value, type)
        elif not is_found and not isinstance(value, (*PLAIN, partial, MethodType, tuple)):
            holder, is_found = value.owner if isinstance(value, Excerpt) else value, True
    return holder


def _name(value: object) -> str:
    named = value if hasattr(value, "__name__") else type(value)
    return str(getattr(named, "__qualname__", getattr(named, "__name__", "")))


def _is_settled_by_its_name(value: object) -> bool:
    """True of a library's function or class, and not of an object or a closure that it has made."""
    if inspect.ismemberdescriptor(value) or isinstance(value, np.ufunc):
        return True
    found: object = sys.modules.get(getattr(value, "__module__", None) or "")
    for part in _name(value).split("."):
        found = getattr(found, part, None)
    return found is value


def _checksum_of_pickle(value: object) -> str:
    """UNKNOWN if it cannot be pickled, or holds a random generator that the runner does not seed.

    Such a generator's state may come from a seed of the user's, or from mere chance.
    """
    seeded = np.random.rand.__self__, random.random.__self__  # type: ignore[attr-defined]

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, part: object) -> str | None:
            if any(part is generator for generator in seeded):
                return "global"
            if isinstance(part, np.random.Generator | np.random.RandomState | random.Random):
                raise ValueError("a generator of its own")
            return None

    buffer = io.BytesIO()
    try:
        Pickler(buffer).dump(value)
    except Exception:
        return UNKNOWN
    return digest(buffer.getvalue())
