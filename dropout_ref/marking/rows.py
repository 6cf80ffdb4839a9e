"""Mark a file of answers against a key, and say what is left for a person."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dropout_ref.exercises import Exercise
from dropout_ref.marking.cells import NOT_CORRECT, RIGHT
from dropout_ref.marking.files import Destination
from dropout_ref.marking.gradebook import Gradebook, Table, tally
from dropout_ref.marking.scripts import Script, better_sheets, fit_the_key, read_scripts
from dropout_ref.sheets import read_key
from dropout_ref.sheets.answers import Answers

__all__: list[str] = []

MARKS = ("sheet", "student", "score", "out_of", "to_check", "feedback")
REVIEW = ("row", "sheet", "student", "problem", "part", "answer", "key", "note")
MISTAKES = ("part", "students", "out_of", "mistake")
ROUTINE = ("blank", "blank row", "no row", "proof", "layer")  # these end the list, in this order
OTHER_MISTAKE = "Some other mistake."


class Doubt(NamedTuple):
    """Something for a person to look at. If it ``withholds``, its row gets no score till then."""

    problem: str
    note: str
    part: str = ""
    answer: str = ""
    key: str = ""
    withholds: bool = False


def mark_answers(
    key: str | Path,
    answers: str | Path,
    out: str | Path | None = None,
    *,
    overwrite: bool = False,
    trust_key: bool = False,
) -> Gradebook:
    """Mark a class's answers to its sheets, with one point for each part.

    Args:
        key: The sheets' ``key.csv``.
        answers: Their ``answers.csv``, filled in, or any CSV file with the same headings.
        out: Where to write the gradebook, such as ``marks.csv``. Then ``marks-review.csv`` and
            ``marks-mistakes.csv`` go beside it. Left out, nothing is written.
        overwrite: Allow those three files to be replaced. They are first copied to ``backups``.
        trust_key: Mark even if the answers fit the key no better than they would by chance.

    Raises:
        ValueError: If a file cannot be read, a part has no column, or the key seems to belong to
            other sheets.

    Example:
        >>> from pathlib import Path
        >>> from tempfile import TemporaryDirectory
        >>> from dropout_ref.marking import mark_answers
        >>> from dropout_ref.sheets import read_key, write_sheets
        >>> with TemporaryDirectory() as folder:
        ...     seed = write_sheets(folder, 2, exercises="1.1")
        ...     key, answers = Path(folder, "key.csv"), Path(folder, "answers.csv")
        ...     right = read_key(key)[1]["1.1"].parts[0].key
        ...     lines = ["sheet,student,1.1 Share kept", f"1,A,{right}", "2,B,4-May"]
        ...     size = answers.write_text("\\n".join(lines), encoding="utf-8")
        ...     gradebook = mark_answers(key, answers)
        >>> [(row["student"], row["score"], row["to_check"]) for row in gradebook.marks]
        [('A', 1, ''), ('B', 0, 'date (1)')]
    """
    key, answers = Path(key).expanduser(), Path(answers).expanduser()
    sheets, file = _read_key(key, answers), Answers(answers, answers.read_bytes())
    destination = None if out is None else Destination(out, overwrite, [key, answers])
    scripts = _without_unused_blanks(read_scripts(file, sheets))
    if not (trust_key or fit_the_key(scripts, sheets)):
        raise ValueError(
            f"The answers fit {key} little better than they would by chance, so nothing is marked. "
            "Is it the key to other sheets, or have the sheet numbers moved? The key to replaced "
            "sheets is in their folder's backups. If all is as it should be, ask to trust the key."
        )

    book, scored, clashes = Gradebook([], [], []), [], _clashes(scripts)
    better = better_sheets(scripts, sheets)
    for script in scripts:
        entry = script.entry
        doubts = [*clashes[entry.row], *_doubts(script, better.get(entry.row))]
        sheet = entry.sheet if script.exercises else entry.sheet_as_typed
        book.review += (_to_review(each, entry.row, sheet, entry.student) for each in doubts)
        is_scored = not any(doubt.withholds for doubt in doubts)
        scored += [script] * is_scored
        cells = (
            sheet,
            entry.student,
            script.points if is_scored else None,
            len(script.answers) if script.exercises else None,
            tally([doubt.problem for doubt in doubts]),
            _feedback(script) if is_scored else "",
        )
        book.marks.append(dict(zip(MARKS, cells, strict=True)))
    for absent in sorted(sheets.keys() - {script.entry.sheet for script in scripts}):
        book.review.append(_to_review(Doubt("no row", "No row names this sheet."), sheet=absent))
    book.review[:0] = map(_to_review, _doubts_about(file, scored))
    book.review.sort(key=lambda row: [row["problem"] == each for each in reversed(ROUTINE)])
    book.mistakes = _mistakes(scored)
    if destination:
        book.backup = destination.write(book, (MARKS, REVIEW, MISTAKES), key)
    return book


def _read_key(key: Path, answers: Path) -> dict[int, dict[str, Exercise]]:
    """If it is no key, see whether the two files were named the other way round."""
    try:
        return read_key(key)
    except ValueError as error:
        try:
            read_key(answers)
        except (ValueError, OSError):
            raise error from None
        raise ValueError(f"{answers} is the key. Name it first, and then the answers.") from None


def _without_unused_blanks(scripts: list[Script]) -> list[Script]:
    """Answers may have been pasted below the blank's own rows."""
    unused = {s.entry.row for s in scripts if s.is_blank and not s.entry.student}
    used = {script.entry.sheet for script in scripts if script.entry.row not in unused}
    return [s for s in scripts if s.entry.row not in unused or s.entry.sheet not in used]


