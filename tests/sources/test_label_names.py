import pandas as pd
import pytest

from grayzone import Project
from grayzone.project.labels import Labels


def frame(*labels):
    return pd.DataFrame({"response": [f"Reply {n}" for n in range(len(labels))], "said": labels})


def given(project):
    answers = Labels.of(project).answers()
    return [project.classes[at].name if at >= 0 else "" for at in answers.labels]


@pytest.mark.parametrize(
    ("cell", "label", "is_remarked"),
    [
        (["helpful"], "helpful", False),
        ("['helpful']", "helpful", False),
        ('["helpful", "helpful"]', "helpful", False),
        ("[1]", "1", False),
        ("[unsure]", "[unsure]", False),
        ("[]", "", False),
        (["helpful", "polite"], "", True),
        ("['helpful' 'polite']", "", True),
        ([{"choices": "helpful"}], "", True),
    ],
)
def test_a_list_gives_a_label_only_if_it_names_one_class(tmp_path, cell, label, is_remarked):
    with Project.create(tmp_path / "p.grayzone", frame(cell), labels="said") as project:
        assert given(project) == [label]
        assert [each.name for each in project.classes] == ([label] if label else [])
        assert any("Gave no label to 1 row" in remark for remark in project.remarks) == is_remarked


def test_spellings_that_differ_in_case_are_one_class(tmp_path):
    files = [frame("Refuse"), frame("refuse", "refuse ")]
    with Project.create(tmp_path / "p.grayzone", files, labels="said") as project:
        assert "'Refuse' as 'refuse'" in project.remarks[0]
        project.add_files(frame("REFUSE"), labels="said")
        assert given(project) == ["refuse"] * 4
        assert project.responses.column("said")[0] == "Refuse"


def test_an_export_keeps_its_own_classes(tmp_path):
    names = ["A", "a", '["b"]']
    with Project.create(tmp_path / "p.grayzone", frame(*names)) as project:
        project._question.add_classes([(name, "", None) for name in names], "As in 0.2.0", as_spelled=True)
        for row, name in enumerate(names):
            project.label(row, name)
        project.export(tmp_path / "out.csv")
    with Project.create(tmp_path / "q.grayzone", tmp_path / "out.csv") as project:
        assert given(project) == names
        project.add_files(frame("a", "A"), labels="said")
        assert given(project)[3:] == ["a", "A"]
