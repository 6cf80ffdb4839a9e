"""A class's marks, the rows that need a person, and the files that are written."""

import shutil
import sys
from pathlib import Path

import pytest

from dropout_ref.exercises._text import spell
from dropout_ref.marking import mark_answers
from dropout_ref.sheets import read_key, write_sheets
from tests.marking.classes import FIRST, HEADER, KEY, SECOND, command, fill_in, saved, table
from tests.sheets.folders import SEED, contents, tree

RELEASED = Path(__file__).parents[1] / "released"
MARK = "key.csv", "answers.csv", "--out", "marks.csv"


def usual_mistake(sheet, part):
    return spell(next(iter(part.mistakes.values())), "key")


def test_every_exercise_is_marked_and_every_proof_and_layer_is_listed(tmp_path):
    write_sheets(tmp_path, 2, seed=SEED, levels="1 2 3 4 5")
    book = mark_answers(*fill_in(tmp_path))
    drawn = read_key(tmp_path / "key.csv")[2]
    parts = sum(len(exercise.parts) for exercise in drawn.values())
    assert [(row["score"], row["out_of"]) for row in book.marks] == [(parts, parts)] * 2
    listed = {row["part"] for row in book.review if row["sheet"] == 2}
    assert listed == {f"Exercise {n}" for n, each in drawn.items() if each.rubric or each.starter}


def test_feedback_explains_each_mistake_without_the_key_and_the_summary_counts_them(tmp_path):
    write_sheets(tmp_path, 5, seed=SEED, exercises="2.1 4.1")

    def answer(sheet, part):
        return usual_mistake(sheet, part) if sheet <= 3 + (part.size > 1) else part.key

    assert command(*fill_in(tmp_path, answer), "--out", tmp_path / "marks.csv") == 0
    sheets, marks = read_key(tmp_path / "key.csv"), table(tmp_path / "marks.csv")
    assert list(marks[0])[:4] == ["sheet", "student", "score", "out_of"]
    assert [row["score"] for row in marks] == list("00012")
    for row in marks[:4]:
        (part,) = sheets[int(row["sheet"])]["2.1"].parts
        assert f"2.1 Output: {next(iter(part.mistakes))}" in row["feedback"]
        assert part.key.strip("[]") not in row["feedback"]
    summary = [list(row.values())[:3] for row in table(tmp_path / "marks-mistakes.csv")]
    assert summary == [["2.1 Output", "4", "5"], ["4.1 Output", "3", "5"]]


def test_a_key_to_other_sheets_is_refused_and_a_weak_class_is_not(tmp_path, capsys):
    for name, seed in ("ours", SEED), ("other", 7):
        write_sheets(tmp_path / name, 8, seed=seed, exercises="1.1 1.2 2.1 3.1")
    key, answers = fill_in(tmp_path / "ours")
    arguments = tmp_path / "other" / "key.csv", answers, "--out", tmp_path / "marks.csv"
    assert command(*arguments) == 2 and not contents(tmp_path)
    assert "add --trust-key" in capsys.readouterr().err
    assert command(*arguments, "--trust-key") == 0
    assert "poor fit" in capsys.readouterr().out
    fill_in(tmp_path / "ours", usual_mistake)
    assert {row["score"] for row in mark_answers(key, answers).marks} == {0}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([["1", "Zoë"]], [(None, "blank row (1)")]),
        ([["9", *FIRST[1:]], SECOND], [(None, "unknown sheet (1)"), (4, "")]),
        ([["", *FIRST[1:]], SECOND], [(None, "unknown sheet (1)"), (4, "")]),
        ([["1.5", *FIRST[1:]], SECOND], [(None, "unknown sheet (1)"), (4, "")]),
        (
            [FIRST, ["01", "ZOË", *SECOND[2:]]],
            [(None, "duplicate (1)"), (None, "duplicate (1), poor fit (1)")],
        ),
        ([["1", "", *FIRST[2:]]] * 2, [(None, "duplicate (1)")] * 2),
        ([FIRST, ["1", "Ann", *FIRST[2:]]], [(5, "duplicate (1)")] * 2),
        ([FIRST, ["2", "Zoë", *SECOND[2:]]], [(5, "duplicate (1)"), (4, "duplicate (1)")]),
        ([["2", *FIRST[1:]]], [(0, "poor fit (1)")]),
        ([["1", "Zoë", "5", "-10", "0", "2.5", *FIRST[3:]]], [(None, "extra cells (1)")]),
    ],
)
def test_a_row_in_doubt_is_listed(marked, rows, expected):
    book = marked(*rows)
    assert [(row["score"], row["to_check"]) for row in book.marks] == expected
    listed = {row["row"] for row in book.review} - {None}
    assert listed == {row for row, (_, doubt) in enumerate(expected, start=2) if doubt}


