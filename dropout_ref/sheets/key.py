"""Turn a key back into exercises that mark by the parts and values that it records."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from dropout_ref import exercises
from dropout_ref.exercises import Exercise, Part
from dropout_ref.sheets import rules
from dropout_ref.sheets.draw import Folder, draw
from dropout_ref.sheets.released import RELEASED
from dropout_ref.sheets.table import BY_AUDITOR, BY_RUBRIC, Row, Table, as_cell, rows_for

__all__ = ["read_key"]


def read_key(path: str | Path) -> dict[int, dict[str, Exercise]]:
    """Read ``key.csv``, to mark answers with.

    The key has the last word. Where its seed no longer gives its answers, because the book has
    changed or you have edited one, that exercise marks by the key's parts and values. It then
    cannot explain a usual mistake, and its text refers you to the sheet.

    Returns:
        The exercises by sheet, and then by number.

    Raises:
        ValueError: If the file is not a key, or an answer in it is missing or cannot be read.

    Example:
        >>> from tempfile import TemporaryDirectory
        >>> from dropout_ref.sheets import read_key, write_sheets
        >>> with TemporaryDirectory() as folder:
        ...     seed = write_sheets(folder, 3, exercises="1.2")
        ...     sheets = read_key(f"{folder}/key.csv")
        >>> sorted(sheets), sheets[3]["1.2"].title
        ([1, 2, 3], 'Dropout at test time')
    """
    path = Path(path).expanduser()
    return {
        sheet: {number: redrawn(rows) or Recorded(rows) for number, rows in by_number.items()}
        for sheet, by_number in entries(Table(path, path.read_bytes())).items()
    }


def entries(table: Table) -> dict[int, dict[str, list[Row]]]:
    """A key's rows by sheet and exercise, in the order in which they were written."""
    found: dict[tuple[int, str], dict[str, Row]] = {}
    for line, row in table.rows():
        where = f"{table.path}, line {line}"
        if row.answer:
            try:
                _part(row)
            except ValueError as error:
                raise ValueError(f"{where}: {error}") from None
        elif any(row.part in parts for parts in _known_parts(row.exercise)):
            raise ValueError(f"{where}, has no answer. Copy it from the sheet's solutions.")
        elif markers := [each for each in (BY_RUBRIC, BY_AUDITOR) if row.part.startswith(each)]:
            row = row._replace(part=markers[0])
        else:
            continue  # a note
        first = found.setdefault((row.sheet, row.exercise), {}).setdefault(row.part, row)
        if first.answer != row.answer:
            raise ValueError(
                f"{where}, gives a second answer to {row.part!r} in exercise {row.exercise} on "
                f"sheet {row.sheet}. Remove one, and keep each class's key in a file of its own."
            )
    if not found:
        raise ValueError(f"{table.path} has no sheets. Restore its rows, or move it away.")
    sheets: dict[int, dict[str, list[Row]]] = {}
    for sheet, number in sorted(found, key=lambda at: (at[0], *map(int, at[1].split(".")))):
        sheets.setdefault(sheet, {})[number] = _in_order(list(found[sheet, number].values()))
    return sheets


def redrawn(rows: Sequence[Row], own: Folder = None) -> Exercise | None:
    """The exercise that the rows' seed gives today, if it has just their parts and answers."""
    sheet, number, seed = rows[0].sheet, rows[0].exercise, rows[0].seed
    if number not in exercises.numbers(own):
        return None
    exercise = draw(number, sheet, seed or 0, own)
    if seed is None and exercise.varies:
        return None
    labels = {row.part for row in rows}  # an optional part may be newer than the key
    exercise.parts = tuple(p for p in exercise.parts if not p.optional or p.label in labels)
    # A first-edition key has no row for a proof that comes with marked parts.
    drawn = [
        row
        for row in rows_for(sheet, exercise, seed)
        if row.answer or not exercise.parts or row.part in labels
    ]
    return exercise if drawn == [row._replace(seed=seed) for row in rows] else None


class Recorded(Exercise):
    """An exercise of which only the key's rows remain."""

    def __init__(self, rows: Sequence[Row]) -> None:
        sheet, number = rows[0].sheet, rows[0].exercise
        today = _book(number) if number in exercises.numbers() else None
        released, current = _known_parts(number)
        known, own = released | current, rules.read(rows[0].rules)
        self.file, self.digest = "", str(own.get("file", ""))
        self.number, self.level = number, int(number.partition(".")[0])
        self.title = today.title if today else str(own.get("title", "Not in this edition"))
        self.sections = today.sections if today else ()
        self.parts = tuple(_part(row, known.get(row.part)) for row in rows if row.answer)
        self.varies, self.givens, self.starter, self.rate_means = False, {}, "", None
        self.prompt = self.hint = f"See sheet {sheet}."
        self.solution = f"See the solutions to sheet {sheet}."
        has_proof = any(not row.answer for row in rows) or (today and today.rubric)
        self.rubric = self.solution if has_proof else ""


_book = cache(exercises.get)


def _part(row: Row, like: Part | None = None) -> Part:
    if rules.is_own(row.exercise):
        return rules.part_from(row.part, row.answer, row.rules)
    return Part.from_key(row.part, row.answer, like)


def _known_parts(number: str) -> tuple[dict[str, Part], dict[str, Part]]:
    """An exercise's parts by label: as released, and as they are today."""
    released = {label: Part(label, 0, kind=kind) for label, kind in RELEASED.get(number, ())}
    today = _book(number).parts if number in exercises.numbers() else ()
    return released, {as_cell(part.label): part for part in today}


def _in_order(rows: list[Row]) -> list[Row]:
    """Undo any sorting, since an answer to several parts may be given as a list."""
    if all("place" in rules.read(row.rules) for row in rows):
        return sorted(rows, key=lambda row: str(rules.read(row.rules)["place"]).zfill(3))
    marked, unmarked = [row for row in rows if row.answer], [row for row in rows if not row.answer]
    for parts in _known_parts(rows[0].exercise):
        if all(row.part in parts for row in marked):
            return [row for label in parts for row in marked if row.part == label] + unmarked
    return (
        marked + unmarked
    )  # with a label of the instructor's own, the file's order is the only guide
