"""The commands that run trials: `run` and `paper`."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from coco_clustering import defaults
from coco_clustering.cli import console, options
from coco_clustering.errors import InputError
from coco_clustering.files import file_name
from coco_clustering.wording import number

if TYPE_CHECKING:
    from coco_clustering.experiments.settings import Experiment

trials_help = "Trials on each problem."


def _batch(
    context: click.Context, option: click.Option, text: str | None
) -> tuple[int, int] | None:
    if text is None:
        return None
    number, _, batches = text.partition("/")
    if not (number.strip().isdecimal() and batches.strip().isdecimal()):
        raise InputError(f"Cannot read the batch {text!r}. Write the third of 20 as 3/20.")
    return int(number), int(batches)


@click.command()
@click.argument("solvers", metavar="SOLVER...", nargs=-1, required=True)
@options.suite
@options.datasets
@options.k
@click.option("--trials", default=defaults.TRIALS, show_default=True, help=trials_help)
@click.option("--instances", metavar="1-5,9", help="These instances, in place of 1 to --trials.")
@click.option(
    "-b",
    "--budget-multiplier",
    type=float,
    help=f"Evaluations per dimension.  [default: {defaults.BUDGET_MULTIPLIER}]",
)
@click.option("--max-evaluations", type=float, metavar="N", help="The same budget everywhere.")
@click.option("--stop-at-target/--no-stop-at-target", default=True, help="Stop at a gap of 1e-8.")
@click.option("--restarts/--no-restarts", default=True, help="Restart a solver that returns early.")
@click.option("--seed", default=defaults.SEED, show_default=True)
@options.jobs
@click.option("--scheduler", metavar="ADDRESS|FILE", help="Run on this Dask cluster.")
@click.option(
    "--batch",
    metavar="3/20",
    callback=_batch,
    help="Run one share of the trials, as a task of a job array. It writes no report.",
)
@click.option("--keep-source", is_flag=True, help="Copy the solver's files into the results.")
@click.option(
    "--overwrite", is_flag=True, help="Start a folder again if it has another solver or settings."
)
@click.option(
    "--replay/--no-replay",
    default=True,
    help="Check a resume by playing trials again. --no-replay is your word that no file or "
    "setting of the solver has changed.",
)
@click.option(
    "--output", default=defaults.RESULTS, show_default=True, help="Results go to OUTPUT/NAME."
)
@click.option("--name", help="The solver's name in folders and reports.")
@click.option("--version", help="Your word for which solver this is, in place of any check.")
@click.option(
    "--exec-timeout",
    default=defaults.EXEC_TIMEOUT,
    show_default=True,
    help="Seconds that an exec: solver may take between evaluations.",
)
@click.option("--trial-timeout", type=float, metavar="SECONDS", help="Fail a trial after so long.")
@options.baselines
@click.option("--report/--no-report", default=True, help=f"Write a report to {defaults.REPORT}.")
@options.pdf
def run(
    solvers: tuple[str, ...],
    suite: str,
    datasets: str | None,
    k: str | None,
    trials: int,
    instances: str | None,
    jobs: int | None,
    scheduler: str | None,
    batch: tuple[int, int] | None,
    keep_source: bool,
    overwrite: bool,
    replay: bool,
    output: str,
    name: str | None,
    version: str | None,
    exec_timeout: float,
    trial_timeout: float | None,
    baselines: str | None,
    report: bool,
    pdf: bool,
    **settings: Any,
) -> int:
    """Run solvers and report on them. The same command again resumes.

    SOLVER is a name from `list`, scipy:METHOD, module:function, file.py:function or exec:COMMAND.
    Parameters follow in brackets, and a list is a sweep: "cma[popsize=[8,16],sigma=0.1]".
    """
    from coco_clustering.experiments.planning import Scope, plan
    from coco_clustering.experiments.settings import Settings

    if name is not None and len(solvers) > 1:
        raise InputError("--name names one solver. Run the solvers one at a time.")
    del sys.argv[
        1:
    ]  # a solver's file may parse the command line, and these options are not its own
    checked = Settings.checked(**settings)
    scope = Scope(
        suite, datasets, k, trials, output, instances, batch, keep_source, overwrite, replay
    )
    plans = [plan(solver, checked, scope, None, name, version, exec_timeout) for solver in solvers]
    experiments = [experiment for planned, _ in plans for experiment in planned]
    earlier = _own_baselines(baselines, experiments, output)
    failures = carry_out(experiments, jobs, scheduler, trial_timeout)
    if batch is not None:
        for message in failures:
            console.note(f"Error: {message}")
        click.echo(
            f"Batch {batch[0]} of {batch[1]} has ended. When all have, run: "
            f"{shlex.join(['coco-clustering', 'report', output])}"
        )
        return 1 if failures else 0
    place = Path(defaults.REPORT) if report else None
    return _close(experiments, failures, place, pdf, baselines, suite, earlier)


def _own_baselines(
    given: str | None, experiments: Sequence["Experiment"], output: str
) -> list[Path]:
    """The folders of the user's earlier runs that stand in for baselines which the suite lacks.

    Call it before any trial, so that the report cannot fail for want of them.
    """
    from coco_clustering.loading import baselines

    suite = experiments[0].suite
    owner = baselines.owner_of(suite, experiments[0].problems or suite.problems)
    covered = [*baselines.known(owner), *(experiment.recipe.name for experiment in experiments)]
    lacking = [name for name in baselines.chosen([owner], given) if name not in covered]
    for name in lacking:
        if not Path(output, file_name(name)).exists():
            raise baselines.missing(owner, name)
    return [Path(output, file_name(name)) for name in lacking]


@click.command()
@click.option("--trials", default=defaults.PAPER_TRIALS, show_default=True, help=trials_help)
@options.datasets
@options.k
@options.jobs
@click.option("--output", default="paper", show_default=True, metavar="DIR")
@options.pdf
def paper(
    trials: int, datasets: str | None, k: str | None, jobs: int | None, output: str, pdf: bool
) -> int:
    """Repeat the experiment of Gallagher (2014), and set its tables beside the paper's."""
    from coco_clustering.experiments.paper import paper_experiments

    experiments = paper_experiments(Path(output, defaults.RESULTS), datasets, k, trials)
    return _close(experiments, carry_out(experiments, jobs), Path(output), pdf)


