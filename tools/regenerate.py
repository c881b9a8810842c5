"""Regenerating `data/`, for `make optima` and `make baselines`. It is not installed."""

from pathlib import Path

import click
from packing import pack_baselines, pack_paper_trials

from coco_clustering.cli import console, options
from coco_clustering.cli.experiments import carry_out
from coco_clustering.cli.main import main
from coco_clustering.experiments.paper import paper_experiments
from coco_clustering.experiments.planning import Scope, plan
from coco_clustering.experiments.settings import Experiment, Settings
from coco_clustering.files import replace_file, shipped, shipped_suites
from coco_clustering.optima.proof import certificates_text, solve
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.problems.suite_files import optima_text, read_entries


def baseline_experiments(scope: Scope) -> list[Experiment]:
    """The experiments whose results ship with a suite."""
    shipping = load_suite(scope.suite).baselines
    budgets = shipping.budgets if shipping else {}
    return [plan(name, Settings.checked(budget), scope)[0][0] for name, budget in budgets.items()]


@click.group()
def maintenance() -> None:
    """Regenerate the files that ship with the package, for the named suites or for all."""


@maintenance.command()
@click.argument("suites", nargs=-1)
@click.option("--seconds", default=600.0, help="For each optimum.")
def optima(suites: tuple[str, ...], seconds: float) -> None:
    """Search from nothing for the optima that have no file, and prove them."""
    files = (shipped("suites") / f"{name}.toml" for name in suites or shipped_suites())
    entries = {entry.optima.resolve(): entry for file in files for entry in read_entries(file)[1]}
    for entry in entries.values():  # suites may share them
        if entry.optima.exists():
            continue
        problems, certificates = [], {}
        for k in entry.ks:
            points, criterion = entry.dataset.points, entry.dataset.criterion
            found, certificates[k] = solve(points, k, seconds, criterion=criterion)
            problems.append(ProblemSpec(entry.dataset, k, found))
            click.echo(f"{problems[-1].title}: {found.value!r} ({problems[-1].status})")
        assert entry.certificates is not None
        replace_file(entry.optima, optima_text(problems))
        replace_file(entry.certificates, certificates_text(certificates))


@maintenance.command()
@click.argument("work", type=Path)
@click.argument("suites", nargs=-1)
@options.jobs
def baselines(work: Path, suites: tuple[str, ...], jobs: int | None) -> int:
    """Run the baselines in WORK, resuming, and pack those that have no archive."""
    for name in suites or shipped_suites():
        suite = load_suite(name)
        shipping = suite.baselines
        if shipping is None:
            continue
        experiments = baseline_experiments(Scope(name, None, None, shipping.trials, work / name))
        wanted = [e for e in experiments if not shipping.archive(e.recipe.name).exists()]
        failures = carry_out(wanted, jobs) if wanted else []
        if failures:
            return console.fail(" ".join(failures))
        pack_baselines(suite, {e.recipe.name: e.folder for e in wanted})
    return 0


@maintenance.command()
@click.argument("work", type=Path)
@options.jobs
def paper(work: Path, jobs: int | None) -> int:
    """Run the paper's experiment in WORK, resuming, and keep each trial's final value."""
    experiments = paper_experiments(work / "paper")
    failures = carry_out(experiments, jobs)
    if failures:
        return console.fail(" ".join(failures))
    pack_paper_trials([experiment.folder for experiment in experiments], shipped("data"))
    return 0


if __name__ == "__main__":
    main(maintenance)
