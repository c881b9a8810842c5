"""One observer's view of one problem, from attachment to the finished trial."""

import os
import traceback
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from coco_clustering.coco.logger import TrialLog
from coco_clustering.coco.trials import Record, Status, Trial
from coco_clustering.coco.triggers import Triggers
from coco_clustering.errors import BudgetExhausted, InputError
from coco_clustering.problems.specs import ProblemSpec, SuiteSpec

if TYPE_CHECKING:
    from coco_clustering.coco.problem import Problem


class Sink(ABC):
    """Takes the trials of the problems that it observes."""

    _triggers = Triggers()

    def _admit(self, suite: SuiteSpec) -> None:  # noqa: B027
        """Raise if trials on this suite cannot be taken."""

    @abstractmethod
    def _take(self, spec: ProblemSpec, trial: Trial) -> None: ...

    def signal_restart(self, problem: "Problem") -> None:
        """The solver restarts: its next evaluation gets a row in the `.rdat` file."""
        require_ours(problem)
        problem._signal_restart(self)


def require_ours(problem: object) -> None:
    if not hasattr(problem, "_signal_restart"):
        raise InputError(
            f"This observer logs clustering problems only, not {problem!r}. "
            "For COCO's own suites, use cocoex.Observer('bbob', ...)."
        )


class Observation:
    def __init__(
        self, attached_as: object, sink: Sink, spec: ProblemSpec, instance: int, start: int
    ) -> None:
        self.attached_as, self.sink = attached_as, sink
        self.start = start  # the problem's evaluations before it was observed
        self.log = TrialLog(spec.dimension, spec.optimum.value, spec.gap, sink._triggers)
        self._spec, self._instance = spec, instance

    def end(self, evaluations: int, black_box: bool, error: BaseException | None) -> None:
        """Hand the trial to the sink; `error` is the exception that ended it, if one did."""
        n = evaluations - self.start
        status = _status(error)
        best_x = self.log.best_x
        record = Record(
            identity=os.urandom(12).hex(),
            dataset=self._spec.dataset.name,
            k=self._spec.k,
            instance=self._instance,
            status=status,
            evaluations=n,
            best_f=None if best_x is None else self.log.best_f,
            best_x=None if best_x is None else best_x.tolist(),
            black_box=black_box,
            error=None if status == "complete" else "".join(traceback.format_exception(error)),
        )
        self.sink._take(self._spec, Trial(record, self.log.finish(n)))


def _status(error: BaseException | None) -> Status:
    if error is None or isinstance(error, BudgetExhausted | GeneratorExit):
        return "complete"
    return "interrupted" if isinstance(error, KeyboardInterrupt) else "failed"
