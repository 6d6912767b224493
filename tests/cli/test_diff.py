import json

import pytest

from grayzone.cli import main


@pytest.fixture
def diff(project, capsys):
    def run(*options):
        status = main(["diff", str(project.path), "--by", "model", "alpha", "beta", *options])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def labeled(project):
    """Alpha refuses 20% of the time, and beta 50%."""
    project.label(range(60), "fine")
    project.label([*range(0, 12, 2), *range(1, 30, 2)], "a=refusal")
    return project


def test_json_has_only_the_figures_on_standard_output(labeled, diff):
    status, out, err = diff("--json", "--over", "prompts")
    expected = (
        labeled.difference("model", "alpha", "beta", over="prompts").assign(corrected=True).to_dict("records")
    )
    assert (status, json.loads(out)) == (0, expected)
    assert "12 prompts" in err


def test_a_query_narrows_it(labeled, diff):
    status, out, err = diff("--where", "-prompt:bread", "--json")
    rows = labeled.find("-prompt:bread")
    assert json.loads(out) == labeled.difference("model", "alpha", "beta", rows=rows).assign(
        corrected=True
    ).to_dict("records")
    assert (status, "Only 55 of 60" in err) == (0, True)


def test_text_has_the_sentence_and_the_tables(labeled, diff, capsys):
    out = diff("--across", "prompt")[1]
    assert "more “a=refusal” (+30.0 points)" in out
    assert "alpha ↓  beta →" in out
    assert "baking bread" in out
    assert main(["report", str(labeled.path), "--by", "model", "--compare", "alpha", "beta"]) == 0
    assert out.splitlines()[0] in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        ("--fail-above a=refusal=0.02", 3, "Failed"),
        ("--fail-above a=refusal=0.3", 0, "Passed"),
        ("--fail-below a=refusal=0.02", 0, "Passed"),
        ("--fail-below fine=-0.02 --fail-below fine=-0.5 --json", 3, "Failed"),
        ("--fail-above a=refusal=0.25 --over prompts", 0, "not ruled out"),
        ("--fail-above refusal=0.02", 1, "no class 'refusal'"),
        ("--fail-above fine=2", 1, "fraction"),
        ("--fail-above fine=nan", 1, "fraction"),
    ],
)
def test_gates(labeled, diff, options, status, said):
    found, _, err = diff(*options.split())
    assert (found, said in err) == (status, True)


def test_uncorrected_figures_do_not_pass(project, answer, diff):
    answer(project, range(5))
    status, _, err = diff("--fail-above", "refusal=0.02")
    assert (status, "Uncorrected figures cannot pass" in err) == (1, True)
    assert diff()[0] == 0
