"""What only the published site has: the PDF, the notebooks and the links to them.

``python -m publish`` builds it all. As an extension, this shapes the LaTeX, and adds the
notebooks and links to an HTML build that has the tag ``site``.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sphinx.application import Sphinx

PDF = "dropout-book.pdf"


def setup(app: Sphinx) -> None:
    for part in ("downloads", "layout", "lab"):
        app.setup_extension(f"publish.{part}")
