"""Choosing problems of a suite by dataset and k, and naming those that were chosen."""

from collections.abc import Iterable

from coco_clustering.arguments import Names, Numbers, names, numbers
from coco_clustering.errors import InputError, unknown
from coco_clustering.problems.specs import ProblemSpec, SuiteSpec
from coco_clustering.wording import ranges


def select(
    among: SuiteSpec | Iterable[ProblemSpec], datasets: Names | None, k: Numbers | None
) -> list[ProblemSpec]:
    """The problems with these datasets, in the order given, and values of k; None means all.

    A dataset that is named must have one of those values. Any other is left out if it has none.
    """
    problems = list(among.problems if isinstance(among, SuiteSpec) else among)
    if datasets is not None:
        known = list(dict.fromkeys(problem.dataset.name for problem in problems))
        wanted = names(datasets, known)
        for name in wanted:
            if name not in known:
                raise unknown("dataset", name, known)
        problems = [p for name in wanted for p in problems if p.dataset.name == name]
    if k is not None and problems:
        offered = sorted({problem.k for problem in problems})
        chosen = numbers(k, "k", offered[-1])
        for number in chosen:
            if number not in offered:
                raise unknown("k", number, map(str, offered), guess=False)
        if datasets is not None:
            _require_each_dataset(problems, chosen)
        problems = [problem for problem in problems if problem.k in chosen]
    if not problems:
        raise InputError("No problem is selected. Name at least one dataset and one k.")
    return problems


def _require_each_dataset(problems: list[ProblemSpec], ks: list[int]) -> None:
    served = {problem.dataset.name for problem in problems if problem.k in ks}
    for name in dict.fromkeys(problem.dataset.name for problem in problems):
        if ks and name not in served:
            own = [problem for problem in problems if problem.dataset.name == name]
            raise InputError(
                f"{own[0].dataset.title} has only k={ranges(problem.k for problem in own)}, and "
                f"not k={ranges(ks)}. Add a k that it has, or take {name} out of the datasets."
            )


def listed(specs: Iterable[ProblemSpec]) -> str:
    """Problems in few words, such as "Iris k=2, 3; Ruspini k=4"."""
    ks: dict[str, list[int]] = {}
    for spec in sorted(specs, key=lambda spec: spec.dataset.function):
        ks.setdefault(spec.dataset.title, []).append(spec.k)
    return "; ".join(f"{title} k={', '.join(map(str, sorted(k)))}" for title, k in ks.items())
