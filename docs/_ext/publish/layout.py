"""Rearrange the pages for paper. ``dropoutbook.sty`` defines the commands used here."""

from typing import Any

from docutils import nodes
from playground import PAGE as PLAYGROUND
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.texescape import escape

from publish.gallery import PAGE as LECTURE
from publish.tables import fit_table, set_off_headings

FORMULAS = "exercises/formulas"
FIGURE_SCALE = 84  # per cent, which brings a figure's labels to the size of its caption


def latex(code: str) -> nodes.raw:
    return nodes.raw("", code, format="latex")


def having(name: str, tree: nodes.Element) -> list[nodes.Element]:
    """The nodes of a class."""
    return [node for node in tree.findall(nodes.Element) if name in node["classes"]]


def detach(node: nodes.Element) -> nodes.Element:
    node.parent.remove(node)
    return node


def page_of(node: nodes.Element) -> str:
    while "docname" not in node:
        node = node.parent
    return str(node["docname"])


def is_running_text(paragraph: nodes.paragraph) -> bool:
    """A footnote would be lost from a box or a table."""
    return isinstance(paragraph.parent, nodes.section)


class DropScreenMatter(SphinxPostTransform):
    """Leave out the playground, the slides, the figures' data and the code that is folded."""

    formats = ("latex",)
    default_priority = 1  # before anything looks for a way to print them

    def run(self, **kwargs: Any) -> None:
        pages = list(self.document.findall(addnodes.start_of_file))
        unwanted: list[nodes.Element] = [page for page in pages if page["docname"] == PLAYGROUND]
        unwanted += having("tag_widget", self.document)
        for page in pages:
            if page["docname"] == LECTURE:
                unwanted += [*having("slide", page), *having("number-legend", page)]
        for cell in having("tag_hide-input", self.document):
            unwanted += having("cell_input", cell)
        for sign in self.document.findall(nodes.abbreviation):
            if isinstance(sign.parent, addnodes.desc_sig_operator):
                del sign["explanation"]  # a tooltip on the * in a signature
        for node in unwanted:
            detach(node)


