"""An observer with the interface of cocoex's."""

import os
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn, Self

import cocoex

from coco_clustering import defaults
from coco_clustering.coco.likeness import PassesFor
from coco_clustering.coco.options import Options, as_text, parse
from coco_clustering.errors import InputError, OneProcessError, unknown
from coco_clustering.files import StrPath, names_a_suite, shipped_suites
from coco_clustering.logs.triggers import Triggers
from coco_clustering.logs.writing import Appender, numbered

_KEYS = (
    *("result_folder", "outer_folder", "algorithm_name", "algorithm_info", "settings", "prefix"),
    *(field.name for field in fields(Triggers)),
    # cocoex takes these and they have no effect there either.
    *("number_evaluation_triggers", "log_discrete_as_int"),
    *("precision_x", "precision_f", "precision_g"),
)
_ONE_PROCESS = "An observer cannot be shared between processes. Make one in each process."


class Observer(PassesFor):
    """Logs trials in COCO's `bbob-new2` format, with the relative gap in the third column.

    Args:
        name: A suite's name, or "bbob". Any of them logs any one clustering suite.
        options: cocoex's, as a string or a dict: `result_folder`, `algorithm_name` and others.

    Example:
        >>> import coco_clustering as cc
        >>> observer = cc.Observer("clustering", "result_folder: mine")
        >>> with cc.Suite("clustering")[0].observe_with(observer) as problem:
        ...     f = problem(problem.initial_solution)
    """

    _genuine = cocoex.Observer
    # These hide the read-only members of cocoex's class from a subclass of both.
    name = options = ""
    state = "initialized"

    def __init__(self, name: StrPath = defaults.SUITE, options: Options = "") -> None:
        if name != "bbob" and not names_a_suite(name):
            raise unknown("observer", name, [*shipped_suites(), "bbob"])
        self._open(name, options)

    def _open(self, name: StrPath, options: Options, folder: Path | None = None) -> None:
        self.name, self.options = os.fsdecode(name), as_text(options)
        given = parse(options, _KEYS)
        triggers = Triggers.from_options(given)
        prefix = given.get("prefix", "")
        if Path(prefix).name != prefix:
            raise InputError(f"prefix is the start of a file name, and cannot be {prefix!r}.")
        outer = given.get("outer_folder", defaults.RESULTS)
        self._folder = folder or _claim(Path(outer, given.get("result_folder") or "default"))
        logger = "bbob" if name == "bbob" else None
        self._appender = Appender(self._folder.absolute(), given, triggers, logger)
        self._process = os.getpid()

    @property
    def result_folder(self) -> str:
        """As it was given, or absolute once the working directory has changed."""
        absolute = self._appender.folder
        return str(self._folder if self._folder.absolute() == absolute else absolute)

    def observe(self, problem: Any) -> Self:
        _require_ours(problem).observe_with(self)
        return self

    def signal_restart(self, problem: Any) -> None:
        """The solver restarts: its next evaluation gets a row in the `.rdat` file."""
        _require_ours(problem).signal_restart(self)

    def free(self) -> None:
        """Nothing to release: no file stays open between trials."""

    def _update_current_observer_global(self) -> None:
        """A problem of cocoex's calls this when it is to be observed."""
        _require_ours("one of cocoex's own")

    def __reduce__(self) -> NoReturn:
        raise OneProcessError(_ONE_PROCESS)


def appender_of(observer: Any) -> Appender:
    """What writes for an observer of ours, or into the folder of one of cocoex's."""
    if not isinstance(observer, cocoex.Observer):
        raise InputError(f"Expected a coco_clustering or cocoex Observer, not {observer!r}.")
    if not isinstance(observer, Observer):
        if "_clustering" not in vars(observer):
            ours = _stand_in_for(observer)
            # cocoex's own signal_restart accepts only its own problems.
            vars(observer).update(_clustering=ours, signal_restart=ours.signal_restart)
        observer = observer._clustering
    if os.getpid() != observer._process:
        raise OneProcessError(_ONE_PROCESS)
    appender: Appender = observer._appender
    return appender


def _require_ours(problem: Any) -> Any:
    if not hasattr(problem, "signal_restart"):
        raise InputError(
            f"This observer logs clustering problems only, not {problem}. "
            "For COCO's own suites, use cocoex.Observer('bbob', ...)."
        )
    return problem


def _stand_in_for(genuine: Any) -> Observer:
    name, folder = os.fsdecode(genuine.name), Path(genuine.result_folder)
    if name != "bbob":
        raise InputError(
            f"cocoex's observer {name!r} would log nothing here. Use cocoex.Observer('bbob', ...) "
            "or coco_clustering.Observer, or call coco_clustering.register() first."
        )
    if not folder.is_dir():
        raise InputError(f"The observer's folder {folder} is not in the working directory.")
    if any(folder.glob("*.info")):
        raise InputError(f"{folder} holds another suite's logs. Make a new observer for this one.")
    ours = Observer.__new__(Observer)
    ours._open(name, genuine.options, folder)
    return ours


def _claim(wanted: Path) -> Path:
    """Create the first free one of `wanted`, `wanted-0001`, …; safe against other processes."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    names = numbered(str(wanted))
    while True:
        folder = Path(next(names))
        with suppress(FileExistsError):
            folder.mkdir()
            return folder
