"""Change a folder's files all together or not at all, and keep a backup of each that goes.

Nothing in the folder changes until every new file and the whole backup have been written. From
then on each step is one rename or removal, so even a process that is killed loses nothing.
"""

import os
import shutil
import stat
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache, partial
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

__all__: list[str] = []

BACKUPS = "backups"
LOCK = ".dropout-ref-lock"
STAGING = ".dropout-ref-unfinished"


def exists(path: Path) -> bool:
    """Unlike ``Path.exists``, this never takes a file that it cannot reach for a missing one."""
    try:
        path.stat()
    except FileNotFoundError:
        return False
    return True


def is_folder(path: Path) -> bool:
    """Likewise, for ``Path.is_dir``."""
    return exists(path) and stat.S_ISDIR(path.stat().st_mode)


def files_in(folder: Path) -> list[Path]:
    """Likewise, for ``Path.glob``."""
    return [path for path in sorted(folder.iterdir()) if exists(path) and not is_folder(path)]


def refuse_if_open(path: Path) -> None:
    """Only Windows would stop a change. Elsewhere, the spreadsheet's next save would undo it."""
    for name in f"~${path.name}", f".~lock.{path.name}#":  # from Excel, and from LibreOffice
        if exists(path.with_name(name)):
            raise BlockingIOError(
                f"{path} is open in a spreadsheet. Save and close it, then run the "
                f"command again. If it is not open anywhere, delete the file {name} beside it."
            )


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Keep a second command out of the folder. The lock dies with its process."""
    try:
        with FileLock(folder / LOCK, timeout=0):
            try:
                yield
            finally:
                with suppress(OSError):  # on Windows it goes when it is released
                    (folder / LOCK).unlink()
    except Timeout:
        raise BlockingIOError(f"Another command is writing to {folder}. Let it finish.") from None


def change(
    folder: Path,
    write: Mapping[str, bytes],
    remove: Collection[str],
    like: Mapping[str, Path] | None = None,
) -> Path | None:
    """Remove some files, then write others in the order given. Return the backup, if any.

    ``like`` gives a new file the permissions of some other file.
    """
    staging = folder / STAGING  # it never holds the only copy of anything
    _discard(staging)  # left by a command that was killed
    try:
        return _Change(folder, write, remove).make(like or {})
    finally:
        _discard(staging)


class _Change:
    def __init__(self, folder: Path, write: Mapping[str, bytes], remove: Collection[str]) -> None:
        self.folder, self.write, self.remove = folder, write, remove
        self.new, self.old = folder / STAGING / "new", folder / STAGING / "old"
        # A file that is a link is changed where it really is, and stays a link.
        self.places = {name: folder / name for name in remove}
        self.places |= {name: (folder / name).resolve() for name in write}
        if blocked := [place for place in self.places.values() if is_folder(place)]:
            raise IsADirectoryError(f"{blocked[0]} is a folder. Move it, or write somewhere else.")
        self.going = {name for name, place in self.places.items() if exists(place)}
        self.backup = _unused_backup(folder)
        self.first_backup = not exists(self.backup.parent)

    def make(self, like: Mapping[str, Path]) -> Path | None:
        self.prepare(like)
        try:
            if self.going:
                self.backup.parent.mkdir(exist_ok=True)
                self.old.rename(self.backup)
            for name in self.remove:
                self.places[name].unlink()
            for name in self.write:
                (self.new / name).replace(self.places[name])
        except BaseException as error:  # Ctrl-C too
            try:
                self.undo()
            except OSError:
                raise OSError(
                    f"{error}. Nor could {self.folder} be put back as it was, but each earlier "
                    f"file is there or in {self.backup}. Run the command again."
                ) from error
            raise
        return self.backup if self.going else None

    def prepare(self, like: Mapping[str, Path]) -> None:
        # Not in a TemporaryDirectory: on Windows its files would stay closed to other markers.
        self.new.mkdir(parents=True)
        self.old.mkdir()
        one_of_kind = cache(partial(_one_of_kind, self.folder))
        for name, content in self.write.items():
            model = self.places[name] if name in self.going else like.get(name)
            model = model or one_of_kind(name.partition("-")[0])
            _create(self.new / name, content, model, sync=name.endswith(".csv"))
        for name in self.going:
            place = self.places[name]
            _create(self.old / name, place.read_bytes(), place, sync=True)
            shutil.copystat(place, self.old / name)

    def undo(self) -> None:
        """The files show how far the change got, so no step can go unrecorded."""
        for name in reversed(list(self.write)):
            if exists(self.new / name):
                continue
            if name in self.going and name not in self.remove:
                (self.backup / name).replace(self.places[name])
            else:
                self.places[name].unlink()
        for name in self.remove:
            if not exists(self.places[name]):
                (self.backup / name).replace(self.places[name])
        _discard(self.backup.parent if self.first_backup else self.backup)


def _unused_backup(folder: Path) -> Path:
    now = f"{datetime.now():%Y-%m-%d_%H-%M-%S}"
    paths = (folder / BACKUPS / (f"{now}_{repeat}" if repeat else now) for repeat in count())
    return next(path for path in paths if not exists(path))


def _discard(folder: Path) -> None:
    with suppress(OSError):
        for path in folder.rglob("*.*"):
            path.chmod(stat.S_IRWXU)  # Windows will not remove a read-only file
        shutil.rmtree(folder)


def _one_of_kind(folder: Path, kind: str) -> Path | None:
    """If the solutions so far are private, so is the next. They may all be in the last backup."""
    backups = sorted((folder / BACKUPS).iterdir()) if is_folder(folder / BACKUPS) else []
    places = folder, *[path for path in backups if is_folder(path)][-1:]
    paths = (path for place in places for path in files_in(place))
    return next((path for path in paths if path.match(f"{kind}-*.html")), None)


def _create(path: Path, content: bytes, like: Path | None, *, sync: bool) -> None:
    """Write a file that is at no time open to more people than the one that it is like.

    ``sync`` is for what cannot be made again, and so must outlast a power cut.
    """
    path.touch(0o600 if like else 0o666)
    path.write_bytes(content)
    if sync:
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    if like:
        if sys.platform != "win32":
            owners = like.stat()
            with suppress(PermissionError):
                os.chown(path, -1, owners.st_gid)
                os.chown(path, owners.st_uid, -1)
        shutil.copymode(like, path)
