"""Text as a C program passes it, and as it expects it back."""

import os
import sys


def texts_in(payload: bytes) -> list[str]:
    return [_decoded(text) for text in payload.split(b"\0")[:-1]]


def _decoded(text: bytes) -> str:
    if sys.platform == "win32":  # where a program's strings are UTF-8, or else in the code page
        try:
            return text.decode()
        except UnicodeDecodeError:
            return text.decode("mbcs", "replace")
    return os.fsdecode(text)


def encoded(text: str) -> bytes:
    """In the encoding that the C library's `fopen` and `printf` take."""
    if sys.platform == "win32":
        return text.encode("mbcs", "replace")
    try:
        return os.fsencode(text)
    except UnicodeEncodeError:  # a dataset's title, say, that the user's locale cannot spell
        return text.encode(sys.getfilesystemencoding(), "backslashreplace")
