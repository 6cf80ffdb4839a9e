"""A new exercise is one file, and a slip in it is reported with the file and the cure."""

import importlib
import sys

import pytest

from dropout_ref import exercises
from dropout_ref.exercises import _bank, _source

NAME = "e2_99_scale.py"
TEXT = r'''r"""# The scale

Read: mask-scaling

What is the scale at $p = <<0.2 = rate.drop>>$?

## Hint

It is $\tfrac1q$.

## Solution

It is $<<1.25 = rate.scale:both>>$.
"""

from dropout_ref.exercises import _bank as bank

BOOK = {"rate": bank.drop(20)}


def draw(dice):
    return {"rate": dice.choice(bank.RATES)}


def work(rate):
    parts = [bank.Part("Scale", rate.scale, {bank.BY_DROP: 1 / rate.drop}, "number")]
    return locals()
'''


@pytest.fixture
def add(tmp_path, monkeypatch):
    def add(text, name=NAME):
        (tmp_path / name).write_text(text, encoding="utf-8")
        importlib.invalidate_caches()
        _source.module_names.cache_clear()

    monkeypatch.setattr(_bank, "__path__", [str(tmp_path), *_bank.__path__])
    yield add
    sys.modules.pop(f"{_bank.__name__}.{NAME.removesuffix('.py')}", None)
    _source.module_names.cache_clear()
    _source.load.cache_clear()


@pytest.mark.parametrize("text", [TEXT, TEXT.replace("Hint\n", "Hint \n")])
def test_one_file_makes_an_exercise(add, text):
    add(text)
    assert exercises.numbers()[exercises.numbers().index("3.1") - 1] == "2.99"
    assert exercises.get("2.99").check("scale = 1/q = 1.25")
    assert exercises.get("2.99", rng=0).hint == r"It is $\tfrac1q$."


@pytest.mark.parametrize(
    ("right", "slip", "cure"),
    [
        *[
            ("## Solution", heading, "to one of ## Hint, ## Solution")
            for heading in ("## Solutions", "##Solution", "### Solution", "# Solution", "Solution:")
        ],
        ("## Solution", "## Hint", "Use ## Hint once"),
        ("## Solution\n", "", "Add a ## Solution"),
        (r"It is $\tfrac1q$.", "", "with text under it"),
        ("## Hint", "## Starter\n\npass\n\n## Hint", "goes with a LAYER"),
        ("Read: mask-scaling\n\n", "", "'Read: label, label'"),
        ("scaling\n\n", "scaling\n", "blank line"),
        ("# The scale", "The scale", "'# Title'"),
        ('r"""#', '"""#', 'with r"""'),
        ("rate.drop>>", "rate.dorp>>", "Define rate.dorp in work"),
        ("= rate.drop>>", "= rat.drop>>", "Define rat.drop in work"),
        ("rate.drop>>", "rate.drop>", "A slot must read"),
        ("<<0.2 = ", "<0.2 = ", "A slot must read"),
        (":both", ":bth", "Change the style 'bth'"),
        ("<<1.25", "<<1.5", "rate.scale is 1.25, but the text pins 1.5"),
        ("<<1.25", "<<5:4", "cannot read '5:4'"),
        (">>$?", ">>?", "A $ has no partner"),
        ("def draw", "def drow", "Rename drow to draw"),
        ("BOOK =", "Book =", "Rename Book to BOOK"),
        ('BOOK = {"rate"', 'BOOK = {"rat"', "must give work's arguments"),
        ('return {"rate"', 'return {"rat"', "must give work's arguments"),
        ("    return locals()\n", "", "return locals()"),
        ("parts =", "part =", "Set `parts` in work"),
        ('"number"', '"shares"', "a kind that fits"),
        ("1 / rate.drop}", "[1, 2]}", "as many values"),
    ],
)
def test_a_slip_names_the_file_and_the_cure(add, right, slip, cure):
    assert TEXT.count(right) == 1
    add(TEXT.replace(right, slip))
    with pytest.raises(ValueError, match=NAME) as error:
        exercises.get("2.99", rng=0)
    assert cure in str(error.value)


@pytest.mark.parametrize(
    ("name", "cure"),
    [
        *[(name, "Move it out") for name in ("notes.py", "e2_1_one copy.py", "e6_1_next.py")],
        ("e0_1_first.py", "Move it out"),  # those numbers are the instructors' own
        ("e2_1_again.py", "has the same number"),
    ],
)
def test_a_stray_file_is_named(add, name, cure):
    add(TEXT, name)
    with pytest.raises(ValueError, match=cure) as error:
        exercises.numbers()
    assert name in str(error.value)
