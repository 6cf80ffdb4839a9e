r"""# Dropout before batch normalisation

Read: modern-variance-shift, model-batch-norm

Across examples, a unit has mean $\mu = <<2 = mean>>$ and variance $v = <<4 = variance>>$. It passes
through inverted dropout with drop probability $p = <<0.2 = rate.drop>>$, and then batch
normalisation. What variance does the normalisation store in training? What variance does the
normalised unit have at test time, before any learnt scale?

## Hint

Dropout keeps the mean, and divides the mean square $\mu^2 + v$ by $q$. At test time the unit is
divided by the square root of the stored variance.
Here $q = <<0.8 = rate.keep>>$.

## Solution

1. The mean square is $\mu^2 + v = <<8 = mean_square>>$. After dropout it is
   $<<8 = mean_square>> / <<0.8 = rate.keep>> = <<10 = noisy_square>>$.
2. The mean is unchanged, so the stored variance is
   $<<10 = noisy_square>> - <<2 = mean>>^2 = <<6 = stored:both>>$.
3. At test time the masks are off, and the variance is back to $v$. Normalised, it is
   $<<4 = variance>> / <<6 = stored>> = <<2/3 ≈ 0.667 = ratio:both>>$.

The next layer was trained on a variance of one. To avoid the shift, put dropout after the last
batch normalisation.

## Doctest

>>> from dropout_ref import Drop, moments
>>> ratio = float(moments.variance_shift(mean=2, variance=4, rate=Drop(0.2)))
>>> round(4 / ratio, 2), round(ratio, 3)
(6.0, 0.667)
"""

from random import Random

from dropout_ref import moments
from dropout_ref.exercises import _bank as bank
from dropout_ref.exercises._bank import Part, Values
from dropout_ref.rate import Rate

BOOK = {"mean": 2, "variance": 4, "rate": bank.drop(20)}


def draw(dice: Random) -> Values:
    rate = dice.choice(bank.ROUND_RATES)
    return {"mean": dice.randint(1, 5), "variance": dice.randint(1, 12), "rate": rate}


def work(mean: int, variance: int, rate: Rate) -> Values:
    ratio = moments.variance_shift(mean, variance, rate)
    stored = variance / ratio
    mean_square = mean**2 + variance
    noisy_square = mean_square * rate.scale
    wrong_stored = {
        "Dropout keeps the mean, but not the variance.": variance,
        "That holds only for a mean of zero. Dropping a unit's mean adds noise too.": (
            variance * rate.scale
        ),
        bank.BY_DROP: mean_square / rate.drop - mean**2,
    }
    wrong_ratios = {message: variance / value for message, value in wrong_stored.items()}
    wrong_ratios["That is the reciprocal. The test variance is divided by the stored one."] = (
        1 / ratio
    )
    parts = [
        Part("Stored variance", stored, wrong_stored),
        Part("Variance at test time", ratio, wrong_ratios, words="times normalised normalized"),
    ]
    return locals()
