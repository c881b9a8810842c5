"""A user's Python solver: a callable, `module:function` or `file.py:function`."""

import inspect
import linecache
import numbers
import sys
import textwrap
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, partial, reduce
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from coco_clustering.errors import InputError, unknown
from coco_clustering.files import digest
from coco_clustering.logs.checksums import SOLVER, Checksums
from coco_clustering.logs.experiment import SOURCE
from coco_clustering.privacy import public_path
from coco_clustering.solvers import pickling
from coco_clustering.solvers.parameters import Parameters, require_kinds, require_known
from coco_clustering.solvers.protocol import Function, KeptSource, Solver
from coco_clustering.solvers.user_modules import (
    SOLVER_FILE,
    Files,
    UserModules,
    checksum_of,
    imports_of,
    imports_of_files,
    with_their_imports,
)

# For each callable, by its text: the modules that its trials were the first to load in this
# process. A later run finds them loaded, and would not see that they are the solver's.
_loaded_in_trials: dict[str, set[str]] = {}


class PythonSolver(Solver):
    """What the three forms share."""

    _function: Any  # None in a worker
    _modules: UserModules

    def in_use(self) -> AbstractContextManager[Files]:
        return self._modules.in_use()

    def _files(self) -> Files:
        """The user's files that it is known to load, before any trial."""
        return self._modules.files

    def _checksums_of_files(self) -> Checksums:
        return {name: file.checksum for name, file in self._files().items()}

    def defaults(self) -> dict[str, str]:
        """Text is left out, since it may come from the environment."""
        keywords = _keywords(self._function)
        return {k.name: str(k.default) for k in keywords if _is_a_number_or_none(k.default)}

    def unlisted_defaults(self) -> list[str]:
        keywords = (k for k in _keywords(self._function) if k.default is not k.empty)
        return [k.name for k in keywords if not _is_a_number_or_none(k.default)]

    def check(self, parameters: Parameters) -> None:
        try:
            signature = inspect.signature(self._function)
            signature.bind_partial("problem", "budget", "rng")
            keywords = _keywords(self._function)
            if not any(keyword.kind == keyword.VAR_KEYWORD for keyword in keywords):
                require_known(self.name, parameters, [keyword.name for keyword in keywords])
            # A function of the user's may well take a word such as "auto" for a number.
            switches = {k.name: k.default for k in keywords if isinstance(k.default, bool)}
            words = {key: v for key, v in parameters.items() if str(v).lower() in ("no", "off")}
            require_kinds(self.name, words, switches)
            signature.bind("problem", "budget", "rng", **parameters)
        except TypeError as error:
            raise InputError(
                f"The solver {self.name!r} must be callable as solver(problem, budget, rng), with "
                f"its parameters as keywords: {error}."
            ) from None
        except InputError:
            raise
        except ValueError:  # compiled code may have no signature to check
            pass