def carry_out(
    experiments: Sequence["Experiment"],
    jobs: int | None,
    scheduler: str | None = None,
    trial_timeout: float | None = None,
) -> list[str]:
    from coco_clustering.experiments import runner

    try:
        return runner.carry_out(experiments, jobs, scheduler, None, trial_timeout)
    except KeyboardInterrupt as interrupt:
        console.note("\nStopped. Finished trials are kept: run the same command again to resume.")
        for line in getattr(interrupt, "__notes__", ()):
            console.note(f"{line} If one hangs, --trial-timeout SECONDS fails it alone.")
        raise
    except OSError as error:
        raise InputError(
            f"Cannot write {error.filename or 'the results'}: {error.strerror or error}. "
            "Finished trials are kept; mend that, and run the same command again."
        ) from None


@console.rarely_collecting_garbage()
def _close(
    experiments: Sequence["Experiment"],
    failures: list[str],
    output: Path | None,
    pdf: bool,
    baselines: str | None = None,
    suite: str | None = None,
    of_baselines: Sequence[Path] = (),
) -> int:
    """The summary, the failures, the report and the exit status."""
    from coco_clustering.analysis.final_values import summary_frame
    from coco_clustering.loading.load import load

    folders = [*(experiment.folder for experiment in experiments), *of_baselines]
    comparison = load(folders, baselines if output else None, suite)
    ran = {experiment.folder for experiment in experiments}
    own = [s.name for s in comparison.loaded if any(each.place in ran for each in s.sources)]
    summary = summary_frame(comparison.select(own))
    header = [
        "Solver",
        "Results",
        "Trials",
        "Failed",
        "Reached f*",
        "Problems solved",
        "Median gap",
    ]
    rows = [
        [*map(str, counts), f"{solved} of {problems}", number(gap, 2)]
        for *counts, solved, problems, gap in summary.itertuples(index=False)
    ]
    console.table([header, *rows], text_columns=2)
    for message in failures:
        console.note(f"Error: {message}")
    if output is not None and summary["trials"].any():
        from coco_clustering.reporting.output_folder import free_place
        from coco_clustering.reporting.report import report
        from coco_clustering.reporting.results import Results, verdict_of

        results = Results(comparison)
        page = report(results, output=free_place(output, may_renew_an_article=pdf), pdf=pdf)
        console.paragraphs(verdict_of(results))
        click.echo(f"Report: {page}")
        if page.with_name("paper.html").exists():
            click.echo(f"Beside the paper: {page.with_name('paper.html')}")
    return 1 if failures else 0
