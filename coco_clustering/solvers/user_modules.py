"""The user's own modules: which of them a solver has loaded, and their checksums."""

import ast
import importlib._bootstrap
import multiprocessing
import os
import sys
import sysconfig
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from importlib import metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path
from secrets import token_hex
from types import ModuleType
from typing import Any, NamedTuple

from coco_clustering.files import digest

SOLVER_FILE = "_solver_file"  # the module that a solver's file becomes, whatever its own name
_NEVER_THE_USERS = {*sys.stdlib_module_names, "coco_clustering", "__main__", "__mp_main__"}
_of_libraries: set[str] = set()  # names of modules that need no second look, which saves time
_swapping = threading.RLock()  # sys.modules belongs to the process, so its threads take turns


class UserFile(NamedTuple):
    path: Path
    checksum: str


Files = dict[str, UserFile]  # by their paths below the folder from which they are imported


class UserModules:
    """Those that one solver has loaded in this process.

    A solver that is named by text has a `folder`, and modules of its own. They are in `sys.modules`
    only while it is in use. So it imports its files as they are now, whatever this process or
    another solver has imported. It also has a start method for multiprocessing and a working folder
    of its own, since its files may set those when they are imported. A callable has no folder, and
    shares all that with the process.
    """

    def __init__(self, folder: Path | None, token: str | None = None) -> None:
        self.folder, self._token = folder, token or token_hex(8)
        self.files: Files = {}
        self.loaded: dict[str, ModuleType] = {}
        self._start_method: str | None = None
        self._working_folder: str | None = None  # if the solver has changed it

    def __reduce__(self) -> tuple[object, ...]:
        """A worker gets a copy of the solver with each trial. The copies share their modules."""
        return _in_this_process, (self.folder, self._token)

    @contextmanager
    def in_use(self) -> Iterator[Files]:
        """Gives `files`. What is loaded meanwhile is added to them at the end."""
        with self._in_place_of_the_others(), _imports_by_name() as by_name:
            before = set(sys.modules)
            try:
                yield self.files
            finally:
                new = {name: sys.modules[name] for name in set(sys.modules) - before}
                self.loaded |= {name: module for name, module in new.items() if is_users(name)}
                self.files.update(_files_of(new))
                # The running script, or another solver, may have loaded these already.
                self.loaded |= {name: sys.modules[name] for name in by_name if is_users(name)}
                self.files.update(with_their_imports(by_name))

    @contextmanager
    def _in_place_of_the_others(self) -> Iterator[None]:
        if self.folder is None:
            yield
            return
        with _swapping, self._with_own_settings():
            others = _take_out()
            sys.modules.update(self.loaded)
            sys.path.insert(0, str(self.folder))
            try:
                yield
            finally:
                with suppress(ValueError):  # the solver may have set another path
                    sys.path.remove(str(self.folder))
                self.loaded |= _take_out()
                sys.modules.update(others)

    @contextmanager
    def _with_own_settings(self) -> Iterator[None]:
        method, folder = multiprocessing.get_start_method(allow_none=True), os.getcwd()
        multiprocessing.set_start_method(self._start_method, force=True)
        os.chdir(self._working_folder or folder)
        try:
            yield
        finally:
            self._start_method = multiprocessing.get_start_method(allow_none=True)
            self._working_folder = None if os.getcwd() == folder else os.getcwd()
            multiprocessing.set_start_method(method, force=True)
            os.chdir(folder)


@contextmanager
def _imports_by_name() -> Iterator[set[str]]:
    """The modules that `importlib.import_module` is asked for meanwhile, loaded or not.

    A solver may hold that function itself, so we watch the one that it calls.
    """
    machinery: Any = importlib._bootstrap
    genuine, names = machinery._gcd_import, set()

    def watched(*arguments: Any, **keywords: Any) -> ModuleType:
        module: ModuleType = genuine(*arguments, **keywords)
        names.add(getattr(module, "__name__", ""))
        return module

    with _swapping:
        machinery._gcd_import = watched
        try:
            yield names
        finally:
            machinery._gcd_import = genuine


@cache
def _in_this_process(folder: Path | None, token: str) -> UserModules:
    return UserModules(folder, token)


