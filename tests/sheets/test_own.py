"""An instructor's own exercises, starting from the files and commands on their page."""

import csv
import re
import shlex
import shutil
from pathlib import Path

import pytest

from dropout_ref import exercises
from dropout_ref.cli import main
from dropout_ref.sheets import read_key, write_sheets
from tests.blocks import code_blocks, run_block
from tests.sheets.folders import contents, text

PAGE = Path(__file__).parents[2] / "docs" / "exercises" / "own.md"
FIRST, LATE = map(shlex.split, re.findall(r"(?m)^\$ dropout-ref (.*)", text(PAGE)))
FILES = {
    options["caption"]: source
    for page, options, source, _ in code_blocks("markdown|python")
    if page == PAGE and "caption" in options
}
CHOICE, NUMBERS, CODE = FILES
SHEETS = Path("week-4")


def save(name, content):
    Path(name).write_text(content, encoding="utf-8")


@pytest.fixture(autouse=True)
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine").mkdir()
    for name, content in FILES.items():
        save(name, content)


def edit(name, old, new):
    assert old in text(Path(name))
    save(name, text(Path(name)).replace(old, new))


def numbers_on_sheets():
    return list(read_key(SHEETS / "key.csv")[1])


def test_the_page_as_printed(capsys):
    assert run_block("own-exercise-in-python").work(200, 0.25)["kept"] == 150
    run_block("own-exercise-tried")
    assert main(FIRST) == 0
    before = contents(SHEETS)
    assert main(LATE[:-2]) == 2 and "with --own" in capsys.readouterr().err
    assert contents(SHEETS) == before
    assert main(LATE) == 0
    assert contents(SHEETS).keys() - before.keys() == {"sheet-31.html", "solutions-31.html"}

    shutil.rmtree("mine")
    letters = set()
    for sheet, marked in read_key(SHEETS / "key.csv").items():
        assert list(marked) == ["0.1", "0.2", "0.3", "1.1", "2.1"]
        html = text(SHEETS / f"sheet-{sheet:02}.html")
        assert "classic" not in html and "[x]" not in html and "Shuffle" not in html
        letters.add(right := re.search(r"\((.)\)</strong> Nothing", html)[1])
        assert [each for each in "abc" if marked["0.1"].check(each)] == [right]
        assert marked["0.1"].check("nothing") and marked["0.2"].check(["4.0", "4 0 8"])
        wrong = marked["0.1"].check("It multiplies it by the keep probability q")
        assert "classic dropout" in wrong.message
        units, drop = map(float, re.search(r"(?s)has (\d+) units.*?<mn>(0\.\d)<", html).groups())
        assert marked["0.3"].check(f"{round(units * (1 - drop))} neurons")
        assert marked["0.3"].check(round(units * drop)).message == "That is the number dropped."
    assert letters == set("abc")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "0.1 0.2 0.3"),
        ({"exercises": "2.1"}, "0.1 0.2 0.3 2.1"),
        ({"exercises": "2.1, 0.2"}, "0.2 2.1"),
    ],
)
def test_which_exercises_are_set(options, expected):
    write_sheets(SHEETS, 1, own="mine", **options)
    save("mine/4.md", FILES[CHOICE])  # next week's, which a late student does not get
    write_sheets(SHEETS, 2, own="mine")
    assert list(read_key(SHEETS / "key.csv")[2]) == numbers_on_sheets() == expected.split()


def test_a_changed_folder_is_never_passed_over():
    write_sheets(SHEETS, 1, exercises="2.1")
    with pytest.raises(FileExistsError):
        write_sheets(SHEETS, 2, own="mine")
    write_sheets(SHEETS, 1, own="mine", overwrite=True)
    edit(CHOICE, "What does", "What would")
    with pytest.raises(FileExistsError, match=r"0\.1 .* has changed"):
        write_sheets(SHEETS, 2, own="mine")
    write_sheets(SHEETS, 1, own="mine", overwrite=True)
    assert "What would" in text(SHEETS / "sheet-01.html")
    save("mine/10 - more.MD", "\ufeff" + FILES[CHOICE].replace("\n", "\r\n"))
    write_sheets(SHEETS, 1, own="mine", overwrite=True)
    assert numbers_on_sheets() == ["0.1", "0.2", "0.3", "0.10", "2.1"]
    write_sheets(SHEETS, 1, exercises="2.1", overwrite=True)
    assert numbers_on_sheets() == ["2.1"]


