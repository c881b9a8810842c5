"""An article's citations, in one style. The entries are in postprocessing/references.toml."""

import re
import tomllib

from coco_clustering.files import shipped
from coco_clustering.version import VERSION


class Citations:
    """A text names a source as "(Lloyd, 1982)". `marked` and then `resolved` make that a \\cite.

    In between, the text is wrapped and escaped. A mark is one word, so it comes through whole.
    """

    def __init__(self) -> None:
        known = tomllib.loads((shipped("postprocessing") / "references.toml").read_text("utf-8"))
        self._entries: dict[str, str] = dict(known["methods"])
        self._keys = {"Gallagher, 2016": "gallagher"}  # by the words that name a source
        for words, entry in (known["solvers"] | known["problems"]).items():
            key = re.sub("[^a-z]", "", words.split()[0].lower()) + re.sub(
                r"\D", "", words
            )  # lloyd1982
            self._keys[words], self._entries[key] = key, entry
        self._marks = {words: f"C{number}Q" for number, words in enumerate(self._keys)}

    def marked(self, text: str) -> str:
        for words, mark in self._marks.items():
            text = text.replace(f"({words})", f"[{mark}]")
        return text

    def resolved(self, latex: str) -> str:
        for words, mark in self._marks.items():
            latex = latex.replace(f"[{mark}]", rf"\cite{{{self._keys[words]}}}")
        return latex

    def bibliography(self, latex: str) -> str:
        """The `\\bibitem`s of what this LaTeX cites, in the order in which it does."""
        keys = ",".join(re.findall(r"\\cite\{([\w,-]+)\}", latex)).split(",")
        entries = (rf"\bibitem{{{key}}} {self._entries[key]}" for key in dict.fromkeys(keys))
        return "\n".join(entries).replace("VERSION", VERSION) + "\n"
