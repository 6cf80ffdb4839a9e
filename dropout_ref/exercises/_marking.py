"""One marked part of an exercise, and the verdict on an answer to it."""

import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Any, Literal

import numpy as np

from dropout_ref.exercises import _choices, _judging
from dropout_ref.exercises._dialect import dialect
from dropout_ref.exercises._judging import Scheme, Target
from dropout_ref.exercises._objects import as_text
from dropout_ref.exercises._reading import UnreadableError
from dropout_ref.exercises._text import decimal_places, is_list, spell

KINDS = ("number", "share", "count", "truth", "choice")


@dataclass(frozen=True)
class Verdict:
    """The outcome of marking an answer. It is true only if the answer is correct.

    Attributes:
        correct: ``None`` for a proof or design question, which no program marks.
        message: Plain text for the student.
        parts: The verdict on each part, from :meth:`Exercise.check`.
        unreadable: Whether the answer, or any part of it, is blank or could not be read. Then
            ``correct`` is false, yet the student may be right: ask again, or let a person look.

    Example:
        >>> from dropout_ref import exercises
        >>> verdict = exercises.get("3.1").check(["2^8", "1/8"])
        >>> verdict.correct, [part.correct for part in verdict.parts]
        (False, [True, False])
        >>> verdict.unreadable, exercises.get("1.1").check("0.7 or 0.3").unreadable
        (False, True)
    """

    correct: bool | None
    message: str
    parts: tuple["Verdict", ...] = ()
    unreadable: bool = False

    def __bool__(self) -> bool:
        return bool(self.correct)  # otherwise `assert exercise.check(...)` could never fail


