"""The user's own modules: telling them from installed ones, finding them and reading them."""

import ast
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from coco_clustering.files import digest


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


def imported_sources(names: Iterable[str]) -> dict[str, str]:
    """A checksum of each of these modules that is the user's, and of those that they import."""
    found: dict[str, str] = {}
    waiting = list(names)
    while waiting:
        top = waiting.pop().partition(".")[0]
        if f"module {top}" in found or not is_users(top):
            continue
        with suppress(ImportError, ValueError, OSError, SyntaxError):  # the solver's to report
            spec = find_spec(top)
            file = Path((spec and spec.origin) or "")
            if file.suffix == ".py" and not _is_installed(file):
                files = sorted(file.parent.rglob("*.py")) if file.stem == "__init__" else [file]
                sources = [path.read_bytes() for path in files]
                found[f"module {top}"] = digest(repr([ast.unparse(ast.parse(s)) for s in sources]))
                waiting += [name for source in sources for name in imports_of(source)]
    return found


def import_from(folder: Path) -> None:
    """Imports look here first, as they would for a script, even after another folder's."""
    if sys.path[:1] == [str(folder)]:
        return
    others = [entry for entry in sys.path if entry != str(folder)]
    # A checkout goes last, or workers would import its uncompiled source in place of this package.
    is_checkout = (folder / "coco_clustering").is_dir()
    sys.path[:] = [*others, str(folder)] if is_checkout else [str(folder), *others]
    beside = {path.stem for path in folder.glob("*.py")}
    beside |= {path.parent.name for path in folder.glob("*/__init__.py")}
    for name, module in list(sys.modules.items()):
        top = name.partition(".")[0]
        if top in beside and top != "__main__" and is_users(top):
            file = Path(getattr(module, "__file__", None) or "").resolve()
            if not (file.is_relative_to(folder / top) or file == folder / f"{top}.py"):
                del sys.modules[name]


def library_versions(modules: Iterable[str]) -> dict[str, str]:
    """The installed distributions that provide these modules, with their versions."""
    tops = {module.partition(".")[0] for module in modules} - {"", "coco_clustering"}
    versions = {}
    for top in sorted(tops - sys.stdlib_module_names):
        try:
            versions[top] = metadata.version(top)
        except metadata.PackageNotFoundError:  # it has another name, which takes long to find
            names = [] if is_users(top) else metadata.packages_distributions().get(top, [])
            versions |= {name: metadata.version(name) for name in names}
    return versions
