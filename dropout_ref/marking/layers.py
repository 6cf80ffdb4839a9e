"""Mark a folder of layers that students have handed in."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from dropout_ref.exercises._layers import layer_exercise
from dropout_ref.marking.files import Destination
from dropout_ref.marking.gradebook import Gradebook, tally
from dropout_ref.marking.processes import Result, run_all
from dropout_ref.marking.submissions import Submission, find

__all__: list[str] = []

MARKS = ("file", "score", "out_of", "to_check", "feedback")
REVIEW = ("file", "problem", "note")
MISTAKES = ("students", "out_of", "mistake")
TIME_LIMIT, LONGEST_LIMIT = 5, 3600


def mark_layers(
    exercise: str,
    folder: str | Path,
    out: str | Path | None = None,
    *,
    overwrite: bool = False,
    time_limit: float = TIME_LIMIT,
    progress: Callable[[int, int, str], object] | None = None,
) -> Gradebook:
    """Mark each student's ``layer`` with the auditor, for one point.

    Each runs in a process of its own, so one that hangs, crashes or exits scores 0 and harms no
    other. **This is no sandbox**: the code can do whatever you can, and can forge its own mark.

    Args:
        exercise: The number of an exercise that asks for a layer, such as ``"2.8"``.
        folder: It holds a Python file or a subfolder for each student.
        out: Where to write the gradebook, as for :func:`mark_answers`.
        overwrite: As for :func:`mark_answers`.
        time_limit: The seconds that a file may spend computing, and also those that it may spend
            waiting. Each call of the layer earns more time to compute, by the size of its input.
            Time lost to other programs does not count.
        progress: Called after each file, with the number done, the number in all, and its name.

    Example:
        >>> from pathlib import Path
        >>> from tempfile import TemporaryDirectory
        >>> from dropout_ref.marking import mark_layers
        >>> with TemporaryDirectory() as folder:
        ...     size = Path(folder, "a.py").write_bytes(b"def layer(x, rate, training): return x")
        ...     (row,) = mark_layers("2.8", folder).marks
        >>> row["file"], row["score"], row["out_of"]
        ('a.py', 0, 1)
    """
    number = layer_exercise(exercise).number
    if not 0 < time_limit <= LONGEST_LIMIT:
        raise ValueError(f"The time limit must be above 0 and at most {LONGEST_LIMIT:,} seconds.")
    if folder == "":
        raise ValueError("The folder has no name. For the current folder, write a full stop.")
    folder = Path(folder).expanduser()
    submissions, strays = find(folder)
    if not (files := [each for each in submissions if each.is_code]):
        raise ValueError(f"{folder} holds no .py file. Unpack any archive, and export notebooks.")
    destination = None if out is None else Destination(out, overwrite)

    results: dict[Submission, Result] = {}
    with closing(run_all(number, files, time_limit)) as runs:
        for submission, result in runs:
            results[submission] = result
            if progress:
                progress(len(results), len(files), _name(submission.path, folder))

    book = Gradebook([], [], [])
    for submission in submissions:
        name, found = _name(submission.path, folder), results.get(submission)
        doubts = _doubts(submission, found)
        score, feedback = (int(found.correct), found.message) if found else (None, "")
        book.marks.append(
            dict(zip(MARKS, (name, score, 1, tally(list(doubts)), feedback), strict=True))
        )
        book.review += (dict(zip(REVIEW, (name, *each), strict=True)) for each in doubts.items())
    for path in strays:
        cells = _name(path, folder), "not marked", "It is not a Python file with a layer."
        book.review.append(dict(zip(REVIEW, cells, strict=True)))
    made = Counter(title for each in files for title in dict.fromkeys(results[each].mistakes))
    for mistake, count in made.most_common():
        book.mistakes.append(dict(zip(MISTAKES, (count, len(files), mistake), strict=True)))
    if destination:
        book.backup = destination.write(book, (MARKS, REVIEW, MISTAKES))
    return book


def _doubts(submission: Submission, result: Result | None) -> dict[str, str]:
    """The note on each problem."""
    if result is None:
        return {"no layer": "There is no Python file. Export any notebook as one."}
    doubts = {result.problem: result.message} if result.problem else {}
    if submission.has_rival:
        doubts["duplicate"] = "Its folder has several files to mark. Choose the one that counts."
    return doubts


def _name(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix()
