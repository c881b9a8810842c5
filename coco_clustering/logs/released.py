"""What result folders of the formats 1 and 2 recorded of their solver.

Those formats have no common trial and no `--no-replay`. Their folders were one solver if what they
recorded was equal, and that still holds for them.
"""

from dataclasses import dataclass
from typing import Any

from coco_clustering.logs.checksums import UNKNOWN, Checksums, differing, short_version


@dataclass(frozen=True)
class Released:
    # Versions up to 0.4 recorded these in place of checksums, by the revision of their method.
    fingerprints: dict[str, dict[str, str]]
    # The checksums with which its job array began. A harmless edit does not change them.
    first_checksums: Checksums | None

    def has_the_fingerprints_of(self, other: "Released", are_batches: bool) -> bool:
        """What is unknown may differ, unless both are shares of a job array."""
        revisions = self.fingerprints.keys() & other.fingerprints.keys()
        if not revisions:
            return False
        latest = max(revisions, key=int)
        mine, theirs = self.fingerprints[latest], other.fingerprints[latest]
        return mine == theirs and (are_batches or UNKNOWN not in mine.values())


def had_equal_checksums(one: Checksums | None, other: Checksums | None, are_batches: bool) -> bool:
    if one is None or other is None or differing(one, other):
        return False
    return are_batches or UNKNOWN not in one.values()


def upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """The record of an experiment of format 1 or 2, with the entries of today."""
    if "solver" in stored:
        stored = stored | _from_format_1(stored)
    first_checksums = stored.get("array_checksums") or stored.get("checksums")
    released = {"fingerprints": stored["fingerprints"], "first_checksums": first_checksums}
    return stored | {"released": released}


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """The entries of format 2 for what versions up to 0.4 had under "solver"."""
    first = stored["solver"]
    version, built_in = first.get("given version"), first.get("built-in")
    entries = {"version": version, "built_in": built_in, "fingerprints": {}}
    entries["version_to_vouch"] = version or short_version(first)
    if built_in is not None:
        entries["solver_text"] = built_in.rpartition(", revision")[0]
    elif version is None:
        found = {"1": first, "2": stored.get("fingerprint"), **stored.get("later_fingerprints", {})}
        entries["fingerprints"] = {n: parts for n, parts in found.items() if parts is not None}
    return entries
