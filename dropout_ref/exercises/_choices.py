"""Read an answer to a multiple-choice question: a letter, the text of a choice, or both."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from string import ascii_lowercase

from dropout_ref.exercises._reading import UnreadableError, refuse

LETTERS = ascii_lowercase
LEAD = r"(?:(?:the |my )?(?:answer|choice|option|letter)\b(?: is)?[ :=]*)?"
QUOTES = "\"'\u2018\u2019“”"
LETTER = re.compile(rf"(?i){LEAD}[{QUOTES}(\[ ]*([a-z])(?:[{QUOTES})\].:,!\-–— ]+(.*))?")


def chosen(typed: str, choices: Sequence[str], is_equal: Callable[[str, str], bool]) -> str:
    """The letter that is meant. Raises ``UnreadableError`` unless there is just one.

    Args:
        typed: The answer.
        choices: Their texts, in Markdown. With none, any letter is a choice.
        is_equal: Whether a choice is a number that some typed text also gives.
    """
    if not (text := _tidy(typed)):
        raise refuse("empty")
    letters = LETTERS[: len(choices) or None]

    def named_by(words: str) -> set[str]:
        for is_same in (_is_exactly, _is_loosely, is_equal):
            pairs = zip(letters, choices, strict=False)
            if found := {letter for letter, choice in pairs if is_same(choice, words)}:
                return found
        return set()

    meant = named_by(text) if not re.fullmatch(r"\(?\w\)", text) else set()
    if match := LETTER.fullmatch(text):
        meant |= {match[1].lower()} & (named_by(match[2]) if match[2] else set(letters))
    if len(meant) != 1:
        last = f", from (a) to ({letters[-1]})" if choices else ""
        raise UnreadableError(
            f"Cannot tell which choice that is. Give one letter in brackets{last}."
        )
    return meant.pop()


def plain(choice: str) -> str:
    """A choice without the marks of code, maths and bold text, which a sheet does not show."""
    return _tidy(re.sub(r"[`$]|(?<!\w)\*\*(?=\w)|(?<=\w)\*\*(?!\w)", "", choice))


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").split())


def _is_exactly(choice: str, typed: str) -> bool:
    return plain(choice) == typed


def _is_loosely(choice: str, typed: str) -> bool:
    """Apart from case, spaces, quotation marks, emphasis and a final full stop."""
    unmarked = re.sub(r"(?<!\w)([*_])(\w[^*_]*)\1(?!\w)", r"\2", plain(choice))
    first, second = (
        re.sub(rf"[ {QUOTES}]|\.$", "", text.casefold()) for text in (unmarked, plain(typed))
    )
    return first == second
