"""Keys and sheets that the first edition wrote open in every later one. Never rewrite them."""

import dataclasses
import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from dropout_ref import exercises
from dropout_ref.exercises import Part
from dropout_ref.sheets import key, read_key
from tests.sheets.folders import command, contents, key_rows, text, work_in

HERE = Path(__file__).parent
ROWS = key_rows(HERE)


def change_parts(monkeypatch, change):
    def draw(*arguments, draw=key.draw):
        exercise = draw(*arguments)
        exercise.parts = tuple(change(exercise.parts))
        return exercise

    monkeypatch.setattr(key, "draw", draw)


FUTURES = {
    "today": lambda patch: None,
    "other streams": lambda patch: patch.setattr(
        np.random, "default_rng", lambda *_: np.random.Generator(np.random.MT19937(5))
    ),
    "all removed": lambda patch: patch.setattr(exercises, "numbers", lambda own=None: []),
    "a new part": lambda patch: change_parts(patch, lambda parts: (Part("New", 1), *parts)),
    "a part removed": lambda patch: change_parts(patch, lambda parts: parts[1:]),
    "parts reordered": lambda patch: change_parts(patch, lambda parts: parts[::-1]),
    "new labels": lambda patch: change_parts(
        patch, lambda parts: (dataclasses.replace(p, label=f"New {p.label}") for p in parts)
    ),
}


def wrong(answer):
    if answer in ("[True]", "[False]"):
        return "yes" if answer == "[False]" else "no"
    return "; ".join(str(Fraction(item) * 2 + 1) for item in answer.strip("[]").split(", "))


@pytest.mark.parametrize("future", FUTURES)
def test_the_key_marks_by_its_own_parts_and_values_even_when_sorted(tmp_path, monkeypatch, future):
    header, *lines = (HERE / "key.csv").read_bytes().splitlines(keepends=True)
    (tmp_path / "key.csv").write_bytes(b"".join([header, *sorted(lines)]))
    FUTURES[future](monkeypatch)
    sheets = read_key(tmp_path / "key.csv")
    found = [(sheet, each) for sheet, drawn in sheets.items() for each in drawn.values()]
    assert len(found) == 2 * 39
    for sheet, exercise in found:
        place = str(sheet), f"Exercise {exercise.number}"
        rows = [row for row in ROWS if (row["sheet"], row["exercise"]) == place and row["answer"]]
        assert [part.label for part in exercise.parts] == [row["part"] for row in rows]
        if not rows:
            assert not exercise.check("1")
            continue
        answers = [row["answer"] for row in rows]
        assert exercise.check(answers if len(rows) > 1 else answers[0]).correct, place
        for part, answer in zip(exercise.parts, answers, strict=True):
            assert part.check(wrong(answer)).correct is False, (place, part)


@pytest.mark.parametrize("future", ["today", "other streams", "all removed"])
@pytest.mark.parametrize(
    ("number", "typed", "correct"),
    [
        ("1.1", "66 %", True),
        ("1.1", "0,34", False),
        ("2.2", ["130, 0", "4/5, 1/5", "104"], True),
        ("2.2", ["0, 130", "4/5, 1/5", "104"], False),
        ("2.2", ["dropped = 0, kept = 130", "4/5, 1/5", "104"], True),
        ("2.2", ["dropped = 130, kept = 0", "4/5, 1/5", "104"], False),
        ("2.9", ["200", "12,000", "20%"], True),
        ("3.2", ["5.33, 64", "12"], True),
        ("5.3", ["0.731", "0.521"], True),
        ("5.3", [1 / (1 + np.exp(-1)), "0.5208"], True),
    ],
)
def test_answers_are_read_as_students_type_them(monkeypatch, future, number, typed, correct):
    FUTURES[future](monkeypatch)
    assert read_key(HERE / "key.csv")[1][number].check(typed).correct is correct


def test_a_layer_is_still_marked_by_the_auditor():
    assert read_key(HERE / "key.csv")[1]["2.8"].check(lambda x, rate, training: x).correct is False


@pytest.mark.parametrize("future", ["today", "other streams"])
@pytest.mark.parametrize(
    "options", ["", "--exercises 2.2 3.2 --title 'Week 3' --seed '{seed}' --overwrite"]
)
def test_a_late_student_joins_a_released_class(tmp_path, monkeypatch, future, options):
    folder = shutil.copytree(HERE / "week-3", tmp_path / "week-3")
    work_in(folder)
    before, seed = contents(folder), key_rows(folder)[0]["seed"]
    FUTURES[future](monkeypatch)
    assert command(folder, f"--count 2 {options.format(seed=seed)}") == 0
    after = contents(folder)
    assert all(after[name].startswith(before[name]) for name in before.keys() - {"class-set.html"})
    assert before["class-set.html"].split(b"main>")[1][:-2] in after["class-set.html"]
    assert list(read_key(folder / "key.csv")[2]) == ["2.2", "3.2"]
    assert key_rows(folder)[-1]["seed"] == seed
    assert "<h1>Week 3</h1>" in text(folder / "sheet-02.html")
