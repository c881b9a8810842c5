"""A doubt that would change f*, and each answer to it as the user would type it."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from coco_clustering.authoring.choices import Settings, with_brackets
from coco_clustering.errors import InputError


@dataclass(frozen=True)
class Answer:
    meaning: str  # such as "If it is a header"
    settings: Settings


class Question(InputError):
    """A table can be read in several ways. Its text is for a caller of `new_suite`."""

    def __init__(self, doubt: str, answers: Sequence[Answer] = (), facts: Sequence[str] = ()):
        super().__init__(doubt)
        self.doubt, self.answers, self.facts = doubt, answers, facts
        self.table = "the table"
        # Among several tables, an answer must hold for this one alone, so these are set.
        self.file: str | None = None  # as it was typed, with its brackets
        self.dataset: str | None = None  # its name

    def __str__(self) -> str:
        return self._text(self._keywords, repr)

    def for_command_line(self) -> str:
        return self._text(lambda settings: shlex.join(as_options(settings)), shlex.quote)

    def _text(self, spelled: Callable[[Settings], str], quoted: Callable[[str], str]) -> str:
        lines = [f"Cannot use {self.table} yet: {self.doubt}.", *self.facts]
        if self.file:
            lines.append(f"Try again with one of these in place of {quoted(self.file)}.")
        elif self.dataset:
            lines.append("Try again with one of these. If you gave such a dict, add the entry.")
        else:
            lines.append("Try again with one of these added.")
        for answer in self.answers:
            if self.file:
                typed = quoted(with_brackets(self.file, answer.settings))
            else:
                typed = spelled(answer.settings)
            lines += [f"  {answer.meaning}:", f"    {typed}"]
        return "\n".join(lines)

    def _keywords(self, settings: Settings) -> str:
        keywords = []
        for key, value in settings.items():
            given = {self.dataset: value} if self.dataset else value
            keywords.append(f"{key}={given!r}")
        return ", ".join(keywords)


def as_options(settings: Settings) -> list[str]:
    """The words of a command line."""
    words = []
    for key, value in settings.items():
        option = key.replace("_", "-")
        if isinstance(value, str):
            words += [f"--{option}", value]
        else:
            words.append(f"--{option}" if value else f"--no-{option}")
    return words


def about_first_row(doubt: str) -> Question:
    answers = [
        Answer("If it is no point", {"header": True}),
        Answer("If it is a point", {"header": False}),
    ]
    return Question(doubt, answers)


def about_decimal_sign(doubt: str) -> Question:
    answers = [
        Answer("If the file writes one half as 0.5", {"decimal": "."}),
        Answer("If it writes one half as 0,5", {"decimal": ","}),
    ]
    return Question(doubt, answers)
