"""Short names that tell solvers apart, by what differs between them and nothing else."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from coco_clustering.logs.layout import VERSION_PART, with_parameters
from coco_clustering.results.solver_trials import SolverTrials
from coco_clustering.wording import per_dimension

Description = Callable[[SolverTrials], list[str]]

_MOST_WORDS = 3


def distinct(
    kin: Sequence[Sequence[SolverTrials]], baselines: Sequence[str]
) -> dict[SolverTrials, str]:
    """`kin` holds the sets of solvers whose names differ in at most a number."""
    names = {solver: solver.name for relatives in kin for solver in relatives}
    sweeps = _grouped((base, s) for s in names if (base := _swept(s)) is not None)
    for base, solvers in sweeps.items():
        shared = set.intersection(*(set(parameters(s).items()) for s in solvers))
        # A bare name would pass a tuned solver off as the default one, which a baseline is.
        if base not in baselines and all(len(parameters(s)) > len(shared) for s in solvers):
            for solver in solvers:
                own = {key: v for key, v in parameters(solver).items() if (key, v) not in shared}
                names[solver] = with_parameters(base, own)
    for relatives in kin:  # such as the folders 001 and 002 of a script's sweep
        if not any(re.search(r"[^\W\d]", names[solver]) for solver in relatives):
            _tell_apart(names, relatives, (_settings, _variables))
    for namesakes in _grouped((name, solver) for solver, name in names.items()).values():
        _tell_apart(names, namesakes, (_settings, _variables, _budget, _path_parts, _place))
    return names


def natural(name: str) -> list[tuple[float, str]]:
    """The order in which popsize=8 comes before popsize=16."""
    pairs = re.findall(r"((?<==)-?[\d.]*\d(?:e-?\d+)?|\d+(?:\.\d+)?)?(\D*)", name.casefold())
    return [
        (float(number) if number.count(".") < 2 and number else 0, rest) for number, rest in pairs
    ]


def parameters(solver: SolverTrials) -> dict[str, str]:
    return dict((solver.sources[0].manifest.experiment or {}).get("parameters", {}))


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
        own = [[word for word in each if word not in shared] for each in words]
        if len(set(map(tuple, own))) == len(solvers) and max(map(len, own)) <= _MOST_WORDS:
            for solver, each in zip(solvers, own, strict=True):
                names[solver] += f" ({', '.join(each)})" * bool(each)
            return


def _settings(solver: SolverTrials) -> list[str]:
    source = solver.sources[0]
    recorded = dict(source.manifest.experiment or {})
    words = [f"{key}={value}" for key, value in parameters(solver).items()]
    words += [f"{key}={recorded[key]}" for key in ("restarts", "stop_at_target") if recorded]
    if version := recorded.get("solver", {}).get(VERSION_PART):
        words.append(f"version {version}")
    text = re.sub(r"""["']?\s*[:=]\s*""", "=", f"{source.observer_settings} {source.manifest.info}")
    return words + re.findall(r"""[^\s,;{}()"']+""", text)


def _variables(solver: SolverTrials) -> list[str]:
    """A script's numbers and switches; its texts are mostly folders, and its lists the sweep."""
    found = solver.sources[0].variables
    inner = {k: v for each in found.values() if isinstance(each, dict) for k, v in each.items()}
    return [f"{k}={v}" for k, v in (found | inner).items() if isinstance(v, int | float)]


def _budget(solver: SolverTrials) -> list[str]:
    total = (solver.sources[0].manifest.experiment or {}).get("max_evaluations")
    if total or solver.sources[0].manifest.experiment:
        return [f"{total:,} evaluations" if total else f"{per_dimension(solver.budget)}"]
    return []


def _path_parts(solver: SolverTrials) -> list[str]:
    return [part for part in solver.sources[0].place.parts if part != solver.name]


def _place(solver: SolverTrials) -> list[str]:
    return solver.places[:1]
