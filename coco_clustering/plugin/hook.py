"""Has coco_clustering patch cocoex and cocopp as soon as either has been imported.

`coco-clustering plugin enable` copies this file into site-packages, where it runs at every start
of Python. So it imports nothing, and does nothing once the package is gone.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

WATCHED = ("cocoex", "cocopp")


class Finder:
    """It stays installed: looking for a module need not lead to importing it."""

    of_coco_clustering = True

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name not in WATCHED:
            return None
        others = (f for f in sys.meta_path if f is not self and hasattr(f, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_patch(module: "ModuleType") -> None:
                execute(module)
                patch(module)

            spec.loader.exec_module = execute_and_patch  # type: ignore[method-assign]
        return spec


def patch(module: "ModuleType") -> None:
    from importlib import import_module

    if module.__name__ not in WATCHED or hasattr(module, "_knows_clustering"):
        return
    try:
        patcher = import_module(f"coco_clustering.plugin.for_{module.__name__}")
    except ModuleNotFoundError as error:
        if not (error.name or "").startswith("coco_clustering"):
            raise
    else:
        vars(module)["_knows_clustering"] = True
        patcher.patch(module)


def install() -> None:
    if not any(hasattr(finder, "of_coco_clustering") for finder in sys.meta_path):
        sys.meta_path.insert(0, Finder())
    for name in WATCHED:
        if name in sys.modules:
            patch(sys.modules[name])
