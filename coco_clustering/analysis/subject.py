"""Whom the verdict is about. A reader asks "how did my solver do?"."""

from dataclasses import dataclass

from coco_clustering.analysis.study import Study
from coco_clustering.loading.solver_trials import SolverTrials


@dataclass(frozen=True)
class Subject:
    solver: SolverTrials
    best_of: int  # the candidates from which its area picked it; 1 if the user named it
    rivals: list[SolverTrials]  # of its kind and not set aside, the best area first


def subject_of(study: Study, reference: str | None) -> Subject | None:
    """None if every solver is set aside."""
    by_name = {solver.name: solver for solver in study.comparison.joined}
    by_area = [by_name[name] for each in study.contests.values() for name in each.standings]
    if not by_area:
        return None
    run_by_the_user = [solver for solver in by_area if solver.baseline is None]
    written_by_the_user = [solver for solver in run_by_the_user if not solver.is_built_in]
    candidates = written_by_the_user or run_by_the_user or by_area
    candidates = [solver for solver in candidates if solver.black_box] or candidates
    named = [solver for solver in candidates if solver.name == reference]
    solver = (named or candidates)[0]
    rivals = [s for s in by_area if s is not solver and s.black_box == solver.black_box]
    return Subject(solver, 1 if named else len(candidates), rivals)
