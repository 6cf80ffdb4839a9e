"""Make the lab's two notebooks from its one solution, beside the lab's page.

In the solution, a student's code stands between ``# BEGIN: the task`` and ``# END``, and a model
answer is a Markdown cell with the tag ``solution``. The tests run it; the build does not.
"""

# mypy: disable-error-code="import-untyped, no-untyped-call"

import re
from pathlib import Path
from typing import Any

import nbformat
from book.cells import tags
from myst_nb.core.read import read_myst_markdown_notebook
from nbformat import NotebookNode, v4
from sphinx.application import Sphinx

from publish.notebooks import METADATA

PAGE = "exercises/lab"
SOURCE = Path(__file__).parents[2] / "_lab" / "solution.md"
GAP = re.compile(r"^( *)# BEGIN: (.+)\n((?:.*\n)*?)\1# END\n", re.MULTILINE)


def blanked(gap: re.Match[str]) -> str:
    indent, task, _ = gap.groups()
    quote = "'" if '"' in task else '"'
    return f"{indent}lab.blank({quote}{task}{quote})\n"


def cell_for(cell: NotebookNode, *, solved: bool) -> NotebookNode:
    if cell.cell_type == "markdown":
        hidden = "solution" in tags(cell) and not solved
        text = "*Double-click here, and write your answer.*" if hidden else cell.source
        made: NotebookNode = v4.new_markdown_cell(text)
    else:
        made = v4.new_code_cell(GAP.sub(r"\3" if solved else blanked, cell.source))
        if re.search(r"# *(BEGIN|END)", made.source):
            raise ValueError(f"A BEGIN or END in the lab has no partner:\n{cell.source}")
    return made


def notebook(*, solved: bool) -> NotebookNode:
    source = read_myst_markdown_notebook(SOURCE.read_text(encoding="utf-8"))
    cells = [cell_for(cell, solved=solved) for cell in source.cells]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # so that the same lab gives the same file
    made: NotebookNode = v4.new_notebook(cells=cells, metadata=METADATA)
    return made


def write_notebooks(app: Sphinx, page: str, *_: Any) -> None:
    if page == PAGE:
        folder = (app.outdir / page).parent
        folder.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook(solved=False), folder / "dropout-lab.ipynb")
        nbformat.write(notebook(solved=True), folder / "dropout-lab-solution.ipynb")


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", write_notebooks)
