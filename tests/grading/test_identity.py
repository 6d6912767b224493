"""A grader is an LLM on one server, and a stored one is never asked a row again."""

import json
import shutil
from pathlib import Path

import pytest

from grayzone import Project

RELEASES = Path(__file__).parents[1] / "releases"
ANSWER = json.dumps({"reasoning": "So.", "label": "refusal", "confidence": 80, "probability": 30})


@pytest.mark.parametrize("rubric", [True, False])
def test_two_servers_with_one_model_name_are_two_graders(project, llm_server, scripted_server, rubric):
    project.add_question("refusal")
    project.add_guidance("Be strict.")

    def run(url):
        return project.graders.run("m", base_url=url, rubric=rubric, conditions="other", limit=2).scored

    with scripted_server() as other:
        llm_server.respond = other.respond = lambda _: ANSWER
        urls = [llm_server.url, other.url, llm_server.url.replace("127.0.0.1", "localhost") + "/"]
        assert list(map(run, urls)) == [2, 2, 0]
    first = "m_v1" if rubric else "m_other"
    assert project.graders.table().name.tolist() == [first, f"{first}_2"]


@pytest.mark.parametrize(
    ("release", "name"),
    [("format-1", "scripted_self"), ("format-2", "scripted_other"), ("format-2", "scripted_v4")],
)
def test_a_stored_grader_goes_on_in_its_own_words_on_the_first_server(
    tmp_path, llm_server, scripted_server, release, name
):
    with Project.open(
        shutil.copyfile(RELEASES / release / "project.grayzone", tmp_path / "p.grayzone")
    ) as old:
        names, table = old.graders.table().name.tolist(), old.graders.table().set_index("name")
        asked = {"rubric": name.endswith("v4"), "conditions": "self" if "self" in name else "other"}
        llm_server.respond = lambda _: ANSWER
        graded = old.graders.run("scripted", base_url=llm_server.url, **asked)
        assert old.graders.table().name.tolist() == names
        assert graded.scored <= len(old.responses) - table.graded[name] < len(old.responses)
        assert "only data" not in str(llm_server.requests)
        with scripted_server() as other:
            other.respond = llm_server.respond
            assert old.graders.run("scripted", base_url=other.url, limit=3, **asked).scored == 3
