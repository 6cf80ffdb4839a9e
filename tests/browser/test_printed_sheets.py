"""Homework sheets, as Chromium prints them."""

import re
from io import BytesIO
from itertools import groupby

import pytest
from pypdf import PdfReader

from dropout_ref.sheets import write_sheets


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_each_sheet_of_a_class_set_counts_its_own_pages(page, tmp_path, paper):
    write_sheets(tmp_path, 1, seed=1)
    write_sheets(tmp_path, 2)  # a late student
    page.goto((tmp_path / "class-set.html").as_uri())
    pages = [each.extract_text() for each in PdfReader(BytesIO(page.pdf(format=paper))).pages]
    footers = [re.search(r"Sheet (\d), page (\d+)", text).groups() for text in pages]
    counted = [[int(n) for _, n in group] for _, group in groupby(footers, lambda each: each[0])]
    assert len(counted) == 2
    assert all(numbers == list(range(1, len(numbers) + 1)) for numbers in counted)
    assert 1 < len(counted[0]) <= 6
    for text in pages:  # no page is blank, and no answer line is parted from its question
        asked = set(re.findall(r"Exercise (\d\.\d):", text))
        assert asked and set(re.findall(r"(?m)^(\d\.\d) [A-Z]", text)) <= asked
