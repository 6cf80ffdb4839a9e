"""Answers as people and programs give them."""

import re
from decimal import Decimal
from fractions import Fraction
from functools import cache
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dropout_ref import exercises
from dropout_ref.exercises import Part
from tests.exercises import student
from tests.exercises.student import outcome
from tests.exercises.typed_answers import ROWS, WHOLE, is_as_expected

OUTPUT = np.array([40, 80, 0, 160]) / 3
SEEDS = 20
book = cache(exercises.get)
MARKED = [number for number in exercises.numbers() if book(number).parts]


class Row:
    """What the marker uses of a pandas Series."""

    def __init__(self, cells):
        self.items, self.cells = cells.items, cells

    def __len__(self):
        return len(self.cells)

    def to_numpy(self):
        return np.array(list(self.cells.values()), object)


@pytest.mark.parametrize(
    ("number", "label", "typed", "expected"), ROWS, ids=lambda x: ascii(x[:30])
)
def test_typed_answers(number, label, typed, expected):
    exercise = book(number)
    verdict = ({part.label: part for part in exercise.parts} | {WHOLE: exercise})[label].check(
        typed
    )
    assert is_as_expected(expected, outcome(verdict), verdict.message), verdict


@pytest.mark.parametrize("number", MARKED)
def test_no_wrong_answer_is_called_right_and_no_right_one_wrong(number):
    dice = Random(number)
    for seed in (None, *range(SEEDS)):
        exercise = exercises.get(number, rng=seed)
        for part in exercise.parts:
            for typed, allowed in student.answers(part, dice):
                assert outcome(part.check(typed)) in allowed, (seed, part.key, typed)


@pytest.mark.parametrize("number", MARKED)
def test_floats_are_marked_like_their_text(number):
    for part in (part for seed in range(SEEDS) for part in exercises.get(number, rng=seed).parts):
        key = [float(value) for value in student.values_of(part.value)]
        rounded = [round(value, student.places(value, part)) for value in key]
        for values in (key, rounded):
            single = np.array(values, np.float32)
            assert part.check(values) and part.check(single) and part.check(single.tolist()), key


@pytest.mark.parametrize(
    ("number", "answer"),
    [
        *[("1.1", x) for x in (0.7, 1 - 0.3, Fraction(7, 10), Decimal("0.70"), [0.7], ["70%"])],
        *[("1.1", x) for x in (np.float32(0.7), np.array(0.7), np.array([[0.7]]), "0.7\r\n")],
        *[("1.2", x) for x in (False, np.False_, [False], np.array(False))],
        *[("2.1", x) for x in (OUTPUT, OUTPUT.astype("f4"), OUTPUT[:, None], tuple(OUTPUT))],
        ("2.1", [Fraction(40, 3), "80/3", 0, 53.33]),
        ("2.1", "13.33\n26.67\n0\n53.33\n"),
        ("2.1", {"output": OUTPUT}),
        *[("3.1", x) for x in ([256, 1 / 256], "256, 1/256", "2^8; 0,0039", "256\n1/256\n")],
        ("3.1", np.array([256, 1 / 256])),
        ("3.1", {"Chance of that one": "1/256", " sub-networks": 256}),
        ("5.1", [[52, 12, 40, 0], 26, 436]),
        ("5.1", [52, 12, 40, 0, 26, 436]),
        ("5.1", "52, 12, 40, 0; mean = 26; variance = 436"),
        ("3.3", "20%, 1.5, no"),
        ("3.3", [0.2, 1.5, 0.0]),
        ("3.1", Row({"Chance of that one": 1 / 256, "Sub-networks": 256.0})),
        ("3.1", Row({"q1": 256, "q2": "1/256"})),
        *[("4.5", x({"B": 0.5, "a": "37/2"})) for x in (dict, Row)],
        ("2.2", [{"dropped": 0, "kept": 16}, [0.5, 0.5], 8]),
        *[("3.2", x) for x in ([[0.25, 1], 4], [0.25, 1, 4], np.array([0.25, 1, 4]))],
        *[("3.2", x) for x in ([[0.25, 1], 4, 0.5], [0.25, 1, 4, 0.5], ["0,25; 1", "4"])],
        ("3.2", {"Variances (lower rate first)": [0.25, 1], "Times larger": 4}),
    ],
)
def test_right_answers_of_any_type(number, answer):
    assert exercises.get(number).check(answer).correct is True


