"""Edit the solution as students would: a mistake gets its own message, and a right way passes."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from dropout_ref import lab
from tests.lab.session import check_in, code, run

MASK, SCALED = "rng.random(x.shape) >= rate", "x * mask / (1 - rate)"
BACK = "grad * mask / (1 - rate)"
DROP = "dropout_forward(np.maximum(z, 0), rate, training)"
GRAD_Z = "dropout_backward(grad, mask, rate) * (z > 0)"
LOSS = "loss_gradient(logits, labels)"
PASSES = "[network_forward(layers, x, rate, training=True)[0] for _ in range(passes)]"
TOTAL, EACH = "entropy(samples.mean(axis=0))", "entropy(samples).mean(axis=0)"

# check: [(the solution's code, the student's, part of the message)]
MISTAKES = {
    "forward by hand": [
        ("40/3, 80/3, 0, 160/3", "10, 20, 0, 40", "not rescaled"),
        ("40/3, 80/3", "7, 80/3", "^3 of the 4 numbers agree"),
    ],
    "dropout_forward": [
        (SCALED, "x * mask", "Neither mode makes up"),
        (SCALED, "x * mask / rate", "uses the drop probability in place of keep"),
        (">= rate", "< rate", "the wrong way round"),
        ("if not training", "if False", "dropped in test mode"),
        ("rng.random(", "np.random.default_rng(0).random(", "same mask is used again"),
        ("rng.random(x.shape)", "rng.random(x.shape[-1:])", "shared along an axis"),
        ("return x, None", "return x", r"must return 2 things, \(output, mask\)"),
        (f"return {SCALED}, mask", "pass", "return statement were missing"),
        (
            f"x, None\n    mask = {MASK}\n    return {SCALED}",
            f"x * (1 - rate), None\n    mask = {MASK}\n    return x * mask",
            "classic dropout",
        ),
    ],
    "dropout_backward": [
        (BACK, "grad * mask", "mask is applied, but the scale is 1 "),
        (BACK, "grad / (1 - rate)", "The mask is not applied"),
        (BACK, "dropout_forward(grad, rate, True)[0]", "a new draw"),
        (f"return {BACK}", "grad *= mask / (1 - rate); return grad", "overwrites its gradient"),
        (f"return {BACK}", BACK, "return statement were missing"),
    ],
    "hidden_forward": [
        ("np.maximum(z, 0)", "z", "Where is the ReLU"),
        (" + biases", "", "biases are not used"),
        ("rate, training)\n    return", "rate, True)\n    return", "random when training is False"),
        ("return output,", "return np.maximum(z, 0),", "Nothing is dropped"),
        (DROP, DROP.replace("rate", "1 - rate"), "at the rate that is given"),
        ("return output,", "return output / (1 - rate * training),", "wrong size"),
        (
            f"z = x @ weights + biases\n    output, mask = {DROP}",
            "x, mask = dropout_forward(x, rate, training)\n"
            "    z = x @ weights + biases\n    output = np.maximum(z, 0)",
            "Drop the outputs, not x",
        ),
    ],
    "hidden_backward": [
        (GRAD_Z, "grad * (z > 0)", "does not go back through dropout"),
        (GRAD_Z, "grad * mask * (z > 0)", "masked, but not scaled"),
        (GRAD_Z, GRAD_Z + " / (1 - rate)", "scaled twice"),
        (" * (z > 0)", "", "through the ReLU"),
        (GRAD_Z, "dropout_forward(grad, rate, True)[0] * (z > 0)", "mask that this forward pass"),
        ("grad_z.sum(", "grad_z.mean(", "grad_biases: A mean is taken"),
        ("x.T @ grad_z", "grad_z.T @ x", r"grad_weights should have shape \(inputs, units\)"),
        ("x.T @ grad_z", "x.T @ grad", "grad_weights: The values are wrong"),
    ],
    "train_step": [
        ("training=True", "training=False", "Which mode does the forward pass run in"),
        ("x, rate, training", "x, 0, training", "so dropout is off"),
        (LOSS, LOSS.replace("logits", "network_forward(layers, x, rate, True)[0]"), "one forward"),
        (
            LOSS,
            LOSS.replace("logits", "network_forward(layers, x, 0, False)[0]"),
            "belong together",
        ),
        ("- learning_rate", "+ learning_rate", "Check the sign"),
        ("learning_rate * ", "", "learning rate is not used"),
        (" - learning_rate * grad_biases", "", "the biases do not"),
        ("    return [", "    return layers\n    [", "come back unchanged"),
        ("    return [", "    [", "return statement were missing"),
    ],
    "predict": [
        ("training=False", "training=True", "still on at test time"),
        ("softmax(logits)", "logits", "Those are logits"),
        ("softmax(logits)", "softmax(logits * (1 - rate))", "needs no scale"),
        ("softmax(logits)", "logits.argmax(axis=1)", r"shape \(examples, classes\)"),
    ],
    "training error": [
        ("20%", "0", "repeat the wrong labels"),
        ("20%", "80%", "would agree"),
        ("20%", "7%", r"^Try again\.$"),
    ],
    "choose_rate": [
        ("data.validation", "data.test", "wins on the test digits"),
        ("data.validation", "data.train", "wins on the training digits"),
        ("return min(", "return max(", "the highest error"),
        ("return min(", "return 0.6 or min(", "use only the function's arguments"),
        (
            "data.validation",
            "type(data.test)(*map(np.concatenate, zip(data.validation, data.test)))",
            "wins on the test digits",
        ),
    ],
    "sample": [
        ("training=True", "training=False", "equal the ordinary prediction"),
        (PASSES, "[network_forward(layers, x, rate, True)[0]] * passes", "samples are identical"),
        ("softmax(np.stack(logits))", "np.stack(logits)", "Are those logits"),
        ("np.stack(logits)", "np.mean(logits, axis=0)", r"shape \(passes, examples, classes\)"),
        ("x, rate, training", "x, 1 - rate, training", "Is the rate used"),
        ("softmax(np.stack(logits))", "[softmax(each) for each in logits]", "needs one array"),
    ],
    "mutual_information": [
        (f" - {EACH}", "", "the total uncertainty"),
        (f"{TOTAL} - ", "", "the aleatoric part"),
        (f"{TOTAL} - {EACH}", f"{EACH} - {TOTAL}", "never negative"),
        (f"{TOTAL} - {EACH}", f"({TOTAL} - {EACH}) * np.log(2)", "in nats"),
        (EACH, TOTAL, "opposite orders"),
    ],
}


@cache
def definitions():
    """The solution's variables, with nothing checked and nothing trained."""
    variables = {}
    for cell in code(solved=True):
        if cell.startswith(("from ", "def ")):
            run(cell.partition("lab.check(")[0], variables)
    variables["rng"] = np.random.default_rng(0)
    return variables


