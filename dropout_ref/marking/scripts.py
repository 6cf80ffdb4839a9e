"""Pair each row of answers with its sheet's parts, and mark its cells."""

import re
from collections import Counter, defaultdict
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
LEAST_GAIN = 2  # one wrong answer is often right on some other sheet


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
        other = sheets.get(following.get(script.entry.sheet or 0, 0), {})
        controls = {each.heading: each for each in _marked_as(script, other)}
        for answer in script.marked:
            control = controls.get(answer.heading)
            if control and control.part.key == answer.part.key:
                continue
            pair = answer.fits, bool(control and control.fits)
            pairs[pair] += any(pair) or answer.part.kind != "choice"
    telling = pairs.total() - pairs[True, True]
    return telling < FEWEST_ANSWERS or pairs[True, False] - pairs[False, True] > LEAST_FIT * telling


def better_sheets(
    scripts: list[Script], sheets: dict[int, dict[str, Exercise]]
) -> dict[int, tuple[int, int]]:
    """By row: another sheet on which most of its answers are right, and its points there.

    Marking every row against every sheet would be slow, so the keys' digits choose a few.
    """
    sheets_with: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for sheet, exercises in sheets.items():
        for name, part in _parts(exercises).items():
            sheets_with[name, *_digits(part.key)].append(sheet)
    found = {}
    for script in scripts:
        wrong = [answer for answer in script.marked if answer.outcome.kind != RIGHT]
        votes = Counter(s for a in wrong for s in sheets_with[a.heading, *_digits(a.cell)])
        for sheet, count in votes.most_common(3):
            if 3 * count < len(wrong):
                break
            points = sum(each.outcome.kind == RIGHT for each in _marked_as(script, sheets[sheet]))
            if points >= script.points + LEAST_GAIN and points > len(script.marked) / 2:
                found[script.entry.row] = sheet, points
                break
    return found


def _digits(text: str) -> list[str]:
    return re.findall(r"[1-9]\d*", text)


def _marked_as(script: Script, exercises: dict[str, Exercise]) -> list[Answer]:
    """Its answers, as if they had been given to another sheet's exercises."""
    parts = _parts(exercises)
    return [
        Answer(name, parts[name], cell, mark_cell(parts[name], cell, Style()))
        for name, _, cell, _ in script.marked
        if name in parts
    ]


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
