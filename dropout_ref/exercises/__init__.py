"""Exercises that mark themselves, with the book's numbers or with fresh ones.

The pages, the answer boxes and the homework sheets all come from one file for each exercise.
"""

from pathlib import Path
from random import Random

import numpy as np

from dropout_ref._types import Seed
from dropout_ref.exercises import _own, _source
from dropout_ref.exercises._exercise import LEVELS, Exercise
from dropout_ref.exercises._export import marking_rules
from dropout_ref.exercises._marking import Part, Verdict
from dropout_ref.exercises._parts import check_parts

__all__ = [
    "LEVELS",
    "Exercise",
    "Part",
    "Verdict",
    "check_parts",
    "get",
    "marking_rules",
    "numbers",
]

_MAX_DRAWS = 200


def numbers(own: str | Path | None = None) -> list[str]:
    """The number of every exercise, in order. Those in a folder of your ``own`` come first.

    Example:
        >>> from dropout_ref import exercises
        >>> exercises.numbers()[:2]
        ['1.1', '1.2']
    """
    return [*(() if own is None else _own.files(own)), *_source.module_names()]


def get(number: str, rng: Seed = None, *, own: str | Path | None = None) -> Exercise:
    """One exercise.

    Args:
        number: Such as ``"2.1"``.
        rng: Leave it out for the book's numbers. A seed or a generator gives fresh ones, with
            which no usual mistake can pass. An exercise without numbers stays as it is.
        own: A folder with :ref:`your own exercises <own-exercises>`, which are numbered from
            ``"0.1"``. Its Python files are run as code.

    Example:
        >>> from dropout_ref import exercises
        >>> exercises.get("1.1").check("70 %").correct
        True
        >>> fresh = exercises.get("2.1", rng=7)
        >>> fresh.check(fresh.parts[0].key).correct
        True
    """
    if (name := str(number).strip()) in _source.module_names():
        source = _source.load(name)
    elif own is not None and (file := _own.files(own).get(name)):
        source = _own.load(name, file)
    else:
        raise ValueError(f"There is no exercise {number!r}. Choose from {', '.join(numbers(own))}.")
    if rng is None or not source.varies:
        return Exercise(source, source.book)
    # With the number mixed in, one seed does not give every exercise the same rate.
    dice = Random(f"{name} {np.random.default_rng(rng).integers(2**63)}")
    for _ in range(_MAX_DRAWS):
        exercise = Exercise(source, source.draw(dice))
        if source.is_fresh(exercise.givens) and all(part.is_fair() for part in exercise.parts):
            return exercise
    raise ValueError(
        f"{source.module.__file__}: It draws no numbers that tell its mistakes from its key. "
        "Remove the mistake or the choice that gives the same answer as another."
    )