@pytest.mark.parametrize(
    ("typed", "letter"),
    [
        *[
            (typed, "b")
            for typed in ("b", "B", "(b)", "b)", " b. ", "[B]", "“b”", "\uff22", "Answer: b")
        ],
        *[(typed, "b") for typed in ("A mask", "a mask.", "(b) A mask", "B - a mask", "option B")],
        *[(typed, "c") for typed in ("1/q", "1 / q", "$1/q$")],
        *[(typed, "d") for typed in ("0.50", "0,5", "1/2", "50%")],
        ("(a)", "a"),
        ("(e)", "e"),
        *[
            (typed, None)
            for typed in ("", "a", "f", "2", "b or c", "b, c", "bc", "not b", "c) A mask")
        ],
    ],
)
def test_choices_as_people_type_them(typed, letter):
    texts = ["None", "A *mask*", "$1/q$", "0.50", "$a$"]
    for right, name in enumerate("abcde"):
        lines = [f"- [{' x'[place == right]}] {each}" for place, each in enumerate(texts)]
        save(CHOICE, "\n".join(["# Title", "Which?", *lines]))
        verdict = exercises.get("0.1", own="mine").check(typed)
        assert (verdict.correct, verdict.unreadable) == (letter == name, letter is None)


@pytest.mark.parametrize(
    ("part", "right", "wrong"),
    [
        ("Part('x', 4 / 3)", ["1.33", "4/3", "1.33333333"], "1.3"),
        ("Part('x', 4 / 3, decimals=1)", ["1.3"], "1.4"),
        ("Part('x', 1234567.25)", ["1234567.25"], "1234570"),
        ("Part('x', 1600, kind='count', words='masks')", ["1,600 masks"], "1601"),
        ("Part('x', [1, 0.5], names=('kept', 'dropped'))", ["dropped = 0.5, kept = 1"], "0.5, 1"),
        ("Part('x', True, kind='truth')", ["yes"], "no"),
    ],
)
def test_the_key_marks_as_the_file_does(part, right, wrong):
    edit(CODE, 'Part("Units kept", kept, mistakes, words="neurons")', part)
    write_sheets(SHEETS, 1, exercises="0.3", own="mine")
    for exercise in read_key(SHEETS / "key.csv")[1]["0.3"], exercises.get("0.3", own="mine"):
        assert all(map(exercise.check, right)) and not exercise.check(wrong)


@pytest.mark.parametrize(
    ("written", "right", "wrong"),
    [
        ("4/3", ["4/3", "1.333", "1.33"], ["1.3", "1.34"]),
        ("1.33", ["4/3", "1.333", "1.33"], ["1.3", "1.34"]),
        ("0.469", ["0.46899", "0.47", "46.9%"], ["0.46", "0.5"]),
        ("13.33, 0", ["40/3, 0", "13.3, 0"], ["13, 0"]),
        ("0.7", ["70%"], ["0.704"]),
        ("No", ["false"], ["yes"]),
    ],
)
def test_an_answer_as_an_instructor_writes_it(written, right, wrong):
    edit(NUMBERS, "Scale: 4", f"Scale: {written}")
    write_sheets(SHEETS, 1, exercises="0.2", own="mine")
    part = read_key(SHEETS / "key.csv")[1]["0.2"].parts[0]
    assert all(map(part.check, right)) and not any(map(part.check, wrong))


def test_a_class_is_marked_without_the_folder():
    edit(CHOICE, "Shuffle: yes", "")
    write_sheets(SHEETS, 3, exercises="0.1 0.2", own="mine")
    shutil.rmtree("mine")
    header = text(SHEETS / "answers.csv").splitlines()[0]
    save("answers.csv", f"{header}\n1,Ada,B),4,4 0 8\n2,Ben,nothing,1,\n3,Cy,(a),4,\n")
    assert main(["mark", "week-4/key.csv", "answers.csv", "--out", "marks.csv"]) == 0
    marks = list(csv.DictReader(text(Path("marks.csv")).splitlines(keepends=True)))
    assert [(row["score"], row["out_of"]) for row in marks] == [("3", "3"), ("1", "3"), ("1", "3")]
    assert "classic dropout" in marks[2]["feedback"]


def test_a_comment_reaches_no_page():
    edit(CHOICE, "# Inverted", "<!-- secret: from `last year -->\n# Inverted")
    edit(CHOICE, "[x] Nothing", "[x] Nothing <!-- secret -->\n<!--\n- [ ] secret $\n-->")
    edit(CHOICE, "test time?", r"test time, for \$5 or \$10, in `<!-- code -->`?")
    write_sheets(SHEETS, 1, exercises="0.1", own="mine")
    assert not any("secret" in text(file) for file in SHEETS.glob("*.*"))
    assert "for $5 or $10, in <code>&lt;!-- code --&gt;" in text(SHEETS / "sheet-01.html")
    assert read_key(SHEETS / "key.csv")[1]["0.1"].check("nothing")


