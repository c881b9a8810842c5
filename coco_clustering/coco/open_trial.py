"""A trial in progress. It alone counts, logs, restarts and ends, for a problem and the runner."""

import atexit
import math
import mmap
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, Protocol

import numpy as np
from cocoex.exceptions import InvalidProblemException

from coco_clustering.coco.script import Script
from coco_clustering.errors import BudgetExhausted, OneProcessError
from coco_clustering.logs import open_trials
from coco_clustering.logs.records import Status, Trial, TrialRecord
from coco_clustering.logs.rows import Log, TrialLog
from coco_clustering.logs.triggers import Triggers
from coco_clustering.logs.writing import Appender
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import Tally
from coco_clustering.problems.specs import FINAL_TARGET, ProblemSpec

_NO_BUDGET = 2**62
_MOST_REFUSALS = 1000
_ONE_PROCESS = (
    "An observed problem cannot be evaluated in another process, nor be pickled: its count and "
    "its log are in this one. "
    "Evaluate a population here, with list(problem.evaluate_many(X)), which is what "
    "pycma's parallel_objective takes; or use threads; or give each process its own Suite and "
    "Observer."
)
_LEFT_OPEN = (
    "The script exited, as by sys.exit, while this trial was open. If the trial was finished, "
    "free its problem before the exit."
)


class FreedProblem(InvalidProblemException):  # type: ignore[misc]
    def __str__(self) -> str:
        return "This problem was freed; a suite frees each one as it moves on. Use suite[i]."


class Unstoppable(BaseException):
    """Gets past the `except Exception` of a solver that keeps swallowing BudgetExhausted."""


class Sink(Protocol):
    """Takes trials as they end."""

    triggers: Triggers

    def take(self, spec: ProblemSpec, trial: Trial) -> None: ...


@dataclass(frozen=True)
class _Observation:
    observer: object  # as the user knows it
    sink: Sink
    log: Log
    start: int  # the evaluations before it began
    clock: float  # the CPU time then
    script: Script  # which began it


