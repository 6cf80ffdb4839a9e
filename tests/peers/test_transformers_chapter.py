"""What the chapter on Transformers says of real models."""

import re

import pytest
import torch
from peft import LoraConfig, get_peft_model
from torch import nn
from transformers import AutoConfig, AutoModel

from dropout_ref.pytorch import check_model
from tests.blocks import DOCS, run_block
from tests.peers.language_models import IDS, is_random, tiny, tiny_llama

PAGE = (DOCS / "practice/transformers.md").read_text(encoding="utf-8")
ROWS = re.findall(r"(?m)^\| (.+) \| ([\d, ]+) \| `(\w+)` \|$", PAGE)
KINDS = {"BERT": "bert", "GPT-2": "gpt2", "Llama": "llama"}
# How the name of the module ends, at each site of the drawing. The first match counts.
ENDINGS = {
    1: ("embeddings.dropout", "transformer.drop"),
    2: ("attention.self", "attn"),
    3: ("attention.output.dropout", "attn.resid_dropout", "dropout1"),
    5: ("output.dropout", "mlp.dropout", "dropout2"),
    4: ("dropout",),
}


def sites(model, x):
    names = [site.module for site in check_model(model, x).sites if site.drop]
    return {next(n for n, ends in ENDINGS.items() if name.endswith(ends)) for name in names}


@pytest.mark.parametrize(("model", "numbers", "rate"), ROWS)
def test_each_hyperparameter_reaches_the_sites_in_its_row(model, numbers, rate):
    if model in KINDS:
        rates = {each: 0.0 for name, _, each in ROWS if name == model} | {rate: 0.3}
        options = {"head": AutoModel} if model == "BERT" else {}
        found = sites(tiny(KINDS[model], intermediate_size=16, **options, **rates), IDS)
    else:
        found = sites(nn.TransformerEncoderLayer(8, 2, 16, **{rate: 0.3}), torch.ones(3, 8))
    assert found == set(map(int, numbers.split(",")))


def test_the_table_is_read_and_llama_has_one_rate_of_zero():
    assert {row[0] for row in ROWS} > KINDS.keys()
    settings = AutoConfig.for_model("llama").to_dict()
    assert {key: settings[key] for key in settings if "drop" in key} == {"attention_dropout": 0}


def test_the_pretrained_model_shows_its_sites_and_disagrees_with_itself():
    loaded = run_block("transformers-table")
    assert sites(loaded.model, loaded.ids[:, :2]) == {1, 2, 3, 5}
    block = run_block("transformers-ratio", model=loaded.model, ids=loaded.ids)
    assert block.fraction_beyond_limit(pairs=1) == 0


def test_lora_masks_the_input_of_the_adapter_only():
    config = LoraConfig(lora_dropout=0.2, target_modules=["0"], init_lora_weights=False)
    layer = get_peft_model(nn.Sequential(nn.Linear(8, 8)), config).base_model.model[0]
    x, thinned = torch.randn(20, 8), []
    layer.lora_dropout.default.register_forward_hook(lambda *call: thinned.append(call[-1]))
    output, change = layer(x), layer.get_delta_weight("default").T
    assert torch.allclose(output, layer.base_layer(x) + thinned[0] @ change, atol=1e-5)
    kept = thinned[0] != 0
    assert torch.allclose(thinned[0], x * kept / 0.8) and not kept.all()


def test_a_frozen_base_model_still_drops():
    assert is_random(get_peft_model(tiny_llama(attention_dropout=0.1), LoraConfig()).train(), IDS)
