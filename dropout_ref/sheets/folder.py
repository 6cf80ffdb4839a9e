"""Write a class's files. Nothing that a folder holds is ever lost."""

import operator
import secrets
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from dropout_ref.sheets import disk, plan
from dropout_ref.sheets.draw import Choice, Folder, agrees, choose, listed
from dropout_ref.sheets.earlier import ANSWERS, KEY, Earlier
from dropout_ref.sheets.rules import is_own

__all__ = ["write_sheets"]

MAX_SHEETS = 1000
TITLE = "Dropout homework"
GUESSABLE = 10**9  # a student's computer could try every seed below this
MISCOPIED = 0.7  # long seeds that share more of their digits are hardly ever two different ones


class Outcome(NamedTuple):
    """What a command did, for the command line to report."""

    seed: int
    kept: int  # how many sheets of the folder's key are still in it
    plan: plan.Plan
    backup: Path | None


def write_sheets(
    folder: str | Path,
    count: int,
    *,
    seed: int | None = None,
    exercises: Choice | None = None,
    levels: Choice | None = None,
    title: str | None = None,
    overwrite: bool = False,
    own: str | Path | None = None,
) -> int:
    """Write ``sheet-01.html``, ``solutions-01.html`` and so on, with a key and a blank for answers.

    Given a folder of sheets and a larger count, it adds to them, with their seed, exercises and
    title. Any file that it changes or removes is first copied into the folder's ``backups``.

    Args:
        folder: Where to write. It is made if it is missing.
        count: How many sheets in all, from 1 to 1,000.
        seed: Fixes every number. Left out, it is that of the folder's key, or else one that
            nobody can guess.
        exercises: Exercise numbers, such as ``"2.1, 3.1"``.
        levels: Levels by name or number, whose exercises are all added. With neither this nor
            ``exercises``, the sheets keep the folder's exercises, or else hold the ten core ones.
        title: The heading of each sheet, as plain text. Left out, it is that of the folder's
            sheets, or else "Dropout homework".
        overwrite: Allow a smaller count, or another seed, choice of exercises or title, to
            replace the sheets that the folder holds.
        own: A folder with :ref:`your own exercises <own-exercises>`. All of them are added,
            unless ``exercises`` names some. Its Python files are run as code.

    Returns:
        The seed, which is also in the key.

    Example:
        >>> from pathlib import Path
        >>> from tempfile import TemporaryDirectory
        >>> from dropout_ref.sheets import write_sheets
        >>> with TemporaryDirectory() as folder:
        ...     seed = write_sheets(folder, 1, levels="recognition")
        ...     sorted(path.name for path in Path(folder).iterdir())
        ['answers.csv', 'class-set.html', 'key.csv', 'sheet-01.html', 'solutions-01.html']
    """
    exercises, levels = listed(exercises), listed(levels)
    return update(folder, count, seed, exercises, levels, title, overwrite, own).seed


def update(
    folder: str | Path,
    count: int,
    seed: int | None,
    exercises: Choice | None,
    levels: Choice | None,
    title: str | None,
    overwrite: bool,
    own: Folder = None,
) -> Outcome:
    """Do the work of :func:`write_sheets`."""
    if not 1 <= operator.index(count) <= MAX_SHEETS:
        raise ValueError(f"The count must be from 1 to {MAX_SHEETS:,}, not {count:,}.")
    if seed is not None and (seed := operator.index(seed)) < 0:
        raise ValueError(f"The seed must be zero or more, not {seed}.")
    if folder == "":
        raise ValueError("The folder has no name. For the current folder, write a full stop.")
    chosen = choose(exercises, levels, own)
    folder = Path(folder).expanduser()
    if folder.is_file():
        raise NotADirectoryError(f"{folder} is a file. Name a folder for the sheets.")
    folder.mkdir(parents=True, exist_ok=True)

    with disk.exclusive(folder):
        earlier = Earlier(folder, own)
        if (changed := earlier.changed()) and not overwrite:
            raise FileExistsError(
                f"The sheets in {folder} have an exercise {changed[0]} that is not in {own}, or "
                "has changed since. To add sheets, name the folder as it was. If they are not "
                "yet handed out, ask to overwrite them."
            )
        # A folder of exercises may grow. Its new ones are wanted, except on a late student's sheet.
        mine = list(filter(is_own, earlier.numbers))
        is_late = mine and count > earlier.count and not overwrite
        is_same = (
            0 < earlier.count <= count
            and (seed is None or seed in earlier.seeds or not earlier.seeds)
            and agrees(exercises, levels, earlier.numbers, own)
            and (own is None or is_late or mine == list(filter(is_own, chosen)))
            and not changed
        )
        if seed is None:
            seed = secrets.randbits(64) if earlier.seed is None else earlier.seed
        title = next(each for each in (title, earlier.title, TITLE) if each is not None)
        if is_same:
            todo = plan.same_class(earlier, count, seed, title)
            if not overwrite:
                _refuse(folder, todo.replaced if todo.write else [KEY])
        else:
            if not overwrite:
                _refuse(folder, plan.in_the_way(earlier, count))
            _refuse_a_miscopied_seed(earlier, seed)
            if exercises is None and levels is None and earlier.numbers:
                kept = [number for number in earlier.numbers if own is None or not is_own(number)]
                chosen = choose(kept or None, None, own)
            todo = plan.new_class(earlier, count, seed, chosen, title)
        for name in todo.write.keys() & {KEY, ANSWERS}:
            disk.refuse_if_open(folder / name)
        backup = disk.change(folder, todo.write, todo.remove)
    return Outcome(seed, earlier.count if is_same else 0, todo, backup)


def _refuse(folder: Path, names: list[str]) -> None:
    if names:
        shown = ", ".join(names[:3]) + " and more" * (len(names) > 3)
        raise FileExistsError(
            f"{folder} already holds {shown}. To add sheets, give only the folder and a larger "
            f"count, with their {KEY} in the folder. For new sheets, name another folder, or ask "
            "to overwrite them."
        )


def _refuse_a_miscopied_seed(earlier: Earlier, seed: int) -> None:
    if seed in earlier.seeds or earlier.seed is None or earlier.seed < GUESSABLE:
        return
    if SequenceMatcher(None, str(seed), str(earlier.seed)).ratio() > MISCOPIED:
        raise ValueError(
            f"The seed {seed} is nearly that of the key, {earlier.seed}. Leave it out, and the "
            "key's is used. If you do want new numbers, name another folder."
        )
