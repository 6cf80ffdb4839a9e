"""Write a gradebook's three files, in which students' text stays text."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from dropout_ref.marking.gradebook import Gradebook, Table
from dropout_ref.sheets import disk
from dropout_ref.sheets.grid import BOM, as_csv, tidy

__all__: list[str] = []

# Control codes, those that turn the direction of text, and the bytes of a name that is not UTF-8.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
FORMULA = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"  # and their full-width forms


def printable(text: str) -> str:
    """One line that cannot give orders to a terminal."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], tidy(text))


def inert(value: object) -> str:
    """A cell that no spreadsheet runs, even one that cuts the line at semicolons."""
    text = printable("" if value is None else str(value))
    text = re.sub(rf';(?="*{FORMULA})', "; ", text)
    return f"'{text}" if re.match(rf'"*{FORMULA}', text) else text


def paths_for(out: str | Path) -> tuple[Path, Path, Path]:
    """The gradebook, the list to review, and the summary of mistakes."""
    path = Path(out).expanduser()
    if path.suffix.lower() != ".csv":
        raise ValueError(f"The gradebook is a CSV file. Name it like marks.csv, not {str(out)!r}.")
    return path, path.with_stem(f"{path.stem}-review"), path.with_stem(f"{path.stem}-mistakes")


class Destination:
    """Where a gradebook is to go. It refuses before the marking starts, and again at the end."""

    def __init__(self, out: str | Path, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
        self._paths, self._overwrite, self._inputs = paths_for(out), overwrite, list(inputs)
        self._check()

    def write(
        self, book: Gradebook, columns: Sequence[Sequence[str]], key: Path | None = None
    ) -> Path | None:
        """Write all three files or none, and return the backup of any that were there.

        The list to review quotes the ``key``, so it is kept as private.
        """
        tables = book.marks, book.review, book.mistakes
        write = {
            path.name: _as_file(names, table)
            for path, names, table in zip(self._paths, columns, tables, strict=True)
        }
        folder = self._paths[0].parent
        folder.mkdir(parents=True, exist_ok=True)
        with disk.exclusive(folder):
            self._check()
            return disk.change(folder, write, [], {self._paths[1].name: key} if key else {})

    def _check(self) -> None:
        for path in filter(disk.exists, self._paths):
            if any(map(path.samefile, self._inputs)):
                raise ValueError(f"{path} is one of the inputs. Give the gradebook another name.")
            if not self._overwrite:
                raise FileExistsError(
                    f"{path} is already there. Name another file, or ask to overwrite it."
                )
            disk.refuse_if_open(path)


def _as_file(columns: Sequence[str], table: Table) -> bytes:
    rows = ([inert(row[column]) for column in columns] for row in table)
    return (BOM + as_csv([columns, *rows])).encode()
