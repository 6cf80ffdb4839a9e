"""Every page in real Chromium, and proof that each check can fail."""

import random
import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.inspection import BAD_TEX, DOCS, SETTLE, Inspector, broken_links, watch

SOURCES = [path.relative_to(DOCS) for path in [*DOCS.glob("*.md"), *DOCS.glob("[!_]*/**/*.md")]]
PAGES = sorted(
    [path.with_suffix(".html").as_posix() for path in SOURCES if path.parts[0] != "node_modules"]
    + ["search.html", "genindex.html", "exercises/dropout-slides.html"]
)
LISTING = "_code/dropout_ref.schemes.html"  # it stands for all, since they share a template


def pages_in(folder):
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*.html"))
    return sorted(name for name in names if not name.startswith("_code/"))


def test_no_page_escapes_the_checks(site):
    assert pages_in(site) == PAGES


@pytest.fixture(scope="module")
def inspect(browser, site, site_url):
    with browser.new_context() as context:
        yield Inspector(context.new_page(), site, site_url)


@pytest.mark.parametrize("name", [*PAGES, LISTING])
def test_page_has_no_fault(inspect, name, record_property):
    faults = inspect(name)
    record_property("gzipped bytes", inspect.weight)
    assert not faults, "\n".join(faults)


# The plain build


def site_matter(folder):
    """Signs of what only the site has: its files, and any link or button for them."""
    sign = re.compile(
        r'>Download <|(?:href|src)="(?!http|dropout-lab)[^"]*(?:playground|\.(?:pdf|ipynb|whl))'
    )
    files = [path.name for path in folder.rglob("*") if path.suffix in (".pdf", ".ipynb", ".whl")]
    files = [name for name in files if not name.startswith("dropout-lab")]  # every build has it
    texts = {name: (folder / name).read_text(encoding="utf-8") for name in pages_in(folder)}
    return files + [name for name, text in texts.items() if sign.search(text)]


def test_plain_build_shows_nothing_of_the_site(html, site):
    assert site_matter(html) == []
    assert {"dropout-book.pdf", "mask.ipynb", "theory/mask.html"} <= set(site_matter(site))
    assert pages_in(html) == [name for name in PAGES if "playground" not in name]


@pytest.mark.parametrize(
    ("name", "needed"),
    [
        ("theory/mask", True),
        ("practice/check-your-model", True),  # its code is in blocks, not cells
        ("exercises/instructors", True),  # it runs the command
        ("practice/keras-and-flax", False),
        ("index", False),  # its code is out of sight
    ],
)
def test_code_that_needs_the_package_leads_to_its_installation(page, html, name, needed):
    page.goto((html / f"{name}.html").as_uri())
    links = page.locator(".downloads").get_by_role("link", name="install")
    targets = links.evaluate_all("links => links.map(link => link.href)")
    assert targets == ([(html / "install.html").as_uri()] if needed else [])


def test_plain_build_has_no_broken_link(html):
    assert [(name, fault) for name in pages_in(html) for fault in broken_links(html, name)] == []


def test_maths_renders_from_a_file(page, html):
    faults = watch(page, html.as_uri())
    page.goto((html / "theory/penalty.html").as_uri())
    page.evaluate(SETTLE)
    expect(page.locator("div.math mjx-container").first).to_be_visible()
    fonts = page.evaluate("[...document.fonts].filter((f) => f.status == 'loaded').length")
    assert fonts > 0
    assert faults + page.evaluate(BAD_TEX) == []


# Planted faults

TEMPLATE = """<!doctype html><html lang="en"><title>Planted</title><link rel="icon" href="data:,">
{}<style>{}</style><main><p>Some text.</p>{}</main>"""
MATHJAX = '<script src="mathjax/tex-chtml.js"></script>'
DARK, NARROW = "(prefers-color-scheme: dark)", "(max-width: 400px)"
PLANTED = {
    "thrown error": ("console error", "", "<script>throw new Error('x')</script>"),
    "logged error": ("console error", "", "<script>console.error('x')</script>"),
    "outside request": (
        "outside request",
        "",
        "<script>fetch('/elsewhere').catch(() => 0)</script>",
    ),
    "bad TeX": ("TeX error", "", r'<p class="math">\(\frac{1}\)</p>'),
    "unknown macro": ("TeX error", "", r'<p class="math">\(\nosuchmacro\)</p>'),
    "untypeset TeX": ("TeX error", "", r'<p class="math">\(x</p>'),
    "missing page": ("broken link", "", '<a href="gone.html">Gone</a>'),
    "link from the root": ("broken link", "", '<a href="/heavy.js">Here</a>'),
    "missing anchor": ("broken anchor", "", '<a href="#gone">Gone</a>'),
    "wide on a phone": ("sideways scroll", "p { width: 500px }", ""),
    "wide when unfolded": ("sideways scroll", "", f"<details><pre>{'x' * 99}</pre></details>"),
    "unnamed button": ("axe: button-name", "", "<button></button>"),
    "faint in the dark": ("axe: color-contrast", f"@media {DARK} {{ p {{ color: #eee }} }}", ""),
    "faint code": (
        "axe: color-contrast",
        ".c { color: #eee }",
        '<div class="highlight"><pre><span>one</span> <span class="c">two</span></pre></div>',
    ),
    "out of the keyboard's reach": (
        "axe: scrollable-region-focusable",
        f"@media {NARROW} {{ pre {{ overflow: auto }} }}",
        f"<pre>{'x' * 99}</pre>",
    ),
    "heavy": ("too heavy", "", '<script src="heavy.js"></script>'),
}


@pytest.fixture(scope="module")
def plant(browser, site, site_url, tmp_path_factory):
    """Inspect a made-up page, in a folder of its own beside the site."""
    folder, root = tmp_path_factory.mktemp("planted"), site_url + "planted/"
    shutil.copytree(site / "_static/mathjax", folder / "mathjax")
    (folder / "heavy.js").write_text(
        f"// {random.Random(0).randbytes(10**6).hex()}", encoding="utf-8"
    )

    def inspect_planted(style, body):
        name = f"{len(list(folder.iterdir()))}.html"
        script = MATHJAX if 'class="math"' in body else ""
        (folder / name).write_text(TEMPLATE.format(script, style, body), encoding="utf-8")
        return inspect(name)

    with browser.new_context() as context:
        page = context.new_page()
        page.route(root + "**", lambda r: r.fulfill(path=folder / r.request.url[len(root) :]))
        inspect = Inspector(page, folder, root)
        yield inspect_planted


def test_a_sound_page_passes(plant):
    assert plant("", r'<p class="math" id="x">\(x^2\)</p><a href="#x">Maths</a>') == []


@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_found(plant, fault):
    expected, style, body = PLANTED[fault]
    assert any(found.startswith(expected) for found in plant(style, body))
