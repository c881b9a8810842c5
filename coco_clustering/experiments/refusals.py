"""Why a run may not go on in a result folder, and the ways on."""

import shlex
from dataclasses import replace
from itertools import count

from coco_clustering.errors import InputError
from coco_clustering.experiments.locks import LOCK
from coco_clustering.experiments.settings import Experiment
from coco_clustering.files import file_name
from coco_clustering.logs import layout, own_files
from coco_clustering.logs.experiment import ExperimentRecord, setting_text
from coco_clustering.logs.parameter_text import public
from coco_clustering.logs.reading import ResultFolder
from coco_clustering.wording import counted, joined

_ELSEWHERE = "Choose another --name or --output."


def require_a_folder_of_run(experiment: Experiment) -> None:
    """These are refused with --overwrite too."""
    folder = experiment.folder
    if experiment.batch and (folder.parent / layout.MANIFEST).exists():
        raise InputError(f"{folder.parent} holds a run without --batch. {_ELSEWHERE}")
    if (folder / layout.MANIFEST).exists():
        if layout.Manifest.read(folder).experiment is None:
            raise InputError(f"{folder} was written by an Observer, not by `run`. {_ELSEWHERE}")
        return
    if any(folder.glob(f"batch*of*/{layout.MANIFEST}")):
        raise InputError(f"{folder} holds the batches of a run with --batch. {_ELSEWHERE}")
    is_new = not folder.is_file() and not any(folder.glob("*"))
    was_stopped_at_its_start = (folder / LOCK).exists() and not own_files.has_complete_trials(
        folder
    )
    if not (is_new or was_stopped_at_its_start):
        raise InputError(f"{folder} exists and was not made by `run`. {_ELSEWHERE}")


def require_settings(experiment: Experiment, now: ExperimentRecord, folder: ResultFolder) -> None:
    # Up to version 0.4, parameters were recorded with their absolute paths.
    before = replace(folder.record, parameters=public(folder.record.parameters))
    theirs, ours = (record.settings | {"seed": record.seed} for record in (before, now))
    found = [
        f"{key.replace('_', ' ')} {setting_text(theirs[key])} (now {setting_text(ours[key])})"
        for key in ours
        if theirs[key] != ours[key]
    ]
    if folder.manifest.name != experiment.recipe.name:
        found.append(f"the name {folder.manifest.name!r}")
    if difference := folder.suite.difference(experiment.suite):
        found.append(difference)
    if found:
        raise _refusal(experiment, f"results with {'; '.join(found)}.")


def require_declared_solver(
    experiment: Experiment, now: ExperimentRecord, before: ExperimentRecord
) -> None:
    """By a version, or by the name and revision of a built-in solver."""
    if now.version == before.version_to_vouch:
        return
    if before.version is not None or now.version is not None:
        raise _refusal(experiment, "results of another version of the solver.", _vouching(before))
    if before.built_in != now.built_in:
        theirs, ours = (record.built_in or "one of your own" for record in (before, now))
        raise _refusal(experiment, f"results of a different solver ({theirs}; now {ours}).")


def changed_under_no_replay(
    experiment: Experiment, before: ExperimentRecord, changed: list[str]
) -> InputError:
    what = f"results that --no-replay cannot keep, because {joined(changed)}."
    checking = "leave out --no-replay, so that they are played again and compared"
    return _refusal(experiment, what, checking, _vouching(before))


def not_replayed(
    experiment: Experiment,
    before: ExperimentRecord,
    difference: str,
    changed: list[str],
    has_failed: bool,
) -> InputError:
    what = f"results that this solver does not give. {difference}"
    if changed:
        return _refusal(
            experiment, f"{what} Since they were made, {joined(changed)}.", _vouching(before)
        )
    going_on = "go on with --no-replay (replay=False), if no file or setting has changed"
    if has_failed:
        return _refusal(experiment, what, "mend the cause of that failure, and run again", going_on)
    causes = (
        "Its code is as recorded, so the cause is a file or setting that it reads, another "
        "processor, or random numbers that do not come from `rng`. To seed a library from `rng`, "
        "give it seed=int(rng.integers(1, 2**31))."
    )
    return _refusal(experiment, f"{what} {causes}", going_on)


def replaying_all(experiment: Experiment, before: ExperimentRecord, trials: int) -> str:
    """That can take as long as the run did, so say how to spare it."""
    return (
        f"Playing the {counted(trials, 'finished trial')} in {experiment.folder} again, to check "
        f"that they are this solver's. To spare that, {_vouching(before)}."
    )


def _vouching(before: ExperimentRecord) -> str:
    version = before.version_to_vouch
    return f"say that it is the same solver with --version {shlex.quote(version)} ({version=})"


def _refusal(experiment: Experiment, what: str, *ways_to_go_on: str) -> InputError:
    name = _free_name(experiment)
    ways = [
        *ways_to_go_on,
        f"keep both with --name {shlex.quote(name)} ({name=}) or another --output",
        "discard the old results with --overwrite (overwrite=True)",
    ]
    return InputError(f"{experiment.folder} holds {what} You can {'; or '.join(ways)}.")


def _free_name(experiment: Experiment) -> str:
    output = experiment.folder.parent.parent if experiment.batch else experiment.folder.parent
    taken = {path.name.partition("[")[0] for path in output.iterdir()}
    stem = experiment.recipe.name.partition("[")[0]
    names = (f"{stem}-{number}" for number in count(2))
    return next(name for name in names if file_name(name) not in taken)
