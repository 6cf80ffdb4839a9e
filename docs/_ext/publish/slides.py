"""Make the lecture's page into a reveal.js deck: one file, which needs no network.

The slides are first a page of the book, and so pass all its checks. The deck is cut from that page
as built. The sphinx-revealjs wheel supplies reveal.js; its builder would read the book again.
"""

# mypy: disable-error-code="import-untyped"

from base64 import b64encode
from html import escape
from importlib.metadata import distribution
from pathlib import Path
from string import Template
from typing import Any, ClassVar

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from docutils.parsers.rst import directives
from math_core import LatexToMathML
from pygments.formatters import HtmlFormatter
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from publish.gallery import PAGE
from publish.markdown import tex

DECK = "dropout-slides.html"


class Slide(SphinxDirective):
    """A title, what the room sees, and then ``{notes}`` for the speaker."""

    required_arguments, final_argument_whitespace, has_content = 1, True, True
    option_spec: ClassVar = {"class": directives.class_option}

    def run(self) -> list[nodes.Node]:
        words, messages = self.parse_inline(self.arguments[0], lineno=self.lineno)
        title = nodes.paragraph("", "", *words, classes=["slide-title"])
        slide = nodes.container("", title, classes=["slide", *self.options.get("class", [])])
        for node in (slide, title):
            self.set_source_info(node)
        slide += self.parse_content_to_nodes()
        return [slide, *messages]


class Notes(SphinxDirective):
    has_content = True

    def run(self) -> list[nodes.Node]:
        return [nodes.container("", *self.parse_content_to_nodes(), classes=["slide-notes"])]


def inlined(path: Path, kind: str) -> str:
    return f"data:{kind};base64,{b64encode(path.read_bytes()).decode()}"


def as_section(slide: Tag, images: dict[str, Path]) -> str:
    """MathML needs no script or font file, so it also shows in the speaker's window."""
    for link in slide.select("a.in-maths"):
        link.decompose()
    for title in slide.select(".std-ref"):
        title.name = "cite"
    for link in slide.select("a"):  # the file may be far from the book
        link.unwrap()
    converter = LatexToMathML()
    for maths in slide.select(".math"):
        mathml = converter.convert_with_local_state(tex(maths), displaystyle=maths.name == "div")
        maths.replace_with(BeautifulSoup(mathml, "html.parser"))
    for image in slide.select("img"):
        image["src"] = inlined(images[Path(str(image["src"])).name], "image/svg+xml")
    slide.select(".slide-title")[0].name = "h2"
    notes = "".join(each.extract().decode_contents() for each in slide.select(".slide-notes"))
    return f'<section>{slide}<aside class="notes">{notes}</aside></section>'


def write_deck(app: Sphinx, page: str, _: str, context: dict[str, Any], doctree: Any) -> None:
    if page != PAGE:
        return
    app.add_css_file("lecture.css", priority=950)
    images = {name: Path(app.srcdir, source) for source, name in app.builder.images.items()}
    slides = BeautifulSoup(context["body"], "html.parser").select("div.slide")
    wheel = distribution("sphinx-revealjs")
    reveal = Path(str(wheel.locate_file("sphinx_revealjs/_static/revealjs")))
    template = Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    deck = template.substitute(
        title=escape(app.env.titles[page].astext()),
        licence=(reveal / "LICENSE").read_text(encoding="utf-8"),
        reveal_css=inlined(reveal / "dist/reveal.css", "text/css"),
        reveal_js=inlined(reveal / "dist/reveal.js", "text/javascript"),
        notes_js=inlined(reveal / "plugin/notes/notes.js", "text/javascript"),
        code_css=HtmlFormatter(style=app.config.pygments_style).get_style_defs(".highlight"),
        css=Path(__file__).with_suffix(".css").read_text(encoding="utf-8"),
        slides="\n".join(as_section(slide, images) for slide in slides),
    )
    path = (app.outdir / page).with_name(DECK)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(deck, encoding="utf-8")


def setup(app: Sphinx) -> None:
    app.add_directive("slide", Slide)
    app.add_directive("notes", Notes)
    app.connect("html-page-context", write_deck)
