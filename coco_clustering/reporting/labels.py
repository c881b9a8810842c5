"""Users' text as LaTeX that needs no package, and their math as text for a page.

A label may hold `$…$`, which the figures set with matplotlib's mathtext. That takes more than
LaTeX does, such as a bare μ, so the math is translated and not copied.
"""

import re
import unicodedata
from collections import deque
from functools import cache
from string import digits

from matplotlib.mathtext import get_unicode_index

_MATH_SPAN = re.compile(r"(?<!\\)\$(.+?)(?<!\\)\$")
_TOKEN = re.compile(r"\\text\s*\{(?:\\.|[^}])*\}|\\[A-Za-z]+|\\.|.")

# Symbols that LaTeX has without a package.
_SYMBOLS = """
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi
    varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi
    Pi Sigma Upsilon Phi Psi Omega infty cdot times pm mp div ast star circ bullet leq geq neq
    approx sim simeq equiv propto ll gg in subset cup cap wedge vee oplus otimes to
    rightarrow leftarrow leftrightarrow Rightarrow uparrow downarrow ell partial nabla sum prod int
    forall exists emptyset dagger ldots cdots prime langle rangle lfloor rfloor lceil rceil vert
    Vert backslash
"""
_FUNCTIONS = """
    log ln lg exp min max sup inf arg lim liminf limsup det dim deg gcd ker hom Pr sin cos tan cot
    sec csc sinh cosh tanh coth arcsin arccos arctan
"""
# Other commands that LaTeX has, and reads as mathtext does.
_COMMANDS = r"""
    \left \right \rm \bf \it \sf \tt \cal \, \: \; \! \> \quad \qquad \{ \} \| \% \$ \# \_
"""
_WITH_ONE_ARGUMENT = r"""
    \mathrm \mathbf \mathit \mathsf \mathtt \mathcal \mathnormal \sqrt \overline \underline \hat
    \bar \tilde \dot \ddot \vec \acute \grave \breve \widehat \widetilde \overrightarrow
    \overleftarrow \mathring
"""
_WITH_TWO_ARGUMENTS = r"\frac \stackrel"
# Commands of a package, each with what stands in for it where that package is not loaded.
_STAND_INS = {
    r"\mathbb": r"\mathbf",
    r"\mathfrak": r"\mathrm",
    r"\mathscr": r"\mathcal",
    r"\mathbfit": r"\mathbf",
    r"\boldsymbol": r"\mathbf",
    r"\mathdefault": r"\mathrm",
    r"\mathregular": r"\mathrm",
    r"\operatorname": r"\mathrm",
    r"\widebar": r"\overline",
    r"\dfrac": r"\frac",
    r"\overset": r"\stackrel",
}
# LaTeX defines these only to say that they need a package.
_PLACEHOLDERS = "Join mho Box Diamond leadsto sqsubset sqsupset lhd unlhd rhd unrhd"
_SCRIPTS = {"^": str.maketrans(digits, "⁰¹²³⁴⁵⁶⁷⁸⁹"), "_": str.maketrans(digits, "₀₁₂₃₄₅₆₇₈₉")}
_IN_MATH = {"★": r"\star", "·": r"\cdot", "−": "-", "µ": r"\mu", "ο": "o", "°": r"{}^\circ"}
_IN_MATH |= {"<": "<", ">": ">", "|": "|", "▲": r"\bigtriangleup", "▼": r"\bigtriangledown"}
_IN_TEXT = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "–": "--",
    "—": "---",
    "’": "'",
}
_LONGEST_LINE = 108  # characters of a command, across the page of an article
_ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327"  # that every LaTeX font has


class UnknownMath(Exception):
    """Math that a figure can set, and that is not translated to LaTeX or to text."""


@cache
def unicode_math(label: str) -> str:
    """For a page, which cannot set TeX. Math that text cannot show exactly stays as typed."""

    def as_text(span: re.Match[str]) -> str:
        try:
            return _text_of_group(deque([*_tokens(span[1]), "}"])).strip()
        except UnknownMath:
            return span[0]

    return _MATH_SPAN.sub(as_text, label).replace(r"\$", "$")


