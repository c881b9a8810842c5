"""Results of several suites in one comparison.

Two suites may each have a dataset called iris. So every dataset is renamed as it is loaded, to
"clustering/iris" for example, and no later step needs to know about suites. The data frames that
users get have the two parts of the name in columns of their own.
"""

from dataclasses import replace

from coco_clustering.loading.finding import Source
from coco_clustering.problems.specs import Dataset, SuiteSpec


def long_name(suite: str, dataset: str) -> str:
    return f"{suite}/{dataset}"


def own_name(source: Source, dataset: str) -> str:
    """The dataset's name in its own suite."""
    return dataset.removeprefix(f"{source.suite.name}/")


def with_long_names(source: Source) -> Source:
    """The same results, on datasets whose names and titles include their suite."""
    suite = source.suite.name
    trials = []
    for trial in source.trials:
        record = replace(trial.record, dataset=long_name(suite, trial.record.dataset))
        trials.append(replace(trial, record=record))
    planned = {(long_name(suite, name), k): each for (name, k), each in source.planned.items()}
    manifest = source.manifest
    if manifest.experiment is not None and (common := manifest.experiment.common_trial):
        common = common._replace(dataset=long_name(suite, common.dataset))
        manifest = replace(manifest, experiment=replace(manifest.experiment, common_trial=common))
    renamed = _renamed(source.suite)
    return replace(source, manifest=manifest, suite=renamed, trials=trials, planned=planned)


def _renamed(suite: SuiteSpec) -> SuiteSpec:
    datasets: dict[Dataset, Dataset] = {}
    for dataset in suite.datasets:
        name, title = long_name(suite.name, dataset.name), f"{dataset.title} [{suite.name}]"
        datasets[dataset] = replace(dataset, name=name, title=title)
    problems = tuple(replace(spec, dataset=datasets[spec.dataset]) for spec in suite.problems)
    return replace(suite, problems=problems)
