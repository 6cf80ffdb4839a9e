"""Reading a key as instructors leave it, and adding to it."""

import csv
import io

import pytest

from dropout_ref.sheets import read_key, write_sheets
from tests.sheets.folders import SEED

NUMBERS = "1.6 2.1 2.8 3.1"


def parts(path):
    return {
        sheet: {number: [(p.label, p.key) for p in each.parts] for number, each in drawn.items()}
        for sheet, drawn in read_key(path).items()
    }


def saved(rows, delimiter=",", ending="\r\n", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(rows)
    return text.getvalue().encode(encoding)


def noted(row):
    sheet, exercise, part, answer, seed, _ = row
    return [f"{sheet} (Zoë)", f"{exercise}, hard", part, answer and f"{answer} ok", f"{seed}, old"]


@pytest.fixture
def rows(tmp_path):
    write_sheets(tmp_path, 2, seed=SEED, exercises=NUMBERS)
    return list(csv.reader((tmp_path / "key.csv").read_text(encoding="utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    write_sheets(folder, 3, seed=SEED, exercises=NUMBERS)
    return parts(folder / "key.csv")


SAVES = {
    "sorted": lambda rows: saved([rows[0], *rows[:0:-1]]),
    "capitals": lambda rows: saved([[f" {name.upper()} " for name in rows[0]], *rows[1:]]),
    "sep": lambda rows: b"sep=;\r\n" + saved(rows, ";"),
    "title": lambda rows: saved([["Week 3, group A"], [], *rows, [""] * 5], "\t"),
    "cp1252": lambda rows: saved([["é", *row[::-1]] for row in rows], ";", encoding="cp1252"),
    "old mac": lambda rows: saved(rows, ending="\r").strip(),
    "answers": lambda rows: saved([["Answer", *rows[0]], *(["a\nb", *row] for row in rows[1:])]),
    "spaces": lambda rows: saved([cell.replace(" ", "\xa0") for cell in row] for row in rows),
    "notes": lambda rows: saved([rows[0], *map(noted, rows[1:])]),
    "rows": lambda rows: saved(
        [*rows, ["1", "Exercise 2.1", "Was ill"], *rows, ["Mean", "", 3, 4]]
    ),
}


@pytest.mark.parametrize("save", SAVES.values(), ids=SAVES)
def test_a_key_is_read_and_extended_as_it_was_saved(tmp_path, rows, expected, save):
    key = tmp_path / "key.csv"
    key.write_bytes(save(rows))
    assert parts(key) == {sheet: expected[sheet] for sheet in (1, 2)}
    write_sheets(tmp_path, 3)
    assert key.read_bytes().startswith(save(rows))
    assert parts(key) == expected
    assert read_key(key)[2]["2.1"].givens and read_key(key)[2]["2.8"].starter


@pytest.mark.parametrize("seed", ["seed 7", "1.2E+19", "seed 1.2E+19", ""])
def test_a_key_with_a_spoilt_seed_still_marks(tmp_path, rows, expected, seed):
    key = tmp_path / "key.csv"
    key.write_bytes(saved([rows[0], *([*row[:4], seed] for row in rows[1:])]))
    assert parts(key) == {sheet: expected[sheet] for sheet in (1, 2)}
    assert (write_sheets(tmp_path, 3) > 1000) == (seed != "seed 7")


def test_an_edited_answer_and_an_added_question_are_marked_as_written(tmp_path, rows):
    old, rows[2][3] = rows[2][3], "[1/3, 2]"
    (tmp_path / "key.csv").write_bytes(saved([*rows, ["1", "Exercise 9.1", "Bonus", "5"]]))
    sheet = read_key(tmp_path / "key.csv")[1]
    assert sheet["2.1"].check("1/3, 2") and not sheet["2.1"].check(old)
    assert sheet["9.1"].check("5") and not sheet["9.1"].check("6")
    assert sheet["2.1"].prompt == "See sheet 1."
    write_sheets(tmp_path, 3, exercises=NUMBERS)
    assert list(read_key(tmp_path / "key.csv")[3]) == NUMBERS.split()


def test_a_note_on_a_label_does_not_move_its_part(tmp_path, rows):
    rows[4][2] += " (be lenient)"
    (tmp_path / "key.csv").write_bytes(saved(rows))
    assert read_key(tmp_path / "key.csv")[1]["3.1"].check([rows[4][3], rows[5][3]])


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [
        (0, "", "line 3, has an answer but no sheet"),
        (0, "2", "second answer"),
        (1, "2.1", "line 3, has an answer but no sheet, exercise or part"),
        (2, "", "line 3, has an answer but no sheet, exercise or part"),
        (3, "", "line 3, has no answer"),
        (3, "02-Jan", "line 3: Cannot read '02-Jan'"),
    ],
)
def test_a_spoilt_row_is_refused_with_its_line(tmp_path, rows, cell, value, message):
    rows[2][cell] = value
    (tmp_path / "key.csv").write_bytes(saved(rows))
    with pytest.raises(ValueError, match=message):
        read_key(tmp_path / "key.csv")


@pytest.mark.parametrize(
    ("save", "message"),
    [
        (lambda rows: saved(row[:4] for row in rows), "not a key"),
        (lambda rows: saved(rows, encoding="utf-16"), "save it as CSV UTF-8"),
        (lambda rows: saved(rows[:1]), "has no sheets"),
        (lambda rows: saved([*row, row[3]] for row in rows), "two columns called answer"),
        (lambda rows: saved(rows) + b'"a note', "quotation marks"),
    ],
)
def test_a_spoilt_file_is_refused(tmp_path, rows, save, message):
    (tmp_path / "key.csv").write_bytes(save(rows))
    with pytest.raises(ValueError, match=message):
        read_key(tmp_path / "key.csv")
