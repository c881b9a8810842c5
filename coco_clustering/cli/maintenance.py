"""Regenerating `data/`, for `make optima` and `make baselines`. Not part of the public command."""

from pathlib import Path

import click

from coco_clustering.cli import console, options
from coco_clustering.cli.experiments import carry_out
from coco_clustering.cli.main import main
from coco_clustering.experiments.published import baseline_experiments, paper_experiments
from coco_clustering.files import replace_file, shipped
from coco_clustering.optima.proof import certificates_text, solve
from coco_clustering.problems.specs import SUITE_NAME, ProblemSpec
from coco_clustering.problems.suite_files import optima_text, read_entries
from coco_clustering.reporting.packing import pack_baselines, pack_paper_trials


@click.group()
def maintenance() -> None:
    """Regenerate the files that ship with the package."""


@maintenance.command()
def optima() -> None:
    """Search for the 27 optima from nothing, and prove them."""
    for entry in read_entries(shipped("suites") / f"{SUITE_NAME}.toml")[1]:
        problems, certificates = [], {}
        for k in entry.ks:
            found, certificates[k] = solve(entry.dataset.points, k, seconds=600)
            problems.append(ProblemSpec(entry.dataset, k, found))
            click.echo(f"{problems[-1].title}: {found.value!r} ({found.status})")
        assert entry.certificates is not None
        replace_file(entry.optima, optima_text(problems))
        replace_file(entry.certificates, certificates_text(certificates))


@maintenance.command()
@click.argument("work", type=Path)
@options.jobs
def baselines(work: Path, jobs: int | None) -> int:
    """Run the baselines and the paper's experiment in WORK, resuming, and pack them."""
    shipping, paper = baseline_experiments(work / "baselines"), paper_experiments(work / "paper")
    if failures := carry_out(shipping + paper, jobs):
        return console.fail(" ".join(failures))
    pack_baselines([experiment.folder for experiment in shipping], shipped("data"))
    pack_paper_trials([experiment.folder for experiment in paper], shipped("data"))
    return 0


if __name__ == "__main__":
    main(maintenance)