def test_a_wrong_sheet_number_is_listed_though_some_answers_fit(marked, folder):
    """The sheets share two answers, so the row does not look lost on the wrong one."""
    key = KEY.replace("[12000]", "[9600]").replace("[1/64]", "[1/8]")
    (folder / "key.csv").write_bytes(key.encode())
    book = marked(["2", *FIRST[1:]])
    assert (book.marks[0]["score"], book.marks[0]["to_check"]) == (2, "poor fit (1)")
    assert "score 5 on sheet 1" in book.review[0]["note"]


def test_one_answer_that_is_right_on_another_sheet_is_just_wrong(marked):
    assert marked([*FIRST[:5], "-4", FIRST[6]]).marks[0]["to_check"] == ""


def test_a_key_that_lost_a_row_is_listed(marked, folder):
    (folder / "key.csv").write_bytes(KEY.replace("1,Exercise 4.9,Sum S,[-22],\n", "").encode())
    book = marked(FIRST, SECOND)
    assert [row["out_of"] for row in book.marks] == [4, 5]
    assert [row["problem"] for row in book.review] == ["uneven key"]


def test_a_few_answers_that_all_miss_the_key_are_not_quietly_zero(marked):
    book = marked(["1", "Zoë", "", "", "3/8"])
    assert book.marks[0]["score"] == 0 and "No answer fits the key" in book.review[0]["note"]


def test_a_sheet_with_no_row_and_a_file_with_no_names_are_listed(marked):
    book = marked(saved([row[0], *row[2:]] for row in (HEADER, FIRST)))
    problems = [(row["problem"], row["sheet"]) for row in book.review]
    assert problems == [("no names", None), ("no row", 2)]


def test_a_first_edition_class_is_marked_from_a_typed_file_and_after_a_late_student(tmp_path):
    folder = shutil.copytree(RELEASED / "week-3", tmp_path / "week-3")
    (tmp_path / "typed.csv").write_bytes(
        b"Sheet;Name;2.2 values;2.2 probabilities;2.2 expectation;3.2 variances;3.2 times larger\n"
        b"1;Ann;260, 0;30%, 70%;78;2.78, 8.33;4\n"
    )
    (row,) = mark_answers(folder / "key.csv", tmp_path / "typed.csv").marks
    assert (row["score"], row["out_of"], row["to_check"]) == (4, 5, "proof (1)")
    write_sheets(folder, 2)
    first, late = mark_answers(*fill_in(folder)).marks
    assert first["score"] == 5 and late["score"] == late["out_of"]


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=A1", '"=A1', "x;=A1", "\x1b[2J", "a\u202eb\n=A1"]
)
def test_students_text_stays_text(folder, capsys, text):
    rows = [HEADER, ["1", text, text, *FIRST[3:]], [text, *SECOND[1:]]]
    (folder / "answers.csv").write_bytes(saved(rows))
    assert command(*MARK) == 0
    cells = [cell for path in folder.glob("marks*") for row in table(path) for cell in row.values()]
    pieces = [piece.lstrip('"') for cell in cells for piece in cell.split(";")]
    assert not [piece for piece in pieces if piece.startswith(("=", "+", "-", "@"))]
    assert all(map(str.isprintable, cells + capsys.readouterr().out.split("\n")))
    assert table(folder / "marks.csv")[0]["student"].endswith(text[-2:])


