"""The two models of the ten-minute page, and what it says of the three mistakes."""

import keras
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from dropout_ref.pytorch import check_model
from tests.blocks import run_block


def test_the_pytorch_model_learns_with_dropout_and_predicts_without():
    block = run_block("ten-minutes-torch")
    assert (block.logits.argmax(dim=1) == block.y).float().mean() > 0.9
    assert torch.equal(block.logits, block.model(block.x))
    report = check_model(block.model, block.x)
    assert report.ok
    assert [site.drop for site in report.sites] == [0.2]


def test_the_pytorch_model_also_learns_from_inputs_that_are_not_standardised(monkeypatch):
    torch.manual_seed(0)
    raw = 100 * torch.randn(200, 20)
    monkeypatch.setattr(torch, "randn", lambda *_: raw)
    block = run_block("ten-minutes-torch")
    assert block.x is raw
    assert (block.logits.argmax(dim=1) == block.y).float().mean() > 0.9


def test_the_keras_model_drops_in_fit_and_not_in_evaluate_or_predict():
    keras.utils.set_random_seed(0)
    block = run_block("ten-minutes-keras")
    model, x, y = block.model, block.x, block.y
    assert np.mean(block.predictions.ravel().round() == y) > 0.9
    assert np.array_equal(block.predictions, model.predict(x, verbose=0))
    model.optimizer.learning_rate = 0.0
    fitted = model.fit(x, y, epochs=2, shuffle=False, verbose=0).history["loss"]
    assert fitted[0] != fitted[1]
    assert model.evaluate(x, y, verbose=0) == model.evaluate(x, y, verbose=0) < min(fitted)


def test_no_grad_leaves_dropout_on_and_the_function_needs_the_mode():
    model, x = nn.Dropout(0.2), torch.ones(1000)
    with torch.no_grad():
        assert not model(x).all()
    assert not F.dropout(x, 0.2).all()
    assert F.dropout(x, 0.2, training=model.eval().training).all()


def test_a_keep_probability_given_to_pytorch_drops_four_units_in_five():
    assert abs((nn.Dropout(0.8)(torch.ones(100_000)) == 0).float().mean() - 4 / 5) < 0.01
