"""Pair each row of answers with its sheet's parts, and mark its cells."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from dropout_ref.exercises import Exercise, Part
from dropout_ref.marking.cells import (
    RIGHT,
    USUAL,
    Outcome,
    Style,
    has_decimal_commas,
    has_one_format,
    mark_cell,
)
from dropout_ref.sheets.answers import Answers, Entry, heading
from dropout_ref.sheets.grid import tidy

__all__: list[str] = []

# It takes this many rows and answers to tell a wrong key from a bad day.
FEWEST_ROWS, FEWEST_ANSWERS = 3, 6
LEAST_FIT = 0.2


class Answer(NamedTuple):
    heading: str
    part: Part
    cell: str
    outcome: Outcome

    @property
    def fits(self) -> bool:
        """Whether it was worked from this sheet's numbers, rightly or not."""
        if self.part.kind == "choice":  # any guess would be a usual mistake
            return self.outcome.kind == RIGHT
        return self.outcome.kind in (RIGHT, USUAL)


@dataclass
class Script:
    """What one student handed in. It has no exercises if its sheet is not in the key."""

    entry: Entry
    exercises: dict[str, Exercise]
    answers: list[Answer]

    @property
    def is_blank(self) -> bool:
        return bool(self.answers) and not any(tidy(answer.cell) for answer in self.answers)

    @property
    def marked(self) -> list[Answer]:
        return [answer for answer in self.answers if not answer.outcome.is_open]

    @property
    def fits_poorly(self) -> bool:
        fits = [answer.fits for answer in self.marked]
        return len(fits) >= 3 and sum(fits) < len(fits) / 3

    @property
    def points(self) -> int:
        return sum(answer.outcome.kind == RIGHT for answer in self.answers)


def read_scripts(file: Answers, sheets: dict[int, dict[str, Exercise]]) -> list[Script]:
    """Every row of the file, marked."""
    entries = list(file.entries())
    used = [sheets[entry.sheet] for entry in entries if entry.sheet in sheets]
    if not used:
        raise ValueError(
            f"No row of {file.path} names one of the key's sheets, {min(sheets)} to {max(sheets)}. "
            "Give each row its sheet's number, and check that the key is this class's."
        )
    places = _columns(file, used)
    columns = {name: [entry.cells[place] for entry in entries] for name, place in places.items()}
    commas = has_decimal_commas(cell for column in columns.values() for cell in column)
    styles = {name: Style(has_one_format(column), commas) for name, column in columns.items()}
    scripts = []
    for entry in entries:
        script = Script(entry, sheets.get(entry.sheet or 0, {}), [])
        for name, part in _parts(script.exercises).items():
            cell = entry.cells[places[name]]
            script.answers.append(Answer(name, part, cell, mark_cell(part, cell, styles[name])))
        scripts.append(script)
    return scripts


def fit_the_key(scripts: list[Script], sheets: dict[int, dict[str, Exercise]]) -> bool:
    """Whether the answers fit their own sheets better than they fit any sheet by chance.

    The control is the next sheet. An answer shows nothing if the two have the same key or it fits
    both, or if it is a choice that fits neither.
    """
    scripts = [script for script in scripts if script.marked]
    fits = [answer.fits for script in scripts for answer in script.marked]
    if len(scripts) < FEWEST_ROWS or sum(fits) > 0.9 * len(fits):
        return True
    order = list(sheets)
    following = dict(zip(order, order[1:] + order[:1], strict=True)) if order[1:] else {}
    pairs: Counter[tuple[bool, bool]] = Counter()
    for script in scripts:
        others = _parts(sheets.get(following.get(script.entry.sheet or 0, 0), {}))
        for answer in script.marked:
            other = others.get(answer.heading)
            if other and other.key == answer.part.key:
                continue
            control = other and Answer(
                answer.heading, other, answer.cell, mark_cell(other, answer.cell, Style())
            )
            pair = answer.fits, bool(control and control.fits)
            pairs[pair] += any(pair) or answer.part.kind != "choice"
    telling = pairs.total() - pairs[True, True]
    return telling < FEWEST_ANSWERS or pairs[True, False] - pairs[False, True] > LEAST_FIT * telling


def _parts(exercises: dict[str, Exercise]) -> dict[str, Part]:
    return {heading(n, part.label): part for n, each in exercises.items() for part in each.parts}


def _columns(file: Answers, sheets: list[dict[str, Exercise]]) -> dict[str, int]:
    """The place of each part's column, by its heading in the blank."""
    asked = dict.fromkeys(
        (number, part.label) for sheet in sheets for number in sheet for part in sheet[number].parts
    )
    numbers, labels = Counter(number for number, _ in asked), Counter(label for _, label in asked)
    places = {
        heading(number, label): file.column(
            number, label, only_part=numbers[number] == 1, only_label=labels[label] == 1
        )
        for number, label in asked
    }
    found = {name: place for name, place in places.items() if place is not None}
    for sheet in sheets:  # one column cannot answer two parts
        shared = Counter(found.get(name) for name in _parts(sheet))
        if missing := [n for n in _parts(sheet) if n not in found or shared[found[n]] > 1]:
            names = ", ".join(f'"{name}"' for name in missing[:6]) + " and more" * bool(missing[6:])
            raise ValueError(
                f"{file.path} has no column for {names}. Give each marked part a column with just "
                "that heading, and check that the key is the one for these sheets."
            )
    return found
