r"""# The classic form at test time

Read: model-weight-scaling, mask-scaling

A network was trained with classic dropout, which masks but does not rescale, at drop probability
$p = <<0.4 = rate.drop>>$. At test time a unit's raw activation is $<<12 = a>>$. What should the
layer pass on? And why do libraries prefer the inverted form?

## Hint

In training, the next layer received this activation only part of the time. What did it receive on
average?
Here $q = <<0.6 = rate.keep>>$.

## Solution

1. In training the unit was present with probability $q = <<0.6 = rate.keep>>$, so the next layer
   learnt to expect $q a$ on average.
2. At test time the unit is always present, so we match that mean:
   $q a = <<0.6 = rate.keep>> \times <<12 = a>> = <<7.2 = output>>$.

The paper multiplies the unit's outgoing weights by $q$ instead. To the next layer that is the same
thing, since $(q w) a = w (q a)$.

The inverted form makes its correction in training, so its test pass needs none. The deployed
network is a plain network that need not know the rate, and the rate can change during training.

## Rubric

- Says that the inverted form moves the correction into training.
- Names an advantage, such as test code that does not depend on the rate.

## Doctest

>>> from dropout_ref import Classic, Drop
>>> Classic(Drop(0.4)).infer([12]).round(2).tolist()
[7.2]
"""

from random import Random

from dropout_ref.exercises import _bank as bank
from dropout_ref.exercises._bank import Part, Values
from dropout_ref.rate import Rate
from dropout_ref.schemes import Classic

BOOK = {"a": 12, "rate": bank.drop(40)}
BY_DROP = (
    "That multiplies by the drop probability. The test pass multiplies by the keep probability."
)


def draw(dice: Random) -> Values:
    return {"a": dice.randint(2, 50), "rate": dice.choice(bank.RATES)}


def work(a: int, rate: Rate) -> Values:
    (output,) = Classic(rate).infer([a])
    mistakes = {
        BY_DROP: a * rate.drop,
        "That is not rescaled. Only the inverted form can leave the test pass alone.": a,
        "Dividing by q belongs to the inverted form, and to training.": a * rate.scale,
        "That divides by p. The output should shrink to its mean in training.": a / rate.drop,
    }
    parts = [Part("Output", output, mistakes, words="test")]
    return locals()
