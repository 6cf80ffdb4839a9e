"""What a reader can take away: the PDF, the notebooks, the slides and the figures.

``python -m publish`` builds it all. As an extension, this shapes the LaTeX, and adds the chapters'
notebooks and links to an HTML build that has the tag ``site``. Every HTML build has the lab, the
slides and the figures.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sphinx.application import Sphinx

PDF = "dropout-book.pdf"


def setup(app: Sphinx) -> None:
    for part in ("downloads", "layout", "lab", "gallery", "slides"):
        app.setup_extension(f"publish.{part}")
