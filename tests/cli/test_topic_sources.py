import numpy as np
import pytest

from grayzone import Project
from grayzone.cli import main
from grayzone.project.mapping import MapCalls


@pytest.fixture
def path(tmp_path, write_csv):
    rows = [
        ["response", "vector", "ragged"],
        ["abc", "[3, 4]", "1 2"],
        ["", "0 2", "1 2 3"],
        ["abc", "[9, 9]", ""],
    ]
    Project.create(tmp_path / "p.grayzone", write_csv(rows)).close()
    return tmp_path / "p.grayzone"


def topic_vectors(path):
    with Project.open(path) as project:
        assert MapCalls.of(project).maps.finished_map("topic") is not None
        return MapCalls.of(project).maps.topic_vectors()


def test_a_column_of_vectors_makes_the_topic_map(path):
    assert main(["map", str(path), "--view", "topic", "--vectors", "vector"]) == 0
    assert topic_vectors(path) == pytest.approx(np.array([[0.6, 0.8], [0, 1]]), abs=0.001)


@pytest.mark.parametrize(("column", "cause"), [("ragged", "has 3 numbers"), ("response", "not a list")])
def test_bad_vectors_are_named(path, capsys, column, cause):
    assert main(["map", str(path), "--view", "topic", "--vectors", column]) == 1
    assert cause in capsys.readouterr().err


def test_a_server_is_asked_only_with_consent_and_only_once(path, llm_server):
    command = ["map", str(path), "--view", "topic", "--model", "embedder", "--base-url", llm_server.url]
    assert main(command) == 1
    assert not llm_server.log
    assert main([*command, "--yes"]) == main([*command, "--yes"]) == 0
    assert [request["input"] for request in llm_server.requests] == [["abc", "(empty)"]]
    first, second = topic_vectors(path)
    assert (first[0] / first[1], second[0] / second[1]) == pytest.approx((3, 7), abs=0.02)


def test_a_server_gets_the_prefix_that_its_model_needs(path, llm_server):
    options = ["--model", "intfloat/e5-base-v2", "--base-url", llm_server.url, "--yes"]
    assert main(["map", str(path), "--view", "topic", *options]) == 0
    assert [request["input"] for request in llm_server.requests] == [["query: abc", "query:"]]
