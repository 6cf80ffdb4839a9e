"""The published folder and its downloads, as a reader gets them."""

import os
import re
import subprocess
import sys

import nbformat
import pytest
from publish.pdf import PdfError, typeset
from pypdf import PdfReader

from dropout_ref import exercises
from tests.browser.inspection import DOCS, markup


def shows_code(path):
    text = path.read_text(encoding="utf-8")
    return text.startswith("---") and text.count("{code-cell}") > text.count("remove-input")


CHAPTERS = sorted(
    path.relative_to(DOCS).with_suffix("").as_posix()
    for part in (".", "theory", "experiments", "practice", "further", "exercises", "reference")
    for path in filter(shows_code, (DOCS / part).glob("*.md"))
)
LAB = "exercises/dropout-lab"
# A role, a directive, one of the book's macros, a number that failed, or a leftover of HTML.
RAW = re.compile(r"\{[a-z:-]+\}`|```\{|:::|\\(val|given|sampled|quoted|recorded|class)\b|\?\?|¶|\0")


def test_the_folder_holds_only_what_is_published(site):
    assert (site / ".nojekyll").exists()
    files = [path for path in site.rglob("*") if path.is_file()]
    assert [path.name for path in files if path.name.startswith(".")] == [".nojekyll"]
    assert not {path.suffix for path in files} & {".doctree", ".pickle", ".tex", ".md", ".pyc"}
    texts = [path for path in files if path.suffix in (".html", ".ipynb", ".js")]
    assert [path for path in texts if str(DOCS.parent) in path.read_text(encoding="utf-8")] == []


def test_the_engineers_page_offers_the_package(page, site_url):
    page.goto(site_url + "index.html")
    page.locator(".sd-card", has_text="For engineers").click()
    with page.expect_download() as download:
        page.locator(".downloads").get_by_role("link", name="package").click()
    assert download.value.suggested_filename.endswith(".whl")


def test_a_chapter_offers_its_downloads(page, site, site_url):
    page.goto(site_url + "theory/mask.html")
    for text, pattern in {"notebook": "mask.ipynb", "package": "*.whl", "PDF": "*.pdf"}.items():
        with page.expect_download() as download:
            page.locator(".downloads").get_by_role("link", name=text).click()
        (file,) = (f for f in site.rglob(pattern) if f.name == download.value.suggested_filename)
        assert download.value.path().read_bytes() == file.read_bytes()


# The PDF


@pytest.fixture(scope="module")
def pdf(site):
    return PdfReader(site / "dropout-book.pdf")


def test_the_pdf_has_every_part_and_every_solution(pdf):
    def titles(outline):
        for item in outline:
            yield from titles(item) if isinstance(item, list) else [item.title]

    found = list(titles(pdf.outline))
    for part in ("Preface", "Theory", "Experiments", "Practice", "Exercises", "Bibliography"):
        assert any(title.endswith(part) for title in found), part
    solutions = found[found.index("Hints and solutions") :]
    for number in exercises.numbers():
        assert any(title.startswith(f"Exercise {number}:") for title in solutions), number


def test_the_pdf_shows_no_source_or_control(pdf):
    chapter = next(i for i, page in enumerate(pdf.pages) if "Chapter 2" in page.extract_text())
    text = "".join(page.extract_text() for page in pdf.pages[: chapter + 10])
    assert "Bernoulli" in text
    assert not RAW.search(text)
    assert not re.search("plt.show|Show the code|Try new numbers|data-script", text)


@pytest.mark.parametrize(
    ("body", "complaint"), [("漢", "Missing character"), (r"\rule{2\textwidth}{1pt}", "Overfull")]
)
def test_real_tex_faults_are_refused(tmp_path, body, complaint):
    tex = tmp_path / "planted.tex"
    tex.write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}", "utf-8")
    with pytest.raises(PdfError, match=complaint):
        typeset(tex)


# The notebooks


def notebook(site, chapter):
    return nbformat.read(site / f"{chapter}.ipynb", as_version=4)


def test_no_notebook_escapes_the_checks(site):
    names = [*CHAPTERS, LAB, f"{LAB}-solution"]
    assert set(site.rglob("*.ipynb")) == {site / f"{name}.ipynb" for name in names}


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_notebook_reads_well(site, chapter):
    book = notebook(site, chapter)
    nbformat.validate(book)
    title, note, *cells = book.cells
    assert title.source.startswith("# ") and "pip install" in note.source
    assert f"{chapter.rpartition('/')[2]}.ipynb" in markup(site / f"{chapter}.html").links
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert not RAW.search(text)
    page = (site / f"{chapter}.html").read_text(encoding="utf-8")
    assert text.count("<summary><b>Solution") == page.count('<section class="exercise"')
    shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    images = re.findall(r'src="(?:\.\./)?_images/', page)
    assert sum("image/png" in data for data in shown) == len(images)


@pytest.fixture(scope="session")
def run(site, tmp_path_factory):
    """Run a notebook in a new environment that has only the site's wheel and Jupyter."""
    home = tmp_path_factory.mktemp("reader")
    (wheel,) = site.rglob("dropout_ref-*.whl")
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, home], check=True)
    install = [
        "pip",
        "install",
        "--python",
        home,
        "--constraints",
        DOCS.parent / "requirements.txt",
    ]
    subprocess.run([*uv, *install, wheel, "nbclient", "ipykernel"], check=True)
    unset = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "MPLBACKEND")
    env = {name: value for name, value in os.environ.items() if name not in unset}
    env |= {"OPENBLAS_NUM_THREADS": "1"}

    def execute(book, folder):
        nbformat.write(book, folder / "chapter.ipynb")
        command = [home / "bin" / "jupyter-execute", "chapter.ipynb"]
        return subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")

    return execute


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_notebook_runs_outside_the_checkout(site, run, tmp_path, chapter):
    result = run(notebook(site, chapter), tmp_path)
    assert result.returncode == 0, result.stderr[-3000:]


def test_the_solved_lab_runs_outside_the_checkout(site, run, tmp_path):
    book = notebook(site, f"{LAB}-solution")
    book.cells[1].source = book.cells[1].source.replace("default_rng()", "default_rng(1)")
    result = run(book, tmp_path)
    assert result.returncode == 0, result.stderr[-3000:]


def test_the_blank_lab_stops_in_jupyter_with_a_message_and_no_traceback(site, run, tmp_path):
    shown = run(notebook(site, LAB), tmp_path).stderr.rpartition("------------------")[2]
    assert shown.strip().startswith("Not yet. There is a blank to fill in")
    assert "Traceback" not in shown


def test_a_notebook_that_needs_the_checkout_fails(run, tmp_path):
    sources = [
        "import dropout_ref; assert 'site-packages' in dropout_ref.__file__",
        "import figures",
    ]
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    result = run(book, tmp_path)
    assert result.returncode and "No module named 'figures'" in result.stderr
