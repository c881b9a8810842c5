"""cocoex's classes hand out ours for our suites' names, and are unchanged for all others."""

from functools import cache
from importlib import import_module
from typing import Any

from coco_clustering.files import names_a_suite, shipped_suites

# The least that cocoex's C code will construct, for the part of a subclass that stays unused.
_HOLLOW = {
    "Suite": ("bbob", "instances: 1", "dimensions: 2 function_indices: 1"),
    "Observer": ("no_observer", ""),
}


def patch(cocoex: Any) -> None:
    names = shipped_suites()
    cocoex.known_suite_names.extend(names)
    cocoex.default_observers({name: name for name in names})
    _divert(cocoex.Suite, "suite_name", "suite")
    _divert(cocoex.Observer, "name", "observer")


def _divert(genuine: Any, keyword: str, module: str) -> None:
    """The class itself is changed, so that `from cocoex import Suite` works in any order."""
    create = genuine.__new__

    def new(cls: type, *arguments: Any, **keywords: Any) -> Any:
        if not names_a_suite(arguments[0] if arguments else keywords.get(keyword)):
            return create(cls, *arguments, **keywords)
        # Imported late: our modules import cocoex, and may be what is importing it now.
        ours = getattr(import_module(f"coco_clustering.coco.{module}"), genuine.__name__)
        if cls is genuine:
            return ours(*arguments, **keywords)
        made = create(_grafted(cls, ours, genuine), *_HOLLOW[genuine.__name__])
        if hasattr(genuine, "next_problem"):
            genuine.free(made)  # so that a call past our methods raises, and hands out no sphere
        ours.__init__(made, *arguments, **keywords)
        return made

    genuine.__new__ = staticmethod(new)


@cache
def _grafted(subclass: type, ours: type, genuine: type) -> type:
    """A user's subclass of cocoex's class, with ours between the two."""
    # As in cocoex, the object is whole before `__init__` runs.
    between = type(ours.__name__, (ours, genuine), {"__init__": lambda self, *_, **__: None})
    return type(subclass.__name__, (subclass, between), {"__module__": subclass.__module__})
