r"""# Trading bias for variance

Read: overfitting-bias-variance

We estimate one weight whose true value is $w = <<2 = truth>>$. Over training sets, least squares
gives an estimate with mean $w$ and variance $<<4 = spread>>$. With a single input, dropout
multiplies that estimate by the keep probability $q = <<0.8 = rate.keep>>$. Find the squared bias
and the variance of the new estimate. Is its mean squared error lower than before?

## Hint

Multiplying a random quantity by $q$ multiplies its mean by $q$ and its variance by $q^2$. The mean
squared error is the squared bias plus the variance.

## Solution

1. The new mean is $q w = <<1.6 = mean>>$, so the squared bias is
   $(<<2 = truth>> - <<1.6 = mean>>)^2 = <<0.16 = bias_squared>>$.
2. The new variance is $<<0.8 = rate.keep>>^2 \times <<4 = spread>> = <<2.56 = variance>>$.
3. They add up to $<<2.72 = error>>$. Least squares has no bias, so its error is $<<4 = spread>>$.
   Is the new one lower? **<<Yes = verdict>>.**

Shrinking helps when the estimate is noisy compared with the weight. With more data the variance
falls but the bias does not, and the same rate starts to do harm.

## Doctest

>>> from dropout_ref import Keep, linear
>>> shrink = linear.solve([[1]], [1], Keep(0.8)).item()  # least squares would give one
>>> round((2 - 2 * shrink) ** 2, 2), round(4 * shrink**2, 2)
(0.16, 2.56)
"""

from random import Random

from dropout_ref import linear
from dropout_ref.exercises import _bank as bank
from dropout_ref.exercises._bank import Part, Values
from dropout_ref.rate import Rate

BOOK = {"truth": 2, "spread": 4, "rate": bank.drop(20)}


def draw(dice: Random) -> Values:
    rate = dice.choice(bank.RATES)
    return {"truth": dice.randint(1, 8), "spread": dice.randint(1, 9), "rate": rate}


def work(truth: int, spread: int, rate: Rate) -> Values:
    shrink = bank.nearest_fraction(linear.solve([[1]], [1], rate).item())
    mean, variance = shrink * truth, shrink**2 * spread
    bias_squared = (truth - mean) ** 2
    error = bias_squared + variance
    verdict = "Yes" if error < spread else "No"
    wrong_biases = {"That is the bias. Square it.": truth - mean, bank.SWAPPED: mean**2}
    wrong_variances = {
        "A variance scales with the square of the factor.": shrink * spread,
        bank.SWAPPED: rate.drop**2 * spread,
    }
    add = "Add your two answers, and compare the sum with the old variance."
    parts = [
        Part("Squared bias", bias_squared, wrong_biases),
        Part("Variance", variance, wrong_variances),
        Part("Lower error (yes or no)", error < spread, {add: error >= spread}, "truth"),
    ]
    return locals()
