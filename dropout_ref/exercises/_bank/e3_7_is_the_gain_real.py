r"""# Is the gain real?

Read: training-verdict

You train with and without dropout on four seeds, and count the errors on one test set. Without
dropout they are $<<[52, 47, 55, 50] = plain>>$. With dropout, on the same seeds, they are
$<<[45, 48, 48, 43] = dropped>>$. Find the mean gain and its standard error, pairing the runs by
seed. (The standard error of a mean of $k$ values is their sample standard deviation over
$\sqrt k$.) Is the gain more than three standard errors?

## Hint

Work with the four differences. A sample's variance divides the squared distances from the mean by
$k - 1$.

## Solution

1. The gains are $<<[7, -1, 7, 7] = gains>>$, with mean $<<5 = mean>>$.
2. Their squared distances from the mean sum to $<<48 = squares>>$. Divide by $k - 1$ to get
   $<<16 = variance>>$, so the standard deviation is $<<4 = deviation>>$.
3. The standard error is $<<4 = deviation>> / \sqrt 4 = <<2 = error>>$, and the gain is
   $<<2.5 = score:both>>$ times that. More than three? **<<No = verdict>>.**

We ask for three, not the familiar two, because four runs estimate the spread poorly. A smaller
ratio does not show that dropout is useless; it calls for more seeds. And seeds say nothing about
the sampling error of the one test set that they all share.

## Doctest

>>> import numpy as np
>>> gains = np.array([52, 47, 55, 50]) - [45, 48, 48, 43]
>>> print(gains.mean(), gains.std(ddof=1) / np.sqrt(4))
5.0 2.0
"""

from fractions import Fraction
from math import isqrt, sqrt
from random import Random

from dropout_ref.exercises import _bank as bank
from dropout_ref.exercises._bank import Part, Values

BOOK = {"plain": [52, 47, 55, 50], "dropped": [45, 48, 48, 43]}
# Distances from the mean whose standard deviation is a whole number.
SPREADS = [(1, 1, 1, -3), (-1, -1, -1, 3), (2, 2, 2, -6), (-2, -2, -2, 6)]


def draw(dice: Random) -> Values:
    plain, mean = dice.sample(range(40, 61), 4), dice.choice([1, 2, 4, 5, 7, 8, 9])
    gains = [mean + distance for distance in dice.sample(dice.choice(SPREADS), 4)]
    return {"plain": plain, "dropped": [a - b for a, b in zip(plain, gains, strict=True)]}


def work(plain: list[int], dropped: list[int]) -> Values:
    gains = bank.fractions(plain) - dropped
    mean = gains.mean()
    squares = sum((gains - mean) ** 2)
    variance = squares / 3
    deviation = isqrt(int(variance))
    error = Fraction(deviation, 2)
    score = mean / error
    verdict = "Yes" if score > 3 else "No"
    wrong_errors = {
        "That is the spread of one run. Divide it by the square root of k.": deviation,
        "That divides the squares by k. A sample's variance divides by k - 1.": sqrt(squares) / 4,
    }
    backwards = {"A gain is the errors without, minus those with.": -mean}
    divide = "Divide the mean gain by its standard error."
    parts = [
        Part("Mean gain", mean, backwards, words="fewer error"),
        Part("Standard error", error, wrong_errors),
        Part("More than three (yes or no)", score > 3, {divide: score <= 3}, "truth"),
    ]
    return locals()
