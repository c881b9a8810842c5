"""Putting coco.c and coco.h together from the C files of this package."""

import os
import re
import sys
from pathlib import Path

from coco_clustering.bindings.protocol import GREETING_SIZE, Kind
from coco_clustering.files import digest
from coco_clustering.version import VERSION

_HERE = Path(__file__).parent
_PRIVATE_PREFIX = "coco_private_"

# MATLAB, Java and others set these for their own ends, and Python may then fail to start.
_START_UP_VARIABLES = (
    "PYTHONHOME",
    "PYTHONPATH",
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
    "DYLD_LIBRARY_PATH",
    "DYLD_FRAMEWORK_PATH",
)

# The ways in which our C files define a name outside a function.
_DEFINITIONS = (
    r"^#define (\w+)",
    r"^(?:static|INLINE|TARGET)\b[^(=;\[]*?(\w+) ?[(=;\[]",  # a function or a variable
    r"^typedef [^;{]*?\b([A-Z][a-z]\w*)(?:\)| __attribute__|;)",  # a type, on one line
    r"^} (\w+);",  # a structure
)
_WORD_OR_TEXT = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"|#include <.*?>|\w+', re.DOTALL)


def edition() -> str:
    """Names the package's version and its C code. coco.c works only with the same edition."""
    return f"coco-clustering {VERSION} ({_checksum()})"


def header() -> str:
    return _read("coco.h").replace("@CHECKSUM@", _checksum())


def source() -> str:
    """coco.c, for the Python that is running now."""
    code = _with_parts().replace("@CHECKSUM@", _checksum())
    return _with_private_names(code.replace("@SETTINGS@", _settings()))


def _checksum() -> str:
    return digest(_with_parts() + _constants())[:7]


def _read(name: str) -> str:
    return (_HERE / name).read_text("utf-8")


def _with_parts() -> str:
    """coco.c, with the text of each part in the place of the line that includes it."""
    part = re.compile(r'^#include "(.+)"\n', re.MULTILINE)
    return part.sub(lambda found: _read(found[1]), _read("coco.c"))


def _with_private_names(code: str) -> str:
    """Prefix the names that are ours alone: Java's and MATLAB's wrappers include coco.c."""
    defined = _names_defined_in(code) - _names_defined_in(header())
    defined -= {"inline", "isfinite"}  # C's own, which coco.c supplies where C89 lacks them
    private = {name for name in defined if not name.startswith(("_", "COCO_"))}

    def renamed(found: re.Match[str]) -> str:
        word = found[0]
        return _PRIVATE_PREFIX + word if word in private else word

    return _WORD_OR_TEXT.sub(renamed, code)


def _names_defined_in(code: str) -> set[str]:
    return {name for form in _DEFINITIONS for name in re.findall(form, code, re.MULTILINE)}


def _constants() -> str:
    lines = [f"#define KIND_{kind.name} {kind.value}" for kind in Kind]
    return "\n".join([*lines, f"#define GREETING_SIZE {GREETING_SIZE}"])


def _settings() -> str:
    variables = ", ".join(_literal(_setting_of(name)) for name in _START_UP_VARIABLES)
    return "\n".join(
        [
            _constants(),
            f"#define PACKAGE_VERSION {_literal(VERSION)}",
            f"#define EDITION {_literal(edition())}",
            f"#define USUAL_PYTHON {_literal(sys.executable)}",
            f"static const char *const python_variables[] = {{{variables}, NULL}};",
        ]
    )


def _setting_of(variable: str) -> str:
    """`NAME=value` with absolute paths, or the name alone if the variable is not set."""
    value = os.getenv(variable)
    if not value:
        return variable
    if variable != "LD_PRELOAD":  # which may hold bare names of libraries
        value = os.pathsep.join(map(os.path.abspath, value.split(os.pathsep)))
    return f"{variable}={value}"


def _literal(text: str) -> str:
    """A C string. Every byte that might mean something to a compiler is written in octal."""
    escaped = re.sub(rb"[^\w ./:=()-]", lambda found: b"\\%03o" % found[0][0], os.fsencode(text))
    return f'"{escaped.decode("ascii")}"'
