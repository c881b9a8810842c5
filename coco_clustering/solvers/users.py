"""A user's Python solver: a callable, `module:function` or `file.py:function`."""

import inspect
import linecache
import sys
from functools import partial, reduce
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from coco_clustering.errors import InputError, unknown
from coco_clustering.files import digest
from coco_clustering.solvers.fingerprint import Inspection
from coco_clustering.solvers.parameters import Parameters, require_known
from coco_clustering.solvers.protocol import Fingerprint, Function, Solver
from coco_clustering.solvers.user_modules import import_from, imported_sources, imports_of, is_users


class PythonSolver(Solver):
    """A callable. It travels to workers by value, so that they need none of the user's files."""

    def __init__(self, function: Any, name: str | None = None) -> None:
        inner = function.func if isinstance(function, partial) else function
        self.name = name or getattr(inner, "__name__", type(inner).__name__).strip("<>")
        self._function, self._pickled = function, b""
        self._module = getattr(inner, "__module__", None)

    def check(self, parameters: Parameters) -> None:
        try:
            signature = inspect.signature(self.load())
            signature.bind_partial("problem", "budget", "rng")
            rest = list(signature.parameters.values())
            if not any(p.kind == p.VAR_KEYWORD for p in rest):
                keywords = [p for i, p in enumerate(rest) if i >= 3 or p.kind == p.KEYWORD_ONLY]
                require_known(self.name, parameters, [p.name for p in keywords])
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

    def fingerprint(self) -> Fingerprint:
        return Inspection(self._function).fingerprint

    def holders(self) -> dict[str, object]:
        return Inspection(self._function).holders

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

    def fingerprint(self) -> Fingerprint:
        return Inspection(self.load()).fingerprint | imported_sources(imports_of(self._source))


def module_solver(module: str, function: str) -> Solver:
    import_from(Path.cwd())  # as `python -m` does, and the installed command does not
    try:
        loaded = import_module(module)
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot import the solver's module {module!r}: {error!r}.") from None
    solver = PythonSolver(_member(loaded, function), function)
    solver.own_process = True
    return solver


def _member(module: ModuleType, name: str) -> Function:
    try:
        found: Any = reduce(getattr, name.split("."), module)
    except AttributeError:
        known = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise unknown("function", name, known or ["none: the file defines no function"]) from None
    return found  # type: ignore[no-any-return]
