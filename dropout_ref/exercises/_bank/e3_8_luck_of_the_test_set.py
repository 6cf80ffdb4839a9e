r"""# Sampling error of the test set

Read: full-size-result

Your network gets <<200 = ours>> of <<10000 = examples>> test examples wrong. A paper reports
<<193 = theirs>> errors on as many. Find the standard error of your error rate. (A rate $e$,
measured on $N$ independent examples, has the binomial standard error $\sqrt{e(1 - e)/N}$.) How
many of those standard errors apart are the two rates? Is the gap within one?

## Hint

Turn the counts into rates first. Take the square roots of $e(1 - e)$ and of $N$ separately: both
come out exactly.

## Solution

1. Your rate is $e = <<0.02 = error>>$, so $e(1 - e) = <<0.0196 = variance>>$, whose square root is
   $<<0.14 = deviation>>$.
2. Divide by $\sqrt N = <<100 = root>>$. The standard error is
   $<<0.14% = standard_error:percent>>$ of the test set, or <<14 = in_examples>> examples.
3. The rates differ by $<<0.07% = gap:percent>>$ of the test set, which is $<<0.5 = score>>$
   standard errors. Within one? **<<Yes = verdict>>.**

The standard error says how far the same network's error would typically move on a fresh test set.
More seeds do not shrink it, and halving it takes four times the examples.

It describes one error rate, and is not a test of the difference. Two networks that share a test
set tend to fail on the same examples, so to rank them, count those that only one gets wrong.

## Doctest

>>> from math import sqrt
>>> standard_error = sqrt(0.02 * 0.98 / 10_000)
>>> round(standard_error, 4), round((0.02 - 0.0193) / standard_error, 2)
(0.0014, 0.5)
"""

from fractions import Fraction
from math import isqrt, sqrt
from random import Random

from dropout_ref.exercises import _bank as bank
from dropout_ref.exercises._bank import Part, Values

BOOK = {"examples": 10_000, "ours": 200, "theirs": 193}
# Examples and errors for which the standard error is a whole number of examples.
SCORES = [(400, 40), (400, 80)] + [
    (examples, examples * percent // 100)
    for examples in (2500, 10_000, 40_000)
    for percent in (2, 10, 20)
]


def draw(dice: Random) -> Values:
    examples, ours = dice.choice(SCORES)
    spread = isqrt(ours * (examples - ours) // examples)
    tenths = dice.choice([range(1, 10), range(11, 41)])  # within one standard error, or beyond
    gaps = [spread * each // 10 for each in tenths if spread * each % 10 == 0]
    gap = dice.choice(gaps or [2 * spread])
    return {"examples": examples, "ours": ours, "theirs": ours + dice.choice([gap, -gap])}


def work(examples: int, ours: int, theirs: int) -> Values:
    error, gap = Fraction(ours, examples), Fraction(abs(ours - theirs), examples)
    variance = error * (1 - error)
    deviation, root = bank.nearest_fraction(sqrt(variance)), isqrt(examples)
    standard_error = deviation / root
    in_examples, score = standard_error * examples, gap / standard_error
    verdict = "Yes" if score < 1 else "No"
    per_cent = "That is a hundred times too large. If you mean per cent, add the % sign."
    wrong_errors = {
        "That is the variance. Take its square root.": variance / examples,
        "That divides by N outside the root. It belongs inside.": deviation / examples,
        "That counts examples. Divide by N to get a rate.": in_examples,
        per_cent: 100 * standard_error,
    }
    wrong_scores = {
        "That divides a count by a rate. Put both in the same units.": score * examples,
        "That is the reciprocal. Divide the gap by the standard error.": 1 / score,
        "A distance is never negative. Take the smaller rate from the larger.": -score,
    }
    compare = "The gap is within one standard error if it is the smaller of the two."
    parts = [
        Part("Standard error of the rate", standard_error, wrong_errors, "share"),
        Part("Gap, in standard errors", score, wrong_scores, words="times sigma"),
        Part("Within one (yes or no)", score < 1, {compare: score >= 1}, "truth"),
    ]
    return locals()
