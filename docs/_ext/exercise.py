"""The ``{exercise} 2.1`` directive, which sets out an exercise from the package in full.

``{exercises} 2`` sets out all those of a level that the page has not yet shown. Each is a section
with the class ``exercise``, whose ``exercise`` attribute holds the number.
A chapter repeats an exercise with ``:again:``, which leaves its label to the page of its level.
Later cells tagged ``solution``, and ``{div} solution`` blocks, are folded with its solution.
``{exercise-overview}`` shows the reader's progress through them all.
"""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

import answer_boxes
import exercise_progress
from book import generated, is_outline
from book.faults import report, report_at
from book.typed import MATHS_EXEMPT, PROSE_EXEMPT, typed_numbers
from docutils import nodes
from docutils.parsers.rst import directives
from exercise_progress import anchor_of
from script_data import as_json
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxDirective

from dropout_ref import exercises
from dropout_ref.exercises import LEVELS, Exercise


def typed_results(exercise: Exercise) -> Iterator[str]:
    """The numbers that stand in an exercise's text outside any slot, and so are unchecked."""
    for outline, _ in exercise.outlines().values():
        outline = re.sub(r"(?s)```.*?```", "", outline)
        for index, piece in enumerate(re.split(r"\$\$?", outline)):
            exempt = MATHS_EXEMPT if index % 2 else PROSE_EXEMPT
            yield from (match[0] for match in typed_numbers(piece, exempt))


def raw_html(html: str, **attributes: Any) -> nodes.raw:
    return generated(nodes.raw("", html, format="html", **attributes))


def how_it_is_marked(exercise: Exercise) -> str:
    if exercise.starter:
        return f'The auditor marks it: `exercises.get("{exercise.number}").check(layer)`.'
    return "" if exercise.parts else "This one is for you to mark, with the rubric in the solution."


class ExerciseDirective(SphinxDirective):
    required_arguments = 1
    option_spec: ClassVar = {"again": directives.flag}

    def run(self) -> list[nodes.Node]:
        try:
            chosen = [exercises.get(number) for number in self.numbers()]
        except ValueError as error:  # no such exercise, or a slip in its file
            raise self.error(str(error)) from None
        return [node for exercise in chosen for node in self.set_out(exercise)]

    def numbers(self) -> list[str]:
        if self.name == "exercise":
            return self.arguments
        of_level = [n for n in exercises.numbers() if n.startswith(f"{self.arguments[0]}.")]
        return [number for number in of_level if anchor_of(number) not in self.state.document.ids]

    def set_out(self, exercise: Exercise) -> list[nodes.Node]:
        if typed := list(typed_results(exercise)):
            raise self.error(f"Exercise {exercise.number} types {typed}: put each in a slot.")

        section = nodes.section(classes=["exercise"], exercise=exercise.number)
        self.set_source_info(section)
        anchor = anchor_of(exercise.number)
        if "again" in self.options:
            section["ids"].append(anchor)
            self.state.document.ids[anchor] = section
        else:
            section["names"].append(anchor)
            self.state.document.note_explicit_target(section)

        section += generated(nodes.title(text=f"Exercise {exercise.number}: {exercise.title}"))
        if is_outline(self.env):
            return [section, nodes.container(classes=["exercise-extra"])]
        section += self.block("prompt", exercise.prompt)
        if exercise.parts:
            section += raw_html(answer_boxes.form(exercise, anchor))
        section += self.folded("Hint", self.block("hint", exercise.hint))
        section += self.folded("Solution", *self.solution(exercise))
        section += raw_html(exercise_progress.panel(exercise))
        links = "; ".join(f"{{ref}}`{label}`" for label in exercise.sections)
        level = LEVELS[exercise.level - 1]
        section += self.block("about", f"{level}. {how_it_is_marked(exercise)} Read: {links}.")
        return [section]

    def solution(self, exercise: Exercise) -> Iterator[nodes.Element]:
        working, _, doctest = exercise.solution.partition("```pycon")
        yield self.block("solution", working)
        yield nodes.container(classes=["exercise-extra"])  # not generated: the page fills it
        if exercise.rubric:
            yield self.block("rubric", f"A full answer:\n\n{exercise.rubric}")
        if doctest:
            yield self.block("doctest", "In code:\n\n```{doctest}" + doctest)

    def block(self, name: str, markdown: str) -> nodes.container:
        content = self.parse_text_to_nodes(markdown)
        return generated(nodes.container("", *content, classes=[f"exercise-{name}"]))

    def folded(self, title: str, *content: nodes.Element) -> nodes.Element:
        (dropdown,) = self.parse_text_to_nodes(f":::{{dropdown}} {title}\n:::")
        assert isinstance(dropdown, nodes.Element)
        dropdown.extend(content)
        return dropdown


class OverviewDirective(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        return [] if is_outline(self.env) else [raw_html(exercise_progress.overview(), overview=1)]


def exercise_sections(doctree: nodes.document) -> list[nodes.section]:
    return [section for section in doctree.findall(nodes.section) if "exercise" in section]


def fold_cells(app: Sphinx, doctree: nodes.document) -> None:
    """A notebook's cells must stand at the top level of its source, so we move them afterwards."""
    extra = None
    for node in list(doctree.findall(nodes.Element)):
        if "exercise-extra" in node["classes"]:
            extra = node
        elif {"solution", "tag_solution"} & set(node["classes"]):
            if extra is None:
                report_at("a cell tagged solution must follow an exercise", node)
            else:
                node.parent.remove(node)
                extra += node


def check_all_are_set(app: Sphinx, env: BuildEnvironment) -> None:
    for number in exercises.numbers() if app.config.exercise_needs_page else []:
        if anchor_of(number) not in env.domains.standard_domain.anonlabels:
            cure = f"put {{exercise}} {number} on the page of its level, without :again:"
            report(f"Exercise {number} is on no page: {cure}", env.doc2path(app.config.root_doc))


def add_assets(app: Sphinx, page: str, template: str, context: Any, doctree: Any) -> None:
    scripts = []
    if doctree is not None and exercise_sections(doctree):
        rules = as_json(exercises.marking_rules())
        app.add_js_file(None, body=rules, type="application/json", id="answer-rules")
        scripts += ["marking.js", "answers.js"]
    if doctree is not None and any("overview" in raw for raw in doctree.findall(nodes.raw)):
        scripts += ["overview.js"]
    if scripts:
        for script in ["progress.js", *scripts]:
            app.add_js_file(script, loading_method="defer")
        app.add_css_file("answers.css", priority=950)


def setup(app: Sphinx) -> None:
    app.add_directive("exercise", ExerciseDirective)
    app.add_directive("exercises", ExerciseDirective)
    app.add_directive("exercise-overview", OverviewDirective)
    app.add_config_value("exercise_needs_page", True, "")
    app.connect("env-check-consistency", check_all_are_set)
    app.connect("doctree-read", fold_cells, priority=300)
    app.connect("html-page-context", add_assets)
