"""The blank for the answers, and what the key adds for people."""

import csv

import pytest

from dropout_ref import exercises
from dropout_ref.sheets import read_key, write_sheets
from dropout_ref.sheets.answers import Answers, heading
from tests.sheets.folders import SEED, command, contents, edit, key_rows, tree


def blank_rows(folder):
    with (folder / "answers.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    write_sheets(folder, 2, seed=SEED, levels="1 2 3 4 5")
    return folder


def test_the_blank_has_a_row_for_each_sheet_and_a_column_for_each_marked_part(course):
    header, *rows = blank_rows(course)
    marked = [row for row in key_rows(course) if row["sheet"] == "1" and row["answer"]]
    parts = [f"{row['exercise'].removeprefix('Exercise ')} {row['part']}" for row in marked]
    assert header == ["sheet", "student", *parts] and "2.1 Output" in parts
    assert rows == [[sheet, "", *[""] * len(parts)] for sheet in "12"]


def test_every_heading_is_found_again_in_capitals(course):
    header = blank_rows(course)[0]
    file = Answers(course, (course / "answers.csv").read_bytes().upper())
    for number in exercises.numbers():
        for part in exercises.get(number).parts:
            place = file.column(number, part.label, only_part=False, only_label=False)
            assert header[place] == heading(number, part.label)


def test_the_key_gives_decimals_that_pass_beside_each_fraction(course):
    sheets = read_key(course / "key.csv")
    assert all(bool(row["decimals"]) == ("/" in row["answer"]) for row in key_rows(course))
    rows = [row for row in key_rows(course) if row["decimals"]]
    for row in rows:
        exercise = sheets[int(row["sheet"])][row["exercise"].removeprefix("Exercise ")]
        (part,) = (part for part in exercise.parts if part.label == row["part"])
        assert "/" not in row["decimals"] and part.check(row["decimals"]), row
    assert len(rows) > 5


def test_the_key_has_a_row_for_every_proof(course):
    rows = [row for row in key_rows(course) if row["part"] == "Mark with the rubric"]
    proofs = [f"Exercise {n}" for n in exercises.numbers() if exercises.get(n).rubric]
    assert [row["exercise"] for row in rows] == proofs * 2 and "Exercise 5.1" in proofs
    assert read_key(course / "key.csv")[1]["5.1"].givens  # and its seed still gives it


def test_a_proof_in_the_key_outlives_its_exercise(course, monkeypatch):
    monkeypatch.setattr(exercises, "numbers", lambda own=None: [])
    sheet = read_key(course / "key.csv")[1]
    assert sheet["5.1"].rubric and len(sheet["5.1"].parts) == 3 and not sheet["2.1"].rubric


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "cp1252"])
def test_a_late_student_is_added_to_the_answers_as_they_were_saved(tmp_path, encoding):
    write_sheets(tmp_path, 2, exercises="1.1")
    saved = "\ufeff" * ("16" in encoding) + "Week 3\nStudent;Sheet;1.1\nZoë;2;0,7\nÈve;77;0,2"
    (tmp_path / "answers.csv").write_bytes(saved.encode(encoding))
    write_sheets(tmp_path, 3)
    assert (tmp_path / "answers.csv").read_bytes() == f"{saved}\n;3;\n".encode(encoding)


def test_another_file_called_answers_is_left_alone(tmp_path):
    write_sheets(tmp_path, 2, exercises="1.1")
    (tmp_path / "answers.csv").write_bytes(b"mine")
    write_sheets(tmp_path, 3)
    assert contents(tmp_path)["answers.csv"] == b"mine"


def test_a_missing_blank_is_written_from_the_key(tmp_path):
    write_sheets(tmp_path, 2, exercises="1.1 1.6 3.2")
    before = tree(tmp_path)
    (tmp_path / "answers.csv").unlink()
    assert command(tmp_path, "--count 2") == 0
    assert tree(tmp_path) == before


def test_answers_that_are_open_in_a_spreadsheet_are_left_alone(tmp_path, capsys):
    write_sheets(tmp_path, 2, exercises="1.1")
    edit(tmp_path / "answers.csv", "\n1,,", "\n1,Zoë,0.7")
    (tmp_path / "~$answers.csv").touch()
    before = tree(tmp_path)
    assert command(tmp_path, "--count 3") == command(tmp_path, "--seed 7 --overwrite") == 2
    assert capsys.readouterr().err.count("answers.csv is open in a spreadsheet") == 2
    assert tree(tmp_path) == before
