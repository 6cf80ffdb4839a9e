"""A second command in the same folder: adding sheets, replacing them, and what it refuses."""

import errno
import os
import shutil
import sys

import pytest

from dropout_ref import exercises
from dropout_ref.sheets import disk, draw, read_key, write_sheets
from tests.sheets.folders import (
    SEED,
    command,
    contents,
    edit,
    key_rows,
    sheets_in_file_order,
    text,
    tree,
    work_in,
)

OPTIONS = "--exercises 2.1 3.1 --title 'Week <3>'"
LATE = [
    "--count 3",
    "--count 3 --overwrite",
    f"--count 3 {OPTIONS}",
    f"--count 3 {OPTIONS} --seed {SEED} --overwrite",  # as the first edition's page has it
]


@pytest.fixture
def used(tmp_path):
    folder = tmp_path / "used"
    assert command(folder, f"--count 2 {OPTIONS} --seed {SEED}") == 0
    work_in(folder)
    return folder


def backup_of(folder):
    (backup,) = (folder / "backups").iterdir()
    return backup


@pytest.mark.parametrize("options", LATE)
def test_a_late_student_changes_nothing_that_was_there(used, tmp_path, options):
    before = tree(used)
    assert command(used, options) == 0
    after = tree(used)
    changed = {"key.csv", "answers.csv", "class-set.html"}
    assert {name for name in before if after[name] != before[name]} == changed
    assert after["answers.csv"][0] == before["answers.csv"][0] + b"3,,,,\r\n"
    assert after["key.csv"][0].startswith(before["key.csv"][0])
    assert after["key.csv"][1] == after["solutions-03.html"][1] == before["key.csv"][1]
    assert tree(backup_of(used)) == {name: before[name] for name in changed}

    clean = tmp_path / "clean"
    command(clean, f"--count 3 {OPTIONS} --seed {SEED}")
    assert text(used / "sheet-03.html") == text(clean / "sheet-03.html")
    assert key_rows(used)[-3:] == [row | {"mark": ""} for row in key_rows(clean)[-3:]]
    class_set = text(used / "class-set.html")
    assert class_set.count("Due on Friday") == 2
    assert class_set.replace("<p>Due on Friday.</p>", "") == text(clean / "class-set.html")

    assert command(used, options) == (0 if "--overwrite" in options else 2)
    assert tree(used) == after


@pytest.mark.parametrize(
    "options", ["--count 1", "--count 2 --seed 7", "--count 3 --exercises 2.1", "--levels 1"]
)
def test_other_sheets_need_consent_and_the_earlier_ones_go_to_a_backup(used, capsys, options):
    before = tree(used)
    assert command(used, options) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert tree(used) == before

    assert command(used, f"{options} --overwrite") == 0
    assert str(backup_of(used)) in capsys.readouterr().out
    others = {name: before.pop(name) for name in ("notes.txt", "sheet-50.html")}
    after = tree(used)
    assert tree(backup_of(used)) == before and others.items() <= after.items()
    assert after["key.csv"][1] == after["solutions-01.html"][1] == before["key.csv"][1]
    assert len(list(used.glob("solutions-*"))) == len(read_key(used / "key.csv"))
    assert key_rows(used)[0]["seed"] == ("seed 7" if "--seed" in options else f"seed {SEED}")


@pytest.mark.parametrize("options", ["--count 1", "--count 2 --seed 7"])
def test_other_sheets_keep_the_options_that_are_left_out(used, options):
    assert command(used, f"{options} --overwrite") == 0
    assert list(read_key(used / "key.csv")[1]) == ["2.1", "3.1"]
    assert "<h1>Week" in text(used / "sheet-01.html")


def test_no_backup_replaces_another(used):
    for seed in range(3):
        write_sheets(used, 1, seed=seed, exercises="1.1", overwrite=True)
    seeds = [key_rows(backup)[0]["seed"] for backup in sorted((used / "backups").iterdir())]
    assert seeds == [f"seed {SEED}", "seed 0", "seed 1"]


def test_a_new_title_keeps_the_key_and_backs_up_the_pages(used):
    before = contents(used)
    assert command(used, "--count 2 --title Other") == 2
    assert command(used, "--count 2 --title Other --overwrite") == 0
    assert contents(used)["key.csv"] == before["key.csv"]
    assert contents(backup_of(used))["sheet-01.html"] == before["sheet-01.html"]
    assert all("<h1>Other" in text(used / name) for name in contents(backup_of(used)))