def holds_itself():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("number", "answer", "cause"),
    [
        ("1.1", None, "no answer"),
        *[("1.1", x, "no answer") for x in (np.nan, np.float32("nan"), np.ma.masked, [None])],
        ("1.1", float("inf"), "not a finite"),
        ("1.1", [0.7, np.nan], "missing"),
        ("1.1", Row({"dropped": 0.7}), "names something else"),
        ("3.1", np.nan, "no answer"),
        ("3.1", np.array([256, np.nan]), "Chance of that one: There is no answer"),
        ("3.1", Row({"Chance of that one": 256, "Count": 1 / 256}), "The labels are"),
        ("3.1", {"Sub-networks": 255, "sub-networks": 256}, "at most once"),
        ("5.1", [[52, 12, 40], [0, 26], 436], "Give 4 numbers"),
        ("1.1", True, "Cannot read"),
        ("3.1", ["#DIV/0!", "1"], "Cannot read “div”"),
        ("1.1", 0.7 + 0j, "calculation"),
        ("1.1", print, "not a builtin"),
        ("1.1", {0.7}, "not a set"),
        pytest.param("1.1", 10**5000, "too long", id="huge"),
        ("1.1", range(10**12), "too long"),
        ("1.1", np.broadcast_to(0.7, 10**12), "too long"),
        ("1.1", holds_itself(), "too long"),
        ("2.1", OUTPUT[:3], "Give 4 numbers"),
        ("3.1", 256, "each part"),
        ("3.1", [256, 0.0039, 1], "each part"),
        ("3.1", {"Count": 256}, "The labels are"),
        ("3.1", {"Sub-networks": 256}, "Chance of that one: There is no answer"),
    ],
)
def test_unreadable_answers_name_their_cause(number, answer, cause):
    verdict = exercises.get(number).check(answer)
    assert verdict.correct is False and verdict.unreadable and not verdict
    assert cause in verdict.message


@pytest.mark.parametrize(
    ("number", "answer", "cause"),
    [
        *[("2.1", x, "keep more digits") for x in (OUTPUT.round(), [13, 27, 0, 53])],
        ("4.5", Row({"B": 18.5, "A": 0.5}), "wrong order"),
        ("5.4", Row({"w2": 2.82, "w1": 2.47}), "wrong order"),
        ("3.2", [0.25, 1, 5], "Times larger: Not yet"),
        ("3.2", [[0.25, 1], 4, 0.2], "smaller of the two"),
        ("5.6", "8; 10", "not the best"),
    ],
)
def test_wrong_answers_name_their_cause(number, answer, cause):
    verdict = exercises.get(number).check(answer)
    assert verdict.correct is False and not verdict.unreadable
    assert cause in verdict.message


def test_a_float_has_no_trailing_zero_to_show_its_precision():
    part = exercises.get("4.9", rng=13).parts[2]
    assert part.value != Fraction("0.3") and part.check(0.30) and part.check("0.30")


@pytest.mark.parametrize("number", MARKED)
def test_a_verdict_says_what_it_has_not_marked(number):
    exercise = book(number)
    verdict = exercise.check([part.key for part in exercise.parts])
    assert verdict.correct is True and ("not marked" in verdict.message) is bool(exercise.rubric)
    if re.search(r"\b(prove|show|derive|why|name the|which will)\b", exercise.prompt.lower()):
        assert exercise.rubric


def test_a_part_that_is_left_out_is_said_to_be():
    assert "Noisier drop probability: Not given" in book("3.2").check([[0.25, 1], 4]).message


