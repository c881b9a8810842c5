"""Sentences that name solvers, for a page and as LaTeX."""

import re
from collections.abc import Iterable

from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.reporting import labels
from coco_clustering.reporting.tables import Names


def with_math_as_text(text: str, solvers: Iterable[SolverTrials]) -> str:
    """For a page or a terminal: a sentence in which each label is as it is everywhere else."""
    for solver in sorted(solvers, key=lambda solver: -len(solver.name)):
        if solver.has_math:
            text = text.replace(solver.name, labels.unicode_math(solver.name))
    return text


class Sentences:
    """Turns a sentence into LaTeX in which each label's math stays math."""

    def __init__(self, names: Names) -> None:
        self._codes = {}
        for solver, name in names.items():
            if name.is_math:  # a sentence has the name without marks, or the label as on a page
                self._codes[solver] = labels.latex_label(solver)
                self._codes[name.plain] = labels.latex_label(name)

    def __call__(self, text: str) -> str:
        if not self._codes:
            return _breakable(text)
        known = "|".join(map(re.escape, sorted(self._codes, key=len, reverse=True)))
        parts = enumerate(re.split(rf"(?<!\w)({known})(?!\w)", text))
        return "".join(self._codes[part] if i % 2 else _breakable(part) for i, part in parts)


def _breakable(text: str) -> str:
    """A line may break inside a long name such as scipy:differential_evolution[popsize=5]."""
    parts = re.split(r"(?<=[a-z][:_/,=])(?=\w)|(?<=\d,)(?=[a-z])", text)
    return r"\allowbreak{}".join(map(labels.latex_text, parts))
