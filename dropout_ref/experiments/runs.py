"""One run on MNIST digits: how it is described, trained and judged."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from dropout_ref._types import Array
from dropout_ref.datasets import Digits
from dropout_ref.experiments.controls import shift_images
from dropout_ref.experiments.splits import FULL_POOL, FULL_SET, SAMPLE_POOL, Split, split, unsplit
from dropout_ref.mlp import Network
from dropout_ref.outputs import Binary
from dropout_ref.schemes import Scheme
from dropout_ref.training import Progress, Recipe, train

__all__ = ["AutoencoderSpec", "Spec", "Split", "split"]

PIXELS, CLASSES = 784, 10
CURVE_POINTS = 16  # at most; they are spaced evenly on a logarithmic axis


@dataclass(frozen=True, kw_only=True)
class Spec:
    """Everything about a run of a ReLU classifier but its seed.

    Args:
        hidden: The number of units in each hidden layer.
        digits: How many of the training digits to use.
        epochs: Passes through those digits.
        input_dropout: The scheme applied to the pixels.
        hidden_dropout: The scheme applied to each hidden layer.
        learning_rate: As in :class:`~dropout_ref.training.Recipe`.
        max_norm: Likewise.
        weight_decay: Likewise.
        batch_size: Likewise.
        shift: Move each training image by up to this many pixels, anew in each epoch.
        early_stopping: Return the network of the epoch with the least validation error.
        draw_digits: Let the seed draw the training digits. Otherwise they are the first ones.
        full_mnist: Take the digits from the full set, as :func:`split` describes.
        keep_curves: Has no effect.
        keep_weights: Has no effect.

    Example:
        >>> from dropout_ref.experiments.runs import Spec, split
        >>> spec = Spec(hidden=(32,), digits=500, epochs=10)
        >>> spec.error(spec.fit(seed=0), split().validation) < 25
        True
    """

    hidden: tuple[int, ...] = (256, 256)
    digits: int = 1_000
    epochs: int = 48
    input_dropout: Scheme | None = None
    hidden_dropout: Scheme | None = None
    learning_rate: float = 0.1
    max_norm: float | None = None
    weight_decay: float = 0.0
    batch_size: int = 100
    shift: int = 0
    early_stopping: bool = False
    draw_digits: bool = False
    full_mnist: bool = False
    keep_curves: bool = False
    keep_weights: bool = False

    def __post_init__(self) -> None:
        whole = int | np.integer
        widths = np.atleast_1d(self.hidden).tolist()  # accept a list, or one width
        if not all(isinstance(width, whole) and width > 0 for width in widths):
            raise ValueError(f"hidden must list widths, such as (256, 256), not {self.hidden!r}.")
        object.__setattr__(self, "hidden", tuple(widths))
        pool = FULL_POOL if self.full_mnist else SAMPLE_POOL
        if not (isinstance(self.digits, whole) and (0 < self.digits <= pool or self.uses_all)):
            raise ValueError(
                f"digits must be a whole number from 1 to {pool}, not {self.digits!r}. With "
                f"full_mnist=True it can be up to {FULL_POOL}, or all {FULL_SET}."
            )
        if not (isinstance(self.shift, whole) and self.shift >= 0):
            raise ValueError(f"shift must be a whole number of pixels, not {self.shift!r}.")
        if self.early_stopping and self.uses_all:
            raise ValueError(f"Early stopping needs validation digits. Train on {FULL_POOL}.")
        self.recipe()  # refuses bad settings now, and not in the middle of a study

    @property
    def uses_all(self) -> bool:
        """Whether the run trains on the validation digits too."""
        return self.full_mnist and self.digits == FULL_SET

    def recipe(self) -> Recipe:
        """How the network is trained."""
        return Recipe(
            self.epochs,
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
            max_norm=self.max_norm,
            weight_decay=self.weight_decay,
        )

    def data(self) -> Split:
        """The digits to take the training ones from, and those for validation and testing."""
        return split(full=self.full_mnist)

    def training_digits(self, seed: int | None = None) -> Digits:
        """The digits that the network learns from. With ``draw_digits``, the seed picks them."""
        if self.uses_all:
            return unsplit(full=True).train
        pool = self.data().train
        if not self.draw_digits:
            return pool.take(slice(self.digits))
        if seed is None:
            raise ValueError("This spec draws its digits, so pass the run's seed.")
        order = np.random.default_rng([seed, 1]).permutation(len(pool.labels))
        return pool.take(order[: self.digits])

    def network(self, seed: int) -> Network:
        """The untrained network. One seed gives the same weights whatever the dropout."""
        return Network.random(
            [PIXELS, *self.hidden, CLASSES],
            input_dropout=self.input_dropout,
            hidden_dropout=self.hidden_dropout,
            rng=seed,
        )

    def examples(self, digits: Digits) -> tuple[Array, Array]:
        """The inputs and targets that the network makes of these digits."""
        return digits.images, digits.labels

    def fit(
        self,
        seed: int,
        history: list[Progress] | None = None,
        *,
        report: Callable[[Progress], object] | None = None,
        resume: Progress | None = None,
    ) -> Network:
        """Train the network. ``history`` receives its progress at the epochs of a curve.

        ``report`` and ``resume`` are as in :func:`~dropout_ref.training.train`.
        """
        if resume and self.early_stopping:
            raise ValueError("Early stopping needs every epoch, so leave out resume.")
        curve_epochs = np.geomspace(1, self.epochs, CURVE_POINTS).round()
        best, least_error = None, math.inf

        def after_epoch(progress: Progress) -> None:
            nonlocal best, least_error
            if history is not None and progress.epoch in curve_epochs:
                history.append(progress)
            if self.early_stopping:
                error = self.error(progress.network, self.data().validation)
                if error < least_error:
                    best, least_error = progress.network, error
            if report:
                report(progress)

        is_watched = history is not None or self.early_stopping or report
        last = train(
            self.network(seed),
            *self.examples(self.training_digits(seed)),
            self.recipe(),
            rng=seed,
            report=after_epoch if is_watched else None,  # each report copies the network
            resume=resume,
            augment=partial(shift_images, most=self.shift) if self.shift else None,
        )
        return best or last

    def errors(self, network: Network, seed: int) -> dict[str, float]:
        """A trained network's final errors. Validation is NaN if it trained on those digits."""
        _, validation, test = self.data()
        return {
            "train_error": self.error(network, self.training_digits(seed)),
            "validation_error": math.nan if self.uses_all else self.error(network, validation),
            "test_error": self.error(network, test),
        }

    def error(self, network: Network, digits: Digits) -> float:
        """What tuning minimises: the percentage of digits classified wrongly."""
        x, y = self.examples(digits)
        return self._error(network.infer(x), y)

    def loss_and_error(self, network: Network, digits: Digits) -> tuple[float, float]:
        """The mean loss and the error, from one pass with the masks off."""
        x, y = self.examples(digits)
        scores = network.infer(x)
        return float(network.output.loss(scores, y)), self._error(scores, y)

    def _error(self, scores: Array, y: Array) -> float:
        return 100 * int(np.sum(scores.argmax(axis=1) != y)) / len(y)


