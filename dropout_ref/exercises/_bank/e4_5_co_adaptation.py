r"""# A penalty on co-adaptation

Read: overfitting-coadaptation

Two hidden units both output one, and the target is $<<2 = target>>$. Network A reads them with the
weights $<<[7, -5] = tangled>>$ and network B with $<<[1, 1] = even>>$, so both are exactly right.
Now each unit is dropped with probability $p = <<0.2 = rate.drop>>$, and the survivors are divided
by $q = 1 - p$. Find each network's mean squared error over masks. Which will training prefer?

## Hint

Both networks are still right on average, so the mean squared error is the variance of the output.
You can also list the four masks.
Here $q = <<0.8 = rate.keep>>$.

## Solution

1. A unit with weight $w$ contributes $w/q$ with probability $q$, and otherwise nothing. That has
   mean $w$ and mean square $q (w/q)^2 = w^2/q$, so its variance is $w^2/q - w^2 = w^2 p/q$. Here
   $p/q = <<0.25 = rate.odds>>$.
2. Each network is right on average, so its mean squared error is the variance of its output. The
   units are dropped independently, so their variances add. For A that gives
   $<<0.25 = rate.odds>> \times (<<7 = tangled[0]>>^2 + <<(-5) = tangled[1]:factor>>^2)
   = <<18.5 = errors[0]:both>>$.
3. For B it gives $<<0.25 = rate.odds>> \times (<<1 = even[0]>>^2 + <<1 = even[1]>>^2)
   = <<0.5 = errors[1]:both>>$.

In A, one unit is useful only because the other cancels most of it. Without dropout the loss cannot
tell A from B. With dropout A's error is $<<37 = ratio:both>>$ times B's, so training moves towards
units that are each useful alone.

## Rubric

- Says that training prefers B, because its loss under dropout is the lower.

## Doctest

>>> from dropout_ref import Drop, linear
>>> for weights in ([7, -5], [1, 1]):
...     print(linear.expected_loss([[1, 1]], [2], weights, Drop(0.2)))
18.5
0.5
"""

from random import Random

from dropout_ref import linear
from dropout_ref.exercises import _bank as bank
from dropout_ref.exercises._bank import Part, Values
from dropout_ref.rate import Rate

BOOK = {"share": 1, "excess": 6, "rate": bank.drop(20)}


def draw(dice: Random) -> Values:
    share = dice.randint(1, 5)
    return {"share": share, "excess": share + dice.randint(1, 6), "rate": dice.choice(bank.RATES)}


def work(share: int, excess: int, rate: Rate) -> Values:
    target, tangled, even = 2 * share, [share + excess, share - excess], [share, share]
    errors = [linear.expected_loss([[1, 1]], [target], w, rate) for w in (tangled, even)]
    ratio = errors[0] / errors[1]
    mistakes = {
        bank.SWAPPED: [error / rate.odds**2 for error in errors],
        "That uses pq. Dividing by q makes it p/q.": [error * rate.keep**2 for error in errors],
        "Both are right on average, but no single mask need be.": [0, 0],
    }
    parts = [Part("Mean squared errors (A, B)", errors, mistakes, words="variance")]
    return locals()
