"""The file ``answers.csv``: a row for each sheet, and a column for each marked part.

It comes back from a spreadsheet or a form, so its columns are found by their headings.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from bs4 import UnicodeDammit

from dropout_ref.sheets.grid import BOM, Grid, as_csv, tidy
from dropout_ref.sheets.table import Row, as_cell

__all__: list[str] = []

# The headings that forms and people give these two columns, from the surest on.
SHEET = ("sheet", "sheet number", "sheet no", "sheet nr", "sheet id", "your sheet number")
STUDENT = (
    *("student", "student name", "your name", "full name", "name"),
    *("student id", "student number", "email address", "email", "username"),
)
FILLERS = {"exercise", "ex", "question", "part"}
SHEET_NUMBER = re.compile(r"(?:sheet\W*(?:late\W*)?|['#])?(\d{1,4})(?:[.,]0{1,2}|\.|\.html)?", re.I)
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx and .ods files start, and .xls
ENCODINGS = ["utf-8", "cp1252"]  # tried in order, unless a byte order mark names another


class Entry(NamedTuple):
    """A row that is not empty.

    Attributes:
        row: Its number, as a spreadsheet shows it.
        sheet: The number in ``sheet_as_typed``, if that can be read.
        overflows: Whether it has more cells than the header, so that some may be misplaced.
    """

    row: int
    sheet: int | None
    sheet_as_typed: str
    student: str
    cells: list[str]
    overflows: bool


def heading(number: str, label: str) -> str:
    """A part's column is named as the sheet names it: the exercise's number, then the label."""
    return f"{number} {as_cell(label)}"


def blank(rows: Iterable[Row]) -> bytes:
    """The file to fill in, for the rows of a key."""
    sheets: dict[int, None] = {}
    headings: dict[str, None] = {}
    for row in rows:
        sheets[row.sheet] = None
        if row.answer:
            headings[heading(row.exercise, row.part)] = None
    lines = ([sheet, "", *[""] * len(headings)] for sheet in sheets)
    return (BOM + as_csv([[SHEET[0], STUDENT[0], *headings], *lines])).encode()


class Answers:
    """A file of answers, as it was last saved.

    Attributes:
        is_unicode: If not, letters from outside Western Europe may have been misread.
        student: The place of the students' column, if there is one.
    """

    def __init__(self, path: Path, content: bytes) -> None:
        self.path, self.content = path, content
        if content.startswith(WORKBOOKS):
            raise ValueError(
                f"{path} is a workbook, not a CSV file. Open it, save or download it as "
                "CSV UTF-8, and mark that file."
            )
        text = UnicodeDammit(content, user_encodings=ENCODINGS)
        self._encoding = text.original_encoding or "utf-8"
        self.is_unicode = self._encoding.startswith("utf")
        self._grid = Grid(path, text.unicode_markup or "", _is_header)
        self.header = self._grid.header
        if (sheet := self._place(SHEET)) is None:
            raise ValueError(
                f"{path} has no row of headings with sheet, student and the parts. Copy that row "
                "from the answers.csv that came with the sheets, and save it as CSV UTF-8."
            )
        self._sheet, self.student = sheet, self._place(STUDENT)

    def entries(self) -> Iterator[Entry]:
        """The rows below the header, without any repeat of it."""
        is_below = False
        for row, (_, cells) in enumerate(self._grid.rows(), start=1):
            typed = tidy(cells[self._sheet])
            if _words(typed) in SHEET and _is_header(cells):
                if is_below and list(map(_words, cells)) != list(map(_words, self.header)):
                    raise ValueError(
                        f"{self.path}, row {row}, has other headings than the first ones. Put "
                        "the answers under one row of headings, or mark each group by itself."
                    )
                is_below = True
            elif is_below and any(map(tidy, cells)):
                number = SHEET_NUMBER.fullmatch(unicodedata.normalize("NFKC", typed))
                student = "" if self.student is None else tidy(cells[self.student])
                overflows = any(map(tidy, cells[len(self.header) :]))
                sheet = int(number[1]) if number else None
                yield Entry(row, sheet, typed, student, cells, overflows)

    def column(self, number: str, label: str, *, only_part: bool, only_label: bool) -> int | None:
        """The place of a part's column. Its heading may be cut to whatever still names the part.

        Args:
            number: The exercise's number.
            label: The part's label.
            only_part: Whether the exercise has no other marked part.
            only_label: Whether no other exercise has a part with that label.
        """
        full = heading(number, label)
        if self.header.count(full) == 1:
            return self.header.index(full)
        names = [full, full.partition(" (")[0], *[number] * only_part, *[label] * only_label]
        return self._place(map(_words, names))

    def extended(self, sheets: Iterable[int]) -> bytes:
        """The same bytes, followed by a blank row for each sheet."""
        ending = self._grid.ending_with({self._sheet: str(sheet)} for sheet in sheets)
        return self.content + ending.encode(self._encoding)

    def _place(self, names: Iterable[str]) -> int | None:
        for name in filter(None, names):
            places = [place for place, each in enumerate(self.header) if _words(each) == name]
            if len(places) > 1:
                raise ValueError(
                    f"{self.path} has two columns called {self.header[places[0]]!r}. "
                    "Rename or remove the one that is not to be used."
                )
            if places:
                return places[0]
        return None


def _is_header(cells: list[str]) -> bool:
    """A title such as "Sheet,3" has the word too, but no student or part beside it."""
    names = list(map(_words, cells))
    has_more = any(name in STUDENT or re.match(r"\d+ \d", name) for name in names)
    return has_more and any(name in SHEET for name in names)


@lru_cache(maxsize=4096)  # each heading is compared with each part
def _words(text: str) -> str:
    """A heading without its case, its punctuation and words such as "Exercise"."""
    words = re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(word for word in words if word not in FILLERS)
