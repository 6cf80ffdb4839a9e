"""Keep a list of the book's figures, so that a page can show one again and a reader can have all.

``{book-figure} label`` shows the figure that has this label. The archive of all the figures is
written beside the lecture's page.
"""

import re
import textwrap
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from book import is_outline
from book.faults import report_at
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxDirective

PAGE, ARCHIVE = "exercises/lecture", "dropout-figures.zip"
USES_MNIST = re.compile(r"mnist|digits|dropout_ref\.experiments", re.IGNORECASE)
MNIST = "MNIST digits by Yann LeCun and Corinna Cortes, CC BY-SA 3.0"
README = """\
The figures of "{book}", by {author}

Each is under the MIT licence (see LICENSE.txt), unless the list below says CC BY-SA 3.0.
Those show MNIST digits, or pictures made from them. If you pass one on, keep its credit to Yann
LeCun and Corinna Cortes, and share it under the same licence:
https://creativecommons.org/licenses/by-sa/3.0/

The backgrounds are transparent and the text is dark, so put them on a light ground.
"""


class Figure(NamedTuple):
    page: str
    alt: str
    files: dict[str, str]  # by suffix, from the source folder; none if its page was not run
    shows_mnist: bool


def figures(env: BuildEnvironment) -> dict[str, Figure]:
    """By label. Each page's entry is in its metadata, which Sphinx keeps or drops with the page."""
    pages = (env.metadata[page].get("figures", {}) for page in sorted(env.found_docs))
    return {label: figure for page in pages for label, figure in page.items()}


def note_figures(app: Sphinx, doctree: nodes.document) -> None:
    """A figure counts as showing MNIST if it holds pixels, on a page whose code has that data."""
    env = app.env
    found: dict[str, Figure] = {}
    cells = env.current_document["book_run"].code_cells
    has_mnist = any(USES_MNIST.search(cell.source) for cell in cells)
    for node in doctree.findall(nodes.figure):
        images = [] if is_outline(env) else list(node.findall(nodes.image))
        files = {Path(image["uri"]).suffix: image["uri"] for image in images}
        svg = (app.srcdir / files[".svg"]).read_bytes() if has_mnist and ".svg" in files else b""
        alt = images[0].get("alt", "") if images else ""
        found |= dict.fromkeys(node["names"], Figure(env.docname, alt, files, b"<image" in svg))
    env.metadata[env.docname]["figures"] = found


class BookFigure(SphinxDirective):
    """Leaves room for the image, since its page may not have run yet, and links to the original."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        (label,) = self.arguments
        link = addnodes.pending_xref(
            "",
            nodes.inline(),
            refdomain="std",
            reftype="numref",
            reftarget=label,
            refexplicit=False,
        )
        credit = nodes.paragraph("", "", link, classes=["book-figure-credit"])
        frame = nodes.container("", credit, classes=["book-figure"], label=label)
        self.set_source_info(frame)
        return [frame]


def fill_in(app: Sphinx, doctree: nodes.document, page: str) -> None:
    frames = [n for n in doctree.findall(nodes.container) if "book-figure" in n["classes"]]
    known = figures(app.env) if frames else {}
    for frame in frames:
        if (figure := known.get(frame["label"])) is None:
            report_at(f"no figure has the label {frame['label']!r}", frame, frame["label"])
            continue
        credit = next(frame.findall(nodes.paragraph))
        credit += nodes.Text(f" of the book. {MNIST}" if figure.shows_mnist else " of the book")
        if uri := figure.files.get(".svg"):
            image = nodes.image(uri=uri, candidates={"*": uri}, alt=figure.alt)
            image["classes"] = ["no-invert"] if figure.shows_mnist else []
            frame.insert(0, image)
        else:
            credit += nodes.Text(f". To see it, build {figure.page} too.")


def write_archive(app: Sphinx, page: str, *_: Any) -> None:
    if page != PAGE:
        return
    env, entries = app.env, {}
    path = (app.outdir / page).with_name(ARCHIVE)
    path.parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for label, figure in figures(env).items():
            (number,) = env.toc_fignumbers[figure.page]["figure"][label]
            name = f"figure-{number:02}-{label.removesuffix('-figure')}"
            for suffix, file in figure.files.items():
                archive.write(app.srcdir / file, name + suffix)
                entries[name] = describe(name, figure, env.titles[figure.page].astext())
        opening = README.format(book=app.config.project, author=app.config.author)
        archive.writestr("README.txt", "\n".join([opening, *sorted(entries.values())]))
        archive.write(Path(__file__).parents[3] / "LICENSE", "LICENSE.txt")


def describe(name: str, figure: Figure, chapter: str) -> str:
    lines = f'From "{chapter}". {figure.alt}', f"Licence: {MNIST if figure.shows_mnist else 'MIT'}"
    text = "\n".join(textwrap.fill(line, 92) for line in lines)
    return f"{name}\n{textwrap.indent(text, '    ')}\n"


def setup(app: Sphinx) -> None:
    app.add_directive("book-figure", BookFigure)
    app.connect("doctree-read", note_figures, priority=900)  # the images have their paths by then
    app.connect("doctree-resolved", fill_in)
    app.connect("html-page-context", write_archive)
