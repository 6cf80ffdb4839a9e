r"""# How much noise?

Read: mask-moments

Derive the variance of one activation $a$ under inverted dropout, and show that it grows with the
drop probability $p$. Evaluate it at $a = <<1 = a>>$ for $p = <<0.2 = low.drop>>$ and for
$p = <<0.5 = high.drop>>$. How many times larger is one variance than the other, and which rate is
noisier?

## Hint

Use $\operatorname{Var}[\tilde a] = \mathbb E[\tilde a^2] - \mathbb E[\tilde a]^2$. A mask entry
is zero or one, so $r^2 = r$.

## Solution

1. The output is $\tilde a = r a / q$, with $\mathbb E[r] = q$, so its mean is $a$.
2. Since $r^2 = r$, its mean square is $q \, a^2 / q^2 = a^2 / q$.
3. Subtract: $\operatorname{Var}[\tilde a] = a^2 / q - a^2 = a^2 p / q$.
4. As $p$ rises, the top of $p/q$ grows and the bottom shrinks. So the variance grows, without
   bound as $p$ nears one.
5. At $p = <<0.2 = low.drop>>$ it is
   $<<1 = a>>^2 \times <<0.2 = low.drop>> / <<0.8 = low.keep>> = <<0.25 = variances[0]:both>>$.
   At $p = <<0.5 = high.drop>>$ it is
   $<<1 = a>>^2 \times <<0.5 = high.drop>> / <<0.5 = high.keep>> = <<1 = variances[1]:both>>$.
6. The higher rate is noisier, by a factor of $<<4 = ratio:both>>$.

This holds for the inverted form only. The classic form has variance $a^2 p q$, which peaks at
$p = \tfrac12$ and then falls, because its mean shrinks too.

## Rubric

- Finds the mean and the mean square, and reaches $a^2 p / q$.
- Argues that $p/q$ rises over the whole range, not only between two examples.

## Doctest

>>> from dropout_ref import Drop, moments
>>> low, high = (moments.inverted(1, Drop(p)).variance for p in (0.2, 0.5))
>>> print(low, high, high / low)
0.25 1.0 4.0
"""

from random import Random

from dropout_ref import moments
from dropout_ref.exercises import _bank as bank
from dropout_ref.exercises._bank import Part, Values
from dropout_ref.exercises._dialect import decimal_pattern
from dropout_ref.rate import Rate

BOOK = {"a": 1, "low": bank.drop(20), "high": bank.drop(50)}
CLASSIC = "That uses pq, as in the classic form. Dividing by q also scales the variance."


def draw(dice: Random) -> Values:
    low, high = sorted(dice.sample(bank.RATES, 2), key=lambda rate: rate.drop)
    return {"a": dice.randint(2, 10), "low": low, "high": high}


def pointing_to(rate: Rate) -> str:
    """A pattern for labels such as "p = 0.2", "var(0.2)" and "0.2:"."""
    number = decimal_pattern(float(rate.drop))
    return rf"\(?p={number}\)?|(?<=[a-z])\({number}\)|(?<![\d=]){number}(?=:)"


def work(a: int, low: Rate, high: Rate) -> Values:
    variances = [moments.inverted(a, rate).variance for rate in (low, high)]
    classic = [moments.classic(a, rate).variance for rate in (low, high)]
    ratio = variances[1] / variances[0]
    wrong_variances = {
        CLASSIC: classic,
        bank.SWAPPED: [a**2 / rate.odds for rate in (low, high)],
        "A variance scales with the square of the activation.": [each / a for each in variances],
    }
    wrong_ratios = {
        CLASSIC: classic[1] / classic[0],
        "That is the reciprocal. Divide the larger variance by the smaller.": 1 / ratio,
        "That compares p alone, but the variance goes with p/q.": high.drop / low.drop,
    }
    quieter = {"That rate gives the smaller of the two variances.": low.drop}
    names, tags = ("lower rate", "higher rate"), (pointing_to(low), pointing_to(high))
    parts = [
        Part("Variances (lower rate first)", variances, wrong_variances, names=names, tags=tags),
        Part("Times larger", ratio, wrong_ratios, words="variance"),
        Part("Noisier drop probability", high.drop, quieter, "share", optional=True),
    ]
    return locals()