@dataclass(frozen=True, eq=False)
class Part:
    """One marked answer of an exercise.

    Attributes:
        label: What is asked for, in plain text. An answer may use its words and their synonyms.
        value: The right answer: a number, a sequence of numbers, or a Boolean.
        mistakes: The explanation of each usual mistake, with the answer that it leads to.
        kind: A ``"share"`` lies between 0 and 1, a ``"count"`` is whole, a ``"truth"`` is
            true or false, and a ``"choice"`` is a letter.
        decimals: How many the question asks for, if it does.
        words: Further words that an answer may use, such as its units, separated by spaces.
        names: A name for each value, which then has a box of its own on the page. By default,
            those that end the label, as in ``"Gaps (A, B)"``.
        tags: For each value, a regular expression for another way to point to it.
        symbols: The letters of the question whose values are known, to check any working with.
        optional: Whether an answer to the whole exercise may leave this part out.
        choices: For a ``"choice"``, the text of each, which an answer may give for its letter.

    Example:
        >>> from dropout_ref import exercises
        >>> (part,) = exercises.get("2.1").parts
        >>> part.label, part.key
        ('Output', '[40/3, 80/3, 0, 160/3]')
        >>> part.check("13,33; 26,67; 0; 53,33").correct
        True
    """

    label: str
    value: Any = field(repr=False)
    mistakes: Mapping[str, Any] = field(default_factory=dict, repr=False)
    kind: Literal["number", "share", "count", "truth", "choice"] = "number"
    _: KW_ONLY
    decimals: int | None = field(default=None, repr=False)
    words: str = field(default="", repr=False)
    names: tuple[str, ...] = field(default=(), repr=False)
    tags: tuple[str, ...] = field(default=(), repr=False)
    symbols: Mapping[str, Any] = field(default_factory=dict, repr=False)
    optional: bool = field(default=False, repr=False)
    choices: tuple[str, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        is_truth = isinstance(self.value, bool | np.bool)
        if self.kind not in KINDS or (is_truth and self.kind != "truth"):
            raise ValueError(f"Give {self.label!r} a kind that fits its value: {', '.join(KINDS)}")
        if any(np.size(wrong) != self.size for wrong in self.mistakes.values()):
            raise ValueError(f"Give each mistake of {self.label!r} as many values as its answer")
        listed = re.search(r"\((.+, .+)\)$", self.label)
        names = self.names or (tuple(listed[1].split(", ")) if listed else ())
        object.__setattr__(self, "names", names if len(names) == self.size else ())

    @classmethod
    def from_key(cls, label: str, key: str, like: "Part | None" = None) -> "Part":
        """A part that marks by a recorded label and answer, whatever has become of its exercise.

        Args:
            label: As recorded.
            key: The text that :attr:`key` gave, with or without square brackets.
            like: Today's part with that label, if there is one, with any numbers. It lends the
                way to read an answer, such as its units, but neither its value nor its mistakes.

        Example:
            >>> from dropout_ref.exercises import Part
            >>> Part.from_key("Weights", "[60/17, 44/17]").check("3.53, 2.59").correct
            True
        """
        try:
            values = [_recorded(item.strip()) for item in key.strip("[] ").split(",")]
        except (ValueError, ZeroDivisionError):
            raise ValueError(
                f"Cannot read {key[:40]!r} as a recorded answer. Write it like [1/3, 2] or [True]."
            ) from None
        value = values if len(values) > 1 else values[0]
        if isinstance(value, bool):
            return cls(label, value, kind="truth")
        if like is None or like.kind == "truth":
            is_count = all(each % 1 == 0 and each >= 1000 for each in values)  # to read 1,600
            like = cls(label, value, kind="count" if is_count else "number")
        # Where no fraction is exact, the question asks for three decimals.
        decimals = like.decimals or (3 if isinstance(value, float) else None)
        names, words = like.names, like.words
        return cls(label, value, kind=like.kind, decimals=decimals, names=names, words=words)

    @property
    def key(self) -> str:
        """The right answer as text, exact wherever a fraction can be."""
        return spell(self.value, "key")

    @property
    def size(self) -> int:
        """How many values the answer has."""
        return len(self.value) if is_list(self.value) else 1

    def check(self, answer: object) -> Verdict:
        """Mark a number, a sequence or typed text, or a dictionary by ``names``."""
        try:
            if self.kind == "choice":
                return self._check_choice(as_text(answer))
            return Verdict(*_judging.mark(self._scheme, as_text(answer, self.names)))
        except UnreadableError as error:
            return Verdict(False, str(error), unreadable=True)

    def _check_choice(self, typed: str) -> Verdict:
        letter = _choices.chosen(typed, self.choices, _is_same_number)
        if letter == self.value:
            return Verdict(True, _judging.MESSAGES["right"])
        explanations = {wrong: text for text, wrong in self.mistakes.items()}
        return Verdict(False, explanations.get(letter, f"Choice ({letter}) is not the answer."))

    def is_fair(self) -> bool:
        """Whether no typed answer could match two of the key and the usual mistakes."""
        if self.kind == "choice":
            return len(set(map(_choices.plain, self.choices))) == len(self.choices)
        answers = [_targets(value) for value in (self.value, *self.mistakes.values())]
        return not any(all(map(Target.overlaps, *pair)) for pair in combinations(answers, 2))

    @cached_property
    def _scheme(self) -> Scheme:
        mistakes = [(text, _targets(wrong, self.decimals)) for text, wrong in self.mistakes.items()]
        key = _targets(self.value, self.decimals)
        return Scheme(self.decimals, key, mistakes, dialect(self))


def _is_same_number(choice: str, typed: str) -> bool:
    """A spreadsheet may save the choice 0.50 as 0.5, or as 0,5."""
    try:
        return bool(Part.from_key("Choice", _choices.plain(choice)).check(typed))
    except ValueError:
        return False


def _recorded(text: str) -> bool | Fraction | float:
    """A key writes exact numbers as fractions or with few decimals, and rounds the others."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if not re.fullmatch(r"-?\d{1,30}(/\d{1,30}|(\.\d{1,30})?(e[-+]\d\d)?)", text):
        raise ValueError(text)
    exact = Fraction(text)
    return exact if "/" in text or decimal_places(exact) is not None else float(exact)


def _targets(value: Any, decimals: int | None = None) -> list[Target]:
    return [Target.of(number, decimals) for number in (value if is_list(value) else [value])]
