r"""# Design a fair comparison

Read: training-fair, studies-rate, studies-regularisers

A report says: "We tried six dropout rates, tuning the learning rate for each, and kept the one with
the lowest test error. It beat our default network without dropout, so dropout helps." Each network
was run once. Name three faults, and describe an experiment that could support the claim or
refute it.

## Hint

Suppose that dropout made no difference at all. How could this procedure still declare it the
winner?

## Solution

1. **The test set chose the winner.** The lowest of many noisy errors tends to be low by chance, so
   it can win even if no rate helps. Choose on validation data, and use the test set once.
2. **Only one side was tuned.** The benefit may come from the learning rate. Give the baseline the
   same budget, and a regulariser of its own such as weight decay or early stopping.
3. **One seed has no error bar.** Fix several seeds beforehand, run both sides on each, and report
   every paired difference, with their mean and its standard error.

Train both sides until their validation error levels off, since dropout learns more slowly. If the
mean gain is then negative, or small beside its standard error, the claim is not supported. Either
way, limit the conclusion to the network and the amount of data that were tried.

## Rubric

- Separates the data that chooses hyperparameters from the data that judges them.
- Tunes the baseline as hard as the method.
- Uses several seeds, fixed beforehand, and reports their spread.
- Says what result would count *against* dropout.
"""
