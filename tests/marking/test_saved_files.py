"""Answers as spreadsheets, forms and people save them."""

import csv

import pytest

from tests.marking.classes import FIRST, HEADER, SECOND, saved

ROWS = [HEADER, FIRST, SECOND]
COMMAS = [
    HEADER,
    ["1", "Zoë", "5; -10; 0; 2,5", "9600", "0,125", "-22", "1,245"],
    ["2", "José", "13,33; 0; 0; 8", "12000", "1/64", "7", "0,25"],
]


def headed(*names):
    return saved([[*names, *HEADER[len(names) :]], FIRST, SECOND])


def google_quiz(row):
    answers = (cell for answer in row[2:] for cell in (answer, "-- / 0", ""))
    return ["2027/01/08 9:14:03 AM GMT+1", "a@example.org", "0.00 / 0", row[1], row[0], *answers]


def microsoft_quiz(row):
    answers = (cell for answer in [row[0], *row[2:]] for cell in (answer, "", ""))
    return ["9", "1/8/27 9:14:03", "1/8/27 9:20:41", "a@example.org", row[1], "", *answers]


GOOGLE = ["Timestamp", "Username", "Total score", "Your name", "Sheet number"]
GOOGLE += [name + end for name in HEADER[2:] for end in ("", " [Score]", " [Feedback]")]
MICROSOFT = ["ID", "Start time", "Completion time", "Email", "Name", "Total points"]
MICROSOFT += [s + name for name in ["Sheet", *HEADER[2:]] for s in ("", "Points - ", "Feedback - ")]
SAVES = {
    "bom": saved(ROWS, encoding="utf-8-sig"),
    "unicode text": saved(ROWS, "\t", encoding="utf-16"),
    "cp1252": saved(ROWS, encoding="cp1252").replace(b"B's", b"B\x92s"),
    "decimal commas": b"sep=;\r\n" + saved(COMMAS, ";"),
    "old mac": saved(ROWS, ending="\r").strip(),
    "all quoted": saved(ROWS, quoting=csv.QUOTE_ALL),
    "title": saved([["Sheet", "3"], ["Week 3; group A"], [], HEADER, [""] * 7, FIRST, [], SECOND]),
    "capitals": saved([[f" {name.upper()}\xa0" for name in HEADER], FIRST, SECOND]),
    "padded": saved([f" {cell} " for cell in row] for row in ROWS),
    "reordered": saved([*row[::-1], "", ""] for row in ROWS),
    "two files joined": saved([HEADER, FIRST, HEADER, SECOND]),
    "pasted below the blank": saved([HEADER, ["1"], ["2", ""], FIRST, SECOND]),
    "as printed": headed("Sheet", "Name", "Exercise 2.3: Gradient", "exercise_2_9_b_s_updates"),
    "short headings": headed("Sheet #", "Student", "2.3", "Exercise 2.9", "Chance of that one"),
    "google": saved([GOOGLE, google_quiz(FIRST), google_quiz(SECOND)]),
    "microsoft": saved([MICROSOFT, microsoft_quiz(FIRST), microsoft_quiz(SECOND)]),
    "formats": saved([HEADER, [*FIRST[:3], "9,600", "12.50%", "−22.00", "1.245E+00"], SECOND]),
    "kept as text": saved([HEADER, FIRST, [*SECOND[:3], '="12000"', "'1/64", *SECOND[5:]]]),
}


@pytest.mark.parametrize("save", SAVES)
def test_every_way_to_save_gives_the_same_marks(marked, save):
    book = marked(SAVES[save])
    assert [list(row.values())[:5] for row in book.marks] == [
        [1, "Zoë", 5, 5, ""],
        [2, "José", 4, 5, ""],
    ]
    assert [row["problem"] for row in book.review] == ["encoding"] * (save == "cp1252")