def test_a_slot_as_an_answer_keeps_its_digits():
    edit(CODE, "## Solution", "## Answer\n\nThird: <<third>>\n\n## Solution")
    edit(CODE, "    return locals", "    third = 1 / 300\n    return locals")
    third = exercises.get("0.3", own="mine").parts[1]
    assert third.check("1/300") and third.check("0.0033") and not third.check("0.003")


@pytest.mark.parametrize("keeps_rules", [True, False])
def test_an_edited_and_sorted_key_has_the_last_word(keeps_rules):
    edit(CHOICE, "Shuffle: yes", "")
    write_sheets(SHEETS, 1, own="mine")
    edit(SHEETS / "key.csv", "[b]", "[C]")
    header, *rows = csv.reader(text(SHEETS / "key.csv").splitlines())
    with (SHEETS / "key.csv").open("w", encoding="utf-8", newline="") as file:
        table = [header, *sorted(rows)] if keeps_rules else [row[:5] for row in [header, *rows]]
        csv.writer(file, delimiter=";").writerows(table)
    marked = read_key(SHEETS / "key.csv")[1]
    assert marked["0.1"].check("c") and not marked["0.1"].check("b")
    assert marked["0.2"].check(["4", "4, 0, 8"])


@pytest.mark.parametrize(
    ("name", "right", "slip", "cure"),
    [
        (CHOICE, "[x]", "[ ]", "Mark one choice as right"),
        (CHOICE, "[ ] It drops", "[X] It drops", "There are 2 now"),
        (CHOICE, "[ ] It drops", "It drops", "Start '- It drops"),
        (CHOICE, "It drops it with probability $p$", "Nothing", "the same answer as another"),
        (CHOICE, "Nothing", "None of the above", "do not shuffle"),
        (CHOICE, "The survivors", "It is (b). The survivors", "do not shuffle"),
        (CHOICE, "yes", "please", "Write 'Shuffle: yes'"),
        (CHOICE, "# Inverted", "Inverted", "'# Title'"),
        (CHOICE, "test time?", "test time?\n**Answer:** b", "The sheet would show"),
        (CHOICE, "## Solution", "## Explanation", "one of ## Answer"),
        (CHOICE, "## Solution", "## Answer\n1\n## Solution", "an exercise of its own"),
        (CHOICE, "$p$", "$p", "A $ has no partner"),
        (CHOICE, "Nothing", "It costs $5, not $10", "for a dollar sign"),
        (CHOICE, "Nothing", "It costs $5-$10", "for a dollar sign"),
        (CHOICE, "Nothing", "Nothing <!-- this one", "End each comment"),
        (CHOICE, "$p$", r"$\frca{p}$", "Correct its TeX"),
        *[
            (NUMBERS, "Scale: 4", f"Scale: {slip}", "Write it like")
            for slip in ("1,33", "4:3", "b", "75%", "")
        ],
        (NUMBERS, "Output:", "Scale:", "a label of its own"),
        (CODE, "def draw(dice):", "def draw(dice)", "SyntaxError"),
        (CODE, "units * drop}", "unit * drop}", "line 20: NameError"),
        (CODE, "(1 - drop)\n", "(1 - drop) / (drop != 0.3)\n", "ZeroDivisionError"),
        (CODE, '{"units"', '{"unit"', "must give work's arguments"),
        (CODE, "    return {", "    {", "End draw with a dictionary"),
        (CODE, "<<kept>>", "<<keep>>", "Define keep"),
        (CODE, "parts =", "part =", "Nothing marks it"),
        (CODE, 'words="neurons")]', 'words="neurons")][0]', "Make `parts` a list"),
        (CODE, 'r"""', '"""', 'with r"""'),
    ],
)
def test_a_slip_names_the_file_and_the_cure(capsys, name, right, slip, cure):
    edit(name, right, slip)
    assert main([*FIRST, "--seed", "1"]) == 2
    message = capsys.readouterr().err
    assert Path(name).name in message and cure in message and "\x1b" not in message
    assert not list(SHEETS.glob("*.*"))


@pytest.mark.parametrize(
    ("name", "cure"),
    [
        *[
            (name, "Name it like")
            for name in ("q.md", "e2_1_pass.py", "2.1 a.md", "4.md.txt", "0.md")
        ],
        ("01.md", "the same number"),
    ],
)
def test_a_misnamed_file_is_not_passed_over(name, cure):
    for other in ("README.md", "_draft.md", "notes.pdf", "1_test_time.md~"):
        save(f"mine/{other}", "")
    assert exercises.numbers("mine")[:4] == ["0.1", "0.2", "0.3", "1.1"]
    save(f"mine/{name}", FILES[CHOICE])
    with pytest.raises(ValueError, match=cure) as error:
        exercises.numbers("mine")
    assert name in str(error.value)
