"""The lines that an `exec:` solver sends, and our answers. See docs/experiments.md."""

import re
from collections.abc import Callable, Iterable

import numpy as np

from coco_clustering.coco.problem import Problem
from coco_clustering.errors import ClusteringError

MOST_NUMBERS = 10_000_000  # in one batch


class ProtocolError(ClusteringError):
    """The child process broke the protocol."""


def opening(problem: Problem, budget: int, seed: int) -> str:
    return (
        f"problem {problem.dimension} {problem.k} {budget} {seed}\n"
        f"lower {_text(problem.lower_bounds)}\n"
        f"upper {_text(problem.upper_bounds)}\n"
        f"start {_text(problem.initial_solution)}\n"
    )


def answer(problem: Problem, line: str, next_line: Callable[[], str]) -> str | None:
    """The reply to one request: empty if it needs none, None if the solver has finished."""
    word, rest = [*line.split(maxsplit=1), "", ""][:2]
    rest = rest.strip()
    if word == "eval":
        return _text([problem(_vector(rest, problem.dimension))]) + "\n"
    if word == "batch":
        most = MOST_NUMBERS // problem.dimension
        if not re.fullmatch(r"[0-9]{1,9}", rest) or not 1 <= int(rest) <= most:
            raise ProtocolError(f"A batch has 1 to {most:,} rows, not {rest[:40]!r}.")
        rows = [_vector(next_line(), problem.dimension) for _ in range(int(rest))]
        return _text(problem.evaluate_many(np.array(rows))) + "\n"
    if (word, rest) == ("restart", ""):
        problem.signal_restart()
        return ""
    if (word, rest) == ("done", ""):
        return None
    raise ProtocolError(
        f"The solver printed {line.strip()[:80]!r}, where eval, batch, restart or done was "
        "expected. Print anything else to standard error."
    )


def _vector(text: str, length: int) -> list[float]:
    try:
        vector = [float(word) for word in text.split()]
    except ValueError:
        vector = []
    if len(vector) != length:
        raise ProtocolError(f"Expected {length} numbers, but got {text.strip()[:80]!r}.")
    return vector


def _text(values: Iterable[float]) -> str:
    return " ".join(repr(float(value)) for value in values)
