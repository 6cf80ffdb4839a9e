"""The commands on the page about marking, run as they stand there."""

import re
import shlex
from pathlib import Path

from dropout_ref.cli import main
from dropout_ref.sheets import write_sheets
from tests.marking.classes import RIGHT, fill_in, table
from tests.sheets.folders import text

PAGE = text(Path(__file__).parents[2] / "docs" / "exercises" / "marking.md")
ANSWERS, LAYERS = map(shlex.split, re.findall(r"^\$ dropout-ref (.*)", PAGE, re.MULTILINE))


def test_a_week_is_marked_and_the_page_names_every_column(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sheets("week-3", 3, exercises="2.1 3.1")
    fill_in(Path("week-3"))
    Path("submissions").mkdir()
    Path("submissions", "a.py").write_bytes(RIGHT.encode())
    for arguments in ANSWERS, LAYERS:
        assert main(arguments) == 0
        rows = table(Path(arguments[-1]))
        assert {(row["score"] == row["out_of"], row["to_check"]) for row in rows} == {(True, "")}
        assert all(f"`{column}`" in PAGE for column in rows[0])
    assert all(path.name in PAGE for path in tmp_path.glob("marks*"))
