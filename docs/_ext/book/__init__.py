"""The Sphinx extension that keeps the book honest; ``reference/contributing.md`` has the rules.

Every fault is a Sphinx warning that names its page and line, and any warning fails the build.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from docutils import nodes
    from sphinx.application import Sphinx
    from sphinx.environment import BuildEnvironment

N = TypeVar("N", bound="nodes.Element")

BUILDING = "outcome jobs pages subset roles marks origins api sources theme search"
CHECKING = "typed arithmetic lint examples blocks public"


class Fault(Exception):
    """Something wrong on a page, worded for its author."""


def generated(node: N) -> N:
    """Exempt a node, and all below it, from the scan for typed numbers.

    This is for a directive whose text the package computes. Markdown cannot set the mark.
    """
    node["generated"] = True
    return node


def is_outline(env: BuildEnvironment) -> bool:
    """Say whether this page is read only for its titles and labels, which another page may use."""
    return bool(env.current_document.get("book_outline"))


def setup(app: Sphinx) -> None:
    app.add_config_value("book_package", "", "env")
    for part in BUILDING.split() + CHECKING.split():
        app.setup_extension(f"book.{part}")