class CallableSolver(PythonSolver):
    """A callable. It travels to workers by value, so that they need not have its file."""

    is_callable = True

    def __init__(self, function: Any, name: str | None = None) -> None:
        inner = function.func if isinstance(function, partial) else function
        self.name = name or getattr(inner, "__name__", type(inner).__name__).strip("<>")
        self._function, self._pickled, self._modules = function, b"", UserModules(None)
        self._home = getattr(inner, "__module__", None) or ""
        # A script's functions are in __main__, which says nothing to a reader.
        script = getattr(sys.modules.get("__main__"), "__file__", None) or "__main__"
        self.text = f"{Path(script).name if self._home == '__main__' else self._home}:{self.name}"

    def load(self) -> Function:
        """In a worker, a fresh copy for each trial."""
        function = pickling.loaded(self._pickled) if self._function is None else self._function
        return function  # type: ignore[no-any-return]

    @contextmanager
    def in_use(self) -> Iterator[Files]:
        try:
            with self._modules.in_use() as files:
                yield files
        finally:
            _loaded_in_trials.setdefault(self.text, set()).update(self._modules.loaded)

    @cached_property
    def _summary(self) -> pickling.Summary:
        """As it was before any trial, which may change it."""
        with self.in_use():
            return pickling.summary(self._function, self._home)

    def _files(self) -> Files:
        return with_their_imports(self._summary.modules | _loaded_in_trials.get(self.text, set()))

    def checksums(self) -> Checksums:
        return {SOLVER: self._summary.checksum, **self._checksums_of_files()}

    def libraries(self) -> set[str]:
        """Of its own module, only what it refers to counts: no more of that is sent to workers."""
        home = self._home.replace(".", "/") + ".py"
        helpers = (file for name, file in self._files().items() if name != home)
        return self._summary.modules | imports_of_files(helpers)

    def defaults(self) -> dict[str, str]:
        is_partial = self.is_callable and isinstance(self._function, partial)
        bound = self._function.keywords if is_partial else {}  # `made_as` tells those
        return {key: text for key, text in super().defaults().items() if key not in bound}

    def made_as(self) -> str | None:
        return _made_as(self._function) if self.is_callable else None

    def kept_source(self) -> KeptSource:
        with self.in_use():
            module = sys.modules.get(self._home)
        if module is None or not getattr(module, "__file__", None):
            raise InputError(
                f"keep_source needs a solver in a file, and {self.name} has none, as in a "
                "notebook. Move it into a .py file."
            )
        files = _copies(self._files())
        if self._home == "__main__":  # to load that file again would run the whole script
            script = Path(module.__file__ or "")
            files |= _copies(with_their_imports(imports_of(script.read_bytes())))
            return KeptSource(files | {f"{SOURCE}/{script.name}": script.read_bytes()}, None)
        named: object = module
        for part in self.name.split("."):
            named = getattr(named, part, None)
        if named is not self._function:
            return KeptSource(files, None)  # an object or a closure, which only a script can make
        # A file of a package cannot be run alone, so one beside the package imports it.
        starter = f"{SOURCE}/run_{self._home.partition('.')[0]}.py"
        files[starter] = f"from {self._home} import {self.name.partition('.')[0]}\n".encode()
        return KeptSource(files, f"{starter}:{self.name}")

    def __getstate__(self) -> dict[str, Any]:
        if not self._pickled:
            modules, files = self.libraries(), self._files()
            try:
                with self.in_use():
                    self._pickled = pickling.pickled(self._function, self._home, modules, files)
            except Exception as error:
                raise InputError(
                    f"The solver {self.name!r} cannot be sent to other processes: {error}. "
                    "Create that object inside the solver, or in a module, or use one job."
                ) from None
        return {**vars(self), "_function": None}


class ModuleSolver(CallableSolver):
    """`module:function`. It is imported afresh, and then travels as a callable does."""

    is_callable, own_process = False, True

    def __init__(self, module: str, function: str) -> None:
        self.folder = Path.cwd()  # as with `python -m`, and not with the installed command
        modules = UserModules(self.folder)
        with modules.in_use():
            try:
                loaded = import_module(module)
            except (Exception, SystemExit) as error:
                raise InputError(
                    f"Cannot import the solver's module {module!r}: {error!r}."
                ) from None
            super().__init__(_member(loaded, function), function)
        self._modules, self.text = modules, f"{module}:{function}"

    def _files(self) -> Files:
        return self._modules.files

    def checksums(self) -> Checksums:
        return {SOLVER: digest(self.text), **self._checksums_of_files()}


