"""An observer with the interface of cocoex's, which appends whole trials to a result folder."""

import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, fields
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Self

import cocoex

from coco_clustering.coco import layout
from coco_clustering.coco.observation import Sink, require_ours
from coco_clustering.coco.options import Options, as_text, parse
from coco_clustering.coco.trials import Trial
from coco_clustering.coco.triggers import Triggers
from coco_clustering.errors import ClusteringError, InputError, unknown
from coco_clustering.files import StrPath
from coco_clustering.problems.specs import SUITE_NAME, ProblemSpec, SuiteSpec
from coco_clustering.problems.suite_files import names_a_suite

if TYPE_CHECKING:
    from coco_clustering.coco.problem import Problem

_KEYS = (
    *("result_folder", "outer_folder", "algorithm_name", "algorithm_info", "settings", "prefix"),
    *(field.name for field in fields(Triggers)),
    # cocoex takes these and they have no effect there either.
    *("number_evaluation_triggers", "log_discrete_as_int"),
    *("precision_x", "precision_f", "precision_g"),
)
_ONE_PROCESS = "An observer cannot be shared between processes. Make one in each process."


class Observer(Sink):
    """Logs trials in COCO's `bbob-new2` format, with the relative gap in the third column."""

    state = "initialized"

    def __init__(self, name: StrPath = SUITE_NAME, options: Options = "") -> None:
        if name != "bbob" and not names_a_suite(name):
            raise unknown("observer", name, [SUITE_NAME, "bbob"])
        self._configure(name, options)
        given = self._given
        wanted = Path(given.get("outer_folder", "exdata"), given.get("result_folder") or "default")
        self._settle(_claim(wanted))

    def _configure(self, name: StrPath, options: Options) -> None:
        self.name, self.options = os.fsdecode(name), as_text(options)
        self._given = parse(options, _KEYS, strict=False)
        self._triggers = Triggers.from_options(self._given)
        if Path(prefix := self._given.get("prefix", "")).name != prefix:
            raise InputError(f"prefix is the start of a file name, and cannot be {prefix!r}.")
        self._lock, self._process = threading.RLock(), os.getpid()
        self._suite: SuiteSpec | None = None
        self._block: tuple[tuple[str, int], str] | None = None  # its problem and its data stem

    def _settle(self, folder: Path) -> None:
        self._folder_as_given, self._folder = folder, folder.absolute()

    @property
    def result_folder(self) -> str:
        """As it was given, or absolute once the working directory has changed."""
        given = self._folder_as_given
        return str(given if given.absolute() == self._folder else self._folder)

    def observe(self, problem: "Problem") -> Self:
        require_ours(problem)
        problem.observe_with(self)
        return self

    def free(self) -> None:
        """Nothing to release: no file stays open between trials."""

    def __reduce__(self) -> NoReturn:
        raise TypeError(_ONE_PROCESS)

    def _admit(self, suite: SuiteSpec) -> None:
        if os.getpid() != self._process:
            raise ClusteringError(_ONE_PROCESS)
        self._suite = self._suite or suite
        if suite is not self._suite and (difference := self._suite.difference(suite)):
            raise InputError(f"This observer logs another suite: {difference}. Make a new one.")

    def _take(self, spec: ProblemSpec, trial: Trial) -> None:
        if not trial.record.evaluations:
            return
        with self._lock:
            if not (self._folder / layout.MANIFEST).exists():
                self._describe()
            if trial.record.status == "complete":
                self._append(spec, trial)
            else:
                layout.keep_apart(self._folder, trial)
            layout.keep_if_better(self._folder, spec, trial)

    def _describe(self) -> None:
        assert self._suite is not None
        usual = asdict(Triggers())
        manifest = layout.Manifest(
            self._given.get("algorithm_name") or None,
            self._given.get("algorithm_info", ""),
            triggers={key: v for key, v in asdict(self._triggers).items() if v != usual[key]},
        )
        layout.describe(self._folder, manifest, self._suite)

    def _append(self, spec: ProblemSpec, trial: Trial) -> None:
        given, folder = self._given, self._folder
        info = folder / layout.info_name(spec, given.get("prefix") or layout.PREFIX)
        if self._block is not None and self._block[0] == spec.key:
            stem, opening = self._block[1], ""
        else:
            stems = _numbered(layout.data_stem(spec))
            stem = next(s for s in stems if not (folder / f"{s}.dat").exists())
            opening = "\n" * info.exists() + layout.info_block(
                spec,
                stem,
                given.get("algorithm_name") or "ALG",
                given.get("algorithm_info", ""),
                given.get("settings", ""),
                logger="bbob" if self.name == "bbob" else SUITE_NAME,
            )
        (folder / stem).parent.mkdir(exist_ok=True)
        _append_all(
            {
                **{folder / f"{stem}.{kind}": text for kind, text in trial.rows.items()},
                folder / f"{stem}.jsonl": trial.record_line(),
                info: opening + layout.info_entry(spec, trial),  # last: it makes the trial count
            }
        )
        self._block = spec.key, stem


def adapt(observer: Any) -> Sink:
    """Our own observer as it is; for cocoex's, one of ours that writes into its folder."""
    if isinstance(observer, Sink):
        return observer
    if not isinstance(observer, cocoex.Observer):
        raise InputError(f"Expected a coco_clustering or cocoex Observer, not {observer!r}.")
    if "_clustering" not in vars(observer):
        vars(observer).update(_stand_in_for(observer))
    sink: Sink = observer._clustering
    return sink


def _stand_in_for(genuine: Any) -> dict[str, object]:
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
    ours._configure(name, genuine.options)
    ours._settle(folder)
    # cocoex's own signal_restart accepts only its own problems.
    return {"_clustering": ours, "signal_restart": ours.signal_restart}


def _numbered(name: str) -> Iterator[str]:
    return (f"{name}-{number:04d}" if number else name for number in count())


def _claim(wanted: Path) -> Path:
    """Create the first free one of `wanted`, `wanted-0001`, …; safe against other processes."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    names = _numbered(str(wanted))
    while True:
        with suppress(FileExistsError):
            (folder := Path(next(names))).mkdir()
            return folder


def _append_all(texts: dict[Path, str]) -> None:
    """Append to each file in turn, and undo it all if one fails, as on a full disk."""
    sizes = {}
    try:
        for path, text in texts.items():
            with path.open("ab") as file:
                sizes[path] = file.tell()
                file.write(text.encode())
    except BaseException:
        for path, size in reversed(sizes.items()):
            if size:
                os.truncate(path, size)
            else:
                path.unlink()
        raise
