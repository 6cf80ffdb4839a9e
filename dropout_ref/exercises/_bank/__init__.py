"""One file for each exercise, and what they share. The contributors' page says how to add one."""

from fractions import Fraction
from random import Random
from typing import Any, TypeAlias

import numpy as np

from dropout_ref._types import Array
from dropout_ref.exercises._marking import Part as Part
from dropout_ref.rate import Drop, Rate

Values: TypeAlias = dict[str, Any]


def drop(percent: int) -> Rate:
    """An exact rate, so that every answer comes out as a fraction."""
    return Drop(Fraction(percent, 100))


def swapped(rate: Rate) -> Rate:
    """The rate of someone who has mixed up keep and drop."""
    return Drop(rate.keep)


def fractions(values: Any) -> Array:
    """An array whose arithmetic stays exact."""
    return np.asarray(np.frompyfunc(Fraction, 1, 1)(np.array(values, object)))


def nearest_fraction(value: float) -> Fraction:
    """The simple fraction behind a result that the package computes in floats."""
    return Fraction(value).limit_denominator(100_000)


def some_dropped(dice: Random, units: int) -> list[int]:
    """A mask that drops at least one unit and keeps at least two."""
    dropped = dice.sample(range(units), dice.randint(1, units - 2))
    return [int(unit not in dropped) for unit in range(units)]


# One half is missing because it hides a swap of keep and drop.
RATES = [drop(percent) for percent in (10, 20, 25, 30, 40, 60, 70, 75, 80, 90)]
ROUND_RATES = [drop(percent) for percent in (20, 60, 75, 80, 90)]  # 1/q is a short decimal

SWAPPED = (
    "Keep and drop are swapped. A unit is dropped with probability p, and kept with q = 1 - p."
)
UNSCALED = "The survivors are not rescaled. Inverted dropout divides them by the keep probability."
BY_DROP = "That divides by the drop probability p. Divide by the keep probability, q = 1 - p."
TIMES_KEEP = "That multiplies by the keep probability. In training, inverted dropout divides by it."
PLAIN_AVERAGE = "That is a plain average, but the masks are not equally likely. Weight each one."
