"""What each entry of the API reference shows."""

import re
from functools import cache
from importlib import import_module
from types import FunctionType

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from sphinx.ext.autodoc.mock import mock


@cache
def soup(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@pytest.fixture(scope="module")
def signatures(html):
    pages = sorted((html / "reference/api").glob("*.html"))
    found = [signature for page in pages for signature in soup(page).select("dt.sig.py")]
    assert found
    return found


def test_a_subclass_shows_what_it_inherits(page, html):
    page.goto((html / "reference/api/core.html").as_uri())
    entry = page.locator('[id="dropout_ref.schemes.Inverted"] + dd')
    expect(entry).to_contain_text(re.compile(r"shared_axes \(.*\) – The axes along which"))
    for method in ("sample(shape, *, rng)", "forward(x, mask)", "backward(grad, mask)"):
        expect(entry.get_by_role("link", name=method)).to_be_visible()
    entry.get_by_role("link", name="infer(x)").click()
    expect(page.locator(":target")).to_have_id("dropout_ref.schemes.Scheme.infer")


def test_every_entry_shows_its_parameters(signatures):
    for signature in signatures:
        named = {name.text for name in signature.select(".sig-param > .n")} - {"*", ")"}
        fields = signature.find_next_sibling("dd").select(":scope > .field-list strong")
        assert named <= {field.text.lstrip("*") for field in fields}, signature["id"]


def test_every_default_is_written_as_code(signatures):
    texts = {signature["id"]: signature.text for signature in signatures}
    assert [text for text in texts.values() if re.search(r"=<", text)] == []
    assert "output=Softmax()" in texts["dropout_ref.mlp.Network"]


def test_every_class_shows_all_its_methods(signatures):
    """Its own have entries. Those that it inherits have entries or links."""
    classes = [each for each in signatures if {"class", "exception"} & set(each.parent["class"])]
    assert classes
    for signature in classes:
        module, _, name = signature["id"].rpartition(".")
        with mock(["torch"]):
            value = getattr(import_module(module), name)
        methods = {
            name
            for base in value.__mro__
            for name, member in vars(base).items()
            if base.__module__.startswith("dropout_ref") and name[0] != "_"
            if isinstance(member, FunctionType | property | classmethod | staticmethod)
        }
        shown = signature.find_next_sibling("dd").select(".sig-name, .rubric + ul > li > p > a")
        assert methods <= {each.text.partition("(")[0] for each in shown}, signature["id"]


def test_every_entry_but_a_member_has_an_example_of_its_own(signatures):
    for signature in signatures:
        if not signature.find_parent("dd"):
            examples = signature.find_next_sibling("dd").select(":scope > div pre")
            assert any(">>> " in example.text for example in examples), signature["id"]


def test_no_entry_has_only_an_error_as_its_example(signatures):
    for signature in signatures:
        entry = signature.find_next_sibling("dd")
        only_raises = any("NoReturn" in each.text for each in entry.select(":scope > .field-list"))
        if not only_raises and (examples := entry.select("pre")):
            shown = [example.text.partition("Traceback") for example in examples]
            works = [
                not error or re.search(r"\n(?!>>>|\.\.\.).", start) for start, error, _ in shown
            ]
            assert any(works), signature["id"]


def test_every_entry_links_to_the_line_that_defines_it(html, signatures):
    for signature in signatures:
        link = signature.select_one("a:has(.viewcode-link)")
        assert link, signature["id"]
        listing, _, line = link["href"].partition("#")
        code = soup((html / "reference/api" / listing).resolve()).find(id=line).text
        name = signature.select_one(".sig-name").text
        assert re.match(rf"\s*(def |class )?{name}\b", code), signature["id"]


def test_the_source_opens_at_its_definition(page, html):
    page.goto((html / "reference/api/core.html").as_uri())
    page.locator('[id="dropout_ref.schemes.Inverted"]').get_by_text("[source]").click()
    expect(page.get_by_text("class Inverted(OnOff):")).to_be_in_viewport()
