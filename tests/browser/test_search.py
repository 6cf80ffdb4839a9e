"""The search finds the right section, and shows it cleanly, from a file as from a server."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from playwright.sync_api import expect
from sphinx.util.inventory import InventoryFile

from tests.browser.inspection import AXE, OVERHANG, VIOLATIONS, markup, watch

SETS = tomllib.loads(Path(__file__).with_name("queries.toml").read_text(encoding="utf-8"))
QUERIES = SETS["tuning"] | SETS["held-out"]
MISSES = SETS["known-misses"]
RESULTS = "#search-results a"


@pytest.fixture(scope="module")
def ask(browser, html):
    """Type a query into the plain build's search, and return the addresses of its results."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto((html / "search.html").as_uri())

        def ask(query):
            return page.evaluate(
                """([query, results]) => {
                  const form = document.getElementById("search-form");
                  form.elements.q.value = query;
                  form.requestSubmit();
                  return [...document.querySelectorAll(results)].map((a) => a.getAttribute("href"));
                }""",
                [query, RESULTS],
            )

        ask.page = page
        yield ask


@pytest.fixture(scope="module")
def addresses(html):
    """Every address of the thing that a label, an API name or a term of the glossary names."""
    kinds = InventoryFile.loads((html / "objects.inv").read_bytes(), uri="").data
    found = {f"term-{name}": item.uri for name, item in kinds.pop("std:term").items()}
    del kinds["std:doc"]
    found |= {name: item.uri for items in kinds.values() for name, item in items.items()}

    def addresses(label):
        name, _, anchor = found[label].partition("#")
        text = (html / name).read_text(encoding="utf-8")
        heads = re.findall(r'<section [^>]*>\s*(?:<span id="[^"]*"></span>)*|(?:<dt .*\n)+', text)
        groups = (re.findall(r' id="([^"]*)"', head) for head in heads)
        return {f"{name}#{each}" for group in groups if anchor in group for each in group}

    return addresses


@pytest.fixture(scope="module")
def index(html):
    script = (html / "searchindex.js").read_text(encoding="utf-8")
    return json.loads(script.partition(" = ")[2].removesuffix(";"))


@pytest.mark.parametrize("query", QUERIES)
def test_the_right_section_is_in_the_first_three(ask, addresses, query):
    right = {address for label in QUERIES[query] for address in addresses(label)}
    assert right
    first = ask(query)[:3]
    if query in MISSES and right.isdisjoint(first):
        pytest.xfail(MISSES[query])
    assert not right.isdisjoint(first), first


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("normalisation", "normalization"),
        ("memorising", "memorizing"),
        ("behaviour", "behavior"),
        ("centred", "centered"),
        ("Variance Shift", "VARIANCE  SHIFT"),
        ("variance shift", "varaince shift"),
        ("variance shift", "variance shif"),
    ],
)
def test_two_ways_to_type_it_find_the_same(ask, one, other):
    assert ask(one)[0] == ask(other)[0]


def test_an_exercise_is_found_by_its_number(ask):
    assert ask("exercise 2.4")[0] == "exercises/application.html#exercise-2-4"


@pytest.mark.parametrize("query", ["xylophone", "?!", "<xmp>", "__qwzx__", "ドロップ"])
def test_a_query_that_finds_nothing_is_shown_as_typed(ask, query):
    assert ask(query) == []
    expect(ask.page.get_by_role("status")).to_contain_text(f"Nothing matches “{query}”")


def test_a_word_that_the_book_lacks_is_named(ask):
    assert ask("xylophone mask")
    expect(ask.page.get_by_role("status")).to_contain_text("does not use “xylophone”")


def test_every_result_leads_to_a_place_of_its_own(html, index):
    places = [passage["address"].split("#") for passage in index["passages"]]
    assert len(set(map(tuple, places))) == len(places)
    assert [(name, at) for name, at in places if at not in markup(html / name).anchors] == []
    assert not any(name.startswith("_code") for name, _ in places)


def test_no_excerpt_can_hold_tex_notes_downloads_or_solutions(index):
    stray = re.compile(
        r"\\(frac|mathbb|class|operatorname|[([])|^The build checks \w+\("
        r"|^(Sampled|Quoted) from |Download (for|the book|this)|\[source\]|^A full answer:"
    )
    lines = [line for each in index["passages"] for line in [each["title"], *each["prose"]]]
    assert [line for line in lines if stray.search(line)] == []
    assert [
        each for each in index["formulas"] if not each.startswith("<math") or "\\" in each
    ] == []


def test_an_excerpt_marks_the_words_and_typesets_its_maths(ask):
    ask("keep probability")
    entry = ask.page.locator("#search-results li:has([href$='#term-keep-probability'])")
    expect(entry.locator("a mark")).to_have_text(["keep", "probability"])
    expect(entry.locator(".excerpt math").first).to_be_visible()


def test_the_keyboard_leads_from_any_page_to_a_result_and_back(page, site_url):
    faults = watch(page, site_url)
    page.goto(site_url + "reference/api.html")
    page.keyboard.press("/")
    page.keyboard.type("mask\n")
    page.wait_for_url("**/search.html?q=mask*")
    results = page.locator(RESULTS)
    expect(results).to_have_count(10)
    page.get_by_role("button", name="Show more").press("Enter")
    expect(results.nth(10)).to_be_focused()

    box = page.get_by_role("searchbox")
    box.fill("install")
    expect(results.first).to_have_attribute("href", "install.html#install")  # with no Enter
    for key, focus in [("Enter", results.first), ("ArrowUp", box), ("ArrowDown", results.first)]:
        page.keyboard.press(key)
        expect(focus).to_be_focused()
    page.keyboard.press("Enter")
    page.wait_for_url(site_url + "install.html#install")
    page.go_back()
    expect(box).to_have_value("install")
    expect(results.first).to_have_attribute("href", "install.html#install")
    assert not faults


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_results_fit_a_phone_and_can_be_read(browser, html, scheme):
    with browser.new_context(viewport={"width": 320, "height": 700}, color_scheme=scheme) as phone:
        page = phone.new_page()
        page.goto((html / "search.html").as_uri() + "?q=expected_calibration_error")
        expect(page.locator(RESULTS).first).to_be_in_viewport()
        assert page.evaluate(OVERHANG) == 0
        page.add_script_tag(path=AXE)
        assert page.evaluate(VIOLATIONS, None) == []
