"""The four working figures, from file://.

Each test rebuilds its page's example with the package, and never reads the inlined numbers.
"""

import gzip
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from dropout_ref import Drop, Inverted, ensemble, exact, linear, uncertainty
from dropout_ref.activations import IDENTITY, RELU
from dropout_ref.datasets import mnist_sample, two_moons
from dropout_ref.mlp import Layer, Network
from dropout_ref.outputs import Regression
from dropout_ref.training import Recipe, error_rate, train

FRONT, RIDGE, DIGIT = "index.html", "theory/penalty.html", "practice/monte-carlo.html"
BOUNDARY = "ten-minutes.html"
FIGURES = {
    FRONT: "#index-average",
    RIDGE: "#penalty-contours",
    DIGIT: "#monte-carlo-votes",
    BOUNDARY: "#ten-minutes-boundary",
}
SHOWN = 0.0051  # readouts have two decimals


def part(page, name):
    return page.locator(f'.widget [data-part="{name}"]')


def read(page, name):
    return float(part(page, name).inner_text().replace("−", "-").rstrip("%°"))


def front_network(activation):
    scheme = Inverted(Drop(0.25))
    hidden = Layer([[-2, 1, 2, 1], [1, -2, -1, 1], [1, 2, -1, -2]], np.zeros(4), scheme)
    return Network([hidden, Layer(np.ones((4, 1)), [0], scheme)], activation, Regression())


@pytest.mark.parametrize(("name", "activation"), [("linear", IDENTITY), ("ReLU", RELU)])
def test_each_mask_drawn_gives_its_sub_networks_output(page, html, name, activation):
    network, x = front_network(activation), [[1, 1, 1]]
    page.goto((html / FRONT).as_uri())
    page.get_by_label(name, exact=True).check()
    assert read(page, "single") == pytest.approx(network.predict(x).item(), abs=SHOWN)
    assert read(page, "mean") == pytest.approx(
        ensemble.arithmetic_mean(network, x).item(), abs=SHOWN
    )
    page.get_by_role("button", name="Clear").press("Enter")
    outputs = []
    for _ in range(8):
        page.get_by_role("button", name="Draw a mask").press("Space")
        units = part(page, "network").locator("circle")
        *mask, _ = units.evaluate_all("units => units.map(unit => unit.matches('.solid'))")
        outputs.append(ensemble.sub_network_scores(network, x, [mask]).item())
        assert read(page, "average") == pytest.approx(np.mean(outputs), abs=SHOWN)
    expect(part(page, "count")).to_have_text("8 masks")


