"""A user's callable as cloudpickle writes it: for the workers, and for a checksum."""

import inspect
import io
import pickle
import random
import sys
import textwrap
from contextlib import suppress
from functools import lru_cache
from tokenize import TokenError
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from coco_clustering.files import digest
from coco_clustering.logs.checksums import UNKNOWN
from coco_clustering.solvers import surroundings
from coco_clustering.solvers.surroundings import Entry
from coco_clustering.solvers.user_modules import Files, imports_of, is_users

_CLASS_ID_LENGTH = 32  # cloudpickle gives each class of the user's a random id
_NO_BEHAVIOUR = ("__doc__", "__firstlineno__")  # among a class's attributes
_CACHED = type(lru_cache(print))  # of a function under @cache or @lru_cache
_OF_PROCESSES = {"multiprocessing", "concurrent"}
_last_loaded = b""  # in a worker: the callable whose surroundings it has


class Summary(NamedTuple):
    checksum: str  # UNKNOWN if the callable cannot be pickled
    modules: set[str]  # that it refers to


def pickled(function: object, home: str, modules: set[str], files: Files) -> bytes:
    """With the code of `home`, its module, if that is the user's. A worker may lack the file.

    `modules` are those that it refers to, and `files` those of the user's that it loads.
    """
    buffer = io.BytesIO()
    pickler = _Pickler(buffer)
    _dump(pickler, function, home)
    # Processes that it starts itself are sent its functions by name, so they need those names.
    named = []
    if {name.partition(".")[0] for name in modules} & _OF_PROCESSES:
        named = [Entry(home, name, part) for name, part in pickler.named_in_home.items()]
    _dump(pickler, (named, getattr(sys.modules["__main__"], "__file__", None)), home)
    _dump(pickler, surroundings.of_modules(home, modules, files), home)
    return buffer.getvalue()


def loaded(content: bytes) -> Any:
    """In a worker: a fresh copy of the callable that was `pickled`, in its surroundings."""
    global _last_loaded
    unpickler = pickle.Unpickler(io.BytesIO(content))
    function = unpickler.load()
    surroundings.restore(*unpickler.load())
    if content != _last_loaded:  # as in a script, other modules keep what a trial does to them
        surroundings.restore(unpickler.load())
        _last_loaded = content
    return function


def summary(function: object, home: str) -> Summary:
    buffer = io.BytesIO()
    pickler = _SteadyPickler(buffer)
    try:
        _dump(pickler, function, home)
        checksum = digest(buffer.getvalue())
    except Exception:
        checksum = UNKNOWN
    return Summary(checksum, {home, *pickler.modules})


def _dump(pickler: "_Pickler", function: object, home: str) -> None:
    pickler.home = home
    register = is_users(home) and home not in cloudpickle.list_registry_pickle_by_value()
    if register:
        cloudpickle.register_pickle_by_value(sys.modules[home])
    try:
        pickler.dump(function)
    finally:
        if register:
            cloudpickle.unregister_pickle_by_value(sys.modules[home])


def _global_generator(number: int) -> object:
    return (np.random.rand.__self__, random.random.__self__)[number]  # type: ignore[attr-defined]


def _cached(function: FunctionType, parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.home = ""  # the callable's module
        self.named_in_home: dict[str, object] = {}  # the functions and classes that were written

    def reducer_override(self, part: Any) -> Any:
        # After `from random import gauss`, a copy of the generator would not get the trial's seed.
        for number in (0, 1):
            if part is _global_generator(number):
                return _global_generator, (number,)
        if isinstance(part, FunctionType | type):
            if part.__module__ == self.home and part.__qualname__.isidentifier():
                self.named_in_home[part.__qualname__] = part
        elif callable(part) and getattr(part, "__module__", None) in self._sent_as_code():
            # cloudpickle would write only the name of these, which a worker may not find.
            if isinstance(part, _CACHED):
                return _cached, (part.__wrapped__, part.cache_parameters())
            if part.__module__ == "__main__" and isinstance(name := part.__reduce_ex__(4), str):
                raise pickle.PicklingError(
                    f"they would not find {name}, as they do not run the script"
                )
        return super().reducer_override(part)

    def _sent_as_code(self) -> set[str]:
        return {"__main__", *cloudpickle.list_registry_pickle_by_value()}


class _SteadyPickler(_Pickler):
    """It leaves out what differs between two processes that run one program.

    So it writes the same bytes on another day, and in another folder. They are never loaded.
    """

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()
        self._left_out: set[object] = set()  # docstrings, paths of files, and ids of classes

    def reducer_override(self, part: object) -> Any:
        reduced = super().reducer_override(part)
        is_by_value = reduced is not NotImplemented
        if isinstance(part, FunctionType | type) and not is_by_value:
            if not str(part.__module__).startswith("cloudpickle"):
                self.modules.add(str(part.__module__))
        elif isinstance(part, FunctionType):
            self._left_out |= {part.__doc__, part.__globals__.get("__file__")}
            with suppress(OSError, SyntaxError, TokenError):  # its source is gone, or was edited
                self.modules |= imports_of(textwrap.dedent(inspect.getsource(part)))
        elif isinstance(part, type) and len(reduced) > 2:  # a class, with its attributes
            make, arguments, (attributes, slots), *rest = reduced
            texts = [each for each in arguments if isinstance(each, str)]
            self._left_out |= {text for text in texts if len(text) == _CLASS_ID_LENGTH}
            kept = {name: each for name, each in attributes.items() if name not in _NO_BEHAVIOUR}
            return make, arguments, (kept, slots), *rest
        return reduced

    def persistent_id(self, part: object) -> object:
        """What is written in place of a part; None for the part itself."""
        if isinstance(part, ModuleType):
            self.modules.add(part.__name__)
            return part.__name__.encode()
        if isinstance(part, CodeType):  # without its file and its line numbers
            return [part.co_code, part.co_consts, part.co_names, part.co_varnames]
        if isinstance(part, np.random.Generator | np.random.RandomState | random.Random):
            return b"a generator"  # whose state may be mere chance
        if isinstance(part, set | frozenset):
            return sorted(part, key=repr)
        # A pickle tells whether two equal values are one object. These copies never are.
        if type(part) is str:
            return b"" if part in self._left_out else ascii(part).encode()
        return list(part) if type(part) is tuple else None
