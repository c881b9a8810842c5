"""The checksums of a user's solver, as a result folder records them."""

import json

from coco_clustering.files import digest

# One for each of the user's files that the solver has loaded, and one under SOLVER.
Checksums = dict[str, str]

SOLVER = "solver"  # stands for the callable, the function's name or the command
UNKNOWN = "unknown"  # in place of a checksum that could not be had


def differing(one: Checksums, other: Checksums) -> list[str]:
    """Only what both have can be compared: a file may be loaded in some trials and not in all."""
    return sorted(name for name in one.keys() & other.keys() if one[name] != other[name])


def in_doubt(one: Checksums, other: Checksums) -> list[str]:
    """Those that differ, and those that are unknown and so may differ."""
    shared = one.keys() & other.keys()
    return sorted(name for name in shared if one[name] != other[name] or one[name] == UNKNOWN)


def short_version(parts: dict[str, str]) -> str:
    """A `version_to_vouch` for a solver whose user declared none."""
    return digest(json.dumps(parts, sort_keys=True))[:8]
