"""Check the functions that train, use and choose a network, against the package's own."""

import traceback
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from dropout_ref import ensemble, uncertainty
from dropout_ref._types import Array
from dropout_ref.datasets import Digits
from dropout_ref.lab._digits import Splits
from dropout_ref.lab._feedback import NotYet, as_array, compare, same, unpack
from dropout_ref.lab._layers import RATE, SCHEME
from dropout_ref.mlp import Layer, Network
from dropout_ref.outputs import Softmax
from dropout_ref.rate import Drop
from dropout_ref.schemes import Inverted, Scheme

Function = Callable[..., Any]
Layers = list[tuple[Array, Array]]

EXAMPLES, INPUTS, CLASSES = 20, 4, 3
LEARNING_RATE, PASSES = 0.1, 400


def train_step(step: Function) -> str:
    layers, x = _example()
    labels = np.arange(EXAMPLES) % CLASSES

    def stepped(rate: float, rows: slice = slice(None)) -> Layers:
        try:
            result = step(_example()[0], x[rows].copy(), labels[rows].copy(), rate, LEARNING_RATE)
        except Exception as error:
            if traceback.extract_tb(error.__traceback__)[-1].name != "dropout_backward":
                raise
            raise NotYet(  # that function has passed its own check, so blame what it was given
                f"At rate {rate}, dropout_backward raised {type(error).__name__}: {error}\n"
                "It may have got no mask. Which mode does the forward pass run in, and does it "
                "return a mask at this rate?"
            ) from error
        return _as_layers(result, like=layers)

    network = _network(layers, dropout=None)
    gradients = network.backward(network.forward(x, [None] * len(layers)), labels)
    start, slope = _flatten(layers), _flatten(gradients)
    weights_only = _flatten([(weights, 0 * biases) for weights, biases in gradients])
    mistakes = {
        "The layers come back unchanged. Return the updated ones.": start,
        "That step raises the loss. Check the sign.": start + LEARNING_RATE * slope,
        "The learning rate is not used.": start - slope,
        "The weights move, but the biases do not.": start - LEARNING_RATE * weights_only,
    }
    otherwise = "At rate 0, the result is not one step of gradient descent on every layer."
    compare(_flatten(stepped(0.0)), start - LEARNING_RATE * slope, mistakes, otherwise)
    if same(_flatten(stepped(RATE)), _flatten(stepped(RATE))):
        raise NotYet(
            f"At rate {RATE}, two steps from the same start are identical, so dropout is off. "
            "Which mode and which rate does the forward pass get?"
        )
    for row, label in enumerate(labels.tolist()):
        if not _follows_one_pass(layers[-1], stepped(RATE, slice(row, row + 1))[-1], label):
            raise NotYet(
                "With dropout on, the logits and the trace do not belong together. Take both from "
                "one forward pass, since each pass draws its own masks."
            )
    return "It descends the gradient, with a new mask at each step."


def _follows_one_pass(before: tuple[Array, Array], after: tuple[Array, Array], label: int) -> bool:
    """Judge the output layer's step on one example, whatever masks were drawn.

    The weights' gradient is the layer's input times the biases' gradient. That gives the input
    in the trace, which must lead to the logits from which the gradient came.
    """
    weights, biases = before
    grad_weights, grad_biases = (weights - after[0], biases - after[1])
    if abs(grad_biases[label]) < 1e-3:  # the example is already learnt, so the step shows nothing
        return True
    logits = grad_weights[:, label] / grad_biases[label] @ weights + biases
    due = Softmax().gradient(logits[None], [label])[0]
    return bool(np.allclose(grad_biases / LEARNING_RATE, due, atol=0.01))


def predict(function: Function) -> str:
    layers, x = _example()
    first, second = (
        as_array(function(layers, x, RATE), "The result", (EXAMPLES, CLASSES), "examples, classes")
        for _ in range(2)
    )
    if not same(first, second):
        raise NotYet("Two calls on the same input differ, so dropout is still on at test time.")
    network = _network(layers)
    mistakes = {"Those are logits. Turn them into probabilities.": network.infer(x)}
    otherwise = "Those are not the whole network's probabilities. Inverted dropout needs no scale."
    compare(first, network.predict(x), mistakes, otherwise)
    return "It uses the whole network, and gives the same answer each time."