def test_masks_are_drawn_by_their_chances(page, html):
    network, x, draws = front_network(RELU), [[1, 1, 1]], 2000
    # Evenly spaced "draws" visit each mask as often as its chance says, to within one.
    page.goto((html / FRONT).as_uri())
    page.evaluate("n => { let i = 0; Math.random = () => ((i++ % n) + 0.5) / n; }", draws)
    page.get_by_label("ReLU", exact=True).check()
    page.get_by_role("button", name="Clear").click()
    for _ in range(draws // 100):
        page.get_by_role("button", name="Draw 100").press("Enter")
    plain_average = ensemble.sub_network_scores(network, x, exact.all_masks(7)).mean()
    mean = ensemble.arithmetic_mean(network, x).item()
    assert abs(read(page, "average") - mean) < 0.03 < abs(plain_average - mean) / 10


@pytest.mark.parametrize(("key", "drop"), [("Home", 0), ("ArrowRight", 0.31), ("End", 0.99)])
def test_the_ridge_figure_shows_the_solutions_and_their_contours(page, html, key, drop):
    rng = np.random.default_rng(0)
    x = rng.multivariate_normal([0, 0], [[1, 1.5], [1.5, 4]], size=200)
    y = x @ [3, 0.2] + rng.normal(0, 0.5, size=200)
    x, y, rate = x - x.mean(axis=0), y - y.mean(), Drop(drop)
    strength = rate.odds * np.sum(x**2) / 2
    methods = {
        "dropout": (linear.solve(x, y, rate), lambda w: linear.expected_loss(x, y, w, rate)),
        "decay": (
            linear.solve_weight_decay(x, y, strength),
            lambda w: np.sum((y - x @ w) ** 2) + strength * w @ w,
        ),
    }
    page.goto((html / RIDGE).as_uri())
    page.get_by_role("slider", name="Drop probability").press(key)
    assert read(page, "drop") == drop
    for name, (best, loss) in methods.items():
        shown = [read(page, f"{name}-w1"), read(page, f"{name}-w2")]
        assert shown == pytest.approx(best, abs=SHOWN)
        # Read the second contour off the drawing, by the axes' own tick marks.
        ticks = [part(page, name).locator("text").get_by_text(t, exact=True).first for t in "01"]
        unit = float(ticks[1].get_attribute("x")) - float(ticks[0].get_attribute("x"))
        dot = [float(part(page, name).locator("circle").get_attribute(c)) for c in ("cx", "cy")]
        points = part(page, name).locator("polygon").nth(1).get_attribute("points")
        contour = best + (np.array(points.split(","), float).reshape(-1, 2) - dot) / [unit, -unit]
        np.testing.assert_allclose([loss(w) - loss(best) for w in contour], len(x), rtol=0.01)


@pytest.mark.parametrize(("raised", "drop", "rewound", "epoch"), [(0, 0, 0, 600), (3, 0.4, 5, 100)])
def test_the_boundary_figure_shows_the_networks_errors_and_regions(
    page, html, raised, drop, rewound, epoch
):
    training, test, history = two_moons(100, rng=0), two_moons(2000, rng=1), []
    start = Network.random([2, 48, 48, 48, 2], hidden_dropout=Inverted(Drop(drop)), rng=0)
    train(start, *training, Recipe(600, learning_rate=0.12), rng=0, report=history.append)
    network = history[epoch - 1].network
    page.goto((html / BOUNDARY).as_uri())
    for _ in range(raised):
        page.get_by_role("slider", name="Drop probability").press("ArrowRight")
    for _ in range(rewound):
        page.get_by_role("slider", name="Epochs").press("ArrowLeft")
    assert (read(page, "rate-value"), read(page, "epoch-value")) == (drop, epoch)
    assert read(page, "training") == error_rate(network, *training)
    assert read(page, "test") == pytest.approx(error_rate(network, *test), abs=0.051)

    inside = test[0][np.all(np.abs(test[0]) < [4, 3], axis=1)]
    pixels = 40 * (inside * [1, -1] + [4, 3])
    for kind, colour in enumerate(["blue", "orange"]):
        painted = part(page, "map").locator(f".{colour}.wash")
        covered = painted.evaluate(
            "(path, points) => points.map(([x, y]) => path.isPointInFill(new DOMPoint(x, y)))",
            pixels.tolist(),
        )
        # The outline is traced on a grid, so points that all but touch it may differ.
        assert np.mean(covered == (network.infer(inside).argmax(axis=1) == kind)) > 0.98


@pytest.fixture(scope="module")
def classifier():
    network = Network.random([784, 128, 128, 10], hidden_dropout=Inverted(Drop(0.3)), rng=0)
    return train(network, *mnist_sample().train, Recipe(epochs=6), rng=0)


@pytest.mark.parametrize(("label", "angle"), [(6, 0), (1, 90), (7, 30)])
def test_the_digit_figure_shows_the_rotated_digit_and_its_votes(
    page, html, classifier, label, angle
):
    images, labels = mnist_sample().test
    image = uncertainty.rotate_digits(images[labels == label][0], angle)
    copies = np.tile(image, (4000, 1))
    predictions = next(ensemble.sample_predictions(classifier, copies, 1, rng=1))[:, None]
    page.goto((html / DIGIT).as_uri())
    page.get_by_role("radio", name=str(label)).check()
    for _ in range(angle // 15):
        page.get_by_role("slider", name="Angle").press("ArrowRight")
    assert read(page, "degrees") == angle

    pixels = part(page, "image").evaluate(
        "canvas => [...canvas.getContext('2d').getImageData(0, 0, 28, 28).data]"
    )
    np.testing.assert_allclose(pixels[3::4], 255 * image, atol=0.51)
    votes = np.zeros(10)
    spoken = part(page, "votes").get_attribute("aria-label")
    for count, digit in re.findall(r"(\d+) for (\d)", spoken):
        votes[int(digit)] = count
    assert votes.sum() == 100
    # The page took a hundred samples of its own, so allow for their sampling error.
    np.testing.assert_allclose(votes, uncertainty.votes(predictions)[0] / 40, atol=20)
    mean = predictions.mean(axis=0)[0]
    assert mean[int(read(page, "prediction"))] > mean.max() - 0.1
    assert read(page, "confidence") == pytest.approx(100 * mean.max(), abs=10)
    assert read(page, "information") == pytest.approx(
        uncertainty.disagreement(predictions).item(), abs=0.15
    )


@pytest.mark.parametrize("path", FIGURES)
def test_a_tap_works_on_a_phone(browser, html, path):
    with browser.new_context(has_touch=True, viewport={"width": 375, "height": 700}) as context:
        page = context.new_page()
        page.goto((html / path).as_uri())
        before = page.locator(".widget").inner_text()
        page.locator(".widget :is(button, [type=range])").first.tap()
        assert page.locator(".widget").inner_text() != before
        assert page.locator(".widget").evaluate("box => box.scrollWidth <= box.clientWidth")


@pytest.mark.parametrize(("path", "figure"), FIGURES.items())
def test_the_image_stands_in_for_print_and_without_scripts(page, browser, html, path, figure):
    page.goto((html / path).as_uri())
    expect(page.locator(f"{figure} .widget")).to_be_visible()
    expect(page.locator(f"{figure} img")).to_be_hidden()
    page.emulate_media(media="print")
    expect(page.locator(f"{figure} .widget")).to_be_hidden()
    expect(page.locator(f"{figure} img")).to_be_visible()
    with browser.new_context(java_script_enabled=False) as context:
        plain = context.new_page()
        plain.goto((html / path).as_uri())
        expect(plain.locator(f"{figure} img")).to_be_visible()


def test_only_these_pages_load_the_scripts_and_their_data_is_small(html):
    pages = {path.relative_to(html).as_posix(): path.read_bytes() for path in html.rglob("*.html")}
    assert {path for path, text in pages.items() if b"figures/shared.js" in text} == set(FIGURES)
    assert max(len(gzip.compress(pages[path])) for path in FIGURES) < 60_000
