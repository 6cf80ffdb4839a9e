"""The files to write and remove, for a new class or for more sheets in an earlier one.

The key is written first, after any sheet that it contradicts has gone. So at every moment the key
in a folder is the right one for each sheet there, and the same command can finish the job.
"""

from dataclasses import dataclass, field

from dropout_ref import exercises
from dropout_ref.exercises import Exercise
from dropout_ref.sheets import answers, key, pages
from dropout_ref.sheets.disk import exists
from dropout_ref.sheets.draw import NEEDS_FOLDER, draw
from dropout_ref.sheets.earlier import ANSWERS, CLASS_SET, KEY, Earlier, digits_for, names_for
from dropout_ref.sheets.rules import is_own
from dropout_ref.sheets.table import HEADER, HEADER_WITH_RULES, Row, Table, rows_for

__all__: list[str] = []


@dataclass
class Plan:
    """What a command is to do.

    Attributes:
        replaced: The files that would lose content, which needs the instructor's consent.
        lacking: The missing files that this version cannot make again.
    """

    write: dict[str, bytes] = field(default_factory=dict)
    remove: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    lacking: list[str] = field(default_factory=list)


def in_the_way(earlier: Earlier, count: int) -> list[str]:
    """The files that a new class would replace, or that would disagree with its key."""
    numbered = (names_for(sheet, digits_for(count)) for sheet in range(1, count + 1))
    names = earlier.files.union([KEY, ANSWERS, CLASS_SET], *numbered)
    return sorted(name for name in names if exists(earlier.folder / name))


def new_class(earlier: Earlier, count: int, seed: int, numbers: list[str], title: str) -> Plan:
    """Write everything. Whatever was there goes."""
    replaced = in_the_way(earlier, count)
    plan = Plan({KEY: b""}, [name for name in replaced if name != KEY], replaced)
    rows: list[Row] = []
    bodies = {}
    for sheet in range(1, count + 1):
        drawn = [draw(number, sheet, seed, earlier.own) for number in numbers]
        rows += (row for exercise in drawn for row in rows_for(sheet, exercise, seed))
        bodies[sheet], *files = _typeset(title, sheet, drawn)
        plan.write |= zip(names_for(sheet, digits_for(count)), files, strict=True)
    header = HEADER_WITH_RULES if any(row.rules for row in rows) else HEADER
    plan.write[KEY] = Table(earlier.folder / KEY, header).extended(rows)
    plan.write[ANSWERS] = answers.blank(rows)
    plan.write[CLASS_SET] = pages.document(title, bodies).encode()
    return plan


def same_class(earlier: Earlier, count: int, seed: int, title: str) -> Plan:
    """Add the new sheets and any missing file. Only a new title changes the files that exist."""
    folder, plan = earlier.folder, Plan()
    retitle = earlier.title not in (None, title)
    anew = retitle or not exists(folder / CLASS_SET)
    printed = 0 if anew else pages.last_sheet(earlier.text(CLASS_SET))
    rows: list[Row] = []
    bodies = {}
    for sheet in [*earlier.entries, *range(earlier.count + 1, count + 1)]:
        names, is_new = earlier.names(sheet), sheet > earlier.count
        wanted = [name for name in names if is_new or retitle or not exists(folder / name)]
        unprinted = printed is not None and sheet > printed
        if not (wanted or unprinted):
            continue
        drawn = _new_sheet(earlier, sheet, seed) if is_new else _earlier_sheet(earlier, sheet)
        if drawn is None and retitle:
            raise ValueError(
                f"Sheet {sheet} cannot be made again with a new title, since its seed no longer "
                f"gives the answers in the key. Keep the title {earlier.title!r}."
            )
        if drawn is None:
            plan.lacking += wanted
            printed = None if unprinted else printed  # no class set is better than one with a gap
            continue
        if is_new:
            rows += (row for exercise in drawn for row in rows_for(sheet, exercise, seed))
        body, *files = _typeset(title, sheet, drawn)
        if unprinted:
            bodies[sheet] = body
        for name, content in zip(names, files, strict=True):
            if name in wanted and not exists(folder / name):
                plan.write[name] = content
            elif name in wanted and (folder / name).read_bytes() != content:
                plan.write[name] = content
                plan.replaced.append(name)
                plan.remove += [name] * is_new  # it would contradict its new rows

    # These three are read again, in case they were saved while the sheets were being typeset.
    if rows:
        plan.write = {KEY: earlier.table().extended(rows)} | plan.write
    plan.write |= _answers(earlier, rows)
    if printed is None:
        plan.lacking += [CLASS_SET] * bool(rows or anew)
    elif bodies:
        html = pages.document(title, {}) if anew else earlier.text(CLASS_SET)
        plan.write[CLASS_SET] = pages.extended(html, bodies).encode(errors="surrogateescape")
        plan.replaced += [CLASS_SET] * (anew and exists(folder / CLASS_SET))
    return plan


def _answers(earlier: Earlier, added: list[Row]) -> dict[str, bytes]:
    """The file may hold the class's answers, so it only ever gets more rows."""
    path = earlier.folder / ANSWERS
    kept = [row for sheet in earlier.entries.values() for rows in sheet.values() for row in rows]
    if not exists(path):
        return {ANSWERS: answers.blank(kept + added)}
    sheets = {row.sheet for row in kept + added}
    try:
        file = answers.Answers(path, path.read_bytes())
        last = max(sheets.intersection(entry.sheet for entry in file.entries()), default=0)
    except ValueError:
        return {}  # some other file of that name, which is the instructor's
    later = sorted(sheet for sheet in sheets if sheet > last)
    return {ANSWERS: file.extended(later)} if later else {}


def _new_sheet(earlier: Earlier, sheet: int, seed: int) -> list[Exercise]:
    if gone := [n for n in earlier.numbers if n not in exercises.numbers() and not is_own(n)]:
        raise ValueError(
            f"The sheets in {earlier.folder} have exercise {gone[0]}, which is no longer in the "
            "book. Give a late student a copy of one of them."
        )
    return [draw(number, sheet, seed, earlier.own) for number in earlier.numbers]


def _earlier_sheet(earlier: Earlier, sheet: int) -> list[Exercise] | None:
    """A sheet's exercises, unless they would now disagree with the key."""
    entries = earlier.entries[sheet]
    if earlier.own is None and (mine := list(filter(is_own, earlier.numbers))):
        raise ValueError(NEEDS_FOLDER.format(mine[0]))
    drawn = [key.redrawn(entries[n], earlier.own) for n in earlier.numbers if n in entries]
    found = [exercise for exercise in drawn if exercise]
    return found if len(found) == len(earlier.numbers) else None


def _typeset(title: str, sheet: int, drawn: list[Exercise]) -> tuple[str, bytes, bytes]:
    """A sheet's part of the class set, its own file, and the file of its solutions."""
    questions, solutions = (
        pages.questions(title, sheet, drawn),
        pages.solutions(title, sheet, drawn),
    )
    return (
        questions,
        pages.document(f"{title}: sheet {sheet}", {sheet: questions}).encode(),
        pages.document(f"{title}: solutions to sheet {sheet}", {sheet: solutions}).encode(),
    )
