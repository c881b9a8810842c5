"""A solver's parameters as text, in its name and in the command that repeats its run.

The text is Python's, except that a bare word is a string. So it needs no quotes inside a shell's
quotes: cma[popsize=8,start=middle].
"""

import ast
import math
import re
from collections.abc import Mapping

from coco_clustering.privacy import public_text

# Words that are no strings, in any case, each as Python writes it.
_WORDS = {"true": "True", "false": "False", "none": "None"}
_WORDS |= {"inf": "float('inf')", "nan": "float('nan')"}
# A string in quotes; or else a word, a number or a key, with the equals sign that follows a key.
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|-*([^\s'",:=()\[\]{}]+)(\s*=)?""")


def shown(given: Mapping[str, object]) -> dict[str, str]:
    """Each value as text."""

    def is_word(value: object) -> bool:
        return isinstance(value, str) and value.isidentifier() and value.lower() not in _WORDS

    return {key: str(value) if is_word(value) else repr(value) for key, value in given.items()}


def public(parameters: Mapping[str, str]) -> dict[str, str]:
    """As a name or a result folder may show them: with no absolute path."""
    return {key: public_text(text, tell_apart=True) for key, text in parameters.items()}


def with_parameters(name: str, parameters: Mapping[str, str]) -> str:
    """Such as cma[popsize=8]: a solver's default name, and its form on the command line."""
    return f"{name}[{_listed(parameters)}]" if parameters else name


def as_argument(solver: str, parameters: Mapping[str, str]) -> str:
    """The solver with these very values, for the command line."""
    return with_parameters(solver, _without_a_sweep(parameters))


def as_python(parameters: Mapping[str, str]) -> str:
    """These very values, as the code of a dict for `run`."""
    return _as_dict(_listed(_without_a_sweep(parameters), ", "))


def read(text: str) -> list[tuple[str, object]]:
    """The keys and values in "a=1,b=word". Raises ValueError if that is not what it holds."""
    try:
        tree = _Floats().visit(ast.parse(_as_dict(text), mode="eval")).body
        if not isinstance(tree, ast.Dict) or None in tree.keys:
            raise ValueError(text)
        keys, values = (
            [ast.literal_eval(each) for each in part if each] for part in (tree.keys, tree.values)
        )
    except (SyntaxError, TypeError) as error:
        raise ValueError(text) from error
    if not all(isinstance(key, str) for key in keys):
        raise ValueError(text)
    return list(zip(keys, values, strict=True))


def _listed(parameters: Mapping[str, str], comma: str = ",") -> str:
    return comma.join(f"{key}={value}" for key, value in parameters.items())


def _without_a_sweep(parameters: Mapping[str, str]) -> dict[str, str]:
    """A list is a sweep. So a value that is itself a list is given as a sweep of that one value."""
    return {key: f"[{text}]" if text.startswith("[") else text for key, text in parameters.items()}


def _as_dict(text: str) -> str:
    def as_code(token: re.Match[str]) -> str:
        word, is_key = token[1], token[2]
        if is_key:
            return f"{word!r}: "
        if word is None or not word.isidentifier():
            return token[0]
        return token[0].removesuffix(word) + _WORDS.get(word.lower(), repr(word))

    return f"{{{_TOKEN.sub(as_code, text)}}}"


class _Floats(ast.NodeTransformer):
    """Python has no literal for infinity or NaN, so `ast.literal_eval` needs help with them."""

    def visit_Call(self, node: ast.Call) -> ast.expr:
        known = {"float('inf')": math.inf, "float('nan')": math.nan}
        code = ast.unparse(node)
        return ast.Constant(known[code]) if code in known else node
