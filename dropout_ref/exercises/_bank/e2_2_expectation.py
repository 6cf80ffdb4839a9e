r"""# The mean of one unit

Read: mask-bernoulli, mask-moments

One activation $a = <<8 = a>>$ passes through inverted dropout with drop probability
$p = <<0.5 = rate.drop>>$. Which two values can come out, and with what probabilities? Give the
kept case first. What is the expectation?

## Hint

The mask is one with probability $q = 1 - p$ and zero otherwise. An expectation weights each value
by its probability.

## Solution

1. With probability $q = <<0.5 = probabilities[0]>>$ the unit is kept, and becomes
   $a/q = <<8 = a>> / <<0.5 = rate.keep>> = <<16 = values[0]:both>>$.
2. With probability $p = <<0.5 = probabilities[1]>>$ it is dropped, and becomes $<<0 = values[1]>>$.
3. Weight each value by its probability:

$$\mathbb E[\tilde a] = <<0.5 = probabilities[0]>> \times <<16 = values[0]>>
+ <<0.5 = probabilities[1]>> \times <<0 = values[1]>> = <<8 = mean>>.$$

The expectation is the activation itself, a value that the unit never takes in training.

## Doctest

>>> from dropout_ref import Drop, Inverted, exact
>>> values = Inverted(Drop(0.5)).forward([8, 8], mask=[1, 0])
>>> probabilities = exact.probability([[1], [0]], Drop(0.5))
>>> print(values, probabilities, probabilities @ values)
[16.  0.] [0.5 0.5] 8.0
"""

from random import Random

from dropout_ref import exact
from dropout_ref.exercises import _bank as bank
from dropout_ref.exercises._bank import Part, Values
from dropout_ref.rate import Rate
from dropout_ref.schemes import Inverted

BOOK = {"a": 8, "rate": bank.drop(50)}


def draw(dice: Random) -> Values:
    rate = dice.choice(bank.RATES)
    return {"a": rate.keep.numerator * dice.randint(2, 30), "rate": rate}


def work(a: int, rate: Rate) -> Values:
    values = Inverted(rate).forward([a, a], [1, 0])
    probabilities = exact.probability([[1], [0]], rate)
    mean = probabilities @ values
    wrong_values = {bank.UNSCALED: [a, 0], bank.BY_DROP: [a / rate.drop, 0]}
    wrong_means = {bank.UNSCALED: a * rate.keep, bank.PLAIN_AVERAGE: sum(values) / 2}
    wrong_probabilities = {bank.SWAPPED: probabilities[::-1]}
    tags = tuple(rf"\bp[a-z]* ?\((?:[a-z]=)?{value}\)" for value in values)  # as in P(16)
    parts = [
        Part("Values (kept, dropped)", values, wrong_values),
        Part(
            "Probabilities (kept, dropped)", probabilities, wrong_probabilities, "share", tags=tags
        ),
        Part("Expectation", mean, wrong_means),
    ]
    return locals()
