"""The auditor in the browser. Its page, and every link to it, exist only in the published site.

That is a build with the tag ``site``, which needs ``npm ci`` to have been run in ``docs``.
"""

import hashlib
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import playground_runner
from book import generated
from docutils import nodes
from exercise_progress import anchor_of
from script_data import as_json
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import ExtensionError
from sphinx.util.docutils import SphinxDirective

from dropout_ref import exercises

PAGE = "practice/playground"
CHAPTER = "practice/check-your-layer"
RUNTIME = "_static/python/"
PYODIDE_SCRIPTS = ["pyodide.mjs", "pyodide.asm.mjs"]
PYODIDE_DATA = ["pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json"]
# The Python and platform in this name must be those of the Pyodide in package.json.
NUMPY_WHEEL = "numpy-2.6.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl"
NUMPY_SHA256 = "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"


def is_site(app: Sphinx) -> bool:
    return app.tags.has("site")


def tasks() -> list[exercises.Exercise]:
    return [task for task in map(exercises.get, exercises.numbers()) if task.starter]


class Layer(NamedTuple):
    """One choice on the page."""

    title: str
    note: str  # in Markdown
    code: str
    rate_means: str = ""
    shared_axes: str = ""
    exercise: str = ""


def example_layers(path: Path) -> Iterator[tuple[str, Layer]]:
    """Read the examples, and audit each as the page will."""
    for name, fields in tomllib.loads(path.read_text(encoding="utf-8")).items():
        expected, layer = fields.pop("verdict"), Layer(**fields)
        found = playground_runner.audit(layer.code, layer.rate_means, layer.shared_axes, "")
        if found["verdict"] != expected:
            raise ExtensionError(f"{path}: {name} expects {expected}, but gets {found['headline']}")
        yield name, layer


def task_layers() -> Iterator[tuple[str, Layer]]:
    for task in tasks():
        question = task.prompt.rpartition("```python")[0].strip()  # the editor shows the code
        anchor = anchor_of(task.number)
        layer = Layer(
            title=f"Exercise {task.number}: {task.title}",
            note=f"{question} {{ref}}`The exercise has a hint and a solution <{anchor}>`.",
            code=task.starter,
            rate_means=task.rate_means or "",
            shared_axes=", ".join(map(str, task.audit_terms.get("shared_axes", ()))),
            exercise=task.number,
        )
        yield anchor, layer


