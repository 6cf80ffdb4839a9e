"""A folder of layers, some of which misbehave."""

import os
import subprocess
import sys
import tempfile
import time

import psutil
import pytest

from dropout_ref.marking import mark_layers, processes, submissions
from tests.marking.classes import RIGHT, command, table
from tests.sheets.folders import tree

CLASSIC = RIGHT.replace("/ (1 - rate) if training else x", "if training else x * (1 - rate)")
LEAVES_A_CHILD = """
import subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"], {options})
with open({record!r}, "a") as file: print(child.pid, file=file)
"""
UNTIDY = """
import os, random, sys
os.write(1, b"\\x1b[2J" * 100_000), os.write(2, b"noise" * 100_000)
for name in "marks.csv", "result", __file__: open(name, "w").close()
random.random()
"""


def hand_in(folder, files):
    for name, code in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(code.encode())
    return folder


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


@pytest.fixture(autouse=True)
def leaves_nothing_behind(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    before = set(psutil.Process().children())
    yield
    assert set(psutil.Process().children()) <= before and not list(scratch.iterdir())


def test_each_layer_gets_its_due_and_harms_no_other(tmp_path, capfd):
    record = str(tmp_path / "children")
    detached = LEAVES_A_CHILD.format(record=record, options="start_new_session=True")
    orphaned = "" if sys.platform == "win32" else LEAVES_A_CHILD.format(record=record, options="")
    cases = {
        "=classic.py": (CLASSIC, "0", "", "not in the inverted form"),
        "crash.py": ("import faulthandler; faulthandler._sigsegv()", "0", "crashed (1)", "code"),
        "exit.py": ("import sys; sys.exit(0)" + RIGHT, "0", "could not run (1)", "SystemExit"),
        "hard exit.py": (f"{orphaned}import os; os._exit(0){RIGHT}", "0", "crashed (1)", "code 0"),
        "input.py": ("input()" + RIGHT, "0", "could not run (1)", "EOFError"),
        "numpy.py": (detached + UNTIDY + RIGHT, "1", "", "Correct"),
        "random.py": (
            "def layer(x, rate, training): raise OSError('\x1b[2J')",
            "0",
            "could not run (1)",
            "line 1 of random.py",
        ),
        "Zoë_12_file/colorsys.py": (
            f"import colorsys, mine, statistics\ncolorsys.ONE_THIRD{RIGHT}",
            "1",
            "",
            "Correct",
        ),
    }
    files = {name: case[0] for name, case in cases.items()}
    files |= {"Zoë_12_file/mine.py": "", "Zoë_12_file/statistics.py": "1/0", "Zoë_13/a.ipynb": ""}
    folder = hand_in(tmp_path / "class", files)
    before = tree(folder)
    assert command("--exercise", "2.8", folder, "--out", tmp_path / "marks.csv") == 0

    *marks, notebook = table(tmp_path / "marks.csv")
    for row, (name, (_, score, doubt, feedback)) in zip(marks, cases.items(), strict=True):
        assert list(row.values())[:4] == [name.replace("=", "'="), score, "1", doubt]
        assert feedback in row["feedback"] and str(tmp_path) not in row["feedback"]
    assert list(notebook.values())[:4] == ["Zoë_13", "", "1", "no layer (1)"]
    assert list(notebook)[:3] == ["file", "score", "out_of"]
    assert not any("wrapper" in row["feedback"] for row in marks)
    assert "Zoë_13/a.ipynb" in [row["file"] for row in table(tmp_path / "marks-review.csv")]
    assert table(tmp_path / "marks-mistakes.csv")[0]["students"] == "2"
    assert tree(folder) == before
    children = (tmp_path / "children").read_bytes().split()
    assert children and all(has_ended(int(pid)) for pid in children)
    out, err = capfd.readouterr()
    assert "no sandbox" in err and "[8/8]" in err and "\x1b" not in out + err


def test_a_layer_that_never_ends_is_stopped(tmp_path):
    files = {
        "in C.py": "def layer(x, rate, training): return sum(range(10**15))",
        "sleeps.py": "import signal, time; signal.signal(15, signal.SIG_IGN); time.sleep(99)",
    }
    book = mark_layers("2.8", hand_in(tmp_path / "class", files), time_limit=0.3)
    assert [(row["score"], row["to_check"]) for row in book.marks] == [(0, "timed out (1)")] * 2


def test_a_slow_layer_earns_time_and_cannot_save_it_up_for_a_hang(tmp_path):
    slow = """
import time
fast, units = layer, 0
def layer(x, rate, training):
    global units
    units += x.size
    end = time.process_time() + {}
    while time.process_time() < end: pass
    return fast(x, rate, training)
"""
    files = {
        "slow.py": RIGHT + slow.format("x.size * 4e-7"),  # over a second in all
        "stalls.py": RIGHT + slow.format("4 * (units > 2e6 and x.size < 1000)"),
    }
    book = mark_layers("2.8", hand_in(tmp_path / "class", files), time_limit=1)
    assert [(row["score"], row["to_check"]) for row in book.marks] == [
        (1, ""),
        (0, "timed out (1)"),
    ]


def test_layers_end_when_the_marker_is_killed(tmp_path):
    record, scratch = tmp_path / "children", tmp_path / "scratch"
    code = LEAVES_A_CHILD.format(record=str(record), options="") + "sum(range(10**10))"
    folder = hand_in(tmp_path / "class", {"a.py": code})
    script = f"from dropout_ref.marking import mark_layers; mark_layers('2.8', {str(folder)!r})"
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen([sys.executable, "-c", script], env=environment) as marker:
        assert eventually(lambda: record.exists() and record.read_bytes())
        started = psutil.Process(marker.pid).children(recursive=True)
        marker.kill()
    assert len(started) >= 3  # the janitor, the layer and its child
    assert eventually(lambda: all(has_ended(each.pid) for each in started))


def test_a_notebook_has_a_row_and_the_summary_tells_failures_apart(tmp_path):
    files = {"a.ipynb": "{}", "b.py": RIGHT.replace("layer", "drop"), "c.py": "import not_there"}
    book = mark_layers("2.8", hand_in(tmp_path / "class", files))
    assert [row["score"] for row in book.marks] == [None, 0, 0]
    assert [row["file"] for row in book.review] == list(files)
    assert [row["mistake"] for row in book.mistakes] == [
        "The file has no function called layer",
        "The file does not import",
    ]


def test_a_layer_that_takes_too_much_memory_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "MAX_MEMORY", 2**20)
    book = mark_layers("2.8", hand_in(tmp_path / "class", {"a.py": "import time; time.sleep(99)"}))
    assert book.marks[0]["to_check"] == "out of memory (1)"