def attempt(check, old, new):
    (cell,) = (cell for cell in code(solved=True) if check_in(cell) == check)
    assert old in cell
    return run(cell.replace(old, new), dict(definitions()))


@pytest.mark.parametrize(
    ("check", "old", "new", "message"),
    [pytest.param(check, *row, id=row[2]) for check, rows in MISTAKES.items() for row in rows],
)
def test_a_mistake_gets_its_message(check, old, new, message):
    with pytest.raises(lab.NotYet, match=message) as feedback:
        attempt(check, old, new)
    assert "x.shape" not in str(feedback.value) and "1 - rate" not in str(feedback.value)


OTHER_LAYERS = {
    "a scaled mask, from the global generator": """
def dropout_forward(x, p, train):
    mask = np.random.binomial(1, 1 - p, x.shape) / (1 - p) if train else np.ones_like(x)
    return [x * mask, mask]
def dropout_backward(grad, mask, p):
    return grad * mask
""",
    "true for dropped, in float32, from a new generator": """
def dropout_forward(x, rate, training):
    gone = training & (np.random.default_rng().random(x.shape, dtype=np.float32) < rate)
    return np.where(gone, 0, x / (1 - rate * training)), {"gone": gone}
def dropout_backward(grad, mask, rate):
    return np.where(mask["gone"], 0, grad) / (1 - rate)
""",
}


