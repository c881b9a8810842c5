"""Reading a result folder back, with every trial checked against its checksums."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from coco_clustering.arguments import numbers
from coco_clustering.errors import InputError, warn
from coco_clustering.files import digest, shipped_suites
from coco_clustering.logs import layout, open_trials, own_files
from coco_clustering.logs.experiment import ExperimentRecord
from coco_clustering.logs.records import READ_KINDS, Trial, parse_line
from coco_clustering.problems.catalogue import with_shipped_classes
from coco_clustering.problems.specs import Key, SuiteSpec
from coco_clustering.problems.suite_files import read_suite

_INFO_LINE = re.compile(r"^(data_f\d+/[\w-]+)\.dat((?:, \d+:\d+\|[-+.e\d]+)*)", re.MULTILINE)


class ResultFolder:
    def __init__(self, path: Path) -> None:
        open_trials.require_none_in(path)
        if (path / layout.REPLACEMENT / layout.MANIFEST).exists():
            path /= layout.REPLACEMENT  # an overwrite was stopped; see experiments/overwriting.py
        self.path = path
        self.manifest = layout.Manifest.read(path)
        self.suite: SuiteSpec = with_shipped_classes(read_suite(path / layout.SUITE_COPY))

    @property
    def record(self) -> ExperimentRecord:
        """Only a folder of `run` has one."""
        assert self.manifest.experiment is not None
        return self.manifest.experiment

    def trials(self) -> Iterator[Trial]:
        """Every trial once, with its `.dat` and `.tdat` rows. Safe while a run is writing.

        An observer's complete trials on one problem come in the order in which they ended.
        """
        seconds = self._seconds()
        return (replace(t, seconds=seconds.get(t.record.identity)) for t in self._untimed())

    def planned(self) -> dict[Key, list[int]]:
        """For each problem of a run that has not ended, the instances that it is to get."""
        path, plan = self.path / layout.PLAN, {}
        try:
            for dataset, k, given in json.loads(path.read_bytes()):
                # Up to version 0.2, this was the number of trials.
                text = given if isinstance(given, str) else f"1-{given}"
                plan[dataset, k] = numbers(text, "the instances")
            return plan
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError) as error:
            raise layout.damaged(path, error) from None

    def observer_settings(self) -> str:
        """An observer's option `settings`, which only COCO's own files hold."""
        found = (re.findall(r"settings = '(.*)'$", text, re.M) for _, text in self._infos())
        return ", ".join(sorted({settings for each in found for settings in each}))

    def _seconds(self) -> dict[str, float]:
        """A line that a kill has torn is passed over; of a trial made twice, the last counts."""
        path = self.path / layout.TIMING
        text = path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
        return {trial: float(s) for trial, s in re.findall(r"(?m)^(\w+),(\d+\.\d{6})$", text)}

    def _infos(self) -> Iterator[tuple[Path, str]]:
        # An observer's option `prefix` changes the start of their names.
        pattern = own_files.INFOS if self.manifest.experiment else r"[^./][^/]*_f\d+\.info"
        for path in own_files.find(self.path, pattern):
            with suppress(FileNotFoundError):  # a run is reordering its only block
                yield path, path.read_text(encoding="utf-8", errors="replace")

    def _untimed(self) -> Iterator[Trial]:
        # The order of reading is the reverse of the order of writing.
        apart = {t.record.identity: t for t in read_apart(self.path, own_files.FAILED)}
        apart |= {t.record.identity: t for t in read_apart(self.path, own_files.PENDING)}
        being_filed = {t.record.key for t in apart.values() if t.record.status == "complete"}
        listed = self._listed()
        records = own_files.find(self.path, own_files.RECORDS)
        on_disk = {f"{path.parent.name}/{path.stem}" for path in records}
        for stem in sorted(on_disk | set(listed), key=_order_of_writing):
            trials = read_block(self.path, stem, READ_KINDS)
            if len(trials) < listed.get(stem, 0):
                cause = f"it has {len(trials)} of the {listed[stem]} trials in the .info file"
                raise layout.damaged(self.path / f"{stem}.jsonl", cause)
            unlisted = trials[listed.get(stem, 0) :]
            if unlisted and unlisted[0].record.key not in being_filed:
                function = stem.partition("/")[0].removeprefix("data")
                info = next(self.path.glob(f"*{function}.info"), f"{layout.PREFIX}{function}.info")
                warn(
                    f"{self.path / Path(info).name} is damaged or was cut short: it lacks "
                    f"{len(unlisted)} trial(s) of {stem}.dat. They are whole, and are counted."
                )
            for trial in trials:
                apart.pop(trial.record.identity, None)
                yield trial
        yield from apart.values()

    def _listed(self) -> dict[str, int]:
        """How many trials the `.info` files list for each data file."""
        listed: dict[str, int] = {}
        for path, text in self._infos():
            check_suite(path, text, self.suite.coco_name)
            listed |= {stem: entries.count(",") for stem, entries in _INFO_LINE.findall(text)}
        return listed


def _order_of_writing(stem: str) -> tuple[str, int, str]:
    """A problem's data files end in DIM4, DIM4-0001, …, DIM4-9999, DIM4-10000."""
    problem, _, number = stem.partition("-")
    return problem, len(number), number


def check_suite(info: Path, text: str, *ours: str) -> None:
    """Refuse the logs of COCO's own suites."""
    for suite in re.findall(r"^suite = '([^']*)'", text, re.MULTILINE):
        if suite not in (ours or shipped_suites()):
            raise InputError(
                f"{info} holds results on the suite {suite!r}, which cannot be mixed with "
                "clustering results in one report. Report on each suite separately."
            )


def read_apart(folder: Path, pattern: str) -> Iterator[Trial]:
    """The pending or the failed trials, which have a file each."""
    for path in own_files.find(folder, pattern):
        with suppress(FileNotFoundError):  # a run has just moved it into the COCO files
            yield read_trial(path)


def read_trial(path: Path) -> Trial:
    try:
        return Trial(*parse_line(path.read_text(encoding="utf-8-sig"), "rows"))
    except ValueError as error:
        raise layout.damaged(path, error) from None


def read_block(folder: Path, stem: str, kinds: Sequence[str]) -> list[Trial]:
    """The trials that one record file lists, with their rows of these kinds."""
    path = folder / f"{stem}.jsonl"
    try:
        *lines, tail = path.read_text(encoding="utf-8-sig").split("\n")
        records = [parse_line(line, "checksums") for line in lines if line.strip()]
        with suppress(ValueError):  # torn by a kill, unless only the final newline is missing
            records.append(parse_line(tail, "checksums"))
        rows: list[dict[str, str]] = [{} for _ in records]
        for kind in kinds:
            path = folder / f"{stem}.{kind}"
            text = path.read_text(encoding="utf-8-sig")
            parts = (part.rstrip() + "\n" for part in re.split(r"(?m)^(?=%)", text))
            found = {digest(part): part for part in parts}
            for (record, checksums), texts in zip(records, rows, strict=True):
                if checksums[kind] not in found:
                    raise ValueError(f"the rows of instance {record.instance} are lost or altered")
                texts[kind] = found[checksums[kind]]
    except (OSError, ValueError) as error:
        raise layout.damaged(path, error) from None
    return [Trial(record, texts) for (record, _), texts in zip(records, rows, strict=True)]
