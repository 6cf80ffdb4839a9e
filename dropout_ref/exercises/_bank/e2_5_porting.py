r"""# Port a layer to PyTorch

Read: conventions-porting, conventions-table

A model was trained as in the 2014 paper, with classic dropout that keeps each input with
probability $<<0.8 = rate.keep>>$. Its checkpoint holds the raw, unscaled parameters of the unit
that follows: weights $<<[5, -10, 2] = weights>>$ and bias $<<3 = bias>>$. You rebuild it in
PyTorch. Which `p` do you give to `Dropout`, and which weights and bias do you load?

## Hint

PyTorch's layer does nothing at test time, so whatever the old test pass did must move into the
parameters. Which of them ever met a mask?

## Solution

1. PyTorch's `p` is the probability of dropping: $1 - <<0.8 = rate.keep>> = <<0.2 = rate.drop>>$.
2. The old test pass computes $w \cdot (q x) + b$. The new one computes $w' \cdot x + b'$. They
   agree for every $x$ only if $w' = q w = <<[4, -8, 1.6] = new_weights>>$.
3. The bias never met a mask, so it stays at $<<3 = new_bias>>$.

The training passes now agree too, mask for mask, since $(q w) \cdot (r x / q) = w \cdot (r x)$.

## Doctest

>>> from dropout_ref import Classic, Keep
>>> from dropout_ref.mlp import Layer, Network, to_inverted
>>> old = Network([Layer([[5], [-10], [2]], [3], Classic(Keep(0.8)))])
>>> [new] = to_inverted(old).layers
>>> new.dropout.rate.drop, new.weights.ravel().tolist(), new.bias.tolist()
(0.2, [4.0, -8.0, 1.6], [3.0])
"""

from random import Random

from dropout_ref.exercises import _bank as bank
from dropout_ref.exercises._bank import Part, Values
from dropout_ref.mlp import Layer, Network, to_inverted
from dropout_ref.rate import Rate
from dropout_ref.schemes import Classic

BOOK = {"weights": [5, -10, 2], "bias": 3, "rate": bank.drop(20)}


def draw(dice: Random) -> Values:
    weights = dice.sample([-10, -5, -4, -2, 2, 3, 4, 5, 6, 8, 10, 20], 3)
    return {"weights": weights, "bias": dice.randint(1, 9), "rate": dice.choice(bank.RATES)}


def work(weights: list[int], bias: int, rate: Rate) -> Values:
    raw = bank.fractions(weights)
    old = Network([Layer(raw[:, None], bank.fractions([bias]), Classic(rate))])
    (new,) = to_inverted(old).layers
    new_weights, new_bias = new.weights[:, 0], new.bias[0]
    wrong_rate = {
        "That is the paper's p, which keeps. PyTorch's p is the drop probability.": rate.keep
    }
    wrong_weights = {
        "Those are not rescaled, so the test pass would be too large by 1/q.": raw,
        "That converts the other way, from inverted to classic.": raw * rate.scale,
        bank.SWAPPED: raw * rate.drop,
    }
    symbols = {"q": rate.keep}  # p has two meanings here
    parts = [
        Part("PyTorch's p", rate.drop, wrong_rate, "share", words="drop"),
        Part("Weights", new_weights, wrong_weights),
        Part(
            "Bias", new_bias, {"No mask touches the bias, so it is not scaled.": bias * rate.keep}
        ),
    ]
    return locals()
