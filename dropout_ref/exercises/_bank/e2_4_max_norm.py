r"""# Max-norm by hand

Read: model-max-norm

After an update, one hidden unit has the incoming weights $u = <<[6, 8] = long>>$ and another has
$v = <<[1, -2] = short>>$. Apply the max-norm constraint with $c = <<4 = limit>>$. What are the two
vectors afterwards?

## Hint

The bound is on each unit's Euclidean norm. A vector inside the bound is left alone.

## Solution

1. The first vector has norm $\sqrt{<<36 = squares[0]>> + <<64 = squares[1]>>} = <<10 = length>>$,
   which is more than $c$.
2. Multiply it by $c / \lVert u \rVert = <<0.4 = factor>>$, which keeps its direction:
   $u = <<[2.4, 3.2] = limited[0]:both>>$.
3. The second has squared norm $<<5 = short_square>>$, which is below
   $c^2 = <<16 = limit_square>>$. It stays at $v = <<[1, -2] = limited[1]>>$.

Weight decay would have shrunk both. Max-norm does nothing until a unit reaches the bound.

## Doctest

>>> import numpy as np
>>> from dropout_ref.training import limit_norms
>>> weights = np.array([[6.0, 1.0], [8.0, -2.0]])  # a column for each unit
>>> limit_norms(weights, 4)
>>> weights.T.round(2).tolist()
[[2.4, 3.2], [1.0, -2.0]]
"""

from fractions import Fraction
from math import hypot, isqrt
from random import Random

import numpy as np

from dropout_ref.exercises import _bank as bank
from dropout_ref.exercises._bank import Part, Values
from dropout_ref.training import limit_norms

BOOK = {"long": [6, 8], "short": [1, -2], "limit": 4}
WHOLE_LENGTHS = [(3, 4), (6, 8), (9, 12), (12, 16), (7, 24), (15, 20), (5, 12)]


def draw(dice: Random) -> Values:
    long = [each * dice.choice([1, -1]) for each in dice.sample(dice.choice(WHOLE_LENGTHS), 2)]
    return {"long": long, "short": dice.sample([-2, -1, 1, 2], 2), "limit": dice.randint(3, 4)}


def work(long: list[int], short: list[int], limit: int) -> Values:
    weights = np.array([long, short], float).T
    limit_norms(weights, limit)
    limited = [list(map(bank.nearest_fraction, column)) for column in weights.T]
    squares = [each**2 for each in long]
    length = isqrt(sum(squares))
    factor = Fraction(limit, length)
    short_square, limit_square = short[0] ** 2 + short[1] ** 2, limit**2
    wrong_long = {
        "That clips each weight. Max-norm rescales the whole vector.": np.clip(long, -limit, limit),
        "That has norm one. It should have norm c.": [Fraction(w, length) for w in long],
        "That divides by the squared norm.": [w * factor / length for w in long],
    }
    stretched = [w * limit / hypot(*short) for w in short]
    wrong_short = {"Max-norm never increases a norm.": stretched}
    parts = [
        Part("u afterwards", limited[0], wrong_long, words="weights"),
        Part("v afterwards", limited[1], wrong_short, words="weights"),
    ]
    return locals()
