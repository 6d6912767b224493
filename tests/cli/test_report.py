import json

import pytest
from bs4 import BeautifulSoup

from grayzone import Project
from grayzone.cli import main


def test_table_and_json_give_the_projects_figures(project, answer, capsys):
    answer(project, range(10))
    assert main(["report", str(project.path)]) == 0
    assert "Uncorrected" in capsys.readouterr().out
    answer(project, project.audit(20, by="model", seed=0))
    assert main(["report", str(project.path), "--by", "model", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["rates"] == project.rates(by="model").to_dict("records")
    assert report["accuracy"]["low"] == project.accuracy().low
    assert report["learning_curve"][-1]["audited"] == report["accuracy"]
    assert [each["group"] for each in report["accuracies"]] == ["alpha", "beta"]


def test_the_page_is_self_contained_and_text_stays_text(tmp_path, write_csv):
    attack = '</title></svg><script>alert(1)</script><img src="http://127.0.0.1/x">'
    file = write_csv([{"response": f"{attack} {n}", "model": attack} for n in range(6)])
    with Project.create(tmp_path / "p.grayzone", file, question=attack) as project:
        project.add_class(attack, definition=attack)
        project.label(0, attack)
        project.label(1, "other")
    page = tmp_path / "report.html"
    assert main(["report", str(tmp_path / "p.grayzone"), "--by", "model", "-o", str(page)]) == 0
    soup = BeautifulSoup(page.read_text("utf-8"), "html.parser")
    assert not soup.select("script, img, [src], [href]")
    assert soup.h1.text == soup.dd.text == attack
    assert {circle.text for circle in soup.select(".map circle")} == {f"{attack} {n}" for n in range(6)}

    assert main(["report", str(tmp_path / "p.grayzone"), "-o", str(page), "--no-text"]) == 0
    assert not BeautifulSoup(page.read_text("utf-8"), "html.parser").select("circle title")


def test_compare_prints_the_confusion(project, answer, tmp_path, capsys):
    answer(project, range(10))
    project.export(tmp_path / "theirs.csv")
    project.label(0, "refusal")
    assert main(["compare", str(project.path), str(tmp_path / "theirs.csv"), "--name", "kim"]) == 0
    assert "You and kim agree on 90.0% of 10 rows" in capsys.readouterr().out
    assert main(["compare", str(project.path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["confusion"] == [[3, 0, 0], [1, 4, 0], [0, 0, 2]]


def test_simulate_scores_each_method_and_plots(
    write_csv, sample_rows, tiny_embedding_model, tmp_path, capsys
):
    command = [
        "simulate",
        str(write_csv(sample_rows)),
        "--truth",
        "truth",
        "--budget",
        "12,60",
        "--seeds",
        "2",
    ]
    plot = tmp_path / "curve.svg"
    assert main([*command, "--model", str(tiny_embedding_model), "--json", "-o", str(plot)]) == 0
    accuracy = {(r["method"], r["budget"]): r["accuracy"] for r in json.loads(capsys.readouterr().out)}
    assert {method for method, _ in accuracy} >= {"Blend", "Propagation", "Naive Bayes", "Plain recipe"}
    assert accuracy["Blend", 12] > 0.9
    assert all(figure == 1 for (_, budget), figure in accuracy.items() if budget == 60)
    assert "Macro-F1" in plot.read_text("utf-8")


def test_simulate_cannot_see_the_truth(write_csv, capsys):
    file = write_csv([{"response": "same", "truth": "ab"[n % 2]} for n in range(100)])
    assert main(["simulate", str(file), "--truth", "truth", "--budget", "10", "--no-plain", "--json"]) == 0
    assert max(run["accuracy_max"] for run in json.loads(capsys.readouterr().out)) <= 0.6


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--truth", "absent"], "no column 'absent'"),
        (["--truth", "truth", "--budget", "61"], "more than the 60 rows"),
        (["--truth", "truth", "--positive", "yes"], "No row has the answer 'yes'"),
        (["--truth", "truth", "-o", "plot.gif"], "must end in"),
    ],
)
def test_simulate_names_mistakes(write_csv, sample_rows, capsys, options, cause):
    assert main(["simulate", str(write_csv(sample_rows)), *options]) == 1
    assert cause in capsys.readouterr().err
