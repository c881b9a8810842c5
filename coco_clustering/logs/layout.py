"""The names in a result folder, and the files that describe it. See docs/formats.md."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from coco_clustering.errors import InputError
from coco_clustering.files import digest, replace_file
from coco_clustering.logs import released
from coco_clustering.logs.experiment import ExperimentRecord
from coco_clustering.logs.records import Trial
from coco_clustering.problems.specs import ProblemSpec, SuiteSpec
from coco_clustering.problems.suite_files import read_suite, write_suite
from coco_clustering.version import VERSION

FORMAT = 3  # released.py reads the formats 1 and 2
MANIFEST = "clustering.json"
SUITE_COPY = "suite/suite.toml"
PENDING = "pending"  # complete trials that are not in the COCO files yet
FAILED = "failed"  # failed and interrupted trials, which never enter them
BETTER = "better"  # solutions below f*
TIMING = "timing.csv"  # the only file that differs between equal runs
PLAN = "planned.json"  # there for as long as a run has trials to do
REPLACEMENT = ".overwriting"  # where --overwrite begins the new experiment
PREFIX = "bbobexp"
COCO_VERSION = "2.8.2"  # whose files these are modelled on; cocopp reads the field


@dataclass(frozen=True)
class Manifest:
    """Who made a result folder, and how."""

    name: str | None  # None if the user gave none
    info: str = ""
    experiment: ExperimentRecord | None = None  # None for an observer's folder
    triggers: dict[str, Any] = field(default_factory=dict)  # those that are not the defaults
    libraries: dict[str, str] = field(default_factory=dict)
    package_version: str = VERSION
    format: int = FORMAT

    def write(self, folder: Path) -> None:
        stored = asdict(replace(self, format=FORMAT))
        if self.experiment and self.experiment.checksums:  # trials add to them, in any order
            stored["experiment"]["checksums"] = dict(sorted(self.experiment.checksums.items()))
        replace_file(
            folder / MANIFEST, json.dumps(stored | {"seal": _seal(stored)}, indent=1) + "\n"
        )

    def continued_by(self, later: "Manifest") -> "Manifest":
        """This one, with the versions of a later run added where they differ."""

        def both(old: str, new: str) -> str:
            return " and ".join(dict.fromkeys([*old.split(" and "), new]))

        libraries = {n: both(self.libraries.get(n, v), v) for n, v in later.libraries.items()}
        libraries = self.libraries | libraries
        version = both(self.package_version, later.package_version)
        return replace(self, libraries=libraries, package_version=version)

    def versions_of(self, library: str) -> set[str]:
        """There are several if the folder was resumed after an upgrade."""
        return set(self.libraries[library].split(" and "))

    def libraries_unlike(self, other: "Manifest") -> list[str]:
        """Those that both have used, and never in the same version. Python itself is none."""
        shared = sorted((self.libraries.keys() & other.libraries.keys()) - {"python"})
        return [name for name in shared if not self.versions_of(name) & other.versions_of(name)]

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        try:
            fields = json.loads(path.read_bytes())
            if fields["format"] in (1, 2, FORMAT):
                if fields.pop("seal") != _seal(fields) or not isinstance(
                    fields["name"], str | None
                ):
                    raise ValueError("its settings do not match their seal")
                if (stored := fields["experiment"]) is not None:
                    if fields["format"] < FORMAT:
                        stored = released.upgraded(stored)
                    fields["experiment"] = ExperimentRecord.from_json(stored)
                return cls(**fields)
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise damaged(path, error) from None
        raise InputError(f"{path} has format {fields['format']!r}. Upgrade coco-clustering.")


def _seal(stored: dict[str, Any]) -> str:
    """Of the entries of a manifest that a report's numbers rest on. The name may be edited."""
    return digest(json.dumps([stored["experiment"], stored["triggers"]]))


def damaged(path: Path, cause: object) -> InputError:
    reason = cause.strerror if isinstance(cause, OSError) else cause
    if isinstance(cause, KeyError):
        reason = f"the entry {cause} is missing"
    return InputError(f"{path} is damaged: {reason}. Restore it from a copy, or run again afresh.")


def describe(folder: Path, manifest: Manifest, suite: SuiteSpec) -> None:
    """Make the folder self-contained."""
    write_suite(suite, folder / SUITE_COPY, is_copy=True)
    manifest.write(folder)


def update_classes(folder: Path, suite: SuiteSpec) -> None:
    """Give a resumed folder the classes that its suite has gained or changed. It loses none."""
    classes = {d.name: d.classes for d in suite.datasets if d.classes is not None}
    if not classes:
        return
    copy = read_suite(folder / SUITE_COPY)
    if any(classes.get(d.name, d.classes) != d.classes for d in copy.datasets):
        write_suite(copy.with_classes(classes), folder / SUITE_COPY, is_copy=True)


def data_stem(spec: ProblemSpec) -> str:
    function = spec.dataset.function
    return f"data_f{function}/{PREFIX}_f{function}_DIM{spec.dimension}"


def info_name(spec: ProblemSpec, prefix: str = PREFIX) -> str:
    return f"{prefix}_f{spec.dataset.function}.info"


def info_block(
    spec: ProblemSpec,
    stem: str,
    algorithm: str,
    comment: str = "",
    settings: str = "",
    logger: str | None = None,
) -> str:
    """The three lines that open a block of an `.info` file."""

    def quoted(text: str) -> str:
        # cocopp evaluates these values as Python strings, where a backslash can be an error.
        return " ".join(text.splitlines()).replace("\\", "/")

    suite = spec.dataset.coco_name
    return (
        f"suite = '{suite}', funcId = {spec.dataset.function}, DIM = {spec.dimension}, "
        f"Precision = 1.000e-08, algId = '{quoted(algorithm)}', coco_version = '{COCO_VERSION}', "
        f"logger = '{logger or suite}', data_format = 'bbob-new2', "
        f"settings = '{quoted(settings)}'\n"
        f"% {' '.join(comment.splitlines())}\n{stem}.dat"
    )


def info_entry(spec: ProblemSpec, trial: Trial) -> str:
    """What a trial adds to the last line of its block."""
    record = trial.record
    logged = float(trial.rows["dat"].splitlines()[-1].split()[2])
    gap = logged if record.best_f is None else min(spec.gap(record.best_f), 1e308)
    return f", {record.instance}:{record.evaluations}|{gap:.1e}"
