"""What a result folder or a report may say of the user's machine. People publish both.

So they hold no absolute path, and no line of the user's source. Every path, message and traceback
passes through here on its way into a file. The terminal gets them whole.
"""

import os
import re
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from coco_clustering.files import StrPath, digest

# In an error, this begins what a program has printed. That may be anything, so no file gets it.
PROGRAMS_OUTPUT = "Its standard error ends with:"

# How an absolute path begins: on POSIX, on a Windows drive, or on a Windows share.
_ROOT = r"(?:/|[A-Za-z]:[\\/]+|\\\\+)"
_NAME = r"""[^\s/\\'"`‘’“”<>,;:()\[\]]+"""
# In quotes, a path may hold spaces, and runs to the closing quote.
_IN_QUOTES = rf"""(?<=['"`‘“]){_ROOT}{_NAME}[^'"`’”\n]*(?=['"`’”])"""
# Otherwise it has two names or more, which tells it from a fraction. It begins in one of these
# ways, and does not take in the full stop of a sentence.
_STARTS = (
    r"(?<![\w./\\*)\]~])",  # as a word of its own
    r"(?<=file://)",  # file:///home/jo/x
    r"(?<=:///)",  # sqlite:////home/jo/x.db
    r"(?<=^-[A-Za-z])",  # -I/home/jo/include, but not MOEA-D/DE/rand
    r"""(?<=[\s'"]-[A-Za-z])""",  # the same, later in the text
)
_START = f"(?:{'|'.join(_STARTS)})"
_PATH = re.compile(rf"{_IN_QUOTES}|{_START}{_ROOT}{_NAME}(?:[\\/]+{_NAME})+[\\/]?(?<![.!?])")
# What may follow where a folder's name has a space: the rest of that name, and more names.
_REST = re.compile(rf"( [^/\\\n]*)(?:[\\/]+{_NAME})+")
# A traceback's line about a frame, and the lines of source that are indented below it.
_FRAME = re.compile(r'^(([ |]*)File ".*", line \d+.*\n)(?:\2  .*\n)+', re.MULTILINE)


def public_path(path: StrPath) -> str:
    """Relative to the working folder if it lies there, and otherwise its last part.

    A relative path stays as it is, because that is how the user typed it.
    """
    text = os.fspath(path)
    if not re.match(_ROOT, text):
        return Path(text).as_posix()
    if _is_in_the_working_folder(text):
        return Path(text).relative_to(Path.cwd()).as_posix()
    return _last_part(text)


def public_text(text: str, tell_apart: bool = False) -> str:
    """A message or a command, with `public_path` in place of each absolute path.

    To `tell_apart` two files of one name, as in two solvers' settings, each path is cut to its last
    part and gets a checksum of the whole. That text is the same from any working folder.
    """
    return _with_paths_replaced(text, _told_apart if tell_apart else public_path)


def public_name(name: str) -> str:
    """A solver's name. It may well hold slashes, as "DE /rand/1/bin" does.

    So a part of it is a path only if it is in quotes or in a home, or if its first two names are
    there on this machine.
    """

    def shortened(path: str) -> str:
        is_quoted = f"'{path}'" in name or f'"{path}"' in name
        start = Path(*Path(path).parts[:3])  # such as /scratch/jo
        is_here = not path.startswith("/") or start.exists()
        is_in_a_home = path.startswith(("/home/", "/Users/"))
        return _told_apart(path) if is_quoted or is_here or is_in_a_home else path

    return _with_paths_replaced(name, shortened)


def public_traceback(text: str) -> str:
    """Its files, line numbers and exceptions, without the lines of source."""
    return public_text(_FRAME.sub(r"\1", text.partition(PROGRAMS_OUTPUT)[0]))


def _with_paths_replaced(text: str, replacement: Callable[[str], str]) -> str:
    public, done = "", 0
    while found := _PATH.search(text, done):
        path, end = found[0], found.end()
        while (rest := _REST.match(text, end)) and os.path.isdir(path + rest[1]):
            path, end = path + rest[0], rest.end()
        public += text[done : found.start()] + replacement(path)
        done = end
    return public + text[done:]


def _told_apart(path: str) -> str:
    return f"{_last_part(path)}@{digest(path)[:6]}"


def _last_part(text: str) -> str:
    path = PureWindowsPath(text)  # which splits at either kind of slash
    if Path(text) == Path.home() or path.parts[1:-1] in [("home",), ("Users",)]:
        return "~"  # its last part is a user's name
    return path.name


def _is_in_the_working_folder(path: str) -> bool:
    working = Path.cwd()
    # Every path lies in the root folder, and a home folder's name would show from there.
    is_above_home = working in Path.home().parents
    return Path(path).is_relative_to(working) and not is_above_home
