"""The package's three tiers, whose imports point down."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import dropout_ref

PACKAGE = Path(dropout_ref.__file__).parent
REFERENCE, TOOLS, EXPERIMENTS = range(3)
TIERS = dict.fromkeys(
    ["audit", "cli", "exercises", "lab", "marking", "pytorch", "sheets", "__main__"], TOOLS
)
TIERS["experiments"] = EXPERIMENTS


def tier(name):
    return TIERS.get(name.removeprefix("dropout_ref.").partition(".")[0], REFERENCE)


def imports_from_above(name, source):
    imported = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "Import by the full name, which this test can read."
            imported += [f"{node.module}.{alias.name}" for alias in node.names]
    ours = [each.replace(".check_dropout", ".audit") for each in imported if "dropout_ref." in each]
    return [each for each in ours if tier(each) > tier(name)]


def test_no_module_imports_from_a_tier_above_it():
    paths = set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}  # see the last test for that
    for path in paths:
        name = ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
        assert not imports_from_above(name, path.read_text(encoding="utf-8")), name


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("mlp", "from dropout_ref import audit"),
        ("mlp", "from dropout_ref import check_dropout"),
        ("sheets.key", "def f():\n    import dropout_ref.experiments.runs"),
    ],
)
def test_an_import_from_above_is_seen(name, source):
    assert imports_from_above(name, source)


def test_importing_the_package_loads_the_first_read_alone():
    code = "import sys, dropout_ref; print(*(m for m in sys.modules if 'dropout_ref.' in m))"
    loaded = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    public = {name.removeprefix("dropout_ref.") for name in loaded if "._" not in name}
    assert public == {"rate", "masks", "schemes"}
    assert dropout_ref.check_dropout is dropout_ref.audit.check_dropout
    assert "check_dropout" in dir(dropout_ref) and not hasattr(dropout_ref, "check_drop")
