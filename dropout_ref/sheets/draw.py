"""Which exercises go on the sheets, and the numbers that each sheet gets."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np

from dropout_ref import exercises
from dropout_ref.exercises import LEVELS, Exercise
from dropout_ref.sheets.released import RELEASED
from dropout_ref.sheets.rules import is_own

__all__: list[str] = []

Choice: TypeAlias = str | Iterable[str | int]
Folder: TypeAlias = str | Path | None

NEEDS_FOLDER = "Exercise {} is one of your own. Name its folder too, with the option `own`."
CORE = "1.1 1.2 2.1 2.2 3.1 3.2 4.1 4.2 5.1 5.2"


def listed(choice: Choice | None) -> Choice | None:
    """A choice that can be read more than once, as a generator cannot."""
    return list(choice) if isinstance(choice, Iterator) else choice


def choose(numbers: Choice | None, levels: Choice | None, own: Folder = None) -> list[str]:
    """The exercises that are named or belong to a named level, in the book's order.

    Those in a folder of the instructor's own come first: all of them, unless some are named.
    """
    if numbers is None and levels is None and own is None:
        numbers = CORE
    known = exercises.numbers(own)
    chosen = set() if numbers is None else set(_words(numbers, "exercise"))
    if unknown := sorted(chosen.difference(known)):
        if own is None and is_own(unknown[0]):
            raise ValueError(NEEDS_FOLDER.format(unknown[0]))
        raise ValueError(f"There is no exercise {unknown[0]!r}. Choose from {', '.join(known)}.")
    wanted = set() if levels is None else set(map(_level, _words(levels, "level")))
    if not any(map(is_own, chosen)):
        chosen.update(filter(is_own, known))
    return [number for number in known if number in chosen or number.split(".")[0] in wanted]


def agrees(
    numbers: Choice | None, levels: Choice | None, earlier: list[str], own: Folder = None
) -> bool:
    """Whether a choice may have made an earlier sheet. Its levels may have changed since."""
    if numbers is None and levels is None:
        return True
    chosen = set(choose(numbers, levels, own))
    named = [] if numbers is None else choose(numbers, None, own)
    remaining = {number for number in earlier if is_own(number) or number in exercises.numbers()}
    return chosen.intersection([*RELEASED, *named]) <= remaining <= chosen


def draw(number: str, sheet: int, seed: int, own: Folder = None) -> Exercise:
    """One exercise on one sheet. Each has a stream of its own, so no choice disturbs another."""
    if own is None and is_own(number):
        raise ValueError(NEEDS_FOLDER.format(number))
    stream = np.random.SeedSequence(seed, spawn_key=(sheet, *map(int, number.split("."))))
    return exercises.get(number, rng=np.random.default_rng(stream), own=own)


def _words(choice: Choice, noun: str) -> list[str]:
    """Split a list as people type it: ``2.1, 3.1``, ``2.1 3.1`` or ``Levels 1 and 2``."""
    items = (
        list(choice) if isinstance(choice, Iterable) and not isinstance(choice, str) else [choice]
    )
    if any(isinstance(item, float) for item in items):
        raise TypeError(f"Give each {noun} as text, since as numbers 2.1 and 2.10 are the same.")
    words = re.findall(r"""[^\s,;()\[\]'"]+""", " ".join(map(str, items)).lower())
    words = [word for word in words if word not in (noun, f"{noun}s", "and")]
    if not words:
        raise ValueError(f"The list of {noun}s is empty. Name one, or leave the option out.")
    return words


def _level(word: str) -> str:
    for number, name in enumerate(LEVELS, start=1):
        if word in (str(number), name.lower()):
            return str(number)
    options = ", ".join(f"{number} or {name}" for number, name in enumerate(LEVELS, start=1))
    raise ValueError(f"There is no level {word!r}. Choose from {options}.")