def _take_out() -> dict[str, ModuleType]:
    """Remove the user's modules. A package with compiled code stays: it cannot be loaded twice."""
    packages = defaultdict(list)
    for name in sys.modules.keys() - _of_libraries:
        packages[_top(name)].append(name)
    taken: dict[str, ModuleType] = {}
    for top, names in packages.items():
        with_files = list(filter(_file_of, names))
        if top == SOLVER_FILE or (top not in _of_libraries and all(map(is_users, with_files))):
            if with_files:  # a folder without __init__.py has none of its own
                taken |= {name: sys.modules.pop(name) for name in names}
        else:
            _of_libraries.update([top, *names])
    return taken


def _top(name: str) -> str:
    return name.partition(".")[0]


def _file_of(name: str) -> str:
    file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
    return file if isinstance(file, str) else ""


@cache
def _is_installed(file: str) -> bool:
    in_site = {"site-packages", "dist-packages"} & set(Path(file).parts)
    return bool(in_site) or Path(file).is_relative_to(sysconfig.get_path("stdlib"))


def is_users(name: str) -> bool:
    """Whether a loaded module is a Python file of the user's, other than the running script."""
    file = _file_of(name)
    return file.endswith(".py") and _top(name) not in _NEVER_THE_USERS and not _is_installed(file)


def _files_of(names: Iterable[str]) -> Files:
    files = {}
    for name in filter(is_users, names):
        if sys.modules[name] is sys.modules.get(SOLVER_FILE):
            continue  # which runs as it was when the run began, and not as it is on disk
        path = Path(_file_of(name)).absolute()
        depth = len(name.split(".")) + (path.name == "__init__.py")
        if path.is_file():
            files["/".join(path.parts[-depth:])] = UserFile(path, checksum_of(path.read_bytes()))
    return files


def with_their_imports(names: Iterable[str]) -> Files:
    """The files of these modules, and of what they import, as far as they are the user's.

    It is for modules that were loaded before we could watch. Only loaded ones count.
    """
    seen, waiting = set(), list(names)
    while waiting:
        name = waiting.pop()
        if name and name not in seen:
            seen.add(name)
            waiting.append(name.rpartition(".")[0])
            for file in _files_of([name]).values():
                waiting += imports_of(file.path.read_bytes(), sys.modules[name].__package__)
    return _files_of(seen)


def look_up(name: str, folder: Path | None) -> UserFile | None:
    """The file that an import would find now, for a name such as "utils/ops.py"."""
    for place in [str(folder), *sys.path] if folder else sys.path:
        path = Path(place, name).absolute()
        if path.is_file():
            return UserFile(path, checksum_of(path.read_bytes()))
    return None


@lru_cache(maxsize=256)
def checksum_of(source: bytes) -> str:
    """Of a file's syntax tree. So comments, docstrings and line breaks do not count."""
    documented = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
    try:
        tree = ast.parse(source)
        for node in ast.walk(tree):
            if isinstance(node, documented) and ast.get_docstring(node) is not None:
                del node.body[0]
        return digest(ast.unparse(tree))
    except (SyntaxError, ValueError, RecursionError):  # the last after a sum of 400 terms
        return digest(source)


@lru_cache(maxsize=256)
def imports_of(source: bytes | str, package: str | None = None) -> frozenset[str]:
    """The names that it imports. For `from a import b` that is "a.b", which may be a module."""
    names = set()
    with suppress(SyntaxError, ValueError, RecursionError):  # which is the solver's to report
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                with suppress(ImportError):  # a relative import, and no package
                    module = resolve_name("." * node.level + (node.module or ""), package)
                    names |= {f"{module}.{alias.name}" for alias in node.names}
    return frozenset(names)


def imports_of_files(files: Iterable[UserFile]) -> set[str]:
    here = (file.path for file in files if file.path.is_file())
    return {name for path in here for name in imports_of(path.read_bytes())}


def library_versions(modules: Iterable[str]) -> dict[str, str]:
    """The installed distributions that provide these modules, with their versions."""
    versions: dict[str, str] = {}
    for top in sorted(set(map(_top, modules)) - _NEVER_THE_USERS - {""}):
        versions |= {name: metadata.version(name) for name in _distributions(top)}
    return versions


@cache
def _distributions(top: str) -> list[str]:
    """The names of those that provide a top-level module."""
    with suppress(metadata.PackageNotFoundError):
        metadata.distribution(top)
        return [top]
    with suppress(ImportError, ValueError):
        spec = find_spec(top)
        places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
        if any(place and _is_installed(place) for place in places):
            return metadata.packages_distributions().get(top, [])  # which takes long
    return []