@pytest.mark.parametrize("number", MARKED)
def test_decimals_are_needed_where_the_question_asks_for_them(number):
    asked = 3 if "three decimals" in book(number).prompt else None
    assert {part.decimals for part in book(number).parts} == {asked}


def test_each_part_is_marked():
    verdict = exercises.get("5.1").check(["52 12 40 0", 13, 436])
    assert [part.correct for part in verdict.parts] == [True, False, True]
    assert "Mean: The survivors are not rescaled" in verdict.message


@pytest.mark.parametrize("number", ["1.1", "1.2", "2.1", "4.1", "5.2"])
def test_core_exercises_with_one_answer(number):
    assert len(exercises.get(number).parts) == 1


@pytest.mark.parametrize("number", ["1.6", "4.2", "4.7"])
def test_an_essay_is_not_marked(number):
    exercise = exercises.get(number)
    assert exercise.check("anything").correct is None
    assert exercise.rubric and not exercise.parts


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.text("0123456789.,;:/^*+e%-_ ()[]=xpq#√…½²−\n\\é", max_size=20))
def test_no_text_raises(text):
    for number in ("1.1", "1.2", "2.1", "3.1"):
        assert exercises.get(number).check(text).message


def test_a_mistake_within_rounding_of_the_key_is_unfair():
    assert not Part("x", Fraction(1, 3), {"slip": Fraction("0.33")}).is_fair()
    assert not Part("x", 1, {"one slip": 2, "another": 2}).is_fair()
    assert Part("x", Fraction(1, 3), {"slip": Fraction("0.35")}).is_fair()


def make_layer(means="drop", form="inverted", shape=lambda x: x.shape):
    rng = np.random.default_rng(0)

    def layer(x, rate, training):
        keep = rate if means == "keep" else 1 - rate
        gain = 1 / keep if form == "inverted" else 1
        return x * gain * ((rng.random(shape(x)) < keep) if training else keep)

    return layer


@pytest.mark.parametrize(
    ("number", "layer", "cause"),
    [
        ("2.8", make_layer(means="keep"), "FAIL"),
        ("2.8", make_layer(form="classic"), "not in the inverted form"),
        ("2.8", "def layer(x, rate, training): ...", "Text is not run"),
        ("4.3", make_layer(form="classic"), "FAIL"),
        ("4.8", make_layer(), "FAIL"),
        ("4.8", make_layer(shape=lambda x: (x.shape[1], 1, 1)), "FAIL"),
    ],
)
def test_a_layer_must_meet_the_stated_terms(number, layer, cause):
    verdict = exercises.get(number).check(layer)
    assert verdict.correct is False and cause in verdict.message


@pytest.mark.parametrize("number", ["2.8", "4.3", "4.8"])
def test_starter_code_runs_and_does_not_pass(number):
    exercise, names = exercises.get(number), {}
    exec(exercise.starter, names)
    assert exercise.rate_means.upper() in exercise.starter
    assert exercise.check(names["layer"]).correct is False


def test_a_layer_that_cannot_be_called_is_not_marked():
    verdict = exercises.get("2.8").check(lambda x, rate, training, mask: x)
    assert verdict.unreadable and not verdict
    assert "mask=..." in verdict.message


def test_a_layer_for_one_rank_does_not_answer_an_exercise_that_asks_for_any():
    right = make_layer()
    verdict = exercises.get("2.8").check(lambda x, r, t: right(x[:, :], r, t))
    assert verdict.correct is False and "any shape" in verdict.message


@pytest.mark.parametrize(
    ("number", "place", "right", "other"),
    [
        ("2.9", 2, "40% of A's", "40% of B's"),
        ("3.8", 1, "0.5 standard errors", "0.5 errors"),
        ("3.8", 1, "0.5", "50 percentage points"),
    ],
)
def test_the_right_number_in_another_unit_is_not_correct(number, place, right, other):
    part = exercises.get(number).parts[place]
    assert part.check(right).correct
    assert part.check(other).unreadable