class Playground(SphinxDirective):
    """The form, with the layers of a TOML file and every write-a-layer exercise to choose from."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        path = Path(self.env.relfn2path(self.arguments[0])[1])
        layers = dict([*example_layers(path), *task_layers()])
        options, notes = [], []
        for name, layer in layers.items():
            options.append(f'<option value="{name}">{escape(layer.title)}</option>')
            note = nodes.container(ids=[f"about-{name}"], classes=["playground-note"])
            note += self.parse_text_to_nodes(layer.note)
            notes.append(generated(note))
        data = as_json({name: layer._asdict() for name, layer in layers.items()})
        form = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
        halves = form.format(options="".join(options), layers=data).split("<!-- notes -->")
        top, bottom = (generated(nodes.raw("", half, format="html")) for half in halves)
        return [top, *notes, bottom]


# Where the page appears


def include_or_exclude(app: Sphinx) -> None:
    if not is_site(app):
        app.config.exclude_patterns = [*app.config.exclude_patterns, f"{PAGE}.md"]
    elif not (app.srcdir / "node_modules" / "pyodide").is_dir():
        raise ExtensionError(f"The site needs Pyodide. Run `npm ci` in {app.srcdir}.")


def outdated(
    app: Sphinx, env: BuildEnvironment, added: set[str], changed: set[str], removed: set[str]
) -> list[str]:
    """The page names the wheel just built, and the contents must follow it as it comes and goes."""
    # The pages have been found by now. A setting left changed would make every page run again.
    app.config.exclude_patterns = [p for p in app.config.exclude_patterns if p != f"{PAGE}.md"]
    contents = [app.config.root_doc, CHAPTER] if PAGE in added | removed else []
    return [PAGE, *contents]


def add_to_contents(app: Sphinx, doctree: nodes.document) -> None:
    for toctree in doctree.findall(addnodes.toctree):
        if is_site(app) and (None, CHAPTER) in toctree["entries"]:
            toctree["entries"].insert(toctree["entries"].index((None, CHAPTER)) + 1, (None, PAGE))
            toctree["includefiles"].insert(toctree["includefiles"].index(CHAPTER) + 1, PAGE)


def add_links(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if not is_site(app) or app.builder.format != "html":
        return
    page = app.builder.get_relative_uri(docname, PAGE)

    def link(text: str, fragment: str = "") -> nodes.paragraph:
        reference = nodes.reference("", text, internal=True, refuri=page + fragment)
        return nodes.paragraph("", "", reference, nodes.Text(", with nothing to install."))

    if docname == CHAPTER:
        opening = next(doctree.findall(nodes.section))
        place = opening.first_child_matching_class(nodes.section) or len(opening)
        opening.insert(place, nodes.tip("", link("Audit a layer in your browser")))
    for name in {anchor_of(task.number) for task in tasks()} & doctree.ids.keys():
        starter = next(doctree.ids[name].findall(nodes.literal_block))
        code = starter.parent
        code.insert(code.index(starter) + 1, link("Write it in your browser", f"#{name}"))


# Python, hosted with the site


def pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments, "--no-deps"], check=True)


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def numpy_wheel(cache: Path) -> Path:
    _, version, python, _, platform = NUMPY_WHEEL.removesuffix(".whl").split("-")
    wheel = cache / NUMPY_WHEEL
    if not wheel.exists():
        target = f"--python-version={python.removeprefix('cp')}", f"--platform={platform}"
        pip("download", f"numpy=={version}", *target, "--dest", cache)
    if sha256(wheel) != NUMPY_SHA256:
        raise ExtensionError(f"{wheel} has the wrong checksum. Delete it, and build again.")
    return wheel


def assemble_runtime(app: Sphinx) -> dict[str, object]:
    """Fill the runtime's folder, and return what the worker needs to know of it."""
    project, folder = app.srcdir.parent, app.outdir / RUNTIME
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name in PYODIDE_SCRIPTS + PYODIDE_DATA:
        shutil.copyfile(app.srcdir / "node_modules" / "pyodide" / name, folder / name)
    shutil.copy(numpy_wheel(project / ".cache"), folder)
    pip("wheel", project, "--wheel-dir", folder)
    wheels = sorted(folder.glob("*.whl"))
    fetched = [folder / name for name in PYODIDE_DATA] + wheels
    worker = "_static/playground-worker.js"
    return {  # a checksum in an address stops a browser from using last week's copy
        "folder": RUNTIME,
        "worker": f"{worker}?v={sha256(app.srcdir / worker)[:8]}",
        "wheels": [f"{wheel.name}?v={sha256(wheel)[:8]}" for wheel in wheels],
        "bytes": sum(path.stat().st_size for path in fetched),
        "runner": Path(playground_runner.__file__).read_text(encoding="utf-8"),
    }


def add_assets(app: Sphinx, page: str, *_: Any) -> None:
    if page == PAGE:
        runtime = as_json(assemble_runtime(app))
        app.add_js_file(None, body=runtime, type="application/json", id="playground-runtime")
        app.add_js_file("progress.js", loading_method="defer")
        app.add_js_file("playground.js", loading_method="defer")
        app.add_css_file("playground.css", priority=950)


def setup(app: Sphinx) -> None:
    app.add_directive("playground", Playground)
    app.connect("builder-inited", include_or_exclude)
    app.connect("env-get-outdated", outdated)
    app.connect("doctree-read", add_to_contents, priority=400)
    app.connect("doctree-resolved", add_links)
    app.connect("html-page-context", add_assets)
