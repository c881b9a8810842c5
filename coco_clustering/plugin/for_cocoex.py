"""cocoex's `Suite` and `Observer` hand out ours for our names, and are unchanged for all others."""

from importlib import import_module
from typing import Any

_NAME = "clustering"


def patch(cocoex: Any) -> None:
    cocoex.known_suite_names.append(_NAME)
    cocoex.default_observers({_NAME: _NAME})
    _divert(cocoex.Suite, "suite_name", "suite")
    _divert(cocoex.Observer, "name", "observer")


def _divert(genuine: Any, keyword: str, module: str) -> None:
    """The class itself is changed, so that `from cocoex import Suite` works in any order."""
    create = genuine.__new__

    def new(cls: type, *arguments: Any, **keywords: Any) -> Any:
        # Imported late: our modules import cocoex, and may be what is importing it now.
        from coco_clustering.problems.suite_files import names_a_suite

        if not names_a_suite(arguments[0] if arguments else keywords.get(keyword)):
            return create(cls, *arguments, **keywords)
        ours = getattr(import_module(f"coco_clustering.coco.{module}"), genuine.__name__)
        return ours(*arguments, **keywords)

    genuine.__new__ = staticmethod(new)
