"""Registering the suite in this process, or in every process of this Python environment."""

import sysconfig
from pathlib import Path

from coco_clustering.files import replace_file
from coco_clustering.plugin import hook

_HOOK = "_coco_clustering_hook"


def register() -> None:
    """Make cocoex and cocopp know the suites, whether they are imported before or after.

    Example:
        >>> import cocoex
        >>> register()
        >>> len(cocoex.Suite("clustering", "instances: 1", ""))
        27
    """
    hook.install()


def start_up_file() -> Path:
    return Path(sysconfig.get_path("purelib"), f"{_HOOK}.pth")


def enable() -> None:
    import py_compile

    module = start_up_file().with_suffix(".py")
    replace_file(module, Path(hook.__file__).read_bytes())
    py_compile.compile(str(module))
    replace_file(start_up_file(), f"import {_HOOK}; {_HOOK}.install()\n")


def disable() -> None:
    path = start_up_file()
    for file in (path, path.with_suffix(".py"), *path.parent.glob(f"__pycache__/{_HOOK}.*")):
        file.unlink(missing_ok=True)