def _text_of_group(tokens: deque[str]) -> str:
    """Takes the tokens up to the next closing brace."""
    text = ""
    while tokens and tokens[0] != "}":
        text += _text_of_atom(tokens)
    if not tokens:
        raise UnknownMath("an open brace")
    tokens.popleft()
    return text.replace(" (", "(")


def _text_of_atom(tokens: deque[str]) -> str:
    if not tokens:
        raise UnknownMath("a missing argument")
    token = tokens.popleft()
    if token == "{":
        return _text_of_group(tokens)
    if token in _SCRIPTS:
        script = _text_of_atom(tokens)
        if not (script.isascii() and script.isdigit()):  # only digits have small forms
            raise UnknownMath(token)
        return script.translate(_SCRIPTS[token])
    if token in (r"\mathrm", r"\mathit", r"\operatorname", r"\left", r"\right"):
        return _text_of_atom(tokens)
    if re.match(r"\\text\s*\{", token):
        return token[token.index("{") + 1 : -1]
    if not token.startswith("\\"):
        return token
    name = token[1:]
    if name in _FUNCTIONS.split():
        return f"{name} "
    if name in _SYMBOLS.split():
        return chr(get_unicode_index(token))
    if name in (",", ":", ";", " ", "quad", "qquad"):
        return " "
    if name in ("{", "}", "%", "$", "#", "_"):
        return name
    raise UnknownMath(token)


def _tokens(formula: str) -> list[str]:
    return [token for token in _TOKEN.findall(formula) if token != " "]


def pieces(label: str) -> list[str]:
    """A label with math, as its text and its `$…$` in turns."""
    parts = _MATH_SPAN.split(label)
    return [f"${part}$" if i % 2 else part for i, part in enumerate(parts)]


def latex_label(label: str) -> str:
    """A label with math. Math that cannot be translated is set as the page shows it."""
    try:
        return translated(label)
    except UnknownMath:
        return latex_text(unicode_math(label))


def translated(label: str) -> str:
    parts = _MATH_SPAN.split(label)
    return "".join(
        f"${_math(part)}$" if i % 2 else latex_text(part.replace(r"\$", "$"))
        for i, part in enumerate(parts)
    )


def _math(formula: str) -> str:
    tokens = _tokens(formula)
    stand_ins = [rf"\providecommand{{{c}}}{{{_STAND_INS[c]}}}" for c in _STAND_INS if c in tokens]
    return "".join(stand_ins) + _group(deque([*tokens, "}"]))


def _group(tokens: deque[str]) -> str:
    """Takes the tokens up to the next closing brace."""
    code, scripts = "", ""  # `scripts` are the signs that the last atom has had
    while tokens and tokens[0] != "}":
        if tokens[0] in ("^", "_"):
            sign = tokens.popleft()
            if sign in scripts:  # TeX refuses a second one
                code, scripts = code + "{}", ""
            code, scripts = code + sign + _argument(tokens), scripts + sign
            continue
        atom, scripts = _atom(tokens), ""
        ends_in_command = re.search(r"\\[A-Za-z]+$", code)
        code += f" {atom}" if ends_in_command and atom[0].isalpha() else atom
    if not tokens:
        raise UnknownMath("an open brace")
    tokens.popleft()
    return code


def _argument(tokens: deque[str]) -> str:
    """In braces. mathtext can do without them where TeX cannot, as in x^\\hat a."""
    if not tokens or tokens[0] in ("}", "^", "_", r"\left", r"\right"):
        raise UnknownMath("a missing argument")
    return _atom(tokens) if tokens[0] == "{" else f"{{{_atom(tokens)}}}"


def _atom(tokens: deque[str]) -> str:
    """Takes one symbol, group, or command with its arguments."""
    token = tokens.popleft()
    if token == "{":
        return f"{{{_group(tokens)}}}"
    if token == r"\sqrt" and tokens[0] == "[":
        raise UnknownMath(r"\sqrt[")
    meaning = _STAND_INS.get(token, token)
    if meaning in _WITH_ONE_ARGUMENT.split():
        return token + _argument(tokens)
    if meaning in _WITH_TWO_ARGUMENTS.split():
        return token + _argument(tokens) + _argument(tokens)
    code = _token(token)
    return f"{{{code}}}" if code.startswith(("{}", "'")) else code  # a script of its own