class OpenTrial:
    """With a `budget` it belongs to the runner, and freeing its problem does not end it."""

    def __init__(
        self,
        spec: ProblemSpec,
        instance: int,
        budget: int | None = None,
        stop_at_target: bool = False,
    ) -> None:
        self.spec, self.instance = spec, instance
        self.best_f, self.black_box, self.ended = math.inf, True, False
        self._budget, self._stop_at_target = budget or _NO_BUDGET, stop_at_target
        self._is_runners, self._refusals, self._forked = budget is not None, 0, False
        self._proposals = 0  # made by calls without a number
        self._start = 0  # the proposal that is the initial solution
        self._earlier_errors: tuple[BaseException | None, ...] = ()  # none of this trial's doing
        self._repeater_budget: int | None = None
        self._shares_clock = False  # whether another trial was open beside it
        self.clock: Callable[[], float] = _clock  # the CPU time of the process that solves
        self._bind(0)

    def _bind(self, evaluations: int) -> None:
        self.objective = self.spec.dataset.instance(self.instance).objective
        # Most calls end in the tally. It hands on those that `_plan` asks for.
        self.tally = Tally(self.objective.kernel, self.spec.dimension)
        self.tally.evaluations = evaluations
        self._observations: list[_Observation] = []
        self._lock = threading.RLock()
        # Its byte is 1 once an evaluation in another process was refused. Before a fork it is
        # moved into shared memory, so that a child can set it.
        self._was_sent_away: bytearray | mmap.mmap = bytearray(1)

    def __getstate__(self) -> tuple[dict[str, Any], int]:
        if self._observations:
            self._refuse_another_process()
        bound = ("objective", "tally", "_lock", "_was_sent_away")
        return {key: v for key, v in vars(self).items() if key not in bound}, self.evaluations

    def __setstate__(self, state: tuple[dict[str, Any], int]) -> None:
        vars(self).update(state[0])
        self._bind(state[1])

    @property
    def evaluations(self) -> int:
        return self.tally.evaluations

    @property
    def remaining(self) -> int:
        return self._budget - self.evaluations

    @property
    def final_target_hit(self) -> bool:
        return self.spec.gap(self.best_f) <= FINAL_TARGET

    @property
    def observers(self) -> list[Any]:
        return [observation.observer for observation in self._observations]

    @property
    def waiting_folders(self) -> list[Path]:
        """The result folders that will get this trial when it ends."""
        return [
            observation.sink.folder
            for observation in self._observations
            if isinstance(observation.sink, Appender) and self.evaluations > observation.start
        ]

    def observe(self, observer: object, sink: Sink, log: Log | None = None) -> None:
        """Unless another `log` is given, it gets the rows of COCO's files."""
        spec = self.spec
        log = log or TrialLog(spec.dimension, spec.f_star, spec.gap, sink.triggers)
        with self._lock:
            self._take_over()
            observation = _Observation(
                observer, sink, log, self.evaluations, self.clock(), Script()
            )
            self._observations.append(observation)
            self._earlier_errors = _last_crash(), sys.exception()
            open_trials.observed[self] = None
            if len(open_trials.observed) > 1:
                for trial in list(open_trials.observed):
                    trial._shares_clock = True

    def stop_observing(self, observer: object) -> None:
        """End the trial for this observer alone. The problem can still be evaluated."""
        with self._lock:
            self._take_over()
            observation = self._observations.pop(self.observers.index(observer))
            if not self._observations:
                del open_trials.observed[self]
            observation.sink.take(self.spec, self._as_seen_by(observation, None))

    def count(self, x: Floats, f: float) -> None:
        with self._lock:
            self._take_over()
            self._count(x, f)
            self._plan()

    def evaluate_many(self, rows: Floats) -> Floats:
        self.check_usable()
        values = self.objective.many(rows[: self.remaining + 1])  # one too many is enough to raise
        with self._lock:
            self._take_over()
            done = 0
            for i in self._improving(values):
                self._count_plain(rows, values, done, i)
                self._count(rows[i], float(values[i]))
                done = i + 1
            self._count_plain(rows, values, done, len(values))
            self._plan()
        return values

    def _improving(self, values: Floats) -> list[int]:
        """The positions of the values that are below the threshold and all before them."""
        below = np.flatnonzero(values < self._threshold())
        if len(below) > 1:
            below = below[values[below] == np.minimum.accumulate(values[below])]
        return list(below.tolist())

    def _count_plain(self, rows: Floats, values: Floats, start: int, stop: int) -> None:
        """Count rows that improve nothing, stopping only where something is due."""
        while True:
            i = start + self._due() - self.tally.evaluations - 1  # the row that is due next
            if i >= stop:
                break
            self.tally.evaluations += i - start
            self._count(rows[i], float(values[i]))
            start = i + 1
        self.tally.evaluations += stop - start

    def _count(self, x: Floats, f: float) -> None:
        n = self.tally.evaluations + 1
        if n > self._budget:
            self._refusals += 1
            if self._refusals > _MOST_REFUSALS:
                raise Unstoppable
            raise BudgetExhausted(f"The trial is over after {n - 1} evaluations.")
        self.tally.evaluations = n
        for observation in self._observations:
            observation.log.evaluate(n - observation.start, x, f)
        if f < self.best_f:
            self.best_f = f
            if self._stop_at_target and self.final_target_hit:
                self._budget = n

    def _take_over(self) -> None:
        """Until the next `_plan` the tally counts nothing, so other threads wait for the lock."""
        self.tally.due = 0
        self.check_usable()

    def _plan(self) -> None:
        """Until evaluation `due`, a value at or above `threshold` needs only to be counted."""
        self.tally.threshold = self._threshold()
        self.tally.due = self._due()

    def _due(self) -> int:
        due = self._budget + 1
        for observation in self._observations:
            due = min(due, observation.start + observation.log.due)
        return due

    def _threshold(self) -> float:
        # The observer that came last has seen the fewest values.
        return self._observations[-1].log.best_f if self._observations else self.best_f

    def check_usable(self) -> None:
        if self.ended:
            raise FreedProblem
        if self._forked:
            self._refuse_another_process()

    def _refuse_another_process(self) -> NoReturn:
        self._was_sent_away[0] = 1
        raise OneProcessError(_ONE_PROCESS)

    @property
    def refusal(self) -> OneProcessError | None:
        """Our refusal to evaluate in another process, if there was one.

        It fails the trial, even if a library has swallowed it. The solver did not run as its user
        meant: the islands of an archipelago, for example, have never evolved.
        """
        return OneProcessError(_ONE_PROCESS) if self._was_sent_away[0] else None

    def recommend(self, x: Floats) -> None:
        f = float(self.objective.many(x[None])[0])
        with self._lock:
            self._take_over()
            for observation in self._observations:
                observation.log.recommend(self.evaluations - observation.start, x, f)

    def proposal(self, number: int | None) -> Floats:
        """A uniform point of the box; without a number, the next one."""
        if number is None:
            number, self._proposals = self._proposals, self._proposals + 1
        dataset, n = self.spec.dataset, self.spec.dimension
        low, high = self.spec.lower_bounds, self.spec.upper_bounds
        rng = np.random.default_rng([dataset.function, n, self.instance, max(int(number), 0)])
        return low + (high - low) * rng.random(n)

    @property
    def start(self) -> Floats:
        return self.proposal(self._start)

    def log_restart(self, sink: Sink | None = None) -> None:
        with self._lock:
            self._take_over()
            for observation in self._observations:
                if sink is None or sink is observation.sink:
                    observation.log.restart(self.evaluations - observation.start)

    def restart(self) -> None:
        """Log a restart, and renew the start, to a proposal that the solver has not drawn."""
        self.log_restart()
        self._start = self._proposals = max(self._start + 1, self._proposals)

    def record_repeater_budget(self, budget: float) -> None:
        """cocoex's `ExperimentRepeater` repeats this trial until `budget` is spent."""
        if budget >= 1:
            # The rounding keeps 8.2 · 15 from falling just short of 123.
            self._repeater_budget = math.floor(round(min(budget, _NO_BUDGET), 6))

    def release(self, error: BaseException | None) -> None:
        """Its problem is freed, while `error` is being raised or handled."""
        if self._is_runners:
            return
        error = self._if_new(error)
        if error is None and any(each.script.was_cut_off for each in self._observations):
            error = self._if_new(_last_crash()) or KeyboardInterrupt(_LEFT_OPEN)
        self.end(error)

    def _if_new(self, error: BaseException | None) -> BaseException | None:
        return None if error in self._earlier_errors else error

    def abandon(self) -> None:
        """Left open by an uncaught exception, the trial must not look complete."""
        self.release(_last_crash())

    def end(self, error: BaseException | None) -> None:
        """Hand the trial to each sink; `error` is the exception that ended it, if one did."""
        with self._lock, ExitStack() as each_in_spite_of_the_others:
            observations, self._observations = self._observations, []
            self.ended, self.tally.due, self._earlier_errors = True, 0, ()
            open_trials.observed.pop(self, None)
            for observation in [] if self._forked else observations:
                trial = self._as_seen_by(observation, error)
                each_in_spite_of_the_others.callback(observation.sink.take, self.spec, trial)

    def _as_seen_by(self, observation: _Observation, error: BaseException | None) -> Trial:
        seconds = None if self._shares_clock else self.clock() - observation.clock
        import traceback  # here, to keep it out of a suite's start

        if _status(error) == "complete":
            error = self.refusal
        n, log, status = self.evaluations - observation.start, observation.log, _status(error)
        record = TrialRecord(
            identity=os.urandom(12).hex(),
            dataset=self.spec.dataset.name,
            k=self.spec.k,
            instance=self.instance,
            status=status,
            evaluations=n,
            best_f=None if log.best_x is None else log.best_f,
            best_x=None if log.best_x is None else log.best_x.tolist(),
            black_box=self.black_box,
            error=None if status == "complete" else "".join(traceback.format_exception(error)),
            repeater_budget=self._repeater_budget,
        )
        return Trial(record, log.finish(n), seconds)


def _status(error: BaseException | None) -> Status:
    if error is None or isinstance(error, BudgetExhausted | GeneratorExit):
        return "complete"
    if isinstance(error, KeyboardInterrupt | open_trials.StillOpen):  # no fault of the solver's
        return "interrupted"
    return "failed"


def _clock() -> float:
    """The CPU time of this process and of its children that have ended, such as a solver."""
    spent = os.times()
    return time.process_time() + spent.children_user + spent.children_system


def _last_crash() -> BaseException | None:
    return getattr(sys, "last_value", None)


@atexit.register
def _end_open_trials() -> None:
    with ExitStack() as stack:
        for trial in reversed(list(open_trials.observed)):
            stack.callback(trial.abandon)


def _share_with_the_child() -> None:
    for trial in list(open_trials.observed):
        if isinstance(trial._was_sent_away, bytearray):
            shared = mmap.mmap(-1, 1)
            shared[0] = trial._was_sent_away[0]
            trial._was_sent_away = shared


def _disown_open_trials() -> None:
    for trial in list(open_trials.observed):
        trial._forked, trial._lock, trial.tally.due = True, threading.RLock(), 0
    open_trials.observed.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_share_with_the_child, after_in_child=_disown_open_trials)
