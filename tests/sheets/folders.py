"""Run the command, look into its folder, and work in it as an instructor would."""

import csv
import re
import shlex

from dropout_ref.cli import main

SEED = 12345678901234567890


def text(path):
    return path.read_text(encoding="utf-8")


def contents(folder):
    """The bytes of each file that is not in a subfolder."""
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def tree(folder):
    """Everything below a folder, with its permissions."""
    return {
        path.relative_to(folder).as_posix(): (
            path.is_file() and path.read_bytes(),
            path.stat().st_mode,
        )
        for path in folder.rglob("*")
    }


def key_rows(folder):
    with (folder / "key.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def sheets_in_file_order(folder):
    files = sorted(folder.glob("sheet-*.html"))
    return [int(re.search(r"<b>Sheet (\d+)", text(path))[1]) for path in files]


def command(folder, options=""):
    return main(["sheets", "--out", str(folder), *shlex.split(options)])


def edit(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode()))


def work_in(folder):
    """Add answers, marks, notes and files, edit pages, and make the answers private."""
    if (folder / "answers.csv").exists():  # the first edition wrote none
        edit(folder / "answers.csv", "\n1,,", "\n1,Zoë,1/8")
    header, first, *rest = (folder / "key.csv").read_bytes().splitlines()
    lines = [header + b",mark", first.replace(b"]", b"] or so") + b",9", *rest, b"Total,,,,,9"]
    (folder / "key.csv").write_bytes(b"\n".join(lines))
    for name in "sheet-01.html", "class-set.html":
        edit(folder / name, "</h1>", "</h1><p>Due on Friday.</p>")
    (folder / "notes.txt").write_bytes(b"mine")
    (folder / "sheet-50.html").write_bytes(b"mine too")
    for path in folder / "key.csv", *folder.glob("solutions-*"):
        path.chmod(0o600)
