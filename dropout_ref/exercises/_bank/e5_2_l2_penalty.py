r"""# Dropout as an L2 penalty

Read: penalty-ridge, penalty-weight-decay

Show why inverted dropout on the inputs of a linear neuron, trained with squared error, acts as an
L2 penalty on its weights. How many times stronger is the penalty at drop probability
$p = <<0.5 = high.drop>>$ than at $p = <<0.1 = low.drop>>$?

## Hint

A mean squared error is the squared error of the mean, plus a variance. You know the variance that
dropout gives each term $w_j x_j$.

## Solution

1. For one example, the output $\tilde y$ has mean $w \cdot x$. Its terms are independent, so their
   variances add up to $(p/q) \sum_j w_j^2 x_j^2$.
2. The mean squared error is the squared error of the mean plus that variance. Sum over the
   examples, and write $X_j$ for column $j$ of the data:

   $$\lVert y - Xw \rVert^2 + \frac{p}{q} \sum_j \lVert X_j \rVert^2 w_j^2.$$

3. The strength $p/q$ is $<<1 = high.odds:fraction>>$ at $p = <<0.5 = high.drop>>$, and
   $<<1/9 = low.odds:fraction>>$ at $p = <<0.1 = low.drop>>$. The ratio is $<<9 = ratio:both>>$.

For squared error this is exact, not a heuristic. It differs from plain weight decay in that each
weight's penalty is scaled by its column's squared norm.

On the raw weights of the classic form the factor is $pq$, and the ratio would read
$<<25/9 ≈ 2.78 = classic_ratio:both>>$. Those weights are $1/q$ times ours, so the predictor is the
same. None of this explains the usual rates, which were found by experiment.

## Rubric

- Splits the expected loss into the loss of the mean and a variance.
- Uses independence to add the variances, and reaches the factor $p/q$.
- Notes that the data scales each weight's penalty.

## Doctest

>>> from dropout_ref import Drop, linear
>>> high, low = (linear.penalty([[2, 4]], [3, 5], Drop(p)) for p in (0.5, 0.1))
>>> print(round(high / low, 2))
9.0
"""

from random import Random

from dropout_ref import linear, moments
from dropout_ref.exercises import _bank as bank
from dropout_ref.exercises._bank import Part, Values
from dropout_ref.rate import Rate

BOOK = {"low": bank.drop(10), "high": bank.drop(50)}


def draw(dice: Random) -> Values:
    low, high = sorted(dice.sample(range(5, 100, 5), 2))
    return {"low": bank.drop(low), "high": bank.drop(high)}


def work(low: Rate, high: Rate) -> Values:
    ratio = linear.penalty([[1]], [1], high) / linear.penalty([[1]], [1], low)
    classic_ratio = moments.classic(1, high).variance / moments.classic(1, low).variance
    mistakes = {
        "That is the reciprocal, as it would be with keep and drop swapped.": 1 / ratio,
        "That compares p alone, but the strength is p/q.": high.drop / low.drop,
        "That uses pq, the factor on classic raw weights. The inverted form has p/q.": (
            classic_ratio
        ),
    }
    parts = [Part("Times stronger", ratio, mistakes, words="penalty")]
    return locals()
