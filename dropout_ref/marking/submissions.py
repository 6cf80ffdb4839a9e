"""Find the layers in a folder, as a learning platform exports it."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dropout_ref.sheets.disk import BACKUPS

__all__: list[str] = []

CLUTTER = {"__macosx", "__pycache__", "desktop.ini", "thumbs.db", BACKUPS}
DEFINES_LAYER = re.compile(rb"(?m)^\s*(?:(?:def|class)\s+layer\b|layer\s*=)")
MAX_FILES = 20_000


class Submission(NamedTuple):
    """A file to mark, or else a notebook or a student's folder that holds none.

    Attributes:
        helpers: The Python files beside it, in a student's own folder, which it may import.
        has_rival: Whether that folder has another file to mark.
    """

    path: Path
    helpers: tuple[Path, ...] = ()
    has_rival: bool = False

    @property
    def is_code(self) -> bool:
        return _is_code(self.path)


def find(folder: Path) -> tuple[list[Submission], list[Path]]:
    """The submissions in order, and the stray files that are part of none."""
    if not folder.is_dir():
        raise NotADirectoryError(
            f"{folder} is not a folder. Name the one that holds the students' files. "
            "Unpack an archive first."
        )
    found, strays = list[Submission](), list[Path]()
    for path in _students(folder):
        files = _files_in(path)
        if len(found) + len(strays) + len(files) > MAX_FILES:
            raise ValueError(f"{folder} has over {MAX_FILES:,} files. Name the class's own folder.")
        code = list(filter(_is_code, files))
        layers = [file for file in code if len(code) > 1 and _defines_layer(file)] or code
        for file in layers:
            helpers = tuple(each for each in code if each != file and each.parent == file.parent)
            found.append(Submission(file, helpers, has_rival=len(layers) > 1))
        if not layers and (_is_folder(path) or path.suffix.lower() == ".ipynb"):
            found.append(Submission(path))  # so that its student is in the gradebook
            layers = [path]
        strays += [file for file in files if file not in layers]
    return found, strays


def _students(folder: Path) -> list[Path]:
    """An archive often unpacks into a folder of its own, which its several layers give away."""
    inside = _listed(folder)
    work = [path for path in inside if _is_folder(path) or _is_code(path)]
    if len(work) == 1 and sum(map(_defines_layer, filter(_is_code, _files_in(work[0])))) > 1:
        return _students(work[0]) + [path for path in inside if path not in work]
    return inside


def _listed(folder: Path) -> list[Path]:
    """Without hidden files, a system's own files, or a student's virtual environment."""
    return [
        path
        for path in sorted(folder.iterdir(), key=lambda path: (path.name.casefold(), path.name))
        if not path.name.startswith(".")
        and path.name.lower() not in CLUTTER
        and not (path / "pyvenv.cfg").exists()
    ]


def _files_in(path: Path) -> list[Path]:
    return list(islice(_files(path), MAX_FILES + 1))


def _files(path: Path) -> Iterator[Path]:
    if not _is_folder(path):
        yield path
        return
    for inner in _listed(path):
        yield from _files(inner)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()  # a link may lead round in a circle


def _is_code(path: Path) -> bool:
    return path.suffix.lower() == ".py" and path.is_file()


def _defines_layer(file: Path) -> bool:
    return bool(DEFINES_LAYER.search(file.read_bytes()))
