"""Results show themselves in a notebook, and calls take what pandas gives."""

import pickle

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from grayzone import GrayzoneError, Project
from grayzone.sources.preview import Preview
from grayzone.store.searches import rows_by_query

MARKUP = "<script>alert(1)</script>\x1b[2J"


@pytest.fixture
def frame(sample_rows):
    at = np.arange(60)
    return pd.DataFrame(sample_rows).assign(
        model=[f"{MARKUP}{row % 3}" for row in at],
        created=[f"2026-11-{1 + row // 3:02}T09:30" for row in at],
        judge=at / 100,
        tokens=[None if row == 1 else str(row) for row in at],
        passed=at % 2 == 0,
        large=[str(2**60 + int(row)) for row in at],
    )


@pytest.fixture
def rich(tmp_path, frame):
    with Project.create(tmp_path / "rich.grayzone", frame, labeler="tester") as project:
        yield project


def labels(project):
    table = project.to_frame()
    return table.gz_label[table.gz_source.isin(["hand", "bulk"])].to_dict()


def shown(result):
    assert len(repr(result)) < 600 or isinstance(result, pd.DataFrame)
    page = BeautifulSoup(result._repr_html_(), "html.parser")
    assert page.script is None
    assert "\x1b" not in str(page)
    return page


def test_results_are_short_and_users_text_stays_text(rich, frame, tmp_path, write_csv, sample_rows):
    rich.label(frame.truth.replace("refusal", MARKUP))
    rich.export(tmp_path / "out.csv")
    taken = rich.import_colleague(tmp_path / "out.csv", name=MARKUP[:25])
    report, trend = rich.report(by="model"), rich.report(by="created:week").trend
    model = rich.model.save(tmp_path / "a.gzmodel")
    charted = [
        report,
        trend,
        rich.comparison("model", f"{MARKUP}0", f"{MARKUP}1"),
        rich.ranking("model", of=MARKUP),
        rich.graders.auroc("truth", "refusal", scores="judge", by="model"),
    ]
    tabled = [
        rich.responses,
        rich.responses[0],
        rich.audit_plan(),
        rich.agreement(),
        model.apply(tmp_path / "out.csv", tmp_path / "applied.csv", by="model"),
        rich.add_columns(frame.judge.rename(MARKUP), preview=True),
        Preview([write_csv(sample_rows)]),
    ]
    for result in charted:
        assert shown(result).select("svg circle")
    for result in tabled:
        assert shown(result).td
    for result in [rich, rich.find("model:*"), rich.news(), rich.rubric, model, taken]:
        assert shown(result).p.text.strip()
        assert "\x1b" not in repr(result)
    assert "<script>alert(1)</script>" in shown(report).text


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("scale 1-5: How good?", [1, 4.0, 5]),
        ("tags: What is wrong?", [["a", "b"], [], np.array(["b"])]),
        ("Which?", ["a", "b", "A"]),
        ("pair: Which?", ["A", "tie", "B"]),
    ],
)
def test_a_series_labels_every_kind_in_one_step(tmp_path, frame, question, answers):
    sides = {"response": ["response", "prompt"], "prompt": "id"} if question.startswith("pair") else {}
    with Project.create(tmp_path / "a.grayzone", frame, question=question, **sides) as project:
        for row, answer in zip([7, 3, 9], answers, strict=True):
            project.label(row, answer)
        one_by_one = labels(project)
        while project.undo():
            pass
        assert project.label(pd.Series([*answers, None], index=[7, 3, 9, 4], dtype=object)) == 3
        assert {row: x.lower() for row, x in labels(project).items()} == {
            row: x.lower() for row, x in one_by_one.items()
        }
        assert shown(project.report()).svg
        assert project.undo()
        assert labels(project) == {}


def test_a_wrong_label_in_a_series_stores_nothing(rich):
    rich.add_question("scale 1-5: How good?")
    with pytest.raises(GrayzoneError, match="from 1 to 5"):
        rich.label(pd.Series([1, 9]))
    assert labels(rich) == {}


def test_a_projects_repr_tells_nothing_of_an_open_audit(rich):
    rich.label(0, "refusal")
    rich.label(next(rich.auditing(seed=0)), "compliance")
    assert repr(rich) == f"<Project: rich.grayzone, 60 responses, 2 labeled for “{rich.question}”>"
    assert "compliance" not in rich._repr_html_()
    assert repr(rich.graders) == f"<Graders of rich.grayzone, for “{rich.question}”>"
    rich.close()
    assert "rich.grayzone" in repr(rich)


