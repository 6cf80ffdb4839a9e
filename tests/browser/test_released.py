"""What readers kept from the first edition: links, Anki progress and playground code."""

import csv
import json
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.inspection import markup

RELEASED = Path(__file__).parents[1] / "released"


def identities(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    settings = dict(line[1:].split(":", 1) for line in lines if line.startswith("#"))
    rows = csv.reader((line for line in lines if not line.startswith("#")), delimiter="\t")
    return {row[int(settings["guid column"]) - 1] for row in rows}


def test_every_address_leads_somewhere(page, html):
    """Each line of the list is a page and its anchors. One that has gone must be forwarded."""
    page.route(re.compile("/_(static|images)/"), lambda route: route.abort())  # to save time
    lost = []
    for line in (RELEASED / "addresses.txt").read_text(encoding="utf-8").splitlines():
        name, *anchors = line.split()
        for anchor in sorted(set(anchors) - markup(html / name).anchors):
            page.goto(f"{(html / name).as_uri()}#{anchor}", wait_until="commit")
            try:
                expect(page.locator(":target")).to_be_attached()
            except AssertionError:
                lost.append(f"{name}#{anchor}")
            page.goto("about:blank")
    assert lost == [], "Name these in book_moved, in docs/conf.py"


def test_every_card_keeps_its_identity(html):
    released = identities(RELEASED / "cards.tsv")
    assert released and released <= identities(html / "exercises" / "dropout-cards.tsv")


def test_saved_code_opens_in_the_playground(page, site_url):
    stored = json.loads((RELEASED / "playground.json").read_text(encoding="utf-8"))
    page.goto(site_url + "index.html")
    page.evaluate("stored => Object.assign(localStorage, stored) && null", stored)
    page.goto(site_url + "practice/playground.html")
    for _ in range(2):  # a migration must outlast the visit that made it
        for key, value in stored.items():
            page.get_by_label("Start from").select_option(key.partition("#")[2])
            for name, text in json.loads(value).items():
                expect(page.locator(f".playground [name={name}]")).to_have_value(text)
        page.reload()