@pytest.mark.parametrize("name", OTHER_LAYERS)
def test_another_right_layer_passes_every_check_that_uses_it(name):
    variables = {"np": np, "lab": lab, "entropy": definitions()["entropy"]}
    run(OTHER_LAYERS[name], variables)
    printed = ""
    for cell in (cell for cell in code(solved=True) if cell.startswith("def ")):
        is_replaced = cell.startswith("def dropout_")
        printed += run(cell[cell.index("lab.check(") :] if is_replaced else cell, variables)
    assert printed.count("Correct.") == 9


@pytest.mark.parametrize(
    ("check", "old", "new"),
    [
        ("forward by hand", '"40/3, 80/3, 0, 160/3"', "np.array([10, 20, 0, 40]) / 0.75"),
        ("training error", '"20%"', "1 / 5"),
        ("hidden_backward", "sum(axis=0)", "sum(axis=0, keepdims=True)"),
        ("predict", "rate, training=False", "0, training=True"),
        ("sample", "softmax(np.stack(logits))", "np.array([softmax(each) for each in logits])"),
        ("choose_rate", "min(networks,", "min(np.array(list(networks)),"),
        (
            "train_step",
            "    return [",
            "    for layer, slopes in zip(layers, gradients):\n"
            "        for array, slope in zip(layer, slopes):\n"
            "            array -= learning_rate * slope\n"
            "    return layers\n    [",
        ),
    ],
)
def test_another_right_way_passes(check, old, new):
    assert attempt(check, old, new).startswith("Correct.")


def test_a_mask_kept_in_a_global_variable_fails_before_it_can_spoil_a_network():
    last = {}

    def forward(x, rate, training):
        output, last["mask"] = definitions()["dropout_forward"](x, rate, training)
        return output, None

    with pytest.raises(lab.NotYet, match="an old one"):
        lab.check("dropout_backward", forward, lambda g, _, rate: g * last["mask"] / (1 - rate))


def outcome(rate, training, validation, epochs=80, learning_rate=0.2):
    errors = {"train_errors": [training], "validation_errors": [validation]}
    return SimpleNamespace(rate=rate, epochs=[epochs], learning_rate=learning_rate, **errors)


PLAIN, LOW, HIGH = outcome(0, 0.01, 0.24), np.linspace(0, 1, 9), np.linspace(1, 2, 9)
NETWORK = None, np.zeros((9, 196))  # of which only the number of images is reached


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (("overfit", outcome(0.5, 0.01, 0.2)), "must drop nothing"),
        (("overfit", outcome(0, 0.3, 0.2)), "memorised little"),
        (("overfit", []), "Store all that train returns"),
        (("cure", PLAIN, outcome(0, 0.01, 0.2)), "the baseline again"),
        (("cure", PLAIN, outcome(0.05, 0.01, 0.23)), "still memorises"),
        (("cure", PLAIN, outcome(0.9, 0.7, 0.7)), "underfits"),
        (("cure", PLAIN, outcome(50, 0.9, 0.9)), "A rate is a probability"),
        (("cure", PLAIN, outcome(0.001, 0.22, 0.17, epochs=12)), "Change only the rate"),
        (("cure", PLAIN, outcome(0.01, 0.23, 0.16, learning_rate=0.02)), "Change only the rate"),
        (("cure", outcome(0.9, 0.7, 0.7), outcome(0.5, 0.1, 0.16)), "Go back to step 4"),
        (("uncertainty", LOW, LOW, *NETWORK), "identical"),
        (("uncertainty", HIGH, LOW, *NETWORK), "its own images"),
        (("uncertainty", 0.4, 0.5, *NETWORK), r"shape \(examples\), here \(9,\)"),
    ],
)
def test_an_outcome_that_is_not_the_wanted_one_is_explained(work, message):
    with pytest.raises(lab.NotYet, match=message):
        lab.check(*work)


def test_a_notebook_of_another_edition_is_told_so():
    with pytest.raises(ValueError, match="same edition"):
        lab.check("no such step")
