"""What a sheet tells its student: how to round, what each answer is called, and where to work."""

import csv
import re
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal
from html import unescape

import numpy as np
import pytest

from dropout_ref import exercises
from dropout_ref.exercises import Part
from dropout_ref.sheets import pages, write_sheets
from tests.sheets.folders import SEED, text


def by_the_rule(value, decimals, rounding, spare=0):
    """The fewest digits that the sheet allows."""
    number = Decimal(f"{float(value):.12g}")
    if decimals is None:
        decimals = 1 if abs(number) >= 10 else max(2, 1 - number.adjusted())
    return f"{number.quantize(Decimal(10) ** -(decimals + spare), rounding):f}"


@pytest.mark.parametrize("number", exercises.numbers())
def test_the_marker_accepts_what_the_rule_allows(number):
    for exercise in (exercises.get(number, rng=seed) for seed in range(5)):
        for part in (part for part in exercise.parts if part.kind != "truth"):
            assert not part.decimals or "decimals" in exercise.prompt
            from_key = Part.from_key(part.label, part.key, part)
            for rounding in (ROUND_HALF_UP, ROUND_HALF_DOWN):
                typed = [
                    by_the_rule(each, part.decimals, rounding) for each in np.ravel(part.value)
                ]
                assert part.check(typed) and from_key.check(typed), (part.key, typed)


@pytest.mark.parametrize("value", [4 / 3, 1 / 30, 1 / 300, 40 / 3])
def test_the_rule_asks_for_no_more_than_the_marker(value):
    assert not Part("x", value).check(by_the_rule(value, None, ROUND_HALF_UP, spare=-1))


def test_the_rule_is_stated_where_there_are_numbers_to_round():
    rule = "two decimals and at least two significant figures; from ten upward, one decimal"
    assert rule in pages.questions("", 1, [exercises.get("2.1")])
    assert "Round" not in pages.questions("", 1, [exercises.get("1.2"), exercises.get("4.2")])


def test_answer_lines_are_named_as_the_columns_are(tmp_path):
    write_sheets(tmp_path, 1, seed=SEED, levels="1 2 3 4 5")
    header = next(csv.reader(text(tmp_path / "answers.csv").splitlines()))
    lines = re.findall(r'class="answer">(.*?) <span', text(tmp_path / "sheet-01.html"))
    assert list(map(unescape, lines)) == header[2:]


def test_room_grows_with_the_question():
    truth, one_step, one_pass, design, proof = (
        pages.room(exercises.get(number)) for number in ("1.2", "1.1", "2.1", "4.2", "5.1")
    )
    assert 0 == truth < one_step < one_pass < design < proof
