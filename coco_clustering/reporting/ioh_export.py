"""Results in IOHprofiler's format. Its function is a dataset, and its value the relative gap."""

import json
from pathlib import Path

import numpy as np

from coco_clustering.errors import InputError, warn
from coco_clustering.files import file_name, replace_file
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.runs import Run
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.selection import listed
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting.notes import notes_on_each

_FORMAT = "0.3.22"  # the release of IOHexperimenter whose files these are modelled on
# IOHinspector takes logarithms, so a gap of 0 is written as this: a tenth of the final target.
_LEAST_GAP = 1e-9


def export(comparison: Comparison, output: Path) -> None:
    """A folder for each solver, without the problems on which it has failed trials.

    The trials that survived there would flatter it. Nothing is overwritten.
    """
    if output.is_file() or any(output.glob("*")):
        raise InputError(f"{output} exists already. Choose another --output.")
    for note in notes_on_each(comparison):
        warn(note.text)
    taken: set[str] = set()
    for solver in comparison.loaded:
        name = file_name(solver.name)
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        ran = [s for s in comparison.selected if solver.runs_on(s) and not solver.failed(s)]
        if spoilt := [spec for spec in comparison.selected if solver.failed(spec)]:
            warn(f"{solver.name} is not exported on {listed(spoilt)}, where its trials failed.")
        for dataset in dict.fromkeys(spec.dataset.name for spec in ran):
            _write(solver, [spec for spec in ran if spec.dataset.name == dataset], output / name)


def _write(solver: SolverTrials, specs: list[ProblemSpec], folder: Path) -> None:
    dataset, scenarios = specs[0].dataset, []
    stem = f"f{dataset.function}_{file_name(dataset.name)}"
    for spec in specs:
        path = f"data_{stem}/IOHprofiler_f{dataset.function}_DIM{spec.dimension}.dat"
        runs = solver.runs_on(spec)
        replace_file(folder / path, "".join(map(_rows, runs)))
        scenarios.append(
            {"dimension": spec.dimension, "path": path, "runs": list(map(_entry, runs))}
        )
    description = {
        "version": _FORMAT,
        "suite": dataset.coco_name,
        "function_id": dataset.function,
        "function_name": dataset.name,
        "maximization": False,
        "algorithm": {"name": solver.label, "info": "raw_y is the relative gap (f - f*) / f*"},
        "attributes": ["evaluations", "raw_y"],
        "scenarios": scenarios,
    }
    replace_file(folder / f"IOHprofiler_{stem}.json", json.dumps(description, indent=1) + "\n")


def _progress(run: Run) -> tuple[Floats, Floats]:
    counts, gaps = run.progress
    return counts, np.maximum(gaps, _LEAST_GAP)


def _rows(run: Run) -> str:
    """Each improvement that was logged, and the last evaluation."""
    counts, gaps = _progress(run)
    kept = np.diff(gaps, prepend=np.inf) < 0
    kept[-1] = True
    rows = (
        f"{count:.0f} {gap!r}\n"
        for count, gap in zip(counts[kept], gaps[kept].tolist(), strict=True)
    )
    return "evaluations raw_y\n" + "".join(rows)


def _entry(run: Run) -> dict[str, object]:
    (counts, gaps), record = _progress(run), run.trial.record
    best = {"evals": int(counts[gaps.argmin()]), "y": float(gaps[-1]), "x": record.best_x or []}
    return {"instance": record.instance, "evals": run.evaluations, "best": best}
