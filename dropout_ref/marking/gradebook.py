"""What marking gives: the marks, what is left for a person, and the class's mistakes."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

__all__: list[str] = []

Table: TypeAlias = list[dict[str, Any]]


@dataclass
class Gradebook:
    """Three tables, each a list of dictionaries with the columns of its file.

    Attributes:
        marks: A row for each student. ``score`` counts the points that are sure, and is ``None``
            if a person must settle the whole row. ``to_check`` says what is still open.
        review: A row for each thing that a person must look at, with its ``problem``.
        mistakes: The class's mistakes, from the commonest down.
        backup: The folder that holds any files that were replaced.

    Example:
        >>> from pathlib import Path
        >>> from tempfile import TemporaryDirectory
        >>> from dropout_ref.marking import mark_answers
        >>> from dropout_ref.sheets import write_sheets
        >>> with TemporaryDirectory() as folder:
        ...     seed = write_sheets(folder, 1, exercises="1.1")
        ...     gradebook = mark_answers(Path(folder, "key.csv"), Path(folder, "answers.csv"))
        >>> gradebook.marks[0]["score"], gradebook.review[0]["problem"], gradebook.mistakes
        (None, 'blank row', [])
    """

    marks: Table
    review: Table
    mistakes: Table
    backup: Path | None = None


def tally(problems: list[str]) -> str:
    """Such as ``blank (2), date (1)``."""
    return ", ".join(f"{problem} ({count})" for problem, count in Counter(problems).items())
