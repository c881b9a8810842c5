"""Short names that tell solvers apart, by what differs between them and nothing else."""

import ast
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain, combinations, count

from coco_clustering.loading.solver_trials import SolverTrials, recorded_budget
from coco_clustering.logs.checksums import SOLVER, differing
from coco_clustering.logs.parameter_text import with_parameters

Description = Callable[[SolverTrials], list[str]]

_MOST_WORDS = 3


def distinct(
    every_solver: Sequence[SolverTrials], baselines: Sequence[str]
) -> dict[SolverTrials, str]:
    names = {solver: solver.name for solver in every_solver}
    bases = {solver: _swept(solver) for solver in names}
    sweeps = _grouped((base, solver) for solver, base in bases.items() if base is not None)
    for base, solvers in sweeps.items():
        shared = set.intersection(*(set(parameters(s).items()) for s in solvers))
        # A bare name would pass a tuned solver off as the default one, which a baseline is.
        if base not in baselines and all(len(parameters(s)) > len(shared) for s in solvers):
            for solver in solvers:
                own = {key: v for key, v in parameters(solver).items() if (key, v) not in shared}
                names[solver] = with_parameters(base, own)
        for solver, files in _edited_files(solvers).items():
            names[solver] += f" ({', '.join(files)})"
    # A name without a letter says little, as with the folders 001 and 002 of a script's sweep.
    wordless = [solver for solver, name in names.items() if not re.search(r"[^\W\d]", name)]
    _tell_apart(names, wordless, (_settings, _variables))
    for namesakes in _grouped((name, solver) for solver, name in names.items()).values():
        _tell_apart(names, namesakes, (_settings, _variables, _budget, _path_parts, _place, _batch))
    taken: set[str] = set()
    for solver, name in names.items():  # if nothing tells two apart, a number does
        numbered = (f"{name} ({number})" for number in count(2))
        names[solver] = next(each for each in chain([name], numbered) if each not in taken)
        taken.add(names[solver])
    return names


def _edited_files(variants: Sequence[SolverTrials]) -> dict[SolverTrials, list[str]]:
    """Of one solver's variants: the files that were edited between their runs, as "ops.py@3fa2".

    Their parameters are then not all that they differ in.
    """
    if len({str(parameters(solver)) for solver in variants}) < 2:
        return {}
    checksums = {solver: solver.sources[0].record.checksums or {} for solver in variants}
    pairs = combinations(checksums.values(), 2)
    edited = sorted({name for pair in pairs for name in differing(*pair)} - {SOLVER})
    found = {
        solver: [f"{name}@{own[name][:4]}" for name in edited if name in own]
        for solver, own in checksums.items()
    }
    return {solver: files for solver, files in found.items() if files}


def natural(name: str) -> list[tuple[float, str]]:
    """The order in which popsize=8 comes before popsize=16."""
    pairs = re.findall(r"((?<==)-?[\d.]*\d(?:e-?\d+)?|\d+(?:\.\d+)?)?(\D*)", name.casefold())
    return [
        (float(number) if number.count(".") < 2 and number else 0, rest) for number, rest in pairs
    ]


def parameters(solver: SolverTrials) -> dict[str, str]:
    record = solver.sources[0].manifest.experiment
    return record.parameters if record else {}


def _swept(solver: SolverTrials) -> str | None:
    """The solver's own name, if the runner has added all its parameters to that."""
    brackets = with_parameters("", parameters(solver))
    is_default = solver.sources[0].manifest.experiment and solver.name.endswith(brackets)
    return solver.name.removesuffix(brackets) if is_default else None


def _grouped(pairs: Iterable[tuple[str, SolverTrials]]) -> dict[str, list[SolverTrials]]:
    groups = defaultdict(list)
    for key, solver in pairs:
        groups[key].append(solver)
    return groups


def _tell_apart(
    names: dict[SolverTrials, str],
    solvers: Sequence[SolverTrials],
    descriptions: Sequence[Description],
) -> None:
    """Add the words in which they differ, by the first description that tells all of them apart."""
    for describe in descriptions if len(solvers) > 1 else ():
        words = [describe(solver) for solver in solvers]
        shared = set.intersection(*map(set, words))
        own = [[word for word in dict.fromkeys(each) if word not in shared] for each in words]
        if len(set(map(tuple, own))) == len(solvers) and max(map(len, own)) <= _MOST_WORDS:
            for solver, each in zip(solvers, own, strict=True):
                if each:
                    names[solver] += f" ({', '.join(each)})"
            return


def _settings(solver: SolverTrials) -> list[str]:
    source = solver.sources[0]
    record = source.manifest.experiment
    words = [f"{key}={value}" for key, value in parameters(solver).items()]
    if record is not None:
        words += [f"restarts={record.restarts}", f"stop_at_target={record.stop_at_target}"]
        if record.version:
            words.append(f"version {record.version}")
    text = re.sub(r"""["']?\s*[:=]\s*""", "=", f"{source.observer_settings} {source.manifest.info}")
    return words + re.findall(r"""[^\s,;{}()"']+""", text)


def _variables(solver: SolverTrials) -> list[str]:
    """A script's numbers and switches; its texts are mostly folders, and its lists the sweep."""
    found = solver.sources[0].variables
    inner = {k: v for each in found.values() if isinstance(each, dict) for k, v in each.items()}
    return [f"{k}={v}" for k, v in (found | inner).items() if isinstance(v, int | float)]


def _budget(solver: SolverTrials) -> list[str]:
    budget = recorded_budget(solver.sources[0])
    if math.isfinite(budget.total):
        return [f"{budget} evaluations"]
    return [str(budget)] if budget.is_limited else []


def _path_parts(solver: SolverTrials) -> list[str]:
    return [part for part in solver.sources[0].public_home.parts if part != solver.name]


def _place(solver: SolverTrials) -> list[str]:
    return solver.places[:1]


def _batch(solver: SolverTrials) -> list[str]:
    """For solvers whose batches lie in one folder. The first stands for all of its own."""
    first, *others = (source.place.name for source in solver.sources)
    return [f"{first} and {len(others)} more" if others else first]


def swept_parameters(solvers: Sequence[SolverTrials]) -> dict[str, dict[str, object]]:
    """For each parameter that varies between runs of one solver: its value, by solver's name."""
    families = _grouped((_made_by(solver), solver) for solver in solvers if parameters(solver))
    found: dict[str, dict[str, object]] = defaultdict(dict)
    for family in families.values():
        for key in dict.fromkeys(key for solver in family for key in parameters(solver)):
            texts = {s.name: parameters(s)[key] for s in family if key in parameters(s)}
            if len(texts) < len(family) or len(set(texts.values())) > 1:
                found[key] |= {name: _value(text) for name, text in texts.items()}
    return dict(found)


def _made_by(solver: SolverTrials) -> str:
    record = solver.sources[0].manifest.experiment
    return str(record and record.solver_text)


def _value(text: str) -> object:
    """A number or a switch as such, so that a data frame can sort and plot by it."""
    with suppress(ValueError, SyntaxError):
        value = ast.literal_eval(text)
        if isinstance(value, int | float):
            return value
    return text
