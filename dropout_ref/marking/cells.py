"""Mark one cell. A spreadsheet may have changed what was typed, and then a person must decide."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from numbers import Real
from typing import NamedTuple

from dropout_ref.exercises import Part
from dropout_ref.exercises._judging import MESSAGES

__all__: list[str] = []

RIGHT, USUAL, WRONG = "right", "usual mistake", "wrong"
NOT_CORRECT = "Not correct."

# A month in another language is unreadable, and so it reaches a person too.
MONTH = (
    r"(?:jan(?:uary|v)?|feb(?:ruary)?|mar(?:ch|s)?|apr(?:il)?|ma[yi]|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|o[ck]t(?:ober)?|nov(?:ember)?|d[eé][cz](?:ember)?"
    r"|mrz|mär|févr|avr|juin|juil|août|ene|abr|ago|dic)"
)
DATES = [
    rf"\d{{1,2}}[-./ ]+{MONTH}\.?(?:[-./, ]+\d{{2,4}})?",  # 8-Jan, 08. Jan
    rf"{MONTH}[-./ ]+\d{{1,4}}(?:,? \d{{4}})?",  # Jan-64
    r"\d{1,4}([-/.]) ?\d{1,2}\1 ?\d{1,4}\.?(?:[ t]\d\d?:.*)?",  # 01/08/2027, 2027-01-08 00:00
    r"0[1-9]/\d+|\d\d?/0[1-9]|0[1-9]\.[01]\d\.?",  # 08/01, 08.01.: nobody pads a number like this
    r"(?:\d+[年월月] ?)+\d+[月日일]",
]
SERIAL_NUMBER = r"\d{5,7}(?:[.,]0+)?"  # days since 1900: 1/64 is January 1964, and so 23377
NUMBER = re.compile(r"(-?\d{1,20}(?:[.,](\d{1,20}))?(?:(E)[-+]\d\d)?) ?(%?)")
THOUSANDS_OR_DECIMALS = r"-?[1-9]\d{0,2}[.,]\d{3}"


class Outcome(NamedTuple):
    """One of ``RIGHT``, ``USUAL`` and ``WRONG``, or else a problem for a person."""

    kind: str
    message: str

    @property
    def is_open(self) -> bool:
        return self.kind not in (RIGHT, USUAL, WRONG)


class Style(NamedTuple):
    """What the other cells show of the spreadsheet that saved one."""

    may_round: bool = False
    has_decimal_commas: bool = False


def has_decimal_commas(cells: Iterable[str]) -> bool:
    """Whether every number that leaves no doubt has a comma, so that 1,125 is no thousand."""
    plain = (cell.strip() for cell in cells)
    sure = (c for c in plain if NUMBER.fullmatch(c) and not re.fullmatch(THOUSANDS_OR_DECIMALS, c))
    return {mark for cell in sure for mark in ".," if mark in cell} == {","}


def has_one_format(column: Iterable[str]) -> bool:
    """Whether all its numbers have as many decimals, as they do when a spreadsheet rounds them."""
    numbers = filter(None, (NUMBER.fullmatch(cell.strip()) for cell in column))
    return len({(len(found[2] or ""), found[3], found[4]) for found in numbers}) == 1


def mark_cell(part: Part, cell: str, style: Style) -> Outcome:
    """The marker's verdict, unless the cell may no longer hold what the student gave."""
    if not (text := cell.strip()):
        return Outcome("blank", "No answer.")
    date = Outcome("date", "A spreadsheet may have turned a number into a date. See the original.")
    if any(re.fullmatch(pattern, text, re.IGNORECASE) for pattern in DATES):
        return date
    verdict = part.check(text)
    is_in_doubt = (
        verdict.unreadable and part.size == 1 and re.fullmatch(THOUSANDS_OR_DECIMALS, text)
    )
    if is_in_doubt and style.has_decimal_commas:
        verdict = part.check(text.replace(",", "."))
    if verdict.correct:
        return Outcome(RIGHT, verdict.message)
    if verdict.unreadable:
        return Outcome("unreadable", verdict.message)
    if style.may_round and _is_the_key_rounded(part, text):
        return Outcome("format", "It has too few digits, but the column's format may hide some.")
    if verdict.message in part.mistakes:
        return Outcome(USUAL, verdict.message)
    if re.fullmatch(SERIAL_NUMBER, text) and not _is_large_and_whole(part):
        return date
    for original, cause in _before_formatting(text):
        if part.check(original):
            return Outcome("format", f"It is right but for {cause}. That may be the spreadsheet's.")
    # The book's pages invite another try, which marked work does not allow.
    message = verdict.message.replace(MESSAGES["wrong"], NOT_CORRECT)
    return Outcome(WRONG, message.replace("Not yet", "Not correct"))


def _before_formatting(text: str) -> Iterator[tuple[str, str]]:
    """What may have been typed, with the change that would have made this of it."""
    if text.endswith("%"):
        yield text.removesuffix("%"), "the per cent sign"
    elif bracketed := re.fullmatch(r"\(([\d.,]+)\)", text):
        yield f"-{bracketed[1]}", "brackets in place of a minus sign"
    elif (shown := _shown(text)) is not None:
        for power in 3, -3:  # where the comma is decimal, 0.125 can become 125, and 9,600 is 9.6
            yield f"{shown.scaleb(power):f}", "a factor of a thousand"


def _shown(text: str) -> Decimal | None:
    """A plain number, which keeps the place of its last digit."""
    if not (found := NUMBER.fullmatch(text)):
        return None
    return Decimal(found[1].replace(",", ".")).scaleb(-2 if found[4] else 0)


def _is_the_key_rounded(part: Part, text: str) -> bool:
    if (shown := _shown(text)) is None or not isinstance(part.value, Real):
        return False
    half_step = 10.0 ** int(shown.as_tuple().exponent) / 2
    return abs(float(shown) - float(part.value)) <= half_step * (1 + 1e-9)


def _is_large_and_whole(part: Part) -> bool:
    return isinstance(part.value, Real) and float(part.value) >= 1000 and part.value % 1 == 0
