"""What a result folder or a report may say of the user's machine. People publish both.

So they hold no absolute path, and no line of the user's source. Every path, message and traceback
passes through here on its way into a file. The terminal gets them whole.
"""

import os
import re
from pathlib import Path, PureWindowsPath

from coco_clustering.files import StrPath, digest

# In an error, this begins what a program has printed. That may be anything, so no file gets it.
PROGRAMS_OUTPUT = "Its standard error ends with:"

# How an absolute path begins: on POSIX, on a Windows drive, or on a Windows share.
_ROOT = r"(?:/|[A-Za-z]:[\\/]+|\\\\+)"
_NAME = r"""[^\s/\\'"`‘’“”<>,;:()\[\]]+"""
# In quotes, a path may hold spaces, and runs to the closing quote.
_IN_QUOTES = rf"""(?<=['"`‘“]){_ROOT}{_NAME}[^'"`’”\n]*(?=['"`’”])"""
# Otherwise it begins a word, a file's URL or the value of an option such as -I. It has two names
# or more, which tells it from a fraction.
_START = r"(?:(?<![\w./\\*)\]~])|(?<=file://)|(?<=-[A-Za-z]))"
_PATH = re.compile(rf"{_IN_QUOTES}|{_START}{_ROOT}{_NAME}(?:[\\/]+{_NAME})+[\\/]?")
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
    if Path(text) == Path.home():
        return "~"  # its last part is the user's name
    return PureWindowsPath(text).name  # which splits at either kind of slash


def public_text(text: str, tell_apart: bool = False) -> str:
    """A message or a command, with `public_path` in place of each absolute path.

    To `tell_apart` two files of one name, as in two solvers' settings, a path that is cut gets a
    checksum of the whole.
    """
    public, done = "", 0
    while found := _PATH.search(text, done):
        path, end = found[0], found.end()
        while (rest := _REST.match(text, end)) and os.path.isdir(path + rest[1]):
            path, end = path + rest[0], rest.end()
        public += text[done : found.start()] + public_path(path)
        if tell_apart and not _is_in_the_working_folder(path):
            public += f"@{digest(path)[:6]}"
        done = end
    return public + text[done:]


def public_traceback(text: str) -> str:
    """Its files, line numbers and exceptions, without the lines of source."""
    return public_text(_FRAME.sub(r"\1", text.partition(PROGRAMS_OUTPUT)[0]))


def _is_in_the_working_folder(path: str) -> bool:
    working = Path.cwd()
    # Every path lies in the root folder, and a home folder's name would show from there.
    is_above_home = working in Path.home().parents
    return Path(path).is_relative_to(working) and not is_above_home