def _clashes(scripts: list[Script]) -> dict[int, list[Doubt]]:
    """By row. Two students may share a sheet or a name, but only a person can choose a version."""
    groups: dict[tuple[str, int | str | None], list[Script]] = defaultdict(list)
    for script in (script for script in scripts if script.exercises):
        groups["sheet", script.entry.sheet].append(script)
        groups["student", script.entry.student.casefold()].append(script)
    found: dict[int, list[Doubt]] = defaultdict(list)
    for (shared, value), group in groups.items():
        if len(group) == 1 or not value:
            continue
        rows = ", ".join(str(script.entry.row) for script in group[:5]) + " …" * bool(group[5:])
        names = Counter(script.entry.student.casefold() for script in group)
        for script in group:
            name, note = script.entry.student.casefold(), f"Rows {rows} have the same {shared}."
            withholds = shared == "sheet" and (not name or names[name] > 1)
            if withholds:
                note += f" Keep one, or name each student. This one would score {script.points}."
            if withholds or not found[script.entry.row]:
                found[script.entry.row] = [Doubt("duplicate", note, withholds=withholds)]
    return found


def _doubts(script: Script, better: tuple[int, int] | None) -> Iterator[Doubt]:
    if not script.exercises:
        yield Doubt("unknown sheet", "The key has no such sheet.", withholds=True)
        return
    if script.entry.overflows:
        note = "It has more cells than there are headings. Put quotes round a cell with a comma."
        yield Doubt("extra cells", note, withholds=True)
        return
    if script.is_blank:
        yield Doubt("blank row", "It has no answers.", withholds=True)
        return
    if better:
        note = "It would score {1} on sheet {0}. Check its number.".format(*better)
        yield Doubt("poor fit", note)
    elif script.fits_poorly:
        yield Doubt("poor fit", "Few answers fit this sheet. Check its number, and the key.")
    for name, part, cell, outcome in script.answers:
        if outcome.is_open:
            # In brackets, as in the key, so that a spreadsheet leaves both as they are.
            typed, right = cell.strip() and f"[{cell.strip()}]", f"[{part.key.strip('[]')}]"
            yield Doubt(outcome.kind, outcome.message, name, typed, right)
    for number, exercise in script.exercises.items():
        if exercise.starter:
            yield Doubt("layer", "Mark its file with the auditor.", f"Exercise {number}")
        elif exercise.rubric:
            yield Doubt("proof", "Mark it with the solutions' rubric.", f"Exercise {number}")


def _doubts_about(file: Answers, scripts: list[Script]) -> Iterator[Doubt]:
    fits = [answer.fits for script in scripts for answer in script.marked]
    if fits and not any(fits):  # in a class too small for the test against chance
        yield Doubt(
            "poor fit", "No answer fits the key. Check that it is the one for these sheets."
        )
    if len({len(script.answers) for script in scripts}) > 1:
        yield Doubt("uneven key", "Some sheets have fewer parts. See whether the key lost a row.")
    if file.student is None:
        yield Doubt("no names", 'No column is called "student", so the gradebook names nobody.')
    if not file.is_unicode:
        note = "The file is not Unicode. If a name is garbled, save it as CSV UTF-8."
        yield Doubt("encoding", note)


def _to_review(
    doubt: Doubt, row: int | None = None, sheet: int | str | None = None, student: str = ""
) -> dict[str, object]:
    cells = row, sheet, student, doubt.problem, doubt.part, doubt.answer, doubt.key, doubt.note
    return dict(zip(REVIEW, cells, strict=True))


def _feedback(script: Script) -> str:
    """The marker's messages, which explain a mistake without giving the answer."""
    lines = []
    for name, _, _, outcome in script.answers:
        if outcome.is_open and outcome.kind != "blank":
            lines.append(f"{name}: Left for a person to mark.")
        elif outcome.kind != RIGHT:
            lines.append(f"{name}: {outcome.message}")
    if script.answers and not lines:
        lines = ["Every marked part is correct."]
    if others := [n for n, each in script.exercises.items() if each.rubric or each.starter]:
        lines.append(f"The score leaves out the written work in {', '.join(others)}.")
    return " | ".join(lines)


def _mistakes(scripts: list[Script]) -> Table:
    """Blanks count too, since the part that most students skip may be the hardest."""
    answers = (answer for script in scripts for answer in script.answers)
    marked = [each for each in answers if not each.outcome.is_open or each.outcome.kind == "blank"]
    totals = Counter(answer.heading for answer in marked)
    made = Counter(
        (name, OTHER_MISTAKE if outcome.message.startswith(NOT_CORRECT[:-1]) else outcome.message)
        for name, _, _, outcome in marked
        if outcome.kind != RIGHT
    )
    return [
        dict(zip(MISTAKES, (name, count, totals[name], message), strict=True))
        for (name, message), count in made.most_common()
    ]
