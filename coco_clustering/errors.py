"""The exceptions and the warning that this package raises."""

import warnings
from collections.abc import Iterable


class ClusteringError(Exception):
    """Something that the user can put right. The message names the cause and the fix."""


class InputError(ClusteringError, ValueError):
    """A wrong argument, option or file."""


class OneProcessError(ClusteringError, TypeError):
    """An observed problem or an observer was handed to another process."""


class BudgetExhausted(Exception):
    """The trial is over: its budget is spent or its final target is hit."""


class ClusteringWarning(UserWarning):
    """The work went on, but perhaps not as the user meant."""


def warn(message: str) -> None:
    warnings.warn(message, ClusteringWarning, stacklevel=3)


def unknown(
    kind: str, name: object, known: Iterable[str], advice: str = "", guess: bool = True
) -> InputError:
    """The error for a name that is not among `known`, with the nearest match."""
    from difflib import get_close_matches

    names = list(known)
    near = get_close_matches(str(name), names, n=1)
    hint = f" Did you mean {near[0]!r}?" if near and guess else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from {', '.join(names)}{advice}.")
