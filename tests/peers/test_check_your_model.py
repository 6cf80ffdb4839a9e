"""The engineers' first page, and the book's examples of `dropout_on`."""

import copy

import pytest
import torch
from peft import LoraConfig, get_peft_model
from torch import nn

from dropout_ref.pytorch import check_model
from tests.blocks import run_block
from tests.peers.language_models import IDS, is_random, tiny, tiny_llama
from tests.peers.test_monte_carlo_torch import KINDS, MISSED_BY_THE_SHORTCUT, X, build, same_state


def test_the_example_is_random_in_eval_and_fails_the_readers_test():
    model = run_block("check-your-model-example").model
    assert is_random(model.eval(), X)
    with pytest.raises(AssertionError, match="fused attention"):
        run_block("check-your-model-test", model=model, x=X)


def test_a_right_model_passes_and_is_left_as_it_was():
    model = build("encoder layer").train()
    before, random_state = copy.deepcopy(model), torch.get_rng_state()
    run_block("check-your-model-call", model=model, x=X)
    assert same_state(model, before) and torch.equal(torch.get_rng_state(), random_state)
    assert run_block("check-your-model-test", model=model, x=X).report.sites


def test_a_hugging_face_model_in_eval_takes_keywords_and_gets_a_note():
    report = check_model(tiny("gpt2").eval(), input_ids=IDS, attention_mask=torch.ones_like(IDS))
    assert report.ok and report.notes


def test_it_sees_an_adapter_that_missed_eval():
    model = get_peft_model(tiny_llama().eval(), LoraConfig(lora_dropout=0.1))
    with pytest.raises(AssertionError, match="lora_dropout"):
        run_block("check-your-model-test", model=model, x=IDS)


def test_a_rate_that_is_edited_in_the_configuration_shows_only_in_the_table():
    model = tiny_llama()
    model.config.attention_dropout = 0.1
    report = check_model(model, IDS)
    assert {site.drop for site in report.sites} == {0} and not report.findings


def test_the_cures_of_the_troubleshooting_page_pass():
    assert check_model(run_block("troubleshooting-torch-mode").Block(), X).ok
    assert check_model(run_block("troubleshooting-torch-attention").Attention(), X, X, X).ok
    assert check_model(run_block("troubleshooting-torch-unused").Head(), X).ok
    assert check_model(run_block("troubleshooting-torch-lstm").Encoder(), X).ok
    assert check_model(run_block("troubleshooting-torch-twice").block, X).ok
    assert check_model(run_block("troubleshooting-torch-logits").head, torch.ones(3, 64)).ok


@pytest.mark.parametrize("kind", KINDS)
def test_the_passes_differ_and_no_statistic_moves(kind):
    model = build(kind)
    before, all_on, layers_on = (copy.deepcopy(model) for _ in range(3))
    for module in layers_on.modules():
        module.training = isinstance(module, nn.Dropout | nn.Dropout1d)
    assert is_random(layers_on, X) != (kind in MISSED_BY_THE_SHORTCUT)
    assert is_random(all_on.train(), X) and not same_state(all_on, before)

    samples = run_block("troubleshooting-torch-sampling", model=model, x=X).samples
    assert len(torch.stack(samples).unique(dim=0)) == 30 and same_state(model, before)


def test_a_classifier_gets_a_prediction_and_a_mutual_information_for_each_example():
    model = nn.Sequential(build("encoder layer"), nn.Flatten(), nn.Linear(40, 3))
    block = run_block("monte-carlo-dropout-on", model=model, x=X)
    assert torch.allclose(block.prediction.sum(dim=1), torch.ones(len(X)))
    assert block.mutual_information.shape == (len(X),) and block.mutual_information.min() > 0
    with pytest.raises(RuntimeError, match="Nothing was dropped"):
        run_block("monte-carlo-dropout-on", model=nn.Linear(8, 3), x=X)
