"""A user's Python solver: a callable, `module:function` or `file.py:function`."""

import inspect
import linecache
import re
import sys
import textwrap
from functools import partial, reduce
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from coco_clustering.errors import InputError, unknown
from coco_clustering.files import digest
from coco_clustering.logs.experiment import NEWEST, SOURCE, Fingerprint
from coco_clustering.logs.parameter_text import shown
from coco_clustering.solvers.fingerprint import Inspection
from coco_clustering.solvers.parameters import Parameters, require_kinds, require_known
from coco_clustering.solvers.protocol import Function, KeptSource, Solver
from coco_clustering.solvers.user_modules import (
    Files,
    files_of,
    import_from,
    imported_sources,
    imports_of,
    installed_sources,
    is_users,
    own_modules,
)


class PythonSolver(Solver):
    """A callable. It travels to workers by value, so that they need none of the user's files."""

    is_callable = True

    def __init__(self, function: Any, name: str | None = None) -> None:
        inner = function.func if isinstance(function, partial) else function
        self.name = name or getattr(inner, "__name__", type(inner).__name__).strip("<>")
        self._function, self._pickled = function, b""
        self._module = getattr(inner, "__module__", None)
        # A script's functions are in __main__, which says nothing to a reader.
        script = getattr(sys.modules.get("__main__"), "__file__", None) or "__main__"
        home = Path(script).name if self._module == "__main__" else self._module
        self.text = f"{home}:{self.name}"

    def check(self, parameters: Parameters) -> None:
        try:
            signature = inspect.signature(self.load())
            signature.bind_partial("problem", "budget", "rng")
            keywords = _keywords(self.load())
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

    def load(self) -> Function:
        """In a worker, a fresh copy for each trial."""
        function: Any = (
            cloudpickle.loads(self._pickled) if self._function is None else self._function
        )
        return function  # type: ignore[no-any-return]

    def fingerprint(self, revision: int = NEWEST) -> Fingerprint:
        found = Inspection(self._function, revision)
        return found.fingerprint | installed_sources(found.modules, self._module, revision)

    def defaults(self) -> dict[str, str]:
        function = self.load()
        found = _defaults(function)
        if self.is_callable and isinstance(function, partial):  # `made_as` tells what is bound
            return {key: text for key, text in found.items() if key not in function.keywords}
        return found

    def made_as(self) -> str | None:
        return _made_as(self.load()) if self.is_callable else None

    def kept_source(self) -> KeptSource:
        module = sys.modules.get(self._module or "")
        top = (self._module or "").partition(".")[0]
        if not getattr(module, "__file__", None):
            raise InputError(
                f"keep_source needs a solver in a file, and {self.name} has none, as in a "
                "notebook. Move it into a .py file."
            )
        if top == "__main__":  # to load that file again would run the whole script
            script = Path(sys.modules[top].__file__ or "")
            return KeptSource(_with_own_modules(script.name, script.read_bytes()), None)
        files = _by_kept_path(files_of(top))
        imported = [name for content in files.values() for name in imports_of(content)]
        for more in own_modules(imported).values():
            files |= _by_kept_path(more)
        named: object = module
        for part in self.name.split("."):
            named = getattr(named, part, None)
        if named is not self.load():
            return KeptSource(files, None)  # an object or a closure, which only a script can make
        # A file of a package cannot be run alone, so one beside the package imports it.
        first = self.name.partition(".")[0]
        files[f"{SOURCE}/run_{top}.py"] = f"from {self._module} import {first}\n".encode()
        return KeptSource(files, f"{SOURCE}/run_{top}.py:{self.name}")

    def holders(self, revision: int) -> dict[str, object]:
        return Inspection(self._function, revision).holders

    def libraries(self) -> set[str]:
        return Inspection(self._function).modules

    def __getstate__(self) -> dict[str, Any]:
        self._pickled = self._pickled or self._pickle()
        return {**vars(self), "_function": None}

    def _pickle(self) -> bytes:
        module = sys.modules.get(self._module or "") if is_users(self._module) else None
        register = module and module.__name__ not in cloudpickle.list_registry_pickle_by_value()
        if register:
            cloudpickle.register_pickle_by_value(module)
        try:
            return bytes(cloudpickle.dumps(self._function))
        except Exception as error:
            raise InputError(
                f"The solver {self.name!r} cannot be sent to other processes: {error}. "
                "Create that object inside the solver, or use one job."
            ) from None
        finally:
            if register:
                cloudpickle.unregister_pickle_by_value(module)


