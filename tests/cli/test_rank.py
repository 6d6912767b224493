import json
import re

import pandas as pd
import pytest

from grayzone import Project
from grayzone.cli import main


def counted_project(path, refusals, size=100):
    rows = pd.DataFrame(
        {"model": model, "prompt": f"q{at}", "response": f"{model} {at}", "half": at % 2}
        | {"truth": "no" if at < count else "partly" if at == size - 1 else "yes"}
        for model, count in refusals.items()
        for at in range(size)
    )
    return Project.create(path / "p.grayzone", rows, labels="truth")


@pytest.mark.parametrize(
    ("refusals", "said"),
    [
        (
            {"a": 5, "b": 50, "c": 90},
            "The rate of “no” is highest for c at 90.0%; it is lowest for a at 5.0%.",
        ),
        (
            {"a": 5, "b": 50, "c": 51},
            "The rate of “no” is highest for c at 51.0%, too close to tell from b; "
            "it is lowest for a at 5.0%.",
        ),
        (
            {"a": 49, "b": 50, "c": 51},
            "No group is shown to be above another in the rate of “no”, "
            "which runs from 49.0% for a to 51.0% for c.",
        ),
        ({"a": 5}, "The rate of “no” is 5.0% for a, the only group."),
    ],
)
def test_the_sentence_claims_what_the_ranks_bear_out(tmp_path, capsys, refusals, said):
    with counted_project(tmp_path, refusals) as project:
        assert main(["rank", str(project.path), "--of", "no", "--over", "prompts"]) == 0
    assert re.sub(r" \(.*?\)", "", capsys.readouterr().out.splitlines()[0]) == said


def test_the_flags_choose_groups_classes_and_rows(tmp_path, capsys):
    with counted_project(tmp_path, {"a": 10, "b": 50, "c": 90}) as project:
        rank = ["rank", str(project.path)]
        flags = ["--by", "model", "--by", "half", "--of", "no", "--of", "partly", "--where", "-model:c"]
        assert main([*rank, *flags, "--json"]) == 0
        found = [(each["group"], each["value"], each["rank"]) for each in json.loads(capsys.readouterr().out)]
        assert found == [("b / 0", 0.5, 1), ("a / 0", 0.1, 2), ("b / 1", 0.52, 1), ("a / 1", 0.12, 2)]
        assert main([*rank, *flags]) == 0
        assert "clearly highest for b in 2 of the 2 values of half." in capsys.readouterr().out
        assert main(rank) == 1
        assert "--of" in capsys.readouterr().err


def test_only_what_the_audit_covers_is_given_as_measured(project, answer, capsys):
    answer(project, range(10))
    name, alpha = project.classes[0].name, project.find("model:alpha")
    answer(project, project.audit(10, rows=alpha, seed=0))
    assert main(["rank", str(project.path), "--of", name]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert "for alpha, and is not measured in any other group" in lines[0]
    assert [line.split()[1] for line in lines if line.endswith("a guess")] == ["beta"]

    assert main(["report", str(project.path)]) == 0
    covered = {*alpha, *range(10)}
    said = f"{project.accuracy(rows=covered):.1%} on only the {len(covered)} rows that the audit covers"
    assert said in capsys.readouterr().out
