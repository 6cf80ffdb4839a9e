r"""# What share is kept?

Read: mask-keep-or-drop, mask-bernoulli

A layer is built <<setting>>`<<call>><<0.3 = number>><<close>>`. In training, what share of its
units does it keep, on average?

## Hint

First decide whether that number is the probability of dropping a unit or of keeping it.

## Solution

1. In this convention the number is the probability of <<meaning>> a unit.
2. So $p = <<0.3 = rate.drop>>$, and the keep probability is $q = 1 - p = <<0.7 = rate.keep>>$.
3. Each entry of the mask is a Bernoulli variable with mean $q$, so on average
   **<<70% = rate.keep:percent>>** of the units are kept. Any one mask may keep more or fewer.

PyTorch and the 2014 paper both call the number `p`, and mean opposite things by it. The paper's is
the probability of *keeping*. Read in the wrong convention, this layer would keep
<<30% = rate.drop:percent>>.

## Doctest

>>> from dropout_ref import Drop, Keep
>>> Drop(0.3).keep  # as PyTorch reads the number
0.7
>>> Keep(0.3).keep  # as the paper reads it
0.3
"""

from fractions import Fraction
from random import Random

from dropout_ref.exercises._bank import Part, Values
from dropout_ref.rate import Drop, Keep

# The words before the code, the code on each side of the number, and what the number means.
SETTINGS = {
    "PyTorch": ("in PyTorch as ", "Dropout(p=", ")", "dropping"),
    "Keras": ("in Keras as ", "Dropout(rate=", ")", "dropping"),
    "Flax": ("in Flax as ", "Dropout(rate=", ")", "dropping"),
    "paper": ("in the notation of the 2014 paper, with ", "p = ", "", "keeping"),
}
BOOK = {"source": "PyTorch", "number": Fraction("0.3")}


def draw(dice: Random) -> Values:
    return {"source": dice.choice(list(SETTINGS)), "number": Fraction(dice.randint(5, 95), 100)}


def work(source: str, number: Fraction) -> Values:
    setting, call, close, meaning = SETTINGS[source]
    rate = Drop(number) if meaning == "dropping" else Keep(number)
    swap = f"Keep and drop are swapped. Here the number is the probability of {meaning} a unit."
    words = "mean p" if source == "paper" else "mean"
    parts = [Part("Share kept", rate.keep, {swap: rate.drop}, "share", words=words)]
    return locals()