class FileSolver(Solver):
    """A function in a file. The file's text travels to the workers, and runs once in each."""

    own_process = True

    def __init__(self, path: Path, function: str) -> None:
        if not path.is_file():
            raise InputError(f"There is no solver file {path}.")
        self.name, self._path, self._source = function, path.resolve(), path.read_bytes()
        self.text = f"{path.as_posix()}:{function}"
        self.load()

    def check(self, parameters: Parameters) -> None:
        PythonSolver(self.load(), self.name).check(parameters)

    def libraries(self) -> set[str]:
        return Inspection(self.load()).modules | set(imports_of(self._source))

    def load(self) -> Function:
        import_from(self._path.parent)
        name = f"_solver_{digest(bytes(self._path) + self._source)}"
        if name not in sys.modules:
            module = sys.modules[name] = ModuleType(name)
            module.__file__ = str(self._path)
            linecache.checkcache(module.__file__)
            try:
                exec(compile(self._source, self._path, "exec"), vars(module))
            except (Exception, SystemExit) as error:
                del sys.modules[name]
                raise InputError(f"Cannot load {self._path}: {error!r}.") from None
        return _member(sys.modules[name], self.name)

    def fingerprint(self, revision: int = NEWEST) -> Fingerprint:
        function, imported = self.load(), imports_of(self._source)
        parts = PythonSolver(function).fingerprint(revision) | imported_sources(imported, revision)
        return parts | installed_sources(imported, None, revision)

    def defaults(self) -> dict[str, str]:
        return _defaults(self.load())

    def kept_source(self) -> KeptSource:
        self.load()  # after which imports look beside this file first
        files = _with_own_modules(self._path.name, self._source)
        return KeptSource(files, f"{SOURCE}/{self._path.name}:{self.name}")


def module_solver(module: str, function: str) -> Solver:
    import_from(Path.cwd())  # as `python -m` does, and the installed command does not
    try:
        loaded = import_module(module)
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot import the solver's module {module!r}: {error!r}.") from None
    solver = PythonSolver(_member(loaded, function), function)
    solver.own_process, solver.is_callable, solver.text = True, False, f"{module}:{function}"
    return solver


def _keywords(function: Function) -> list[inspect.Parameter]:
    """Its parameters after problem, budget and rng."""
    try:
        every = inspect.signature(function).parameters.values()
    except ValueError:  # compiled code may have no signature
        return []
    return [p for i, p in enumerate(every) if i >= 3 or p.kind in (p.KEYWORD_ONLY, p.VAR_KEYWORD)]


def _defaults(function: Function) -> dict[str, str]:
    values = {keyword.name: keyword.default for keyword in _keywords(function)}
    texts = shown({key: v for key, v in values.items() if v is not inspect.Parameter.empty})
    return {key: _brief(text) for key, text in texts.items()}


def _made_as(function: Any) -> str | None:
    """None for a plain function, which whoever has its module can name."""
    if isinstance(function, partial):
        words = [_made_as(function.func) or function.func.__name__]
        words += [_brief(repr(value)) for value in function.args]
        words += [f"{key}={_brief(repr(value))}" for key, value in function.keywords.items()]
        return f"functools.partial({', '.join(words)})"
    if inspect.ismethod(function):
        owner = _made_as(function.__self__) or getattr(function.__self__, "__name__", "")
        return f"the method {function.__name__} of {owner}"
    if not hasattr(function, "__qualname__"):
        if repr(function) == object.__repr__(function):  # which tells only its address
            return f"an object of the class {type(function).__name__}"
        return _brief(repr(function))
    if function.__name__ == "<lambda>":
        return "a lambda"
    maker, is_inner, _ = function.__qualname__.rpartition(".<locals>.")
    return f"the function {function.__name__} that {maker} made" if is_inner else None


def _brief(text: str) -> str:
    """An object's address differs from run to run, and an array may be long."""
    return textwrap.shorten(re.sub(r" at 0x\w+", "", text), 80, placeholder="…")


def _with_own_modules(name: str, source: bytes) -> dict[str, bytes]:
    files = {f"{SOURCE}/{name}": source}
    for more in own_modules(imports_of(source)).values():
        files |= _by_kept_path(more)
    return files


def _by_kept_path(files: Files) -> dict[str, bytes]:
    return {f"{SOURCE}/{name}": file.read_bytes() for name, file in files.items()}


def _member(module: ModuleType, name: str) -> Function:
    try:
        found: Any = reduce(getattr, name.split("."), module)
    except AttributeError:
        known = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise unknown("function", name, known or ["none: the file defines no function"]) from None
    return found  # type: ignore[no-any-return]
