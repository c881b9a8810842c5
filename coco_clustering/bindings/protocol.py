"""What coco.c and the Python process say to each other. connection.c is the other side.

Python begins with a greeting that names its edition of the package. The greeting must keep its
form in every version, so that files of any age can tell that they do not fit.

After that, the program sends requests: a header, and then a payload of any size. Python replies to
each, except to those in `UNANSWERED`. A reply is a series of fields: an error message, warnings,
and then the results. Both sides are on one machine, so numbers have its byte order.
"""

import struct
from collections.abc import Iterable
from enum import IntEnum, auto
from typing import NamedTuple

GREETING_SIZE = 64
HEADER = struct.Struct("=5QdQ")  # the members of `Request`, with the payload's size for the payload


class Kind(IntEnum):
    """What a request asks for. In C, these are the constants `KIND_NEW_SUITE` and so on."""

    NEW_SUITE = auto()
    NEW_OBSERVER = auto()
    FORGET = auto()
    # To a suite.
    PROBLEM_AT = auto()
    PROBLEM_WITH = auto()
    FUNCTION_AT = auto()
    DIMENSION_AT = auto()
    INSTANCE_AT = auto()
    ENCODE = auto()
    DECODE = auto()
    # To a problem. The first number is always its count of evaluations.
    OBSERVE = auto()
    STOP_OBSERVING = auto()
    END_LOGS = auto()
    EVALUATED = auto()
    RECOMMEND = auto()
    RESTART = auto()
    REVEAL_OPTIMUM = auto()
    COMPLETE = auto()
    FAIL = auto()
    INTERRUPT = auto()


UNANSWERED = frozenset({Kind.FORGET, Kind.EVALUATED, Kind.RECOMMEND, Kind.RESTART})


class Request(NamedTuple):
    kind: int
    handle: int  # the number by which Python knows the suite, observer or problem
    first: int
    second: int
    third: int
    value: float  # f for an evaluation; the program's CPU time where a log begins or ends
    payload: bytes  # a solution, or texts that each end with a zero byte


def integers(*values: int) -> bytes:
    return struct.pack(f"={len(values)}Q", *values)


def reply(fields: Iterable[bytes]) -> bytes:
    """The total size, and then each field after its own size.

    Zero bytes pad each field to a multiple of 8. There is at least one, so that C can use a field
    where it lies, as a string or as an array.
    """
    parts = []
    for field in fields:
        padding = bytes(8 - len(field) % 8)
        parts += [integers(len(field) + len(padding)), field, padding]
    body = b"".join(parts)
    return integers(len(body)) + body
