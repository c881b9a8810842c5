"""What a result folder or a report may say of the user's machine. People publish both.

So they hold no absolute path, and no line of the user's source. Every path, message and traceback
passes through here on its way into a file. The terminal gets them whole.
"""

import os
import re
from pathlib import Path, PureWindowsPath

from coco_clustering.files import StrPath

# How an absolute path begins: on POSIX, on a Windows drive, or on a Windows share.
_ROOT = r"(?:/|[A-Za-z]:[\\/]|\\\\)"
# A path in quotes may hold spaces, and runs to the closing quote.
_QUOTED_PATH = re.compile(rf"""(?<=')({_ROOT}[^'\n]+)(?=')|(?<=")({_ROOT}[^"\n]+)(?=")""")
# A bare path begins a word. It goes on past a space if a separator follows the next word.
_PART = r"""[^\s'",;:()\[\]]"""
_BARE_PATH = re.compile(rf"(?<![^\s(\[=,:]){_ROOT}(?!/){_PART}+(?: \w+[\\/]{_PART}*)*")
# A traceback's line about a frame, and the lines of source that are indented below it.
_FRAME = re.compile(r'^(([ |]*)File ".*", line \d+.*\n)(?:\2  .*\n)+', re.MULTILINE)


def public_path(path: StrPath) -> str:
    """Relative to the working folder if it lies there, and otherwise its last part.

    A relative path stays as it is, because that is how the user typed it.
    """
    text = os.fspath(path)
    if not re.match(_ROOT, text):
        return Path(text).as_posix()
    if Path(text).is_relative_to(Path.cwd()):
        return Path(text).relative_to(Path.cwd()).as_posix()
    if Path(text) == Path.home():
        return "~"  # its last part is the user's name
    return PureWindowsPath(text).name  # which splits at either kind of slash


def public_text(text: str) -> str:
    """A message or a command, with `public_path` in place of each absolute path."""
    for pattern in (_QUOTED_PATH, _BARE_PATH):
        text = pattern.sub(lambda path: public_path(path[0]), text)
    return text


def public_traceback(text: str) -> str:
    """Its files, line numbers and exceptions, without the lines of source."""
    return public_text(_FRAME.sub(r"\1", text))
