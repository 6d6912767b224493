import numpy as np
import pandas as pd
import pytest

from grayzone import Project
from grayzone.cli import main
from grayzone.project.team_views import TeamViews
from grayzone.stats.agreement import krippendorffs_alpha

# From Krippendorff's "Computing Krippendorff's Alpha-Reliability", where it is 0.815 for ordinal data.
RATINGS = {
    "ann": [1, 2, 3, 3, 2, 1, 4, 1, 2, None, None, None],
    "bob": [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, None, 3],
    "cy": [None, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, None],
    "dee": [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, None],
}
PAIRS = pd.DataFrame(
    {"prompt": "Which?", "a": "Same.", "b": ["One.", "Two.", "Three."], "ma": "llama", "mb": "vicuna"}
)


@pytest.fixture
def rated(tmp_path):
    rows = pd.DataFrame(RATINGS).astype("Int64").assign(response=[f"Reply {n}" for n in range(12)])
    options = {"question": "scale 1-5: Good?", "labels": list(RATINGS), "labeler": "lead"}
    with Project.create(tmp_path / "p.grayzone", rows, **options) as project:
        yield project


def pairs(path, rows=PAIRS, **options):
    return Project.create(
        path, rows, question="pair: Which?", response=["a", "b"], models=["ma", "mb"], **options
    )


def test_agreement_on_a_scale_is_ordinal_alpha_and_is_named_so(rated, capsys):
    assert rated.team.reliability().estimate == pytest.approx(0.815, abs=5e-4)
    assert "ordinal alpha is 0.82" in str(TeamViews.of(rated).overview())
    assert "ordinal_alpha" in rated.team.table() and "kappa" not in rated.team.table()
    main(["compare", str(rated.path)])
    printed = capsys.readouterr().out
    assert "ordinal alpha" in printed and "kappa" not in printed


def test_the_interval_of_ordinal_alpha_holds_the_truth():
    def counts(rows, generator):
        ratings = (generator.normal(2, 1, (rows, 1)) + generator.normal(0, 0.8, (rows, 3))).round().clip(0, 4)
        return np.eye(5, dtype=int)[ratings.astype(int)].sum(axis=1)

    generator = np.random.default_rng(0)
    truth = krippendorffs_alpha(counts(50_000, generator), ordinal=True).estimate
    found = [krippendorffs_alpha(counts(80, generator), ordinal=True) for _ in range(60)]
    assert sum(each.low <= truth <= each.high for each in found) >= 54


def test_a_scale_goes_out_and_comes_back_and_its_disputes_are_settled(tmp_path):
    rows = pd.DataFrame({"response": list("abcd")})
    with Project.create(tmp_path / "p.grayzone", rows, question="scale 0-4: Good?", labeler="ann") as lead:
        with Project.open(lead.team.hand_out(tmp_path / "bob.grayzone", range(4), to="bob")) as theirs:
            assert theirs.rubric.kind == lead.rubric.kind
            for row, (ours, own) in enumerate([(0, 0), (1, 2), (4, 2), (4, 4)]):
                lead.label(row, ours)
                theirs.label(row, own)
        assert "older rubric" not in str(lead.import_colleague(tmp_path / "bob.grayzone"))
        found = lead.agreement()
        assert found.alpha.estimate == lead.team.reliability().estimate and found.share.estimate == 0.5
        assert "ordinal alpha" in str(found) and found.disagreements == lead.team.disputes() == [2]
        assert lead.means()["mean"][0] == pytest.approx((0 + 1.5 + 3 + 4) / 4)
        lead.label(2, 2)
        assert lead.team.disputes() == [] and lead.agreement().alpha == found.alpha
        assert lead.means()["mean"][0] == pytest.approx((0 + 1.5 + 2 + 4) / 4)


@pytest.mark.parametrize("rows", [PAIRS, PAIRS.assign(prompt="", a="", b="")])
def test_a_hand_out_of_pairs_has_both_responses_and_no_model(tmp_path, rows):
    with pairs(tmp_path / "p.grayzone", rows, labeler="ann") as lead:
        path = lead.team.hand_out(tmp_path / "bob.grayzone", [2, 0], to="bob")
        assert b"llama" not in path.read_bytes() and b"vicuna" not in path.read_bytes()
        with Project.open(path) as theirs:
            assert [each.turns for each in theirs.responses] == [lead.responses[at].turns for at in (2, 0)]
            theirs.label(0, "B")
            theirs.label(1, "tie")
        lead.import_colleague(path)
        assert [TeamViews.of(lead).said_on(at)[0].label for at in (2, 0)] == ["B", "tie"]


def test_an_export_of_pairs_is_matched_by_both_responses(tmp_path):
    with pairs(tmp_path / "theirs.grayzone", PAIRS[::-1], labeler="bob") as theirs:
        theirs.label(0, "B")
        theirs.export(tmp_path / "bob.csv")
    with pairs(tmp_path / "p.grayzone", labeler="ann") as lead:
        lead.import_colleague(tmp_path / "bob.csv")
        assert [len(TeamViews.of(lead).said_on(at)) for at in range(3)] == [0, 0, 1]
