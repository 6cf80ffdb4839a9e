"""Mark sampled, quoted and recorded numbers, and list their sources at the foot of the page."""

# mypy: disable-error-code="import-untyped"

from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from docutils import nodes
from pybtex.database import parse_file
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from book import Fault, generated
from book.faults import report
from book.records import commits, read_record


class Mark(NamedTuple):
    kind: str
    source: str
    place: str = ""  # within the source, with its leading comma
    key: str = ""  # in the bibliography, or the name of a file in _data

    def __str__(self) -> str:
        return f"{self.kind.capitalize()} {self.source}{self.place}"


SAMPLED = Mark("sampled", "from random draws, so another run may differ a little")


@cache
def bibliography(path: Path) -> Any:
    return parse_file(str(path), encoding="utf-8").entries


def quoted_mark(env: BuildEnvironment, citation: str) -> Mark:
    """Describe ``key`` or ``key, Table 2``."""
    key, comma, place = citation.partition(",")
    entry = bibliography(env.srcdir / env.config.bibtex_bibfiles[0]).get(key.strip())
    if entry is None:
        raise Fault(f"{key.strip()!r} is not in the bibliography")
    people = entry.persons.get("author", [])
    names = [" ".join(map(str, person.rich_last_names)) for person in people]
    who = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
    when = f" ({entry.fields['year']})" if "year" in entry.fields else ""
    return Mark("quoted", f"from {who or entry.fields['title']}{when}", comma + place, entry.key)


@cache
def recorded_mark(path: Path) -> Mark:
    record = read_record(path)
    made_at = " and ".join(dict.fromkeys(commit[:12] for commit in commits(record)))
    return Mark("recorded", f"by “{record['command']}” at commit {made_at}", key=path.name)


def check_records(app: Sphinx, env: BuildEnvironment) -> None:
    """A record may shape a figure or a setting on a page that never marks it, so check them all."""
    for path in sorted(Path(app.srcdir, "_data").rglob("*.json")):
        try:
            read_record(path)
        except Fault as fault:
            report(str(fault), path)


def note_marks(env: BuildEnvironment, *marks: Mark) -> None:
    """Have marks explained at the foot of the page."""
    env.current_document["book_marks"] = [*(env.current_document.get("book_marks") or []), *marks]


def add_legend(app: Sphinx, doctree: nodes.document) -> None:
    """List the page's sources in one place, which also serves paper and the marked cells."""
    marks = sorted(set(app.env.current_document.get("book_marks") or []))
    if not marks or not (sections := [n for n in doctree if isinstance(n, nodes.section)]):
        return
    legend = nodes.container(classes=["number-legend"])
    link = addnodes.pending_xref(
        "",
        nodes.inline(text="Where the marked numbers come from"),
        refdomain="std",
        reftype="ref",
        reftarget="numbers",
        refexplicit=True,
        refwarn=True,
    )
    legend += nodes.paragraph("", "", link)
    for kind in dict.fromkeys(mark.kind for mark in marks):
        sample = nodes.inline(text=kind.capitalize(), classes=["number", kind])
        line = nodes.paragraph("", "", sample)
        works = groupby((mark for mark in marks if mark.kind == kind), lambda m: (m.source, m.key))
        for index, (_, group) in enumerate(works):
            uses = list(group)
            source = nodes.inline(text=uses[0].source, mark=uses[0])
            places = "".join(use.place for use in uses)
            line += [nodes.Text("; " if index else " "), source, nodes.Text(places)]
        line += nodes.Text(".")
        legend += line
    sections[-1] += generated(legend)


def setup(app: Sphinx) -> None:
    app.connect("env-check-consistency", check_records)
    app.connect("doctree-read", add_legend)
