"""The file ``key.csv``: write it, read it as people save it, and add rows without changing any.

A spreadsheet turns 1/2 into a date, 2.10 into 2.1 and a long seed into a rounded float, with or
without quotes. So answers stand in square brackets, and exercise numbers and seeds follow a word.
Whatever else a cell, row or column holds is the instructor's, and is passed over.
"""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from dropout_ref.exercises import Exercise
from dropout_ref.sheets import rules
from dropout_ref.sheets.grid import BOM, Grid, as_csv, tidy

__all__: list[str] = []

COLUMNS = ("sheet", "exercise", "part", "answer", "seed")
DECIMALS = "decimals"  # for people: it is never read, and a key need not have it
RULES = "rules"  # only in a key with exercises of the instructor's own
BY_RUBRIC, BY_AUDITOR = "Mark with the rubric", "Mark with the auditor"
HEADER = (BOM + as_csv([[*COLUMNS, DECIMALS]])).encode()
HEADER_WITH_RULES = (BOM + as_csv([[*COLUMNS, DECIMALS, RULES]])).encode()


class Row(NamedTuple):
    """One marked part on one sheet, or with no answer, a proof or a layer."""

    sheet: int
    exercise: str
    part: str
    answer: str
    seed: int | None
    rules: str = ""

    def cells(self) -> tuple[str, ...]:
        answer = self.answer and f"[{self.answer}]"
        return str(self.sheet), f"Exercise {self.exercise}", self.part, answer, f"seed {self.seed}"

    def decimals(self) -> str:
        """The answer with its fractions worked out, if it has any."""
        text, fractions = re.subn(r"\d+/\d+", lambda m: f"{float(Fraction(m[0])):.6g}", self.answer)
        return f"[{text}]" if fractions else ""


def rows_for(sheet: int, exercise: Exercise, seed: int | None) -> list[Row]:
    """What the key says of one exercise on one sheet."""
    answers = [
        (as_cell(part.label), part.key.strip("[]"), seed, rules.written(exercise, part))
        for part in exercise.parts
    ]
    if exercise.starter or exercise.rubric or not answers:
        marker = BY_AUDITOR if exercise.starter else BY_RUBRIC
        answers.append((marker, "", seed, rules.written(exercise, None)))
    return [Row(sheet, exercise.number, *rest) for rest in answers]


def as_cell(label: str) -> str:
    """A cell that starts with a letter is neither a formula nor a number."""
    return label if label[:1].isalpha() else f"Part {label}"


class Table:
    """A key's bytes, with the delimiter and the order of columns in which it was last saved."""

    def __init__(self, path: Path, content: bytes) -> None:
        self.path, self.content = path, content
        self._grid = Grid(path, content.decode("utf-8-sig", errors="replace"), _is_header)
        self._header = self._grid.header
        if not self._header:
            raise ValueError(
                f"{path} is not a key: it needs the columns {', '.join(COLUMNS)}. Restore those "
                "headings and save it as CSV UTF-8. If it is some other file, move it away."
            )
        self._places = [self._place(column) for column in COLUMNS]

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Each row that names a sheet and an exercise, with its line in the file."""
        for line, cells in self._grid.rows():
            sheet, exercise, part, answer, seed = (tidy(cells[place]) for place in self._places)
            number = _find(r"^exercise\s*(\d+\.\d+)", exercise)
            answer = _find(r"\[(.*?)\]", answer) or answer
            place = _find(r"^(?:sheet\W*)?(\d+)", sheet)
            digits = _find(r"seed\W*(\d+)(?![.,]?\d)", seed)
            if place and number and part:
                row = Row(int(place), number, part, answer, int(digits) if digits else None)
                if rules.is_own(number) and RULES in self._header:
                    row = row._replace(rules=cells[self._header.index(RULES)])
                yield line, row
            elif answer and (number or digits):
                raise ValueError(
                    f"{self.path}, line {line}, has an answer but no sheet, exercise or part. "
                    "Write them like 7, Exercise 2.1 and Output."
                )

    def extended(self, rows: Iterable[Row]) -> bytes:
        """The same bytes, followed by more rows."""
        filled = (
            dict(zip(self._places, row.cells(), strict=True)) | self._extra(row) for row in rows
        )
        return self.content + self._grid.ending_with(filled).encode()

    def _extra(self, row: Row) -> dict[int, str]:
        extra = {DECIMALS: row.decimals(), RULES: row.rules}
        return {self._header.index(name): extra[name] for name in extra if name in self._header}

    def _place(self, column: str) -> int:
        """An added column may be called Answer, so an exact match comes first."""
        exact = [place for place, name in enumerate(self._header) if name == column]
        places = exact or [at for at, name in enumerate(self._header) if name.lower() == column]
        if len(places) > 1:
            raise ValueError(f"{self.path} has two columns called {column}. Rename the added one.")
        return places[0]


def _is_header(cells: list[str]) -> bool:
    return set(COLUMNS) <= {cell.strip().lower() for cell in cells}


def _find(pattern: str, text: str) -> str:
    match = re.search(pattern, text, re.IGNORECASE)
    return match[1] if match else ""
