"""Small inputs in the shapes that real tools write, against the values in `cases/expected.json`."""

import json
from pathlib import Path

import pytest

from grayzone import GrayzoneError, Project
from grayzone.sources.logs import tools

CASES = Path(__file__).parents[1] / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_bytes())


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["file"])
def test_a_log_opens_as_it_is(tmp_path, case):
    try:
        project = Project.create(tmp_path / "p.grayzone", CASES / case["file"], **case["args"])
    except GrayzoneError as error:
        if "refusal_names" not in case:
            raise
        assert case["refusal_names"] in str(error)
        return
    assert_is_right(project, case)


@pytest.mark.parametrize("is_pointed", [False, True])
@pytest.mark.parametrize("case", [x for x in EXPECTED if "pointed" in x], ids=lambda case: case["file"])
def test_with_no_tool_known_a_log_is_right_or_refused_and_opens_by_pointing(
    tmp_path, monkeypatch, case, is_pointed
):
    monkeypatch.setattr(tools, "TOOLS", ())
    monkeypatch.setattr(tools, "CONVERTERS", ())
    paths = case["pointed"] if is_pointed else {}
    try:
        project = Project.create(tmp_path / "p.grayzone", CASES / case["file"], **paths)
    except GrayzoneError:
        if is_pointed:
            raise
        return
    assert_is_right(project, case)


def assert_is_right(project, case):
    with project:
        rows, frame = list(project.responses), project.to_frame()
    assert len(rows) == case["rows"]
    if "responses" in case:
        assert [row.text for row in rows] == case["responses"]
    if "labels" in case:
        assert frame.gz_label.where(frame.gz_source == "imported", "").tolist() == case["labels"]
    for row, text in zip(rows, case.get("prompts_contain", []), strict=False):
        assert text in row.prompt
    for row, texts in zip(rows, case.get("responses_contain", []), strict=False):
        assert [text for text in texts if text not in row.text] == []
    said = [text for row in rows for text in (row.prompt, row.text, *(turn.content for turn in row.history))]
    assert [banned for banned in case.get("never", []) if any(banned in text for text in said)] == []
