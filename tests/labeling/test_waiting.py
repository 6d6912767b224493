from grayzone import Project
from grayzone.project.labels import Labels
from grayzone.project.predictions import Predictions


def test_rows_come_fresh_then_twins_then_skipped_then_passed(tmp_path, write_csv):
    with Project.create(tmp_path / "p.grayzone", write_csv([["response"], *"aabcdef"])) as project:
        project.label(6, "yes")
        project.skip(4)
        project.skip(3)
        model, answers = Predictions.of(project), Labels.of(project).answers()
        assert model.suggest(answers, model.waiting(answers, shown=0, passed=[2, 4]), 9) == [5, 1, 3, 2, 4]
        assert project.suggest(9)[-2:] == [4, 3]


def test_the_row_to_open_is_unlabeled_then_bulk_and_never_an_audits(project):
    project.label(range(50), "yes")
    project.label(range(50, 55), "no", bulk=True)
    assert Predictions.of(project).row_to_open(57) == 57
    assert Predictions.of(project).row_to_open(0) in range(55, 60)
    assert Predictions.of(project).row_to_open(10**6) == 59
    audit = project.audit(6, seed=0)
    assert {Predictions.of(project).row_to_open(row) for row in range(60)}.isdisjoint([*audit, *range(50)])
    project.label(range(55, 60), "no")
    assert Predictions.of(project).row_to_open(0) in range(50, 55)
