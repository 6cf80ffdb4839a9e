r"""# Counting sub-networks

Read: ensemble-counting, ensemble-bagging

A layer has $n = <<8 = units>>$ units, each dropped independently with probability
$p = <<0.5 = rate.drop>>$. How many sub-networks can dropout pick from? What is the probability that
one draw gives a particular sub-network, the one that keeps just the first $k$ units, for
$k = <<5 = kept>>$?

## Hint

Each unit makes its own choice between two states. Independent choices multiply, and so do their
probabilities.
Here $q = <<0.5 = rate.keep>>$.

## Solution

1. Each unit is kept or dropped, so there are $2^n = 2^{<<8 = units>>} = <<256 = count>>$ masks.
2. Each kept unit contributes a factor $q = <<0.5 = rate.keep>>$, and each dropped unit a factor
   $p$:

$$q^k p^{n-k} = <<0.5 = rate.keep>>^{<<5 = kept>>} \times <<0.5 = rate.drop>>^{<<3 = dropped>>}
= <<1/256 ≈ 0.00391 = chance:both>>.$$

Only at $p = \tfrac12$ does $k$ make no difference, so that every mask has probability $1/2^n$.
And $2^n$ counts masks. There can be fewer distinct *functions*: dropping a unit whose outgoing
weights are zero changes nothing.

## Doctest

>>> from dropout_ref import Drop, exact
>>> len(exact.all_masks(8))
256
>>> print(exact.probability([1, 1, 1, 1, 1, 0, 0, 0], Drop(0.5)))
0.00390625
"""

from fractions import Fraction
from math import comb
from random import Random

from dropout_ref import exact
from dropout_ref.exercises import _bank as bank
from dropout_ref.exercises._bank import Part, Values
from dropout_ref.rate import Rate

BOOK = {"units": 8, "kept": 5, "rate": bank.drop(50)}


def draw(dice: Random) -> Values:
    units = dice.choice([3, 5, 5, 6, 6, 7])
    return {"units": units, "kept": dice.randint(1, units - 1), "rate": dice.choice(bank.RATES)}


def work(units: int, kept: int, rate: Rate) -> Values:
    dropped = units - kept
    mask = [True] * kept + [False] * dropped
    count, chance = len(exact.all_masks(units)), exact.probability(mask, rate)
    wrong_counts = {
        "The choices of the units multiply; they do not add.": 2 * units,
        "The power is the wrong way up: two choices, made once by each unit.": units**2,
        "Count every mask, even the one that drops all the units.": count - 1,
    }
    any_such = "That is the probability of keeping any k units. The question names which ones."
    wrong_chances = {
        bank.SWAPPED: exact.probability(mask, bank.swapped(rate)),
        "The masks are equally likely only when p is one half.": Fraction(1, count),
        any_such: comb(units, kept) * chance,
    }
    parts = [
        Part("Sub-networks", count, wrong_counts, "count"),
        Part("Chance of that one", chance, wrong_chances, "share"),
    ]
    return locals()
