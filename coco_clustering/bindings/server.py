"""Serving one program: its suites, observers and problems live here, under numbers."""

import os
import re
import sys
import traceback
import warnings
from contextlib import ExitStack, chdir, suppress
from itertools import count
from typing import BinaryIO

from coco_clustering.bindings.protocol import HEADER, UNANSWERED, Kind, Request, integers, reply
from coco_clustering.bindings.served_problem import ServedProblem
from coco_clustering.bindings.served_suite import ServedSuite
from coco_clustering.bindings.texts import encoded, texts_in
from coco_clustering.coco.observer import Observer
from coco_clustering.coco.problem import Problem
from coco_clustering.coco.suite import Suite
from coco_clustering.errors import ClusteringError, ClusteringWarning, InputError

_COCOS_SUITES = re.compile(r"bbob(-[a-z]+)*|sbox-cost|toy")
_CUT_OFF = (
    "The program ended in the middle of this trial: it was stopped or killed, or it crashed. "
    "The trial may have had more evaluations than it shows, but no better one."
)


def serve(requests: BinaryIO, replies: int) -> None:
    """Answer until the program hangs up. A trial that it has not ended by then was interrupted."""
    server = Server()
    with warnings.catch_warnings(record=True) as warned, ExitStack() as at_the_end:
        warnings.simplefilter("always", ClusteringWarning)
        at_the_end.callback(server.interrupt_open_trials)
        with suppress(OSError, EOFError, KeyboardInterrupt):
            while True:
                request = _read(requests)
                if request.kind in UNANSWERED:
                    server.note(request)
                    continue
                try:
                    error, results = "", server.answer(request)
                except Exception as raised:
                    error, results = _message(raised), []
                notes = "\n".join(str(warning.message) for warning in warned)
                warned.clear()
                _write(replies, reply([encoded(error), encoded(notes), *results]))


def _read(requests: BinaryIO) -> Request:
    header = requests.read(HEADER.size)
    if len(header) < HEADER.size:
        raise EOFError
    kind, handle, first, second, third, value, size = HEADER.unpack(header)
    payload = requests.read(size)
    if len(payload) < size:
        raise EOFError
    return Request(kind, handle, first, second, third, value, payload)


def _write(descriptor: int, data: bytes) -> None:
    while data:
        written = os.write(descriptor, data)
        data = data[written:]


def _message(error: Exception) -> str:
    if isinstance(error, ClusteringError):
        return str(error)
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror or error}."
    return "".join(traceback.format_exception(error))


class Server:
    def __init__(self) -> None:
        self._handles = count(1)
        self._suites: dict[int, ServedSuite] = {}
        self._observers: dict[int, Observer] = {}
        self._problems: dict[int, ServedProblem] = {}

    def note(self, request: Request) -> None:
        """Act on a request for which the program does not wait."""
        if request.kind == Kind.EVALUATED:
            self._problems[request.handle].evaluated(request)
        elif request.kind == Kind.RECOMMEND:
            self._problems[request.handle].recommend(request)
        elif request.kind == Kind.RESTART:
            self._problems[request.handle].restart(request, self._observers[request.second])
        else:
            self._suites.pop(request.handle, None)
            self._observers.pop(request.handle, None)

    def answer(self, request: Request) -> list[bytes]:
        """The results, in the order in which C reads them."""
        if request.kind == Kind.NEW_SUITE:
            return self._new_suite(*texts_in(request.payload))
        if request.kind == Kind.NEW_OBSERVER:
            return self._new_observer(*texts_in(request.payload))
        if request.handle in self._suites:
            return self._ask_suite(self._suites[request.handle], request)
        return self._ask_problem(self._problems[request.handle], request)

    def interrupt_open_trials(self) -> None:
        for problem in self._problems.values():
            try:
                problem.trial.end(KeyboardInterrupt(_CUT_OFF))
            except Exception as error:  # the program has gone, and cannot show it
                cause = _message(error)
                print(f"COCO WARNING: An interrupted trial was not kept. {cause}", file=sys.stderr)

    def _new_suite(self, directory: str, name: str, instances: str, options: str) -> list[bytes]:
        with chdir(directory):  # a relative path means what it means to the program
            if _COCOS_SUITES.fullmatch(name):
                raise InputError(
                    f"{name!r} is one of COCO's own suites, and this coco.c has only the "
                    'clustering suites. Change the name to "clustering", or build with COCO\'s '
                    "coco.c and coco.h."
                )
            suite = ServedSuite(Suite(name, instances, options))
        handle = next(self._handles)
        self._suites[handle] = suite
        return [integers(handle, suite.size, len(suite.selected)), integers(*suite.selected)]

    def _new_observer(self, directory: str, name: str, options: str) -> list[bytes]:
        try:
            options.encode()
        except UnicodeEncodeError:  # refuse now what could not be written at a trial's end
            raise InputError(f"The observer's options must be in UTF-8: {options!a}.") from None
        with chdir(directory):
            observer = Observer(name, options)
            folder = observer.result_folder
            absolute = os.path.abspath(folder)
        handle = next(self._handles)
        self._observers[handle] = observer
        return [integers(handle), encoded(folder), encoded(absolute)]

    def _ask_suite(self, suite: ServedSuite, request: Request) -> list[bytes]:
        numbers = request.first, request.second, request.third
        match request.kind:
            case Kind.PROBLEM_AT:
                return self._new_problem(suite.problem_at(request.first))
            case Kind.PROBLEM_WITH:
                return self._new_problem(suite.problem_with(*numbers))
            case Kind.FUNCTION_AT:
                return [integers(suite.function_at(request.first))]
            case Kind.DIMENSION_AT:
                return [integers(suite.dimension_at(request.first))]
            case Kind.INSTANCE_AT:
                return [integers(suite.instance_at(request.first))]
            case Kind.ENCODE:
                return [integers(suite.encode(*numbers))]
            case Kind.DECODE:
                return [integers(*suite.decode(request.first))]
        raise ValueError(f"A suite got a request of kind {request.kind}.")

    def _new_problem(self, problem: Problem | None) -> list[bytes]:
        if problem is None:
            return [integers(0)]
        handle = next(self._handles)
        self._problems[handle] = ServedProblem(problem)
        return [integers(handle), *self._problems[handle].description()]

    def _ask_problem(self, problem: ServedProblem, request: Request) -> list[bytes]:
        problem.catch_up(request)
        match request.kind:
            case Kind.OBSERVE:
                return [problem.observe(self._observers[request.second])]
            case Kind.STOP_OBSERVING:
                problem.stop_observing(self._observers[request.second])
            case Kind.END_LOGS:
                problem.end_logs()
            case Kind.REVEAL_OPTIMUM:
                return problem.reveal_optimum()
            case Kind.COMPLETE:
                self._problems.pop(request.handle).end(None)
            case Kind.FAIL:
                (reason,) = texts_in(request.payload)
                self._problems.pop(request.handle).end(ClusteringError(reason))
            case Kind.INTERRUPT:
                (reason,) = texts_in(request.payload)
                self._problems.pop(request.handle).end(KeyboardInterrupt(reason))
            case _:
                raise ValueError(f"A problem got a request of kind {request.kind}.")
        return []
