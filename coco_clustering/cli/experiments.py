"""The commands that run trials: `run` and `paper`."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

import click

from coco_clustering.cli import console, options
from coco_clustering.errors import InputError

if TYPE_CHECKING:
    from coco_clustering.experiments.settings import Experiment


@click.command()
@click.argument("solvers", metavar="SOLVER...", nargs=-1, required=True)
@options.suite
@options.datasets
@options.k
@click.option("--trials", default=15, show_default=True, help="Trials on each problem.")
@click.option(
    "-b", "--budget-multiplier", type=float, help="Evaluations per dimension.  [default: 1000]"
)
@click.option("--max-evaluations", type=float, metavar="N", help="The same budget everywhere.")
@click.option("--stop-at-target/--no-stop-at-target", default=True, help="Stop at a gap of 1e-8.")
@click.option("--restarts/--no-restarts", default=True, help="Restart a solver that returns early.")
@click.option("--seed", default=1, show_default=True)
@options.jobs
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--output", default="exdata", show_default=True, help="Results go to OUTPUT/NAME.")
@click.option("--name", help="The solver's name in folders and reports.")
@click.option(
    "--exec-timeout",
    default=60.0,
    show_default=True,
    help="Seconds that an exec: solver may take between evaluations.",
)
@options.baselines
@click.option("--report/--no-report", default=True, help="Write a report to ppdata.")
def run(
    solvers: tuple[str, ...],
    suite: str,
    datasets: str | None,
    k: str | None,
    trials: int,
    budget_multiplier: float | None,
    max_evaluations: int | None,
    stop_at_target: bool,
    restarts: bool,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
    output: str,
    name: str | None,
    exec_timeout: float,
    baselines: str | None,
    report: bool,
) -> int:
    """Run solvers and report on them. The same command again resumes.

    SOLVER is a name from `list`, scipy:METHOD, module:function, file.py:function or exec:COMMAND.
    """
    from coco_clustering.experiments.runner import plan
    from coco_clustering.experiments.settings import Settings
    from coco_clustering.reporting.baselines import chosen, virtual_best
    from coco_clustering.solvers.loading import load_solver

    if name is not None and len(solvers) > 1:
        raise InputError("--name names one solver. Run the solvers one at a time.")
    settings = Settings.checked(budget_multiplier, max_evaluations, seed, restarts, stop_at_target)
    experiments = [
        plan(load_solver(solver, exec_timeout), settings, suite, datasets, k, trials, output, name)
        for solver in solvers
    ]
    if chosen(baselines) and not any(map(virtual_best, experiments[0].problems)):
        raise InputError("The baselines were run on the built-in suite only. Drop --baselines.")
    failures = carry_out(experiments, jobs, scheduler)
    return _close(experiments, failures, Path("ppdata") if report else None, baselines)


@click.command()
@click.option("--trials", default=50, show_default=True, help="Trials on each problem.")
@options.datasets
@options.k
@options.jobs
@click.option("--output", default="paper", show_default=True, metavar="DIR")
def paper(trials: int, datasets: str | None, k: str | None, jobs: int | None, output: str) -> int:
    """Repeat the experiment of Gallagher (2014), and set its tables beside the paper's."""
    from coco_clustering.experiments.published import paper_experiments

    experiments = paper_experiments(Path(output, "exdata"), datasets, k, trials)
    return _close(experiments, carry_out(experiments, jobs), Path(output), with_paper=True)


def carry_out(
    experiments: Sequence["Experiment"], jobs: int | None, scheduler: str | None = None
) -> list[str]:
    from coco_clustering.experiments import runner

    try:
        return runner.carry_out(experiments, jobs, scheduler)
    except KeyboardInterrupt:
        console.note("\nStopped. Finished trials are kept: run the same command again to resume.")
        raise
    except OSError as error:
        raise InputError(
            f"Cannot write {error.filename or 'the results'}: {error.strerror or error}. "
            "Finished trials are kept; mend that, and run the same command again."
        ) from None


def _close(
    experiments: Sequence["Experiment"],
    failures: list[str],
    output: Path | None,
    baselines: str | None = None,
    with_paper: bool = False,
) -> int:
    """The summary, the failures, the report and the exit status."""
    from coco_clustering.reporting.publish import free_place
    from coco_clustering.reporting.report import prepare, write_report

    header = [
        "Solver",
        "Results",
        "Trials",
        "Failed",
        "Reached f*",
        "Problems solved",
        "Median gap",
    ]
    rows = [_summary(experiment) for experiment in experiments]
    console.table([header, *rows], text_columns=2)
    for message in failures:
        console.note(f"Error: {message}")
    if output is not None and any(row[2] != "0" for row in rows):
        comparison = prepare([experiment.folder for experiment in experiments], baselines)
        page = write_report(comparison, free_place(output), with_paper=with_paper)
        click.echo(f"Report: {page}")
        if with_paper:
            click.echo(f"Beside the paper: {page.with_name('paper.html')}")
    return 1 if failures else 0


def _summary(experiment: "Experiment") -> list[str]:
    from coco_clustering.coco.reader import ResultFolder
    from coco_clustering.problems.specs import FINAL_TARGET
    from coco_clustering.reporting.entrants import marked

    specs = {spec.key: spec for spec in experiment.suite.problems}
    gaps, failed, black_box, tried = [], 0, True, set()
    for record in (trial.record for trial in ResultFolder(experiment.folder).trials()):
        black_box &= record.black_box
        tried.add(record.key)
        if record.status == "complete":
            best_f = float("inf") if record.best_f is None else record.best_f
            gaps.append((record.key, specs[record.key].gap(best_f)))
        else:
            failed += 1
    reached = [key for key, gap in gaps if gap <= FINAL_TARGET]
    return [
        marked(experiment.name, black_box, failed),
        *map(str, (experiment.folder, len(gaps), failed, len(reached))),
        f"{len(set(reached))} of {len(tried)}",
        f"{median(gap for _, gap in gaps):.2g}" if gaps else "-",
    ]
