"""What a folder holds from earlier commands: its key, its files, and the options that made them."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from dropout_ref import exercises
from dropout_ref.sheets import key, pages, rules
from dropout_ref.sheets.disk import exists, files_in
from dropout_ref.sheets.draw import Folder
from dropout_ref.sheets.table import Table

__all__: list[str] = []

KEY = "key.csv"
ANSWERS = "answers.csv"
CLASS_SET = "class-set.html"
NUMBERED = re.compile(r"(?:sheet|solutions)-(?:(\d{2,})|late-\d+)\.html")
T = TypeVar("T")


class Earlier:
    """Any file may have been edited or removed, so each option is what most of them show.

    Attributes:
        own: The folder of the instructor's own exercises, if this command names one.
        entries: The key's rows by sheet and exercise. Empty if there is no key.
        files: The numbered files that this package wrote.
    """

    def __init__(self, folder: Path, own: Folder = None) -> None:
        self.folder, self.own = folder, own
        self.entries = key.entries(self.table()) if exists(folder / KEY) else {}
        self.count = max(self.entries, default=0)
        sheets = self.entries.values()
        seeds = [row.seed for sheet in sheets for rows in sheet.values() for row in rows]
        self.seeds = {seed for seed in seeds if seed is not None}
        self.seed = _commonest(seed for seed in seeds if seed is not None)

        self.files, titles, choices = set(), [], []
        names = [path.name for path in files_in(folder) if NUMBERED.fullmatch(path.name)]
        for name in names:
            if pages.SIGNATURE in (html := self.text(name)):
                self.files.add(name)
                titles.append(pages.title_of(html))
                choices.append(pages.exercises_of(html))
        self.numbers = list(_commonest(choices) or _commonest(map(tuple, sheets)) or ())
        # The class set is written last, so its title is that of the last command that finished.
        self.title = pages.title_of(self.text(CLASS_SET))
        if self.title is None:
            self.title = _commonest(titles)
        numbers = [match[1] for match in map(NUMBERED.fullmatch, self.files or names) if match]
        self.digits = min(map(len, filter(None, numbers)), default=digits_for(self.count))

    def changed(self) -> list[str]:
        """The instructor's own exercises whose files are not those that made the sheets."""
        if self.own is None or not self.entries:
            return []
        known = exercises.numbers(self.own)
        today = {n: exercises.get(n, own=self.own).digest for n in self.numbers if n in known}
        return [
            number
            for number, rows in self.entries[self.count].items()
            if rules.is_own(number)
            and rules.read(rows[0].rules).get("file", "") != today.get(number)
        ]

    def table(self) -> Table:
        return Table(self.folder / KEY, (self.folder / KEY).read_bytes())

    def text(self, name: str) -> str:
        """A page as it is now, or nothing. Encoding it with the same handler restores its bytes."""
        path = self.folder / name
        return path.read_bytes().decode(errors="surrogateescape") if exists(path) else ""

    def names(self, sheet: int) -> tuple[str, str]:
        """Files are never renamed, so a sheet past their digits gets a name that sorts last."""
        plain = names_for(sheet, self.digits)
        if digits_for(sheet) <= self.digits or any(exists(self.folder / name) for name in plain):
            return plain
        return f"sheet-late-{sheet:04}.html", f"solutions-late-{sheet:04}.html"


def digits_for(count: int) -> int:
    """With as many digits in every name, the files sort in the key's order."""
    return max(2, len(str(count)))


def names_for(sheet: int, digits: int) -> tuple[str, str]:
    return f"sheet-{sheet:0{digits}}.html", f"solutions-{sheet:0{digits}}.html"


def _commonest(values: Iterable[T]) -> T | None:
    return next((value for value, _ in Counter(values).most_common(1)), None)