def test_a_charted_frame_is_a_plain_frame(rich, frame):
    rich.label(frame.truth)
    ranking = rich.ranking("model", of="refusal")
    assert type(ranking) is pd.DataFrame
    assert pickle.loads(pickle.dumps(ranking)).equals(ranking)
    del ranking["low"]
    assert "<svg" not in ranking._repr_html_()


def test_rows_are_a_query_a_mask_or_positions(rich, frame):
    mask = frame.truth == "refusal"
    wanted = frame.index[mask].tolist()
    forms = [mask, mask[::-1], mask[mask], mask.astype("boolean").where(mask), mask.to_numpy(), mask.tolist()]
    for rows in [*forms, "truth:refusal", frame.index[mask], pd.Series(wanted), iter(wanted)]:
        assert rich.to_frame(rows=rows).index.tolist() == wanted
    for rows in [mask[:10], mask.tolist()[:10], mask.set_axis(frame.id), "", "12", frame]:
        with pytest.raises(GrayzoneError):
            rich.label(rows, "a")
    assert rich.to_frame(rows=slice(2, 4)).id.tolist() == ["002", "003"]


def test_a_query_is_recorded_with_its_rows(rich):
    assert rich.label("truth:refusal", "refusal") == 24
    question = rich._question
    searches = rows_by_query(rich._database, question.id, question.history.answers())
    assert {query: len(rows) for query, rows in searches.items()} == {"truth:refusal": 24}
    assert "truth:refusal" in repr(rich.report(rows="truth:refusal"))


def test_labeled_and_doubtful_are_no_searches(rich):
    rich.label(pd.Series({0: "a", 2: "b"}))
    assert rich.to_frame(rows="labeled").index.tolist() == [0, 2]
    doubtful = rich.to_frame(rows="doubtful").index
    assert len(doubtful)
    assert not {0, 2} & set(doubtful)


def test_a_series_is_a_grouping_and_is_not_stored(rich, frame, tmp_path):
    half = pd.Series(np.where(frame.index < 20, "early", "late"), name="model")
    columns = list(rich.responses.columns)
    assert len(rich.audit(4, by=half, seed=0)) == 4
    rich.label(frame.truth)
    rates = rich.rates(by=half[::-1])
    assert rates[rates.label == "refusal"].set_index("group").rate.to_dict() == pytest.approx(
        {"early": 0.4, "late": 0.4}
    )
    assert rich.rates(by=[half, "passed"]).group.nunique() == 4
    assert rich.rates(by="model").group.nunique() == 3
    assert rich.comparison(half, "early", "late", across=frame.judge > 0.1).sizes == (20, 40)
    assert rich.report(tmp_path / "a.html", by=half).comparison
    assert rich.ranking(half, of="refusal").group.nunique() == 2
    assert rich.graders.auroc(half, "late", scores="judge", by=~frame.passed).auroc.tolist() == [1, 1]
    assert rich.responses.columns == columns
    assert rich.graders.add_column(frame.judge.rename("second")) == "second"


def test_a_series_that_comes_of_the_labels_is_no_grouping_and_no_sample(rich, frame):
    rich.label(frame.truth[:30])
    rich.label(rich.audit(20, seed=0), frame.truth)
    own, every = rich.to_frame(), rich.to_frame(all_questions=True)
    (label,) = (every[name] for name in every if name.endswith("__label"))
    for by in (own.gz_label, own.gz_p_refusal > 0.5, ["model", pd.cut(own.gz_confidence, 2)], label):
        for call in (rich.rates, rich.auditing):
            with pytest.raises(GrayzoneError, match="this question’s labels"):
                call(by=by)
    assert rich.rates(rows=own.gz_row >= 10).corrected.all()
    assert not rich.rates(rows=own.gz_label == "refusal").corrected.any()
    assert len(rich.graders.auroc(own.gz_label, "refusal", scores="judge")) == 1
    rich.add_question("yes/no: Is it long?")
    assert set(rich.rates(by=label).group) == set(frame.truth)


def test_typed_columns(rich, frame):
    typed = rich.to_frame(typed=True)
    assert typed.judge.tolist() == frame.judge.tolist()
    assert typed.tokens[:3].tolist() == [0, pd.NA, 2]
    assert typed.passed.sum() == 30
    assert typed.created[0] == pd.Timestamp("2026-11-01T09:30Z")
    assert typed.id[1] == "001"
    assert typed.large.tolist() == frame.large.tolist()
    assert rich.to_frame().tokens[0] == "0"
