"""Slides are checked as any page is, and borrow the book's figures. One tiny book shows both."""

import shutil
import subprocess
import sys
from base64 import b64decode
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from bs4 import BeautifulSoup

from dropout_ref import check_dropout
from tests.blocks import run_block

DOCS = Path(__file__).parents[2] / "docs"
SETTINGS = """
extensions = extensions[: extensions.index("book") + 1] + ["publish"]
book_package = "tiny"
sys.path.insert(0, str(Path(__file__).parents[1]))
"""
FRONT = "---\nfile_format: mystnb\nkernelspec: {name: python3}\n---\n# A page\n"
FIGURE = """
```{code-cell} python
---
mystnb: {image: {alt: Some %(name)s.}, figure: {name: %(name)s-figure, caption: A caption.}}
---
import matplotlib.pyplot as plt

plt.%(call)s
plt.axis("off")
plt.show()
```
"""
LECTURE = r"""
```{code-cell} python
:tags: [remove-input]
keep = 0.8
```

::::{slide} A title with 77 in it
```{book-figure} ink-figure
```

Right: $\val{1.25 = 1 / keep}$. Wrong: {val}`0.3 = 1 - keep`.

:::{notes}
Wrong: $\val{0.65 = keep**2}$. Typed: 0.99.
:::
::::

::::{slide} Another
```{book-figure} gone-figure
```
::::
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("book")
    line, pixels = "plot([0, 1])", "imshow([[0, 1]])"
    digits = {"line": line, "ink": f"{pixels}  # as if from MNIST"}
    files = {
        "docs/conf.py": (DOCS / "conf.py").read_text(encoding="utf-8") + SETTINGS,
        "docs/index.md": "# Tiny\n\n```{toctree}\none\ntwo\nexercises/lecture\n```\n",
        "docs/one.md": FRONT + "".join(FIGURE % {"name": n, "call": c} for n, c in digits.items()),
        "docs/two.md": FRONT + FIGURE % {"name": "heat", "call": pixels},
        "docs/exercises/lecture.md": FRONT + LECTURE,
        "docs/references.bib": "",
        "tiny/__init__.py": "__all__ = []",
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    shutil.copytree(DOCS / "_static", root / "docs/_static")
    sphinx = f"import sys; sys.path.insert(0, {str(DOCS / '_ext')!r}); import sphinx.__main__"
    command = [sys.executable, "-c", sphinx, "-q", "docs", "html"]
    return root / "html", subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8")


def test_a_wrong_or_typed_number_in_a_slide_or_a_note_fails_the_build(built):
    _, result = built
    faults = ["shows 0.3 but", "shows 0.65 but", "number '77'", "number '0.99'", "'gone-figure'"]
    assert result.returncode
    assert [fault for fault in faults if fault not in result.stderr] == []
    lines = result.stderr.splitlines()
    assert [line for line in lines if not any(fault in line for fault in faults)] == []


def test_a_slide_shows_the_books_own_figure_and_credits_its_digits(built):
    html, _ = built
    deck, chapter = (
        BeautifulSoup((html / name).read_text(encoding="utf-8"), "html.parser")
        for name in ("exercises/dropout-slides.html", "one.html")
    )
    original = html / chapter.select_one("#ink-figure img")["src"]
    assert b64decode(deck.img["src"].partition(",")[2]) == original.read_bytes()
    assert deck.img["alt"] == "Some ink."
    assert "Figure 2 of the book. MNIST digits by Yann LeCun" in deck.section.text
    assert "1.25" in deck.math.text and "Typed" in deck.aside.text


def test_the_archive_names_each_figure_and_its_licence(built):
    with ZipFile(built[0] / "exercises/dropout-figures.zip") as archive:
        names, text = archive.namelist(), archive.read("README.txt").decode()
    stems = ["figure-01-line", "figure-02-ink", "figure-03-heat"]
    assert {f"{stem}.svg" for stem in stems} | {"LICENSE.txt"} <= set(names)
    entries = [entry for entry in text.split("\n\n") if entry.startswith("figure-")]
    assert ["CC BY-SA 3.0" in entry for entry in entries] == [False, True, False]


def test_the_layer_on_the_slide_is_right():
    layer = run_block("lecture-layer", rng=np.random.default_rng(0)).dropout
    report = check_dropout(layer, rate_means="drop")
    assert report.ok and report.scaling == "inverted"