def _token(token: str) -> str:
    if re.match(r"\\text\s*\{", token):
        words = token[token.index("{") + 1 : -1]
        return rf"\textrm{{{latex_text(words)}}}"
    if token in ("%", "#", "&"):
        return f"\\{token}"
    if token in (*_COMMANDS.split(), "\\ "):
        return token
    if not token.startswith("\\"):
        return token if token.isascii() else _math_character(token)
    if token[1:] in (*_SYMBOLS.split(), *_FUNCTIONS.split()):
        return token
    try:
        character = chr(get_unicode_index(token))
    except ValueError:
        raise UnknownMath(token) from None
    if unicodedata.combining(character):  # an accent
        raise UnknownMath(token)
    if unicodedata.category(character) == "Sm" and not character.isascii():  # perhaps of amssymb
        probe = r"\leqslant" if token[1:] in _PLACEHOLDERS.split() else token
        return rf"\ifdefined{probe} {token} \else {_math_character(character)}\fi"
    return _math_character(character)


def _math_character(character: str) -> str:
    if character in _math_codes():
        return _math_codes()[character]
    return rf"\textrm{{{latex_text(character)}}}"


@cache
def _math_codes() -> dict[str, str]:
    """The LaTeX math for each character that has some."""
    codes = {chr(get_unicode_index(f"\\{name}")): f"\\{name}" for name in _SYMBOLS.split()}
    for sign, small_digits in _SCRIPTS.items():
        codes |= {digit.translate(small_digits): f"{{}}{sign}{digit}" for digit in digits}
    return {c: code for c, code in codes.items() if not c.isascii()} | _IN_MATH


def latex_text(text: str) -> str:
    """Text that LaTeX sets as it stands."""
    codes = map(_latex_character, unicodedata.normalize("NFC", text))
    if "--" in text:  # which TeX would join to a dash
        return "".join("-{}" if code == "-" else code for code in codes)
    return "".join(codes)


def latex_command(command: str) -> str:
    """For a typewriter font, so that a reader can paste it. A backslash continues a line."""
    lines = [""]
    for word in re.findall(r"""(?:'[^']*'|"[^"]*"|\S)+""", command):
        if lines[-1] and len(lines[-1] + word) > _LONGEST_LINE:
            lines[-1] += "\\"
            lines.append("")
        lines[-1] += f"{word} "
    exact = {character: rf"\char{ord(character)}{{}}" for character in '\\_{}~^<>|"'}
    exact |= {"'": r"\char13{}", "-": "-{}"}
    code = []
    for line in map(str.strip, lines):
        # A single word may be too long even for a line of its own.
        between = r"\allowbreak{}" if len(line) > _LONGEST_LINE + 2 else ""
        code.append(between.join(exact.get(each) or latex_text(each) for each in line))
    return "\\newline\n".join(code)


@cache
def _latex_character(character: str) -> str:
    if character in _IN_TEXT:
        return _IN_TEXT[character]
    if character in _math_codes():
        return rf"\ensuremath{{{_math_codes()[character]}}}"
    if not character.isprintable():
        return " "
    base, *marks = list(unicodedata.normalize("NFD", character))
    is_latin = base.isascii() and ord(character) < 0x180 and all(m in _ACCENTS for m in marks)
    if is_latin or character in "ßæÆøØłŁœŒ":
        return character
    # XeLaTeX and LuaLaTeX can set any character; pdfLaTeX would stop, so it gets the code.
    return rf"\ifdefined\Umathchar {character}\else[U+{ord(character):04X}]\fi{{}}"


def is_shown_by_code(character: str) -> bool:
    """Whether pdfLaTeX prints this character's number, for want of the character."""
    return "[U+" in _latex_character(character)
