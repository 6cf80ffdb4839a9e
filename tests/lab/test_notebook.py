"""The lab from top to bottom: solved, blank, and with one blank left at a time."""

import re

import matplotlib.pyplot as plt
import nbformat
import pytest
from publish.lab import cell_for, notebook

from dropout_ref import lab
from dropout_ref.datasets import mnist_sample
from tests.lab.session import check_in, claims, code, run, solve

GAPS = [i for i, cell in enumerate(code(solved=False)) if "lab.blank(" in cell]


@pytest.fixture(scope="module")
def solved():
    return solve(seed=0)


def test_the_solution_passes_every_check(solved):
    _, printed = solved
    assert sorted(filter(None, map(check_in, code(solved=True)))) == sorted(lab._CHECKS)
    assert printed.count("Correct.") == len(lab._CHECKS) == len(GAPS)


def test_what_the_text_says_happens(solved):
    assert [claim for claim, held in claims(solved[0]).items() if not held] == []


@pytest.mark.parametrize("gap", GAPS, ids=lambda gap: check_in(code(solved=False)[gap]))
def test_a_blank_fails_though_all_else_is_solved(solved, gap):
    cell = code(solved=False)[gap]
    task = re.search(r"lab\.blank\(.(.+).\)", cell)[1]
    with pytest.raises(lab.NotYet, match=f"a blank to fill in: {re.escape(task)}"):
        run(cell, dict(solved[0]))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("mutual_information(", "(lambda samples: entropy(samples.mean(axis=0)))("),
        ("mutual_information(", "(lambda samples: entropy(samples).mean(axis=0))("),
        ("rate, passes", "rate / 4, passes"),
        ("passes=30", "passes=2"),
    ],
)
def test_another_measure_of_uncertainty_is_refused(solved, old, new):
    (cell,) = (cell for cell in code(solved=True) if check_in(cell) == "uncertainty")
    with pytest.raises(lab.NotYet, match="but this network gives"):
        run(cell.replace(old, new), dict(solved[0]))


def test_the_blank_lab_gives_only_kind_messages_even_if_run_to_its_end():
    plt.switch_backend("agg")
    variables, stopped, printed = {}, [], ""
    for index, cell in enumerate(code(solved=False)):
        try:
            printed += run(cell, variables)
        except lab.NotYet as feedback:
            assert feedback._render_traceback_()[0].startswith("Not yet. ")
            stopped.append(index)
    assert set(GAPS) <= set(stopped) and "Correct" not in printed


@pytest.mark.parametrize("name", ["dropout_forward", "dropout_backward", "hidden_backward"])
def test_the_students_own_functions_train_the_network(solved, monkeypatch, name):
    monkeypatch.setitem(solved[0], name, lambda *_: lab.blank(name))
    with pytest.raises(lab.NotYet, match=name):
        solved[0]["train"](0.3, epochs=1)


def test_the_blank_gives_no_answer_away():
    blank, solution = notebook(solved=False), notebook(solved=True)
    nbformat.validate(blank)
    for answer in ("**Answer.**", "rng.random(x.shape)", "40/3", "training=True", "rate=0.6"):
        assert answer in nbformat.writes(solution) and answer not in nbformat.writes(blank)


def test_a_marker_without_its_partner_is_refused():
    with pytest.raises(ValueError, match="no partner"):
        cell_for(nbformat.v4.new_code_cell("# BEGIN: x\nx = 1\n"), solved=False)


def test_one_training_label_in_five_is_wrong():
    pool, data = mnist_sample().train, lab.load_digits()
    assert (data.train.labels != pool.labels[:1000]).sum() == 200
    assert (data.validation.labels == pool.labels[-2000:]).all()
