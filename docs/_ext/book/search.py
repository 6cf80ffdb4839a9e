"""Cut the book into passages for the search: its sections, API entries and glossary entries.

Sphinx's own index knows only whole pages, and its excerpts cannot be fetched from ``file://``.
The scripts in ``_static/search`` rank these passages instead, with Sphinx's stemmer.
"""

import json
import re
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urljoin

from docutils import nodes
from math_core import LatexError, LatexToMathML
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.matching import patmatch

from book import subset

UNREAD_NODES = (nodes.raw, nodes.comment, nodes.image, nodes.math_block, nodes.label)
UNREAD_CLASSES = {"number-legend", "toctree-wrapper", "tag_hide-input", "viewcode-link"}
# In the text, a formula is one private-use character: this code point plus its place in a list.
FIRST_FORMULA = 0xF0000


@dataclass
class Passage:
    address: str
    kind: str  # section, api or term
    title: str
    trail: list[str]  # the titles above it
    aliases: list[str] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    links: set[str] = field(default_factory=set)


def is_unread(node: nodes.Element) -> bool:
    """Besides what is not text, leave out an exercise's hint and solution, and its repeats."""
    is_repeat = "exercise" in node and not node["names"]
    is_answer = "exercise" in node.parent and "exercise-prompt" not in node["classes"]
    has_class = not UNREAD_CLASSES.isdisjoint(node["classes"])
    return isinstance(node, UNREAD_NODES) or has_class or is_repeat or is_answer


class Passages:
    def __init__(self, labels: Set[str]) -> None:
        self.labels = labels
        self.all: list[Passage] = []
        self.holding: dict[str, Passage] = {}  # by the address of anything in it
        self.formulas: dict[str, int] = {}

    def text(self, node: nodes.Node) -> str:
        if isinstance(node, nodes.math):
            tex = re.sub(r"\\class\{[\w-]+\}", "", node.astext())
            return chr(FIRST_FORMULA + self.formulas.setdefault(tex, len(self.formulas)))
        if not isinstance(node, nodes.Element):
            return node.astext().replace("\n", " ")
        if isinstance(node, UNREAD_NODES):
            return ""
        return (" · " if isinstance(node, nodes.row) else "").join(map(self.text, node.children))

    def start(self, node: nodes.Element, page: str, trail: list[str]) -> Passage | None:
        """The passage that starts at this node, if one does."""
        match node:
            case nodes.section(children=[title, *_]):
                # A label outlives a change of heading, so it makes the better address.
                anchor = max(node["ids"], key=lambda anchor: anchor in self.labels)
                return Passage(f"{page}#{anchor}", "section", self.text(title), trail)
            case addnodes.desc(children=[nodes.Element() as head, *_]) if head["ids"]:
                name = head["ids"][0]
                return Passage(f"{page}#{name}", "api", head["fullname"], ["API", head["module"]])
            case nodes.definition_list_item() if isinstance(node.parent.parent, addnodes.glossary):
                terms = [term for term in node if isinstance(term, nodes.term)]
                names = [self.text(name) for name in [*terms, *node.findall(nodes.emphasis)]]
                shown = ", ".join(names[: len(terms)])
                return Passage(f"{page}#{terms[0]['ids'][0]}", "term", shown, trail[-1:], names)
        return None

    def read(self, node: nodes.Element, page: str, passage: Passage | None = None) -> None:
        """Give all that a node holds to the passage that it is in, or to those that start in it."""
        for child in node.children:
            if not isinstance(child, nodes.Element) or is_unread(child):
                continue
            trail = [*passage.trail, passage.title] if passage else []
            if started := self.start(child, page, trail):
                self.all.append(started)
            if owner := started or passage:
                self.holding |= {f"{page}#{name}": owner for name in child["ids"]}
                self.take(child, page, owner)

    def take(self, node: nodes.Element, page: str, passage: Passage) -> None:
        if isinstance(node, nodes.literal_block | nodes.doctest_block):
            passage.code += filter(None, map(str.strip, node.astext().splitlines()))
        elif not isinstance(node, nodes.TextElement | nodes.row):
            self.read(node, page, passage)
        elif not is_heading(node):
            passage.prose.append(self.text(node))
            for link in node.findall(nodes.reference):
                if link.get("internal"):
                    passage.links.add(urljoin(page, link.get("refuri") or f"#{link.get('refid')}"))

    def as_json(self, weights: dict[str, float]) -> str:
        cited: Counter[str] = Counter()
        for passage in self.all:
            for target in (self.holding[link] for link in passage.links if link in self.holding):
                cited[target.address] += 1
                if passage.kind == "term" and target.kind == "section":
                    target.aliases += passage.aliases  # the glossary says "See" that section
        passages = [
            {name: value for name, value in vars(passage).items() if name != "links"}
            | {"cited": cited[passage.address], "weight": weight_of(passage, weights)}
            for passage in self.all
        ]
        index = {"passages": passages, "formulas": list(map(as_mathml, self.formulas))}
        return json.dumps(index, separators=(",", ":"))


def is_heading(node: nodes.Element) -> bool:
    is_title = isinstance(node, nodes.title) and isinstance(node.parent, nodes.section)
    is_term = isinstance(node, nodes.term) and node.next_node(addnodes.index) is not None
    labels = (addnodes.desc_signature, nodes.field_name, nodes.rubric)
    return is_title or is_term or isinstance(node, labels)


def weight_of(passage: Passage, weights: dict[str, float]) -> float:
    page = passage.address.partition(".html")[0]
    return next((weights[pattern] for pattern in weights if patmatch(page, pattern)), 1)


def as_mathml(tex: str) -> str:
    try:
        return LatexToMathML().convert_with_local_state(tex, displaystyle=False)
    except LatexError:  # MathJax knows more macros, and an excerpt can do without the formula
        return "…"


class Html(subset.Html):
    """Sphinx still writes the search page and the stemmer. The index is ours."""

    def load_indexer(self, docnames: Set[str]) -> None:
        """Start empty, since a build of the whole book always writes every page."""
        self.passages = Passages(self.env.domains.standard_domain.anonlabels.keys())

    def index_page(self, pagename: str, doctree: nodes.document, title: str) -> None:
        if not self.config.book_pages:
            self.passages.read(doctree, self.get_target_uri(pagename))

    def dump_search_index(self) -> None:
        script = f"window.searchIndex = {self.passages.as_json(self.config.search_weights)};"
        (self.outdir / self.searchindex_filename).write_text(script, encoding="utf-8")


def setup(app: Sphinx) -> None:
    app.add_builder(Html, override=True)
    app.add_config_value("search_weights", {}, "html")
    app.config.templates_path.append(str(Path(__file__).parent / "templates"))
