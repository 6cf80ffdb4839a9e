"""Under a page's title, say how to get what its code needs. The site adds its downloads there."""

# mypy: disable-error-code="no-untyped-call"

import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from playground import RUNTIME, is_site
from sphinx.application import Sphinx

from publish import PDF, notebooks

WHEEL = f"{RUNTIME}dropout_ref-{version('dropout-ref')}-py3-none-any.whl"
INSTALL = "install"  # the page that says how
USE = re.compile(r"(import|from) dropout_ref|\$ dropout-ref")


def keep_cells(app: Sphinx, doctree: nodes.document) -> None:
    """Store the cells that have just run with their page, so that the two go stale together."""
    doctree["code_cells"] = notebooks.code_cells(app.env.current_document["book_run"].notebook)


def write_notebook(app: Sphinx, page: str, body: str, doctree: nodes.document) -> None:
    shown = [n["cell_index"] for n in doctree.findall(nodes.container) if "cell_index" in n]
    site = app.config.html_baseurl
    notebook = notebooks.assemble(
        body,
        doctree["code_cells"],
        shown,
        url=site and site + app.builder.get_target_uri(page),
        wheel=site + WHEEL if site else Path(WHEEL).name,
    )
    path = app.outdir / f"{page}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)


def needs_package(doctree: nodes.document) -> bool:
    """Say whether any code that the page shows imports the package or runs its command."""
    return any(USE.search(block.astext()) for block in doctree.findall(nodes.FixedTextElement))


def downloads(app: Sphinx, page: str, context: dict[str, Any], doctree: nodes.document) -> str:
    files = {PDF: "the book as a PDF"}
    if any(map(notebooks.is_shown, doctree.get("code_cells", {}).values())):
        write_notebook(app, page, context["body"], doctree)
        files = {f"{page}.ipynb": "this chapter as a notebook", WHEEL: "its package", **files}
    elif needs_package(doctree):
        files = {WHEEL: "the package", **files}
    return "Download " + " · ".join(
        f'<a href="{context["pathto"](file, True)}" download>{text}</a>'
        for file, text in files.items()
    )


def add_downloads(app: Sphinx, page: str, _: str, context: dict[str, Any], doctree: Any) -> None:
    if doctree is None:
        return
    lines = [downloads(app, page, context, doctree)] if is_site(app) else []
    if needs_package(doctree) and page != INSTALL:
        link = f'<a href="{context["pathto"](INSTALL)}">how to install it</a>'
        lines.append(f"This page uses the book&rsquo;s package: {link}")
    if lines:
        paragraph = f'</h1>\n<p class="downloads">{"<br>".join(lines)}</p>'
        context["body"] = context["body"].replace("</h1>", paragraph, 1)
        app.add_css_file("downloads.css", priority=950)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", keep_cells)
    app.connect("html-page-context", add_downloads)
