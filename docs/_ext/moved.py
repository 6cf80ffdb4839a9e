"""Keep old links working: ``book_moved`` sends a ``page#anchor`` that has gone to a label."""

from typing import Any

from book.faults import report
from script_data import as_json
from sphinx.application import Sphinx

FORWARD = """{
  const moved = new Map(%s);
  const forward = () => moved.has(location.hash) && location.replace(moved.get(location.hash));
  addEventListener("hashchange", forward);
  forward();
}"""


def forward_old_anchors(app: Sphinx, page: str, *unused: Any) -> None:
    labels = app.env.domains.standard_domain.anonlabels
    moved = []
    for address, label in app.config.book_moved.items():
        old_page, _, anchor = address.partition("#")
        if old_page != page:
            continue
        if label not in labels:
            report(f"book_moved sends {address} to {label!r}, which is no label.", app.confdir)
            continue
        new_page, new_anchor = labels[label]
        moved.append((f"#{anchor}", f"{app.builder.get_relative_uri(page, new_page)}#{new_anchor}"))
    if moved:
        app.add_js_file(None, body=FORWARD % as_json(moved))


def setup(app: Sphinx) -> None:
    app.add_config_value("book_moved", {}, "html")
    app.connect("html-page-context", forward_old_anchors)
