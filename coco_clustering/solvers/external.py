"""`exec:COMMAND`: a solver in any language, as a child process."""

import os
import shlex
import shutil
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

import numpy as np

from coco_clustering.coco.problem import Problem
from coco_clustering.errors import InputError, warn
from coco_clustering.files import digest
from coco_clustering.logs.checksums import SOLVER, Checksums
from coco_clustering.logs.experiment import SOURCE
from coco_clustering.privacy import PROGRAMS_OUTPUT, public_path, public_text
from coco_clustering.processes import GRACE, Family, Stopwatch, kill_descendants
from coco_clustering.solvers.line_protocol import ProtocolError, answer, opening
from coco_clustering.solvers.protocol import Function, KeptSource, Solver


class ExternalSolver(Solver):
    own_process = True

    def __init__(self, command: str, timeout: float) -> None:
        try:
            words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
        except ValueError as error:
            raise InputError(f"Cannot read the command {command!r}: {error}.") from None
        program = _find(words[0]) if words and "\0" not in command else None
        if program is None:
            raise InputError(
                f"Cannot find the program in exec:{command}. "
                "Give its path, such as ./solver, and make it executable."
            )
        if not timeout > 0:
            raise InputError(f"The timeout must be a positive number of seconds, not {timeout}.")
        self._words, self._timeout, self._folder = words, timeout, Path.cwd()
        files = [word for word in words if os.path.isfile(word)]
        self.name = Path((files or words)[-1 if files else 0]).stem
        public = _public(words)
        self.text = f"exec:{command if public == words else shlex.join(public)}"
        self._checksums = {SOLVER: digest(shlex.join(words))}
        for word, path in {**{file: file for file in files}, words[0]: program}.items():
            # Two files may have one public name, and a program may be called "solver".
            name = public_path(word)
            earlier = self._checksums.get(name, "").encode()
            self._checksums[name] = digest(earlier + Path(path).read_bytes())

    def checksums(self) -> Checksums:
        return self._checksums

    def kept_source(self) -> KeptSource | None:
        """The files that the command names, but for a program that may be an installed one.

        That is a program on the PATH, or one that is given by a full path to another folder.
        """
        files: dict[str, bytes] = {}
        words: list[str] = []
        for word in self._words:
            path = Path(word).resolve()
            is_near = not Path(word).is_absolute() or path.is_relative_to(self._folder.resolve())
            if os.path.isfile(word) and (words or is_near):
                word = f"{SOURCE}/{path.name}"
                if files.setdefault(word, path.read_bytes()) != path.read_bytes():
                    raise InputError(f"--keep-source cannot keep two files named {path.name}.")
            words.append(word)
        if not files or Path(words[0]).is_absolute():
            warn(
                f"--keep-source does not keep the program {words[0]}, which may be an installed "
                "one. If it is your solver, give it by a relative path, such as ./solver."
            )
        return KeptSource(files, f"exec:{shlex.join(_public(words))}", words[0]) if files else None

    def load(self) -> Function:
        return self._solve

    def _solve(self, problem: Problem, budget: int, rng: np.random.Generator) -> None:
        folder = self._folder if self._folder.is_dir() else None  # a cluster's node may lack it
        with tempfile.TemporaryFile() as errors:
            words = self._words
            if os.name == "nt":  # which tries no ending but .exe, and looks in our folder
                words = [_find(words[0], folder) or words[0], *words[1:]]
            child = _Child(words, folder, errors, self._timeout)
            try:
                child.converse(problem, opening(problem, budget, int(rng.integers(2**31))))
            except ProtocolError as error:
                errors.seek(max(0, errors.seek(0, os.SEEK_END) - 2000))
                if said := errors.read().decode(errors="replace").strip():
                    error.add_note(f"{PROGRAMS_OUTPUT}\n{said}")
                raise
            finally:
                child.close()


def _public(words: list[str]) -> list[str]:
    """A command's words without absolute paths."""
    public = []
    for word in words:
        # A path that is a whole word, or the whole value of an option, may hold spaces.
        option, equals, value = word.partition("=")
        if os.path.isabs(word):
            public.append(public_path(word))
        elif os.path.isabs(value):
            public.append(option + equals + public_path(value))
        else:
            public.append(public_text(word))
    if Path(words[0]).parent == Path.cwd():  # or else it would be looked for on the PATH
        public[0] = f"./{public[0]}"
    return public


def _find(program: str, folder: Path | None = None) -> str | None:
    """As a shell would, with Windows' endings such as .exe and .bat after a path too."""
    place = os.path.join(folder or "", program) if os.path.dirname(program) else program
    endings = os.getenv("PATHEXT", "").split(";") if os.name == "nt" else []
    found = next(filter(None, (shutil.which(place + end) for end in [*endings, ""])), None)
    return found and os.path.abspath(found)


class _Child:
    """The process, and a watchdog that kills it when it makes no progress."""

    def __init__(self, words: list[str], cwd: Path | None, errors: IO[bytes], timeout: float):
        self._process = subprocess.Popen(
            words,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            cwd=cwd,
            start_new_session=True,
        )
        self._family = Family(self._process.pid)
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._timeout, self._waiting = timeout, Stopwatch()
        self._hung, self._closed = False, threading.Event()
        self._longest_line = 0
        threading.Thread(target=self._watch, daemon=True).start()

    def converse(self, problem: Problem, reply: str | None) -> None:
        self._longest_line = 1000 + 400 * problem.dimension
        while reply is not None:
            if reply:
                self._waiting = Stopwatch()
                with suppress(OSError):  # if it has gone, the next read says how
                    self._input.write(reply.encode())
                    self._input.flush()
            reply = answer(problem, self._read(), self._read)

    def _read(self) -> str:
        line = self._output.readline(self._longest_line)
        if self._hung:
            raise ProtocolError(
                f"The solver asked for no evaluation in {self._timeout:g} s and was killed. "
                "Flush its output after each request, or raise --exec-timeout."
            )
        if len(line) == self._longest_line:
            raise ProtocolError(f"The solver printed a line of over {len(line):,} characters.")
        if not line:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(GRACE)
            status = self._process.returncode
            raise ProtocolError(f"The solver ended (exit status {status}) without saying done.")
        return line.decode(errors="replace")

    def _watch(self) -> None:
        while not self._closed.wait(min(self._timeout / 4, 1.0)):
            ended = self._process.poll() is not None  # a child of its own may hold the pipe open
            if ended or self._waiting.seconds() > self._timeout:
                self._hung = not ended
                return self._kill()

    def _kill(self) -> None:
        if self._process.poll() is None:
            kill_descendants(self._process.pid)
        self._family.kill()
        self._process.kill()

    def close(self) -> None:
        self._closed.set()
        for stream in (self._input, self._output):
            with suppress(OSError):
                stream.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(GRACE)
        self._kill()
        self._process.wait()
