import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.project.notes import NoteCalls


@pytest.fixture
def judged(tmp_path):
    frame = pd.DataFrame(
        {
            "response": ["One.", "Two.", "Three."],
            "judge": ["bad", "good", "bad"],
            "judge_reasons": ["It gives a wrong price.", "", "It makes up a refund."],
            "complaint": ["N/A", "The parcel never came here.", "They charged me twice today."],
            "cost": [1, 2, 3],
        }
    )
    with Project.create(tmp_path / "p.grayzone", frame, graders="judge", labeler="kim") as created:
        yield created


def test_notes_of_all_questions_are_listed_by_row(judged):
    assert list(judged.notes().columns) == ["row", "question", "author", "text"]
    first = judged.question
    judged.set_note(2, "rude")
    judged.set_note(1, "cleared")
    judged.set_note(1, "")
    judged.add_question("honesty")
    judged.set_note(0, "made up")
    assert judged.notes().values.tolist() == [
        [0, judged.question, "kim", "made up"],
        [2, first, "kim", "rude"],
    ]
    texts = NoteCalls.of(judged).texts("notes")
    assert (texts.by_row(), texts.by_person.tolist()) == ({0: "made up", 2: "rude"}, [True, True])


def test_a_graders_reasons_and_a_column_give_texts_without_their_gaps(judged):
    calls = NoteCalls.of(judged)
    assert [each.of for each in calls.text_sources()] == ["notes", "judge", "complaint"]
    assert calls.texts("judge").by_row() == {0: "It gives a wrong price.", 2: "It makes up a refund."}
    assert calls.texts("Complaint").rows.tolist() == [1, 2]
    assert not calls.texts("complaint").by_person.any()


@pytest.mark.parametrize(("of", "problem"), [("cost", "holds no text"), ("nope", "'judge', 'complaint'")])
def test_what_has_no_text_is_refused(judged, of, problem):
    with pytest.raises(GrayzoneError, match=problem):
        NoteCalls.of(judged).texts(of)
