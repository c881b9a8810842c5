"""The user's own modules: telling them from installed ones, finding them and reading them."""

import ast
import sys
import sysconfig
import textwrap
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from coco_clustering.files import digest
from coco_clustering.logs.experiment import NEWEST

Files = dict[str, Path]  # by their paths below the folder from which they are imported

_MOST_FILES = 300  # an installed package with more is a library, wherever it came from


def is_users(module_name: str | None) -> bool:
    """Whether a module is the user's own, and not Python's, this package's or an installed one."""
    top = (module_name or "").partition(".")[0]
    if top in sys.stdlib_module_names or top == "coco_clustering":
        return False
    file = getattr(sys.modules.get(top), "__file__", None)
    return file is None or top == "__main__" or not _is_installed(Path(file))


def _is_installed(file: Path) -> bool:
    in_site = {"site-packages", "dist-packages"} & set(file.parts)
    return bool(in_site) or file.is_relative_to(sysconfig.get_path("stdlib"))


def imports_of(source: bytes) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.append(node.module or "")
    return names


def without_layout(source: str | bytes, with_docstrings: bool) -> str:
    """The same code for any comments and line breaks."""
    tree = ast.parse(textwrap.dedent(source) if isinstance(source, str) else source)
    documented = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
    for node in ast.walk(tree):
        is_documented = isinstance(node, documented) and ast.get_docstring(node) is not None
        if is_documented and not with_docstrings:
            del node.body[0]  # type: ignore[attr-defined]
    return ast.unparse(tree)


def files_of(top: str, revision: int = NEWEST) -> Files:
    """The Python files of a top-level module or package; none if it cannot be found.

    Python imports a folder without `__init__.py` too. Revisions before the third did not see one.
    """
    try:
        spec = find_spec(top)
    except (ImportError, ValueError):
        return {}
    file = Path((spec and spec.origin) or "")
    if file.suffix == ".py" and file.stem != "__init__":
        return {f"{top}.py": file}
    folders = [file.parent] if file.suffix == ".py" else []
    if spec is not None and spec.origin is None and revision >= 3:
        folders = list(map(Path, spec.submodule_search_locations or ()))
    return {
        f"{top}/{each.relative_to(folder).as_posix()}": each
        for folder in folders
        for each in sorted(folder.rglob("*.py"))
    }


def _are_installed(files: Files) -> bool:
    return bool(files) and all(map(_is_installed, files.values()))


def own_modules(names: Iterable[str], revision: int = NEWEST) -> dict[str, Files]:
    """The files of each of these modules that is the user's, and of those that they import."""
    found: dict[str, Files] = {}
    waiting = list(names)
    while waiting:
        top = waiting.pop().partition(".")[0]
        files = files_of(top, revision) if top not in found and is_users(top) else {}
        if files and not _are_installed(files):
            with suppress(OSError, SyntaxError, ValueError):  # which is the solver's to report
                waiting += [n for file in files.values() for n in imports_of(file.read_bytes())]
                found[top] = files
    return found


def imported_sources(names: Iterable[str], revision: int) -> dict[str, str]:
    """Parts of a fingerprint: a checksum for each of the `own_modules`."""
    modules = own_modules(names, revision).items()
    return {f"module {top}": _checksum(files, revision) for top, files in modules}


def installed_sources(names: Iterable[str], home: str | None, revision: int) -> dict[str, str]:
    """Parts of a fingerprint, for installed packages that can change under one version number.

    Those are the solver's `home` module, and any package that did not come from an index.
    """
    if revision == 1:
        return {}
    home_top, found = (home or "").partition(".")[0], {}
    for top in sorted({home_top, *(name.partition(".")[0] for name in names)}):
        if top in (*sys.stdlib_module_names, "coco_clustering", "__main__", ""):
            continue
        if top == home_top or not _is_from_an_index(top):
            files = files_of(top, revision)
            if len(files) <= _MOST_FILES and _are_installed(files):
                with suppress(OSError, SyntaxError, ValueError):
                    found[f"module {top}"] = _checksum(files, revision)
    return found


def _is_from_an_index(top: str) -> bool:
    """pip notes where any other package came from (PEP 610). So does conda, for all of its own."""
    return any(
        found.read_text("direct_url.json") is None
        or "conda" in (found.read_text("INSTALLER") or "")
        for found in _distributions(top).values()
    )


def _checksum(files: Files, revision: int) -> str:
    sources = (file.read_bytes() for file in files.values())
    return digest(repr([without_layout(each, with_docstrings=revision == 1) for each in sources]))


def import_from(folder: Path) -> None:
    """Imports look here first, as they would for a script, even after another folder's."""
    if sys.path[:1] == [str(folder)]:
        return
    others = [entry for entry in sys.path if entry != str(folder)]
    # A checkout goes last, or workers would import its uncompiled source in place of this package.
    is_checkout = (folder / "coco_clustering").is_dir()
    sys.path[:] = [*others, str(folder)] if is_checkout else [str(folder), *others]
    beside = {path.stem for path in folder.glob("*.py")}
    beside |= {path.parent.name for path in folder.glob("*/*.py")}
    for name, module in list(sys.modules.items()):
        top = name.partition(".")[0]
        if top in beside and top != "__main__" and is_users(top):
            file = Path(getattr(module, "__file__", None) or "").resolve()
            if not (file.is_relative_to(folder / top) or file == folder / f"{top}.py"):
                del sys.modules[name]


def library_versions(modules: Iterable[str]) -> dict[str, str]:
    """The installed distributions that provide these modules, with their versions."""
    tops = {module.partition(".")[0] for module in modules} - {"", "coco_clustering"}
    versions: dict[str, str] = {}
    for top in sorted(tops - sys.stdlib_module_names):
        versions |= {name: found.version for name, found in _distributions(top).items()}
    return versions


def _distributions(top: str) -> dict[str, metadata.Distribution]:
    """Those that provide a top-level module, by name."""
    try:
        return {top: metadata.distribution(top)}
    except metadata.PackageNotFoundError:  # it has another name, which takes long to find
        is_own = is_users(top) and not _are_installed(files_of(top))
        names = [] if is_own else metadata.packages_distributions().get(top, [])
        return {name: metadata.distribution(name) for name in names}