class Layout(SphinxPostTransform):
    """Works on the whole book, which the LaTeX builder has joined into one tree."""

    formats = ("latex",)
    default_priority = 700  # references are resolved, and citations not yet moved

    def run(self, **kwargs: Any) -> None:
        for page in self.document.findall(addnodes.start_of_file):
            page[:] = page.children  # Sphinx leaves them pointing at their old parent
        self.set_legends()
        self.make_parts()
        self.lift_subpages()
        self.gather_solutions()
        self.set_theorems()
        self.set_bibliography()
        self.set_cards()
        self.set_formula_sheet()
        self.set_fields()
        for image in self.document.findall(nodes.image):
            image["scale"] = FIGURE_SCALE
        for table in self.document.findall(nodes.table):
            fit_table(table)
            set_off_headings(table)
        for node in self.document.findall(nodes.TextElement):
            if "marked_tex" in node:
                node[:] = [nodes.Text(node["marked_tex"])]

    def make_parts(self) -> None:
        """The front page becomes a preface, and each of its tables of contents a part."""
        book = next(self.document.findall(nodes.section))
        contents = self.env.get_doctree(self.config.root_doc).findall(addnodes.toctree)
        lists = [n for n in having("toctree-wrapper", book) if page_of(n) == self.config.root_doc]
        parts: list[nodes.Node] = []
        for toctree, chapters in zip(contents, lists, strict=True):
            if toctree["caption"]:
                parts.append(latex(rf"\part{{{escape(toctree['caption'], 'xelatex')}}}"))
            parts += detach(chapters).children
        title, *front = book.children
        preface = nodes.section("", nodes.title(text="Preface"), *front)
        book[:] = [title, latex(r"\frontmatter"), preface, latex(r"\mainmatter"), *parts]

    def lift_subpages(self) -> None:
        """A page's subpages become its own sections, not parts of the section that lists them."""
        for subpages in having("toctree-wrapper", self.document):
            section = subpages.parent
            while isinstance(section.parent, nodes.section):
                section = section.parent
            section.append(detach(subpages))

    def gather_solutions(self) -> None:
        """Paper cannot fold, so hints and solutions move to a chapter after the exercises."""
        exercises = [n for n in self.document.findall(nodes.section) if "exercise" in n]
        answers: dict[str, nodes.Element] = {}
        for exercise in exercises:
            number = exercise["exercise"]
            blocks = [child for child in exercise if isinstance(child, nodes.container)]
            folds = [detach(n) for n in blocks if n.get("design_component") == "dropdown"]
            # A repeat may add to the solution. Its labels belong to the page that it was on.
            extras = [
                addnodes.start_of_file("", detach(extra), docname=page_of(exercise))
                for fold in folds
                for extra in having("exercise-extra", fold)
            ]
            if number not in answers:
                label = latex(rf"\phantomsection\label{{solution:{number}}}\nopagebreak")
                answers[number] = nodes.section("", exercise[0].deepcopy(), label, *folds)
            answers[number] += extras
            exercise += latex(rf"\seesolution{{solution:{number}}}")
        if originals := [exercise for exercise in exercises if exercise["names"]]:
            chapter = nodes.section("", nodes.title(text="Hints and solutions"))
            chapter += latex(r"\solutionstrue")
            chapter += [
                answers[n] for n in sorted(answers, key=lambda n: [*map(int, n.split("."))])
            ]
            chapter += latex(r"\solutionsfalse")
            last: nodes.Element = originals[-1]
            while not isinstance(last.parent.parent, nodes.document):
                last = last.parent
            last.parent.insert(last.parent.index(last) + 1, chapter)

    def set_theorems(self) -> None:
        """They keep the numbers that they have on the site."""
        for node in [n for n in self.document.findall(nodes.Element) if "realtype" in n]:
            page, label = page_of(node), node["label"]
            numbers = self.env.toc_fignumbers.get(page, {}).get(node.get("countertype"), {})
            name = " ".join([node["realtype"].title(), *map(str, numbers.get(label, ()))])
            title, *body = node.children
            opening = latex(rf"\begin{{statement}}{{{page}:{label}}}{{{name}}}{{")
            closing = latex(r"\end{statement}")
            node.parent.replace(node, [opening, *title.children, latex("}"), *body, closing])

    def set_cards(self) -> None:
        """On screen a whole card is a link. Here its title is."""
        for card in having("sd-card-hover", self.document):
            (title,), (link,) = having("sd-card-title", card), having("sd-stretched-link", card)
            detach(link)[:] = [nodes.Text(title.astext())]
            title[:] = [nodes.paragraph("", "", link)]

    def set_formula_sheet(self) -> None:
        for page in self.document.findall(addnodes.start_of_file):
            if page["docname"] == FORMULAS:
                sheet = next(page.findall(nodes.section))
                sheet.insert(1, latex(r"\begin{formulasheet}"))
                sheet += latex(r"\end{formulasheet}")

    def set_legends(self) -> None:
        """A legend goes to the foot of its chapter's first page, where it can never be alone."""
        for legend in having("number-legend", self.document):
            chapter = legend.parent
            note: list[nodes.Node] = [latex(r"\numberlegend{")]
            for line in detach(legend).findall(nodes.paragraph):
                note += [*line.children, latex(r"\par ")]
            note[-1] = latex("}")
            lines = (line for line in chapter.findall(nodes.paragraph) if is_running_text(line))
            next(lines, chapter).extend(note)

    def set_fields(self) -> None:
        """In the API, names and types with no description share one line with their heading."""
        for fields in list(self.document.findall(nodes.field_list)):
            lines: list[nodes.Node] = []
            for name, body in (field.children for field in fields.findall(nodes.field)):
                line = nodes.paragraph("", "", nodes.emphasis(text=f"{name.astext()}: "))
                items = [
                    p for p in body.findall(nodes.paragraph) if p.parent.tagname != "paragraph"
                ]
                lines.append(line)
                if len(items) > 1 and " – " in body.astext():
                    lines += body.children
                    continue
                for index, item in enumerate(items):
                    line += [nodes.Text(", " if index else ""), *item.children]
            fields.parent.replace(fields, lines)

    def set_bibliography(self) -> None:
        """Entries stay on their own page and lose their labels, since we cite by author."""
        for citation in list(self.document.findall(nodes.citation)):
            _, entry = citation.children
            opening = latex(rf"\bibentry{{cite.{citation['docname']}:{citation['ids'][0]}}}")
            citation.parent.replace(citation, nodes.paragraph("", "", opening, *entry.children))


def setup(app: Sphinx) -> None:
    app.add_post_transform(DropScreenMatter)
    app.add_post_transform(Layout)