@pytest.mark.parametrize("name", ["marks.csv", "marks-review.csv", "marks-mistakes.csv"])
def test_nothing_is_overwritten_unasked_or_without_a_backup(folder, capsys, name):
    (folder / name).write_bytes(b"mine")
    before = tree(folder)
    assert command(*MARK) == 2 and tree(folder) == before
    assert "add --overwrite" in capsys.readouterr().err
    (folder / f".~lock.{name}#").touch()
    assert command(*MARK, "--overwrite") == 2
    (folder / f".~lock.{name}#").unlink()
    assert command(*MARK, "--overwrite") == 0
    (backup,) = (folder / "backups").iterdir()
    assert contents(backup) == {name: b"mine"} and backup.name in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("key.csv answers.csv --out ./answers.csv", "one of the inputs"),
        ("key.csv answers.csv --out key.csv", "one of the inputs"),
        ("key.csv old-review.csv --out old.csv", "one of the inputs"),
        ("key.csv answers.csv --out marks.xlsx", "is a CSV file"),
        ("answers.csv key.csv --out marks.csv", "key.csv is the key. Name it first"),
        ("answers.csv old-review.csv --out marks.csv", "answers.csv is not a key"),
        ("key.csv lost.csv --out marks.csv", "Cannot use lost.csv"),
        (". --out marks.csv", "add --exercise"),
        ("--exercise 2.8 key.csv answers.csv --out marks.csv", "one folder"),
        ("--exercise 2.8 key.csv --out marks.csv", "not a folder"),
        ("--exercise 2.8 . --out marks.csv", "no .py file"),
        ("--exercise 2.1 . --out marks.csv", "These do: 2.8"),
        ("--exercise 2.8 . --time-limit 0 --out marks.csv", "above 0"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(folder, capsys, arguments, message):
    shutil.copy(folder / "answers.csv", folder / "old-review.csv")
    before = tree(folder)
    assert command(*arguments.split(), "--overwrite") == 2
    assert message in capsys.readouterr().err and tree(folder) == before


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such permissions")
def test_the_list_that_quotes_the_key_is_as_private(folder):
    (folder / "key.csv").chmod(0o600)
    assert command(*MARK) == 0
    assert (folder / "marks-review.csv").stat().st_mode & 0o777 == 0o600


CHOICE = "# Pick\n\nWhich?\n\n- [x] Nothing\n- [ ] Twice\n  > No.\n- [ ] Half\n\nShuffle: {}\n"


def set_choices(folder, shuffle, seed=SEED):
    (folder / "mine").mkdir(parents=True)
    (folder / "mine" / "1_pick.md").write_bytes(CHOICE.format(shuffle).encode())
    (folder / "mine" / "2_sum.md").write_bytes(b"# Sum\n\nAdd.\n\n## Answer\n\nTotal: 4\n")
    write_sheets(folder, 24, seed=seed, own=folder / "mine")
    shutil.rmtree(folder / "mine")
    return folder


@pytest.mark.parametrize("shuffle", ["yes", "no"])
def test_own_exercises_are_marked_by_the_key_alone_however_badly_they_go(tmp_path, shuffle):
    def answer(sheet, part):
        right, wrong = ("Nothing", "Half") if part.kind == "choice" else ("4", "5")
        return right if sheet <= 4 else wrong

    book = mark_answers(*fill_in(set_choices(tmp_path, shuffle), answer))
    assert [row["score"] for row in book.marks] == [2] * 4 + [0] * 20
    assert [row["students"] for row in book.mistakes] == [20, 20]


def test_letters_that_belong_to_other_sheets_are_refused(tmp_path):
    key, answers = fill_in(set_choices(tmp_path / "ours", "yes"))
    assert {row["score"] for row in mark_answers(key, answers).marks} == {2}
    # Each row now names the sheet before its own.
    header, *rows = (list(row) for row in [table(answers)[0], *map(dict.values, table(answers))])
    answers.write_bytes(saved([header, *([int(row[0]) - 1 or 24, *row[1:]] for row in rows)]))
    with pytest.raises(ValueError, match="by chance"):
        mark_answers(key, answers)