@pytest.mark.parametrize("typed", ["\u221222", "≈-22"])
def test_utf_8_is_never_taken_for_another_encoding(marked, typed):
    """By the frequency of its letters, a file with one such sign looks like Windows-1252."""
    book = marked(["1", "Ann", *FIRST[2:5], typed, FIRST[6]])
    assert (book.marks[0]["score"], [row["problem"] for row in book.review]) == (5, ["no row"])


@pytest.mark.parametrize("typed", ["02", "2.0", "2,00", "sheet-02", "Sheet 2", "sheet-02.html"])
def test_a_sheet_number_as_people_type_it(marked, typed):
    assert marked([typed, *SECOND[1:]]).marks[0]["score"] == 4


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\x03\x04\x14\x00", "is a workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "is a workbook"),
        (b"\x81\x8d\x8f", "save it as CSV UTF-8"),
        (b"", "no row of headings"),
        (saved([FIRST, SECOND]), "no row of headings"),
        (saved([HEADER]), "No row .* names one of the key's sheets, 1 to 2"),
        (saved(row[:-1] for row in ROWS), 'no column for "4.9 Share of the gain lost"'),
        (headed(*HEADER[:5], "4.9"), 'no column for "4.9 Sum S"'),
        (headed(*HEADER[:2], "2.30 Gradient"), 'no column for "2.3 Gradient"'),
        (saved([*row, row[2]] for row in ROWS), "two columns called '2.3 Gradient'"),
        (saved([HEADER, FIRST, [*HEADER[:2], *HEADER[:1:-1]], SECOND]), "row 3, has other head"),
        (saved(ROWS) + b'3,"Ann', "line 4, is not CSV"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_marked_is_refused(marked, content, message):
    with pytest.raises(ValueError, match=message):
        marked(content)


@pytest.mark.parametrize(
    ("column", "cell", "problem"),
    [
        *((4, date, "date") for date in ["8-Jan", "01-Aug", "08. Jan", "Jan-64", "8-janv."]),
        *((4, date, "date") for date in ["01/08/2027", "1/8/27", "08.01.2027", "01/08", "08.01."]),
        *((4, date, "date") for date in ["2027-01-08 00:00:00", "1月8日", "46395", "23377.00"]),
        (2, "01. Mai", "date"),
        (4, "8-sty", "unreadable"),
        (4, "#NAME?", "unreadable"),
        (4, "1/8 or 1/4", "unreadable"),
        (6, "1,245", "unreadable"),  # the other cells have decimal points
        (4, " ", "blank"),
        (4, "0.1", "format"),
        (4, "1E-01", "format"),
        (4, "125", "format"),
        (3, "9,6", "format"),
        (5, "-22%", "format"),
        (5, "(22)", "format"),
    ],
)
def test_a_cell_in_doubt_is_neither_right_nor_wrong(marked, column, cell, problem):
    book = marked([*FIRST[:column], cell, *FIRST[column + 1 :]])
    (row,), (doubt, _) = book.marks, book.review
    assert (row["score"], row["out_of"], row["to_check"]) == (4, 5, f"{problem} (1)")
    assert (doubt["row"], doubt["part"], doubt["problem"]) == (2, HEADER[column], problem)
    assert [each["mistake"] for each in book.mistakes] == ["No answer."] * (problem == "blank")
    assert "Not correct" not in row["feedback"]


@pytest.mark.parametrize(("column", "cell"), [(4, "0.1"), (4, "3/8"), (3, "48000"), (5, "22")])
def test_a_plain_mistake_is_not_blamed_on_the_spreadsheet(marked, column, cell):
    other = [*SECOND[:4], "0.0156", "-4", "0.25"]  # so the column is not rounded
    book = marked([*FIRST[:column], cell, *FIRST[column + 1 :]], other)
    assert book.marks[0]["score"] == 4 and not book.review and len(book.mistakes) == 1


def test_a_column_that_was_rounded_is_listed(marked):
    book = marked([*FIRST[:4], "13%", *FIRST[5:]], [*SECOND[:4], "2%", *SECOND[5:]])
    assert [(row["student"], row["answer"], row["key"]) for row in book.review] == [
        ("José", "[2%]", "[1/64]")
    ]