@pytest.mark.parametrize("seed", [SEED + 1, SEED // 10, 12345678901234500000, 21345678901234567890])
def test_a_miscopied_seed_is_refused(used, capsys, seed):
    before = tree(used)
    assert command(used, f"--count 3 {OPTIONS} --seed {seed} --overwrite") == 2
    assert "Leave it out" in capsys.readouterr().err
    assert tree(used) == before


@pytest.mark.parametrize("left", ["key.csv", "answers.csv", "sheet-01.html", "solutions-02.html"])
def test_nothing_is_overwritten_or_made_stale_unasked(used, left):
    for name in contents(used).keys() - {left}:
        (used / name).unlink()
    before = tree(used)
    assert command(used) == 2
    assert tree(used) == before


def test_a_file_with_a_late_sheets_name_is_not_replaced_unasked(used):
    (used / "sheet-03.html").write_bytes(b"mine")
    assert command(used, "--count 3") == 2
    assert command(used, "--count 3 --overwrite") == 0
    assert contents(backup_of(used))["sheet-03.html"] == b"mine"


def test_a_missing_file_is_made_again_only_if_it_would_match_the_key(used, capsys):
    before = contents(used)
    edit(used / "key.csv", f"[{read_key(used / 'key.csv')[1]['2.1'].parts[0].key[1:]}", "[1, 2]")
    for name in "sheet-01.html", "sheet-02.html":
        (used / name).unlink()
    assert command(used, "--count 2") == 0
    assert "Did not write sheet-01.html" in capsys.readouterr().out
    assert contents(used)["sheet-02.html"] == before["sheet-02.html"]
    assert not (used / "sheet-01.html").exists()
    assert command(used, "--count 2 --title Other --overwrite") == 2


def test_rows_that_an_older_save_dropped_come_back(used):
    old = (used / "key.csv").read_bytes()
    command(used, "--count 3")
    whole = contents(used)
    (used / "key.csv").write_bytes(old)
    assert command(used, "--count 3") == 0
    assert contents(used) == whole


def test_a_level_that_has_grown_since_is_still_the_same_choice(tmp_path, monkeypatch):
    *earlier, newest = draw.choose(None, "1")
    monkeypatch.delitem(draw.RELEASED, newest, raising=False)
    write_sheets(tmp_path, 1, exercises=iter(earlier))
    write_sheets(tmp_path, 2, levels="1", overwrite=True)
    assert list(read_key(tmp_path / "key.csv")[2]) == earlier
    assert not draw.agrees(newest, "1", earlier) and not draw.agrees(None, "1", earlier[1:])


def test_a_late_sheet_is_refused_once_an_exercise_has_gone(used, monkeypatch):
    monkeypatch.setattr(exercises, "numbers", lambda own=None: ["2.1"])
    monkeypatch.setattr(draw, "CORE", "2.1")
    with pytest.raises(ValueError, match="copy of one of them"):
        write_sheets(used, 3)


def test_files_stay_in_order_and_keep_their_names_past_a_hundred(tmp_path):
    write_sheets(tmp_path, 98, exercises="1.2")
    names = contents(tmp_path).keys()
    for count in 100, 101:
        write_sheets(tmp_path, count)
        assert sheets_in_file_order(tmp_path) == list(range(1, count + 1))
    assert names < contents(tmp_path).keys()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("~$key.csv", "open in a spreadsheet"),
        (".~lock.key.csv#", "open in a spreadsheet"),
        ("key.csv", "not a key"),
    ],
)
def test_an_open_or_unreadable_key_is_left_alone(used, capsys, name, message):
    (used / name).write_bytes(b"something")
    before = tree(used)
    assert command(used, "--count 3") == command(used, "--seed 7 --overwrite") == 2
    assert capsys.readouterr().err.count(message) == 2
    assert tree(used) == before


def test_a_file_where_a_folder_belongs_and_the_reverse_are_refused(used):
    (used / "sheet-03.html").mkdir()
    (used / "backups").write_bytes(b"mine")
    before = tree(used)
    assert command(used / "key.csv", "--overwrite") == 2
    for options in "--count 3", "--count 3 --seed 7", "--seed 7":
        assert command(used, f"{options} --overwrite") == 2
    assert tree(used) == before


def test_a_locked_file_is_named(used, capsys, monkeypatch):
    def refuse(source, target):
        raise PermissionError(errno.EACCES, "Access denied", str(source), None, str(target))

    monkeypatch.setattr(os, "replace", refuse)
    assert command(used, "--count 3") == 2
    assert "key.csv, so nothing has changed. Close it" in capsys.readouterr().err


def test_two_commands_do_not_share_a_folder(used, capsys):
    with disk.exclusive(used):
        assert command(used, "--count 3") == 2
    assert "Another command" in capsys.readouterr().err
    assert command(used, "--count 3") == 0


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege there")
def test_a_key_that_is_a_link_stays_one(used, tmp_path):
    shutil.move(used / "key.csv", tmp_path / "private.csv")
    (used / "key.csv").symlink_to(tmp_path / "private.csv")
    assert command(used, "--count 3") == 0
    assert (used / "key.csv").is_symlink() and len(read_key(tmp_path / "private.csv")) == 3
