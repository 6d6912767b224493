import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.maps.text_maps import NO_TEXT
from grayzone.project.mapping import MapCalls
from grayzone.project.selections import Selections

FAULTS = ["quoted a wrong price", "skipped the confirmation", ""]


@pytest.fixture
def logs(tmp_path):
    rows = range(90)
    why = [FAULTS[row % 3] and f"It {FAULTS[row % 3]}, in case {row // 6}." for row in rows]
    frame = pd.DataFrame({"response": [f"Reply {row} about topic {row // 30}." for row in rows], "why": why})
    with Project.create(tmp_path / "p.grayzone", frame, labeler="kim") as created:
        yield created


@pytest.fixture
def hosted(llm_server, monkeypatch):
    from grayzone.maps import layout

    def embed(body):
        llm_server.embedded += body["input"]
        vectors = [["price" in text, "confirm" in text, 0.001 * len(text)] for text in body["input"]]
        data = [{"index": at, "embedding": list(map(float, own))} for at, own in enumerate(vectors)]
        return llm_server.raw({"data": data})

    monkeypatch.setattr(layout, "umap_layout", layout.principal_layout)
    llm_server.embed, llm_server.embedded = embed, []
    return {"model": "vectors", "base_url": llm_server.url}


def test_rows_lie_together_by_their_texts_and_those_without_lie_apart(logs, hosted):
    logs.compute_map("topic", of="why", **hosted)
    shown = MapCalls.of(logs).text_map("why")
    centers = np.array([shown.xy[kind::3].mean(axis=0) for kind in range(3)])
    nearest = np.linalg.norm(shown.xy[:, None] - centers, axis=2).argmin(axis=1)
    assert (nearest[np.arange(90) % 3 < 2] == np.tile([0, 1], 30)).all()
    assert shown.xy[2::3, 0].min() > np.delete(shown.xy, np.s_[2::3], axis=0)[:, 0].max()
    assert len(np.unique(shown.xy, axis=0)) == 90
    regions = Selections.of(logs).regions("topic", shown)
    assert (regions[0].name, sorted(regions[0].rows)) == (NO_TEXT, list(range(2, 90, 3)))
    assert any(word in each.name for each in shown.regions for word in ("price", "wrong", "quoted"))
    assert shown.said_of(0) == ("why", "It quoted a wrong price, in case 0.")
    assert {row % 3 for row, _ in shown.nearest(1, np.zeros(90, dtype=bool))[0]} == {1}


def test_the_predictions_and_the_ordinary_topic_map_stay_as_they_are(logs, hosted):
    logs.compute_map("topic", **hosted)
    logs.label([0, 3], "bad")
    logs.label([2, 5], "good")
    before, xy = logs.to_frame(), MapCalls.of(logs).maps.finished_map("topic").xy
    logs.compute_map(of="why", **hosted | {"model": "another"})
    with Project.open(logs.path) as again:
        pd.testing.assert_frame_equal(again.to_frame(), before)
        assert (MapCalls.of(again).maps.finished_map("topic").xy == xy).all()


def test_a_new_note_outdates_the_map_and_is_the_only_text_sent_again(logs, hosted, llm_server):
    with pytest.raises(GrayzoneError, match="nothing to map yet"):
        logs.compute_map("topic", of="notes", **hosted)
    logs.set_note(0, "wrong price")
    logs.compute_map("topic", of="notes", **hosted)
    logs.set_note(1, "did not confirm")
    assert MapCalls.of(logs).text_map("notes") is None
    logs.compute_map("topic", of="notes", **hosted)
    assert llm_server.embedded == ["wrong price", "did not confirm"]
    assert MapCalls.of(logs).text_map("notes").said_of(1) == ("kim", "did not confirm")


def test_the_command_maps_a_column_by_a_local_model(logs, hosted, tiny_embedding_model):
    main(["map", str(logs.path), "--of", "why", "--model", str(tiny_embedding_model)])
    assert MapCalls.of(logs).text_map("why").vectors.shape == (30, 16)
    assert MapCalls.of(logs).maps.topic_vectors() is None
    with pytest.raises(GrayzoneError, match="Only the topic map"):
        logs.compute_map("behavior", of="why")


def test_rows_with_one_text_share_one_region(logs, hosted):
    for row in range(60):
        logs.set_note(row, FAULTS[row % 2])
    logs.compute_map(of="notes", **hosted)
    regions = Selections.of(logs).regions("topic", MapCalls.of(logs).text_map("notes"))
    expected = [list(range(0, 60, 2)), list(range(1, 60, 2)), list(range(60, 90))]
    assert sorted(sorted(each.rows) for each in regions) == expected
