"""A CSV file as spreadsheets save it: with any delimiter, and anything above its header."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

__all__: list[str] = []

DELIMITERS = ",;\t|"
BOM = "\ufeff"  # the byte order mark tells Excel that a file is UTF-8


def as_csv(rows: Iterable[Iterable[object]], delimiter: str = ",", ending: str = "\r\n") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(rows)
    return text.getvalue()


def tidy(cell: str) -> str:
    return " ".join(cell.split())


class Grid:
    """The rows of a text.

    Attributes:
        header: The first row that ``is_header`` accepts. Empty if there is none.
    """

    def __init__(self, path: Path, text: str, is_header: Callable[[list[str]], bool]) -> None:
        self._path, self._text = path, text
        found = (
            (delimiter, [cell.strip() for cell in cells])
            for delimiter in DELIMITERS
            for _, cells in self._lines(delimiter, strict=False)
            if is_header(cells)
        )
        self._delimiter, self.header = next(found, (",", []))

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Every row, with its line in the file. None is shorter than the header."""
        for line, cells in self._lines(self._delimiter, strict=True):
            yield line, cells + [""] * (len(self.header) - len(cells))

    def ending_with(self, rows: Iterable[Mapping[int, str]]) -> str:
        """The text that adds rows to the file. Each row gives its cells by column."""
        ending = found[0] if (found := re.search(r"\r\n|\n|\r", self._text)) else "\r\n"
        gap = "" if self._text.endswith(("\n", "\r")) else ending
        filled = ([row.get(place, "") for place in range(len(self.header))] for row in rows)
        return gap + as_csv(filled, self._delimiter, ending)

    def _lines(self, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(
            io.StringIO(self._text, newline=""),
            delimiter=delimiter,
            skipinitialspace=True,
            strict=strict,
        )
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            if strict:
                raise ValueError(
                    f"{self._path}, line {line}, is not CSV ({error}). Check its quotation marks."
                ) from None
