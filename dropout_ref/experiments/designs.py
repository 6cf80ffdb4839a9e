"""The studies that need the full MNIST set, and hours of training."""

from dataclasses import replace
from typing import Any

from dropout_ref.experiments import measures
from dropout_ref.experiments.arms import HIDDEN_DROPS, KEPT_UNITS, OTHER_SHAPES, PAPER_DROPOUT
from dropout_ref.experiments.controls import Additive, Reseeded
from dropout_ref.experiments.runs import AutoencoderSpec, Spec
from dropout_ref.experiments.splits import FULL_POOL, FULL_SET
from dropout_ref.experiments.study import Arm, Study
from dropout_ref.rate import Drop
from dropout_ref.schemes import Gaussian, Inverted, Scheme

__all__ = ["PAPER", "STUDIES", "TABLE_10"]

MARGIN = 0.2  # points of test error: arms are "about the same" if their interval is inside it
FULL_SIZE_MARGIN = 0.1
USUAL = Spec(digits=10_000, epochs=100, full_mnist=True, draw_digits=True)
SMALL_SIZES, SMALL_UPDATES = (100, 300, 1_000, 3_000), 3_000
BOTH = ("input", "hidden")
USUAL_RANGES = {  # narrower than for an unknown problem, so that few trials are wasted
    "learning_rate": (0.04, 0.4),
    "input_drop": (0.1, 0.6),
    "hidden_drop": (0.1, 0.6),
    "weight_decay": (0.00002, 0.001),
    "max_norm": (0.45, 2.5),
}
LIGHTER_DROPS = {"input_drop": (0.02, 0.5), "hidden_drop": (0.02, 0.5)}  # for plenty of data
CAREFUL_STEPS = {"learning_rate": (0.025, 0.25)}  # noise and max-norm both make large ones fail
SMALLER_STEPS = {"learning_rate": (0.01, 0.3)}  # for very few digits, or few units kept
HEAVIEST_NOISE = {"learning_rate": (0.002, 0.04), "max_norm": (0.15, 1.0)}


def _arm(
    spec: Spec,
    noise_on: tuple[str, ...] = (),
    also_tuned: tuple[str, ...] = (),
    *,
    form: type[Scheme] = Inverted,
    ranges: dict[str, tuple[float, float]] | None = None,
    **options: Any,
) -> Arm:
    """An arm with its learning rate tuned, and the rate of its noise in each place."""
    schemes: dict[str, Any] = {f"{place}_dropout": form(Drop(0.5)) for place in noise_on}
    tuned = ("learning_rate", *(f"{place}_drop" for place in noise_on), *also_tuned)
    spec, usual = replace(spec, **schemes), USUAL_RANGES
    if spec.input_dropout or spec.hidden_dropout or "max_norm" in tuned:
        usual = usual | CAREFUL_STEPS
    return Arm(spec, tuned, usual | (ranges or {}), **options)


def _where_and_what() -> dict[str, Arm]:
    """Where the noise goes, what kind it is, and what else a practitioner would try."""
    return {
        "plain": _arm(USUAL, curve=True),
        "dropout": _arm(USUAL, BOTH, curve=True),
        "paper's rates": _arm(replace(USUAL, **PAPER_DROPOUT), measures=(measures.averaging,)),
        "inputs only": _arm(USUAL, ("input",)),
        "hidden only": _arm(USUAL, ("hidden",)),
        "Gaussian": _arm(USUAL, BOTH, form=Gaussian),
        "Gaussian, inputs only": _arm(USUAL, ("input",), form=Gaussian),
        "additive, inputs only": _arm(
            USUAL, ("input",), form=Additive, ranges={"input_drop": (0.01, 0.4)}
        ),
        "reused seed": _arm(USUAL, BOTH, form=Reseeded),
        "early stopping": _arm(replace(USUAL, early_stopping=True)),
        "weight decay": _arm(USUAL, (), ("weight_decay",)),
        "max-norm": _arm(USUAL, (), ("max_norm",)),
        "shifts": _arm(USUAL, (), ("shift",)),
        "dropout + weight decay": _arm(USUAL, BOTH, ("weight_decay",)),
        "dropout + max-norm": _arm(USUAL, BOTH, ("max_norm",)),
        "dropout + shifts": _arm(USUAL, BOTH, ("shift",)),
    }


def _large_steps() -> dict[str, Arm]:
    """Searches alone, for the paper's advice that max-norm allows a high learning rate."""
    alone = {"learning_rate": (0.08, 0.8), "max_norm": (0.4, 2.0)}
    noisy = {"learning_rate": (0.04, 0.4), "max_norm": (0.7, 3.0)}
    return {
        "max-norm, large steps": _arm(USUAL, (), ("max_norm",), ranges=alone, seeds=0),
        "dropout + max-norm, large steps": _arm(USUAL, BOTH, ("max_norm",), ranges=noisy, seeds=0),
    }


def _autoencoders() -> dict[str, Arm]:
    plain = AutoencoderSpec(
        hidden=(256,), digits=10_000, epochs=40, full_mnist=True, draw_digits=True
    )
    dropped = replace(plain, hidden_dropout=Inverted(Drop(0.5)))
    looks = (measures.features, measures.pictures)
    return {
        "plain autoencoder": _arm(plain, ranges=SMALLER_STEPS, measures=looks),
        "dropout autoencoder": _arm(dropped, ranges=SMALLER_STEPS, measures=looks),
    }