def choose_rate(choose: Function) -> str:
    """Offer networks that always give one class, and splits that each hold one class alone."""
    # The validation set is the smallest, so that pooling it with another set shows too.
    sizes = {"train": 30, "validation": 10, "test": 30}
    digits = (Digits(np.ones((n, INPUTS)), np.full(n, i)) for i, n in enumerate(sizes.values()))
    data = Splits(*digits)
    reasons = [
        "That rate wins on the training digits, which reward memorising.",
        "",
        "That rate wins on the test digits. Once they have a say in a choice, their error is no "
        "longer a fair estimate for new data.",
        "That rate is not the best on any of the three sets. Do you want the highest error?",
    ]
    for rates in ([0.15, 0.25, 0.35, 0.45], [0.55, 0.65, 0.05, 0.75]):
        networks = {rate: _always(label) for label, rate in enumerate(rates)}
        chosen = choose(dict(sorted(networks.items(), reverse=True)), data)
        if not isinstance(chosen, float | np.floating) or chosen not in rates:
            raise NotYet(
                f"Given networks for the rates {sorted(rates)}, it returned {chosen!r:.40}. "
                "Return one of those rates, and use only the function's arguments."
            )
        if reason := reasons[rates.index(float(chosen))]:
            raise NotYet(reason)
    return "It chooses on the validation digits alone."


def sample(function: Function) -> str:
    layers, x = _example()
    shape, axes = (PASSES, EXAMPLES, CLASSES), "passes, examples, classes"
    result = function(layers, x, RATE, PASSES)
    samples = as_array(result, "The result", shape, axes)
    if not isinstance(result, np.ndarray):
        raise NotYet("The next step needs one array. Join the passes with np.stack.")
    if samples.min() < 0 or not same(samples.sum(axis=-1), np.ones(1)):
        raise NotYet("Each row must hold probabilities, which sum to one. Are those logits?")
    network = _network(layers)
    if same(samples, network.predict(x)):
        raise NotYet("All the samples equal the ordinary prediction, so dropout is off.")
    if same(samples, samples[0]):
        raise NotYet("Dropout is on, but all the samples are identical. Each needs its own pass.")
    # A mean of probabilities has a standard deviation of at most 0.5 / sqrt(PASSES): allow six.
    if np.abs(samples.mean(axis=0) - ensemble.arithmetic_mean(network, x)).max() > 0.15:
        raise NotYet("The samples do not come from this network at this rate. Is the rate used?")
    return "Each pass draws new masks."


def mutual_information(function: Function) -> str:
    samples = np.random.default_rng(0).dirichlet(np.ones(CLASSES), (5, EXAMPLES))
    given = as_array(function(samples.copy()), "The result", (EXAMPLES,), "examples")
    due = uncertainty.disagreement(samples)
    total = uncertainty.entropy(samples.mean(axis=0))
    mistakes = {
        "That is the entropy of the mean prediction: the total uncertainty.": total,
        "That is the mean entropy of the passes: the aleatoric part.": total - due,
        "The sign is wrong. Mutual information is never negative.": -due,
        "That is in nats. Give it in bits.": due * np.log(2),
        "That is zero. The two terms must average and take the entropy in opposite orders.": 0
        * due,
    }
    compare(given, due, mistakes, "The values are wrong. Which axis holds the passes?")
    return "It is zero when the passes agree, however unsure each one is."


def mean_information(layers: Layers, rate: float, images: Array) -> float:
    """What the mutual information of a student's own network comes to, over some images."""
    layers = [(weights, np.squeeze(biases)) for weights, biases in layers]
    network = _network(layers, Inverted(Drop(rate)))
    samples = np.stack(list(ensemble.sample_predictions(network, images, 30, rng=0)))
    return float(uncertainty.disagreement(samples).mean())


def _example() -> tuple[Layers, Array]:
    """A network so small that all its masks can be counted, and inputs for it."""
    rng = np.random.default_rng(0)
    sizes = pairwise([INPUTS, 5, 5, CLASSES])
    layers = [(rng.normal(size=size), rng.uniform(0.1, 1, size[1])) for size in sizes]
    return layers, rng.normal(size=(EXAMPLES, INPUTS))


def _network(layers: Layers, dropout: Scheme | None = SCHEME) -> Network:
    first, *rest = layers
    return Network([Layer(*first), *(Layer(*layer, dropout) for layer in rest)])


def _always(label: int) -> Layers:
    """A network that gives one of four classes, whatever it sees."""
    blind = np.zeros((INPUTS, 4))
    return [(blind, np.zeros(4)), (blind, np.zeros(4)), (blind, 5 * np.eye(4)[label])]


def _as_layers(result: Any, like: Layers) -> Layers:
    pairs = unpack(result, "train_step", *["(weights, biases)"] * len(like))
    layers = []
    for pair, (weights, biases) in zip(pairs, like, strict=True):
        new_weights, new_biases = unpack(pair, "For each layer, train_step", "weights", "biases")
        new_weights = as_array(new_weights, "A layer's weights", weights.shape, "inputs, units")
        layers.append(
            (new_weights, as_array(np.squeeze(new_biases), "A bias", biases.shape, "units"))
        )
    return layers


def _flatten(layers: Layers) -> Array:
    return np.concatenate([array.ravel() for layer in layers for array in layer])