@dataclass(frozen=True, kw_only=True)
class AutoencoderSpec(Spec):
    """A run that learns to reconstruct each digit. Its error is the squared error of one image.

    Example:
        >>> from dropout_ref.experiments.runs import AutoencoderSpec, split
        >>> spec = AutoencoderSpec(hidden=(16,), digits=500, epochs=4, learning_rate=0.05)
        >>> trained, untrained = spec.fit(seed=0), spec.network(seed=0)
        >>> spec.error(trained, split().validation) < spec.error(untrained, split().validation)
        True
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.shift:
            raise ValueError("An autoencoder's target would not move with it, so leave out shift.")

    def network(self, seed: int) -> Network:
        """An untrained autoencoder, which draws about the mean image whatever it is shown."""
        network = Network.random(
            [PIXELS, *self.hidden, PIXELS],
            input_dropout=self.input_dropout,
            hidden_dropout=self.hidden_dropout,
            output=Binary(),
            rng=seed,
        )
        for layer in network.layers:
            layer.weights[:] *= 0.1  # or their noise would hide the features that a short run adds
        ink = self._mean_image().clip(0.001, 0.999)
        network.layers[-1].bias[:] = np.log(ink / (1 - ink))
        return network

    def examples(self, digits: Digits) -> tuple[Array, Array]:
        """Images minus the mean image, which keeps units from dying, and the images themselves."""
        return digits.images - self._mean_image(), digits.images

    def _mean_image(self) -> Array:
        return np.asarray(self.data().train.images[: self.digits].mean(axis=0))

    def _error(self, scores: Array, y: Array) -> float:
        return float(np.sum((Binary().predict(scores) - y) ** 2)) / len(y)
