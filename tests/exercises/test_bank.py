"""Every exercise, with the book's numbers and with fresh ones."""

import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from math_core import LatexToMathML

from dropout_ref import Rate, exercises
from dropout_ref.exercises import _source
from dropout_ref.exercises._text import Template, spell
from tests.exercises.independent_keys import SOLVERS
from tests.exercises.student import places

DOCS = Path(__file__).parents[2] / "docs"
ALL = exercises.numbers()
MARKED = [number for number in ALL if exercises.get(number).parts]
SEEDS = 200


@cache
def versions(number):
    return [exercises.get(number, rng=seed) for seed in range(SEEDS)]


@pytest.mark.parametrize("number", MARKED)
def test_keys_match_an_independent_solution(number):
    assert number in SOLVERS, f"Solve exercise {number} again in independent_keys.py."
    for exercise in [exercises.get(number), *versions(number)]:
        givens = {k: v.drop if isinstance(v, Rate) else v for k, v in exercise.givens.items()}
        if number == "3.3":
            givens["prompt"] = exercise.prompt
        for part, expected in zip(exercise.parts, SOLVERS[number](**givens), strict=True):
            ours, theirs = (np.array(each, float).ravel() for each in (part.value, expected))
            assert ours.shape == theirs.shape and np.allclose(ours, theirs, 1e-9, 1e-12), givens
        assert exercise.check([part.key for part in exercise.parts]).correct


def typings(value, part):
    """An answer typed exactly, and rounded as the book allows."""
    if isinstance(value, bool):
        return [str(value)]
    numbers = np.array(value, float).ravel().tolist()
    return [spell(value, "key"), " ".join(f"{x:.{places(x, part)}f}" for x in numbers)]


@pytest.mark.parametrize("number", MARKED)
def test_with_fresh_numbers_each_mistake_fails_with_its_own_message(number):
    for part in (part for exercise in versions(number)[:40] for part in exercise.parts):
        assert all(part.check(text).correct for text in typings(part.value, part)), part.key
        for message, value in part.mistakes.items():
            assert {part.check(text).message for text in typings(value, part)} == {message}, (
                part.key
            )


@pytest.mark.parametrize("number", MARKED)
def test_fresh_numbers_vary_and_repeat(number):
    prompts = [exercise.prompt for exercise in versions(number)]
    assert len(set(prompts)) >= (8 if number == "1.2" else 80)
    assert exercises.get(number).prompt not in prompts
    assert exercises.get(number, rng=np.random.default_rng(3)).prompt == prompts[3]
    assert ">>>" not in versions(number)[0].solution


@pytest.mark.parametrize("number", MARKED)
def test_the_solution_shows_each_key_and_ends_in_a_doctest(number):
    exercise = exercises.get(number)
    assert re.search(r"```pycon\n>>> [^`]+\n(?!>>>|\.\.\.).+\n```$", exercise.solution)
    slots = exercise._source.templates["Solution"].slots
    shown = {spell(slot.value(exercise._values)) for slot in slots}
    for part in exercise.parts:
        if part.kind == "truth":
            assert any(part.check(word).correct for word in shown)
        else:
            assert spell(part.value) in shown or set(map(spell, part.value)) <= shown


@pytest.mark.parametrize("number", ALL)
def test_text_is_plain_markdown_whose_maths_typesets(number):
    converter = LatexToMathML()
    for exercise in [exercises.get(number), *versions(number)[:20]]:
        assert exercise.title and exercise.prompt and exercise.hint and exercise.solution
        text = "\n".join([exercise.prompt, exercise.hint, exercise.solution, exercise.rubric])
        prose = re.sub(r"(?s)```.*?```", "", text)
        assert not re.search(r"<<|>>|\{\w+\}`|Fraction|np\.|[-+] -\d", prose)
        pieces = re.split(r"\$\$?", prose)
        assert len(pieces) % 2 == 1
        for tex in pieces[1::2]:
            assert "<math" in converter.convert_with_local_state(tex, displaystyle=False)


def test_the_bugs_solution_finds_fault_only_where_there_is_one():
    for exercise in versions("3.3")[:40]:
        steps = exercise.solution.split("\n\n")[0]
        pairs = re.findall(r"(?s)\$(?:[^$]*= )?([^$]+)\$\. ([^$]+?)\s+\$[^$]+= ([^$]+)\$", steps)
        assert len(pairs) == 3
        for found, remark, wanted in pairs:
            assert (remark == "It should be") is (found != wanted), steps


def test_each_level_has_a_page_that_sets_all_of_it():
    for level, name in enumerate(exercises.LEVELS, 1):
        page = (DOCS / "exercises" / f"{name.lower()}.md").read_text(encoding="utf-8")
        assert f"```{{exercises}} {level}\n" in page


def test_a_chapter_repeats_two_or_three():
    pages = (page.read_text(encoding="utf-8") for page in DOCS.glob("*/*.md"))
    counts = [page.count("\n:again:\n") for page in pages if "\n## Exercises\n" in page]
    assert len(counts) >= 12 and set(counts) <= {2, 3}


def test_an_unknown_number_lists_the_choices():
    with pytest.raises(ValueError, match=r"no exercise '9\.9'\. Choose from 1\.1, 1\.2"):
        exercises.get("9.9")


def test_a_wrong_package_is_refused(monkeypatch):
    monkeypatch.setattr(Rate, "scale", property(lambda rate: 1 / rate.drop))
    _source.load.cache_clear()
    with pytest.raises(ValueError, match=r"rate\.scale is 4, but the text pins 4/3"):
        exercises.get("2.1")


def test_a_number_must_be_pinned_and_a_slot_well_formed():
    assert Template("<<x>> <<word>>").broken_pins({"x": 2, "word": "a"}) == [
        "x is 2, but the text pins nothing"
    ]
    with pytest.raises(ValueError, match="A slot must read"):
        Template("<<2 = x + 1>>")


def test_an_exercise_that_cannot_be_fair_is_refused(monkeypatch):
    module = _source.load("2.2").module
    monkeypatch.setattr(module, "draw", lambda dice: module.BOOK | {"a": 3})  # a rate of one half
    with pytest.raises(ValueError, match="tell its mistakes from its key"):
        exercises.get("2.2", rng=0)


def test_exercises_need_only_numpy():
    code = """if True:
        import sys, numpy.random
        before = set(sys.modules)
        from dropout_ref import exercises
        [exercises.get(number, rng=0).solution for number in exercises.numbers()]
        loaded = {name.partition(".")[0] for name in set(sys.modules) - before}
        print(*loaded - sys.stdlib_module_names - {"numpy"})"""
    run = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, encoding="utf-8", check=True
    )
    assert run.stdout.split() == ["dropout_ref"]
