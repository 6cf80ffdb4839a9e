r"""# Closing the gap

Read: overfitting-gap, overfitting-bias-variance, ensemble-entropy, studies-rate

A three-layer perceptron reaches <<99% = train:percent>> accuracy on its training data and
<<80% = validation:percent>> on validation data. Choose drop probabilities for its inputs and for
its hidden layers, and give your reasons. Predict what happens to each accuracy, and to the gap
between them. How would you find out?

## Hint

A hidden layer can learn to spread its information across units. The inputs cannot. Then think of
bias against variance.

## Solution

1. The gap is <<19 = gap>> percentage points, and the training data is fitted almost perfectly. The
   network has more capacity than the data can pin down, which is where dropout tends to help.
2. Start with $p = <<0.5 = hidden.drop>>$ in the hidden layers, and $p$ from
   $<<0.1 = gentle.drop>>$ to $<<0.2 = inputs.drop>>$ on the inputs, where what is dropped is lost
   to the whole network.
3. Expect training accuracy to fall, validation accuracy to rise and the gap to shrink. We trade a
   little bias for less variance.
4. Success is not guaranteed, so run it: with and without dropout, over several seeds, choosing
   the rates on validation data.

Why one half? Not because it injects the most noise: the factor $p/q$ is $<<1 = hidden.odds>>$
there, and keeps rising, to $<<4 = harsh.odds>>$ at $p = <<0.8 = harsh.drop>>$. Nor does it give
more sub-networks, as there are $2^n$ at any rate strictly between zero and one. It does maximise
the entropy of the mask. Beyond that it is a starting point that has often worked.

## Rubric

- Reads the gap as overfitting.
- Drops less on the inputs than in the hidden layers, and says why.
- Predicts the direction of both accuracies, in terms of bias and variance.
- Treats the benefit as something to measure, and does not call one half the noisiest rate.

## Doctest

>>> from dropout_ref import Drop, moments
>>> for p in (0.2, 0.5, 0.8):  # the noise, and the entropy of one unit in bits
...     print(p, Drop(p).odds, round(moments.mask_entropy(1, Drop(p)), 2))
0.2 0.25 0.72
0.5 1.0 1.0
0.8 4.0 0.72
"""

from fractions import Fraction

from dropout_ref.exercises._bank import Values, drop

BOOK = {"train": Fraction("0.99"), "validation": Fraction("0.80")}


def work(train: Fraction, validation: Fraction) -> Values:
    gap = 100 * (train - validation)
    gentle, inputs, hidden, harsh = map(drop, (10, 20, 50, 80))
    return locals()
