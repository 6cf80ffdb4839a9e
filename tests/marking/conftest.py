import pytest

from dropout_ref.marking import mark_answers
from tests.marking.classes import FIRST, HEADER, KEY, SECOND, saved


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, with a key and two students' answers."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "key.csv").write_bytes(KEY.encode())
    (tmp_path / "answers.csv").write_bytes(saved([HEADER, FIRST, SECOND]))
    return tmp_path


@pytest.fixture
def marked(folder):
    """Mark some rows under the usual header, or a whole file's bytes."""

    def mark(*rows, **options):
        content = rows[0] if isinstance(rows[0], bytes) else saved([HEADER, *rows])
        (folder / "answers.csv").write_bytes(content)
        return mark_answers("key.csv", "answers.csv", **options)

    return mark
