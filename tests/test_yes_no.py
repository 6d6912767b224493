import pandas as pd
import pytest

from grayzone import GrayzoneError, Project


def test_a_yes_no_question_takes_its_own_title(tmp_path):
    path, frame = tmp_path / "p.grayzone", pd.DataFrame({"response": ["Sorry.", "No."]})
    with Project.create(path, frame, question="yes/no: Did it apologize?") as project:
        project.add_question("Yes/No:Tone: is it rude?")
        assert project.questions == ["Did it apologize?", "Tone: is it rude?"]
        assert [each.name for each in project.classes] == ["yes", "no"]
        project.add_question("refusal: a title like any other")
        assert not project.classes
    for name in ("Did it apologize?", "yes/no: Did it apologize?"):
        with Project.open(path, question=name) as project:
            assert (project.question, list(project.rubric.classes)) == ("Did it apologize?", ["yes", "no"])


@pytest.mark.parametrize("question", ["yes/no", "yes/no: "])
def test_a_yes_no_question_needs_a_title(project, question):
    with pytest.raises(GrayzoneError, match="needs its title"):
        project.add_question(question)
    assert len(project.questions) == 1