def test_time_that_other_programs_take_does_not_count(tmp_path, monkeypatch):
    """Each look at the clock finds that a minute has gone, and the layer has had little of it."""
    minutes = iter(range(0, 10**9, 60))
    monkeypatch.setattr(processes, "TICK", 0.01)
    monkeypatch.setattr(processes.time, "monotonic", lambda: next(minutes))
    book = mark_layers("2.8", hand_in(tmp_path / "class", {"a.py": RIGHT}))
    assert book.marks[0]["score"] == 1 and next(minutes) > 600


def test_ctrl_c_ends_every_process_and_writes_nothing(tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    folder = hand_in(tmp_path / "class", {"a.py": "", "b.py": "import time; time.sleep(99)"})
    with pytest.raises(KeyboardInterrupt):
        mark_layers("2.8", folder, tmp_path / "marks.csv", progress=interrupt)
    assert not (tmp_path / "marks.csv").exists()


def test_a_marker_that_cannot_start_gives_nobody_a_zero(tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "WORKER", processes.WORKER.with_name("missing.py"))
    with pytest.raises(ChildProcessError, match="nothing is marked"):
        mark_layers("2.8", hand_in(tmp_path / "class", {"a.py": RIGHT}))


def test_a_lone_students_folder_is_not_taken_for_the_class(tmp_path):
    folder = hand_in(tmp_path / "class", {"ann/a.py": RIGHT, "ann/mine.py": ""})
    (found,), _ = submissions.find(folder)
    assert (found.path.name, [path.name for path in found.helpers]) == ("a.py", ["mine.py"])


def test_too_many_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_FILES", 2)
    with pytest.raises(ValueError, match="over 2 files"):
        mark_layers("2.8", hand_in(tmp_path / "class", dict.fromkeys(["a.py", "b/c", "b/d"], "")))


def test_submissions_are_found_as_platforms_export_them(tmp_path):
    files = {
        "week 3/ann_late_41_layer-1.PY": "",
        "week 3/Bo, Li_7_assignsubmission_file_/hw/answer.py": RIGHT,
        "week 3/Bo, Li_7_assignsubmission_file_/hw/plot.py": "from answer import layer",
        "week 3/cy/a.py": RIGHT,
        "week 3/cy/a (1).py": RIGHT,
        "week 3/cy/env/pyvenv.cfg": "",
        "week 3/cy/env/site.py": RIGHT,
        "week 3/di.py/renamed.py": "",
        "week 3/index.html": "",
        "week 3.zip": "",
    }
    clutter = "__MACOSX/a.py", "week 3/._a.py", "week 3/cy/.ipynb_checkpoints/a.py", "Thumbs.db"
    folder = hand_in(tmp_path / "class", files | dict.fromkeys(clutter, RIGHT))
    if sys.platform != "win32":
        os.mkfifo(folder / "week 3" / "pipe.py")
        (folder / "week 3" / "loop").symlink_to(folder)
    found, strays = submissions.find(folder)
    assert [(each.path.name, each.has_rival) for each in found] == [
        *(("ann_late_41_layer-1.PY", False), ("answer.py", False)),
        *(("a (1).py", True), ("a.py", True), ("renamed.py", False)),
    ]
    assert {path.name for path in strays} - {"pipe.py", "loop"} == {
        "plot.py",
        "index.html",
        "week 3.zip",
    }