def _rates() -> dict[str, Arm]:
    """The hidden units' rate, under max-norm. At a rate of zero, "max-norm" is the wide arm."""
    arms = {"narrow, drop 0": _arm(replace(USUAL, hidden=(KEPT_UNITS,) * 2), (), ("max_norm",))}
    for rate in map(Drop, HIDDEN_DROPS):
        wide = replace(USUAL, hidden_dropout=Inverted(rate))
        narrow = replace(wide, hidden=(round(KEPT_UNITS / rate.keep),) * 2)
        ranges = {0.75: SMALLER_STEPS, 0.9: HEAVIEST_NOISE}.get(rate.drop)
        arms[f"wide, drop {rate.drop}"] = _arm(wide, (), ("max_norm",), ranges=ranges)
        arms[f"narrow, drop {rate.drop}"] = _arm(narrow, (), ("max_norm",), ranges=ranges)
    arms["wide, drop 0.9, no max-norm"] = _arm(
        arms["wide, drop 0.9"].spec, ranges={"learning_rate": (0.003, 0.1)}
    )
    return arms


def _sizes_and_shapes() -> dict[str, Arm]:
    """Dropout against none with other amounts of data, of repetition and of network."""
    arms = {}

    def add(setting: str, spec: Spec, *, with_papers_rates: bool = False, **options: Any) -> None:
        arms[f"plain, {setting}"] = _arm(spec, **options)
        arms[f"dropout, {setting}"] = _arm(spec, BOTH, **options)
        if with_papers_rates:
            arms[f"paper's rates, {setting}"] = _arm(replace(spec, **PAPER_DROPOUT), **options)

    for digits in SMALL_SIZES:
        small = replace(USUAL, digits=digits, epochs=SMALL_UPDATES * USUAL.batch_size // digits)
        add(f"{digits} digits", small, with_papers_rates=True, ranges=SMALLER_STEPS)
    everything = replace(USUAL, digits=FULL_SET, epochs=40)
    add(
        "60000 digits",
        everything,
        with_papers_rates=True,
        ranges=LIGHTER_DROPS,
        while_tuning={"digits": FULL_POOL},
    )
    for digits, epochs in [(10_000, 1), (10_000, 5), (FULL_POOL, 1), (FULL_POOL, 20)]:
        add(
            f"{digits} digits x {epochs}",
            replace(USUAL, digits=digits, epochs=epochs),
            ranges=LIGHTER_DROPS,
        )
    for hidden in OTHER_SHAPES:
        add(f"{len(hidden)} x {hidden[0]}", replace(USUAL, hidden=hidden), curve=True)
    return arms


def _table_10() -> dict[str, Arm]:
    """The paper's rates, and a search of the same size for all three methods."""
    control = Spec(
        hidden=(1024, 1024), digits=FULL_SET, epochs=166, batch_size=200, full_mnist=True
    )
    gaussian = {place: Gaussian(scheme.rate) for place, scheme in PAPER_DROPOUT.items()}
    noises: dict[str, dict[str, Any]] = {
        "dropout+max-norm": PAPER_DROPOUT,
        "gaussian+max-norm": gaussian,
        "max-norm": {},
    }
    without_noise = {"learning_rate": (0.07, 0.3), "max_norm": (0.4, 1.0)}
    with_noise = {"learning_rate": (0.045, 0.2), "max_norm": (0.65, 1.6)}
    return {
        name: Arm(
            replace(control, **noise),
            tuned=("learning_rate", "max_norm"),
            ranges=with_noise if noise else without_noise,
            while_tuning={"digits": FULL_POOL, "epochs": 50},
            seeds=4,
            curve=True,
        )
        for name, noise in noises.items()
    }


def _three_layers() -> dict[str, Arm]:
    full = Spec(hidden=(1024,) * 3, full_mnist=True, digits=FULL_SET, batch_size=200)
    specs = {
        "dropout+max-norm": replace(full, epochs=166, max_norm=1.0, **PAPER_DROPOUT),
        "none": replace(full, epochs=40, learning_rate=0.15),
    }
    return {name: Arm(spec, tuned=(), seeds=3, curve=True) for name, spec in specs.items()}


STUDIES = Study(
    record="studies",
    tuning="studies-tuning",
    trials=16,
    arms=_where_and_what() | _large_steps() | _autoencoders() | _rates() | _sizes_and_shapes(),
)
"""The paper's studies with their controls, most of them on a sixth of the training digits.

>>> from dropout_ref.experiments.designs import STUDIES
>>> STUDIES.arms["dropout"].tuned
('learning_rate', 'input_drop', 'hidden_drop')
"""

TABLE_10 = Study(record="table-10", tuning="paper-tuning", trials=8, arms=_table_10())
"""The paper's Table 10 at full size, with max-norm alone as the control.

>>> from dropout_ref.experiments.designs import TABLE_10
>>> list(TABLE_10.arms)
['dropout+max-norm', 'gaussian+max-norm', 'max-norm']
"""

PAPER = Study(record="paper", tuning="three-layers-tuning", trials=0, arms=_three_layers())
"""The paper's three-layer network at full size.

>>> from dropout_ref.experiments.designs import PAPER
>>> PAPER.results("dropout+max-norm").shape
(3,)
"""
