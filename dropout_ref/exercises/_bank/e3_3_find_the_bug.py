r"""# Find the bug

Read: check-your-layer, mask-keep-or-drop

This is meant to be inverted dropout, with `rate` the probability of dropping.

```python
def layer(x, rate, training):
    if not training:
        return x
    mask = <<mask_code>>
    return <<output_code>>
```

In training, with `rate` at $<<0.2 = rate.drop>>$ and every input equal to $<<6 = a>>$, what share
of the units does it keep, and what is its mean output? Name the bug. Would a test of those two
numbers at a rate of one half have caught it?

## Hint

`rng.random` is uniform between zero and one. Find the probability that the mask is true, then the
value of a survivor. The mean is their product.

## Solution

1. The mask is true with probability $<<0.2 = kept>>$. <<on_mask>> $q = <<0.8 = rate.keep>>$.
2. A survivor comes out as $<<7.5 = survivor:both>>$. <<on_survivor>> $a/q = <<7.5 = proper:both>>$.
3. The mean output is $<<0.2 = kept>> \times <<7.5 = survivor>> = <<1.5 = mean:both>>$. <<on_mean>>
   $a = <<6 = a>>$.

<<diagnosis>>

At a rate of one half, this layer keeps $<<0.5 = half_kept>>$ of its units and has a mean of
$<<6 = half_mean>>$. So would that test have caught it? **<<No = caught>>.** One half is the only
rate at which keep and drop cannot be told apart, so test somewhere else.

## Rubric

- Names the line that is wrong, and says what it should be.

## Doctest

>>> import numpy as np
>>> from dropout_ref.audit import check_dropout
>>> rng = np.random.default_rng(0)
>>> def layer(x, rate, training):
...     return x * (rng.random(x.shape) < rate) / (1 - rate) if training else x
>>> round(float(layer(np.full(1_000_000, 6.0), 0.2, True).mean()), 1)
1.5
>>> check_dropout(layer, rate_means="drop").ok
False
"""

from random import Random
from typing import Any

from dropout_ref.exercises import _bank as bank
from dropout_ref.exercises._bank import Part, Values
from dropout_ref.rate import Rate
from dropout_ref.schemes import Inverted

# For each bug: the mask's comparison, what follows `x * mask`, and the diagnosis.
BUGS = {
    "mask": ("<", " / (1 - rate)", "The comparison is backwards: `rate` acts as the share kept."),
    "divisor": (">=", " / rate", "It divides by the drop probability, not the keep probability."),
    "both": ("<", " / rate", "It is sound dropout, but `rate` means keep. The mean hides that."),
    "unscaled": (">=", "", "It never rescales, in training or at test time."),
    "multiplied": (
        ">=",
        " * (1 - rate)",
        "It multiplies by the keep probability. It should divide.",
    ),
}
BOOK = {"bug": "mask", "a": 6, "rate": bank.drop(20)}
HALF = bank.drop(50)


def draw(dice: Random) -> Values:
    bug = dice.choice(list(BUGS))
    return {"bug": bug, "a": dice.randint(2, 12), "rate": dice.choice(bank.RATES)}


def behaviour(bug: str, rate: Rate) -> tuple[Any, Any]:
    """The share that a faulty layer keeps, and its factor on a survivor."""
    comparison, scaling, _ = BUGS[bug]
    gains = {" / (1 - rate)": rate.scale, " / rate": 1 / rate.drop, " * (1 - rate)": rate.keep}
    return rate.drop if comparison == "<" else rate.keep, gains.get(scaling, 1)


def work(bug: str, a: int, rate: Rate) -> Values:
    comparison, scaling, diagnosis = BUGS[bug]
    mask_code, output_code = f"rng.random(x.shape) {comparison} rate", f"x * mask{scaling}"
    (kept, gain), (half_kept, half_gain) = behaviour(bug, rate), behaviour(bug, HALF)
    survivor, (proper,) = a * gain, Inverted(rate).forward([a], [True])
    mean, half_mean = kept * survivor, half_kept * half_gain * a
    on_mask, on_survivor, on_mean = (
        "That is right: it equals" if found == wanted else "It should be"
        for found, wanted in [(kept, rate.keep), (survivor, proper), (mean, a)]
    )
    is_caught = (half_kept, half_mean) != (HALF.keep, a)
    caught = "Yes" if is_caught else "No"
    comparing = "Look at the comparison again. The mask is true for the units that are kept."
    one_value = "That is one survivor's value. The mean includes the zeros."
    at_half = "Work out the share kept and the mean again, with a rate of one half."
    parts = [
        Part("Share kept", kept, {comparing: 1 - kept}, "share"),
        Part("Mean output", mean, {one_value: survivor}),
        Part("Caught at one half (yes or no)", is_caught, {at_half: not is_caught}, "truth"),
    ]
    return locals()
