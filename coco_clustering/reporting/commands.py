"""Commands with which a reader can repeat a run. We never run them."""

import math
import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from coco_clustering.files import file_name, shipped_suites
from coco_clustering.loading import baselines
from coco_clustering.loading.across_suites import own_name
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.finding import Source
from coco_clustering.loading.naming import natural
from coco_clustering.loading.solver_trials import SolverTrials, configuration
from coco_clustering.loading.targets import STANDARD
from coco_clustering.logs.experiment import ExperimentRecord
from coco_clustering.logs.layout import SUITE_COPY
from coco_clustering.logs.parameter_text import with_parameters
from coco_clustering.privacy import public_text
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.specs import Key
from coco_clustering.reporting.tables import bare_names
from coco_clustering.wording import ranges

_OUTPUT = "repeated"


@dataclass(frozen=True)
class Repeat:
    command: str  # or Python call
    remark: str  # on where to run it, and what it needs


def how_to_repeat(solver: SolverTrials, has_the_folder: bool = True) -> list[Repeat]:
    """Nothing for an observer's folder, or for a user's solver in a folder of version 0.2.

    The reader of an article does not have the result folder, with its copies of suite and source.
    """
    runs = defaultdict(list)  # the batches of one run are repeated together
    for source in solver.sources:
        record = source.manifest.experiment
        if record is not None and record.solver_text is not None:
            runs[source.suite.name, record.solver_text, record.seed, configuration(source)].append(
                source
            )
    repeats = []
    for number, sources in enumerate(runs.values(), 1):
        # Runs with one name and other seeds or settings cannot share a folder.
        output = f"{_OUTPUT}{number}" if len(runs) > 1 else _OUTPUT
        repeats += _repeats(sources, output, has_the_folder)
    return repeats


def whole_experiment(comparison: Comparison, options: Sequence[str]) -> list[str]:
    """For the reader of an article: the commands that make the suites, the trials and the report.

    `options` are those of the report that the comparison does not know. There is no command for
    the report if a solver has none.
    """
    ran = [s for s in comparison.loaded if s.baseline is None or not baselines.is_shipped(s)]
    suites = [source.suite.command for solver in ran for source in solver.sources]
    runs = {s: [each.command for each in how_to_repeat(s, has_the_folder=False)] for s in ran}
    commands = [*filter(None, suites), *(command for each in runs.values() for command in each)]
    if all(runs.values()):
        outputs = re.findall(rf"output[ =]'?({_OUTPUT}\d*)", " ".join(commands))
        words = [*dict.fromkeys(outputs), *_choices_of_a_report(comparison, bool(ran)), *options]
        commands.append(shlex.join(["coco-clustering", "report", *words]))
    return list(dict.fromkeys(commands))


def _choices_of_a_report(comparison: Comparison, has_folders: bool) -> list[str]:
    words = []
    if shipped := [solver.baseline for solver in comparison.loaded if solver.baseline]:
        words += ["--baselines", ",".join(shipped)]
    if not has_folders:
        words += ["--suite", ",".join(comparison.suite_names)]
    if comparison.origins:
        words.append("--across-suites")
    for solver in (solver for solver in comparison.loaded if solver.is_relabelled):
        recorded = [solver.baseline or source.manifest.name for source in solver.sources]
        for name in dict.fromkeys(recorded):
            words += ["--label", f"{name}={solver.name}"]
    # The order of the solvers gives them their colours and columns.
    in_order = [solver.baseline or solver.name for solver in comparison.loaded]
    if in_order != [*sorted(set(in_order) - set(shipped), key=natural), *shipped]:
        words += ["--solvers", ",".join(bare_names(comparison.loaded).values())]
    if comparison.keys is not None:
        words += ["--datasets", ",".join(dict.fromkeys(name for name, _ in comparison.keys))]
        words += ["--k", ranges(k for _, k in comparison.keys)]
    if comparison.targets != STANDARD:
        words += ["--targets", ",".join(map(repr, comparison.targets))]
    if cut := comparison.cut:
        if math.isfinite(cut.multiplier):
            words += ["--budget-multiplier", repr(cut.multiplier).removesuffix(".0")]
        if math.isfinite(cut.total):
            words += ["--max-evaluations", str(int(cut.total))]
    return words


def _repeats(sources: Sequence[Source], output: str, has_the_folder: bool) -> list[Repeat]:
    first, record = sources[0], sources[0].manifest.experiment
    assert record is not None and record.solver_text is not None
    text, is_callable, suite = record.called, record.is_callable, _shipped_name(first)
    if not has_the_folder:
        choices = {"suite": suite or f"{file_name(first.suite.name)}.toml", "output": output}
    elif record.kept_solver is not None:
        text, is_callable = record.kept_solver, False
        choices = {"suite": suite or SUITE_COPY, "output": f"../{output}"}
    else:
        choices = {"suite": suite or (first.public_place / SUITE_COPY).as_posix(), "output": output}
    if first.manifest.name != _default_name(text, record):
        choices["name"] = str(first.manifest.name)
    text, remark = public_text(text), public_text(_remark(record, first))  # older folders' paths
    return [
        Repeat(record.invocation(text, is_callable, scope | choices), remark)
        for scope in _scopes(sources)
    ]


def _remark(record: ExperimentRecord, source: Source) -> str:
    if record.kept_solver is not None:
        folder = source.public_place
        return f"Read the code in source/ first. Then run this inside the folder {folder}."
    if record.is_built_in:
        return ""
    if not record.is_callable:
        return "It needs the solver's own files, which --keep-source would have kept."
    home = str(record.solver_text).rpartition(":")[0]
    if record.made_as:
        return f"First make solver as the run did. It was {record.made_as}, from {home}."
    return f"{record.called} is from {home}."


def _shipped_name(source: Source) -> str | None:
    """Of its suite, unless that is a user's own."""
    name = source.suite.name
    if name not in shipped_suites():
        return None
    shipped = {spec.dataset.sha256 for spec in load_suite(name).problems}
    return name if {spec.dataset.sha256 for spec in source.suite.problems} == shipped else None


def _default_name(text: str, record: ExperimentRecord) -> str | None:
    if text.startswith("exec:") or record.made_as:
        return None
    name = text if record.is_built_in else text.rpartition(":")[2]
    return with_parameters(name, record.parameters)


def _scopes(sources: Sequence[Source]) -> list[dict[str, str]]:
    """Choices of datasets, k and instances that together give exactly these folders' trials."""
    instances: dict[Key, set[int]] = defaultdict(set)
    for source in sources:
        for trial in source.trials:
            instances[trial.record.key].add(trial.record.instance)
        for key, planned in source.planned.items():
            instances[key].update(planned)
    is_whole_suite = len(instances) == len(sources[0].suite.problems)
    is_even = len(set(map(frozenset, instances.values()))) == 1
    ks = defaultdict(list)
    for spec in sources[0].suite.problems:
        if spec.key in instances:
            dataset = own_name(sources[0], spec.dataset.name)
            ks[dataset, ranges(instances[spec.key])].append(spec.k)
    datasets = defaultdict(list)
    for (dataset, instances_text), each in ks.items():
        # On the whole suite, one command serves datasets that have different values of k.
        k_text = ranges(k for _, k in instances) if is_whole_suite and is_even else ranges(each)
        datasets[k_text, instances_text].append(dataset)
    return [
        {"datasets": ",".join(names), "k": k_text, "instances": instances_text}
        for (k_text, instances_text), names in datasets.items()
    ]