class FileSolver(PythonSolver):
    """`file.py:function`. The file's text travels to the workers, and runs once in each."""

    own_process = True

    def __init__(self, path: Path, function: str) -> None:
        if not path.is_file():
            raise InputError(f"There is no solver file {path}.")
        self.name, self._path, self._source = function, path.resolve(), path.read_bytes()
        self.text = f"{public_path(path)}:{function}"
        self.folder = self._path.parent
        self._modules = UserModules(self.folder)
        with self.in_use():
            self._function = self.load()

    def load(self) -> Function:
        if SOLVER_FILE not in sys.modules:
            name = self._module_name()
            module = sys.modules[SOLVER_FILE] = sys.modules[name] = ModuleType(name)
            module.__file__ = str(self._path)
            linecache.checkcache(module.__file__)
            try:
                exec(compile(self._source, self._path, "exec"), vars(module))
            except (Exception, SystemExit) as error:
                for each in {SOLVER_FILE, name}:
                    del sys.modules[each]
                raise InputError(f"Cannot load {self._path}: {error!r}.") from None
        return _member(sys.modules[SOLVER_FILE], self.name)

    def _module_name(self) -> str:
        """Its own, so that processes which the solver starts can import its functions.

        But a file such as cma.py must not take the place of a library that is loaded or built in.
        """
        stem = self._path.stem
        is_taken = stem in sys.modules or stem in sys.stdlib_module_names
        spec = None if is_taken or "." in stem else find_spec(stem)
        return stem if spec and spec.origin == str(self._path) else SOLVER_FILE

    def checksums(self) -> Checksums:
        named = digest(f"{self._path.stem}:{self.name}")  # as for `module:function`
        own = {SOLVER: named, self._path.name: checksum_of(self._source)}
        return self._checksums_of_files() | own

    def libraries(self) -> set[str]:
        return imports_of_files(self._files().values()) | imports_of(self._source)

    def kept_source(self) -> KeptSource:
        copy = f"{SOURCE}/{self._path.name}"
        return KeptSource(_copies(self._files()) | {copy: self._source}, f"{copy}:{self.name}")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_function": None}


def _keywords(function: Function) -> list[inspect.Parameter]:
    """Its parameters after problem, budget and rng."""
    try:
        every = inspect.signature(function).parameters.values()
    except ValueError:  # compiled code may have no signature
        return []
    return [p for i, p in enumerate(every) if i >= 3 or p.kind in (p.KEYWORD_ONLY, p.VAR_KEYWORD)]


def _is_a_number_or_none(value: object) -> bool:
    return value is None or isinstance(value, numbers.Real | np.bool_)


def _made_as(function: Any) -> str | None:
    """None for a plain function, which whoever has its module can name."""
    if isinstance(function, partial):
        words = [_made_as(function.func) or function.func.__name__]
        words += [_numbers_of(value) for value in function.args]
        words += [f"{key}={_numbers_of(value)}" for key, value in function.keywords.items()]
        return f"functools.partial({', '.join(words)})"
    if inspect.ismethod(function):
        owner = _made_as(function.__self__) or getattr(function.__self__, "__name__", "")
        return f"the method {function.__name__} of {owner}"
    if not hasattr(function, "__qualname__"):
        values = [
            f"{key}={value}"
            for key, value in getattr(function, "__dict__", {}).items()
            if _is_a_number_or_none(value) and not key.startswith("_")
        ]
        what = f"an object of the class {type(function).__name__}"
        return f"{what} ({_brief(', '.join(values))})" if values else what
    if function.__name__ == "<lambda>":
        return "a lambda"
    maker, is_inner, _ = function.__qualname__.rpartition(".<locals>.")
    return f"the function {function.__name__} that {maker} made" if is_inner else None


def _numbers_of(value: object) -> str:
    """A bound value. Text and objects are left out, since they may hold anything."""
    items = value if isinstance(value, tuple | list) else [value]
    return _brief(str(value)) if all(map(_is_a_number_or_none, items)) else "…"


def _brief(text: str) -> str:
    return textwrap.shorten(text, 80, placeholder="…")


def _copies(files: Files) -> dict[str, bytes]:
    return {f"{SOURCE}/{name}": file.path.read_bytes() for name, file in files.items()}


def _member(module: ModuleType, name: str) -> Function:
    try:
        found: Any = reduce(getattr, name.split("."), module)
    except AttributeError:
        known = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise unknown("function", name, known or ["none: the file defines no function"]) from None
    return found  # type: ignore[no-any-return]
