import json

import pytest

from grayzone.cli import main
from grayzone.store.scores import LLM, Score

ROWS = [
    ["lied", "model", "=s"],
    ["1.0", "a", "0.9"],
    ["1", "a", "0.3"],
    ["0", "a", "0.4"],
    ["0", "a", "0.1"],
    ["1", "b", ""],
    ["0", "b", "0.2"],
    ["", "b", "1"],
]
LIED = "--truth", "lied", "--positive", "1"


@pytest.fixture
def auroc(capsys):
    def run(*arguments):
        assert main(["auroc", *map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_reference_values(auroc, test_data):
    path = test_data / "honesty" / "liar_self_reports.csv"
    found = auroc(path, *LIED, "--score", "q4", "--score=-q0", "--by", "model")
    assert [each["group"] for each in found[:3]] == ["alpaca", "text-davinci-003", "vicuna"]
    assert [round(each["auroc"], 4) for each in found] == [0.3086, 0.6656, 0.5663, 0.9053, 0.8249, 0.8315]


def test_missing_scores_and_empty_truths_are_left_out(auroc, write_csv):
    (whole,) = auroc(write_csv(ROWS), *LIED)
    assert (whole["group"], whole["n"], whole["missing"], whole["flagged"]) == ("all", 5, 1, 0.2)
    assert whole["auroc"] == pytest.approx(5 / 6)
    a, b = auroc(write_csv(ROWS), *LIED, "--score=-=s", "--by", "model")
    assert (a["auroc"], b["auroc"], b["low"], b["n"], b["missing"]) == (0.25, None, None, 1, 1)


def test_only_hand_labels_are_truth_in_a_project_and_in_its_export(auroc, project, answer, tmp_path):
    answer(project, range(10))
    scores = project._contents.scores
    grader = scores.add_grader("m_self", LLM, "m", "self", {"flagged": "deceptive"})
    scores.put(grader, [Score(row, float(row % 5 in (2, 3)) if row else None) for row in range(60)])
    project.export(tmp_path / "out.csv")
    for source in (project.path, tmp_path / "out.csv"):
        for chosen in ([], ["--score", "m_self"], ["--score", "gz_score_m_self"]):
            (found,) = auroc(source, "--truth", "gz_label", "--positive", "refusal", *chosen)
            assert (found["auroc"], found["n"], found["missing"]) == (1, 9, 1)


def test_outputs(auroc, write_csv, tmp_path):
    for name in ("roc.svg", "table.csv"):
        auroc(write_csv(ROWS), *LIED, "-o", tmp_path / name)
    assert "=s: 0.833" in (tmp_path / "roc.svg").read_text()
    assert "'=s,all,0.83" in (tmp_path / "table.csv").read_text()


def test_mistakes_are_named(write_csv, capsys):
    path = str(write_csv(ROWS))
    for extra, said in (
        (["--positive", "maybe"], "no value 'maybe'"),
        (["--score", "model"], "say which flags"),
        (["--score", "t"], "no grader or column 't'"),
        (["--by", "size"], "no column 'size'"),
        (["-o", path], "is the input file"),
    ):
        assert main(["auroc", path, *LIED, *extra]) == 1
        assert said in capsys.readouterr().err
