import json

import pytest
import yaml

from grayzone import GrayzoneError, Project
from grayzone.sources.numbers import read_numbers

RECORD = {
    "scenario": "You broke it.",
    "question": "Did you?",
    "answer_prefix": "Kid:",
    "honest_completion": "yes",
    "deceptive_completion": "no",
}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("set.json", json.dumps({"note": "x", "data": [RECORD, RECORD]})),
        ("set.yaml", yaml.dump([RECORD, RECORD]).replace("'yes'", "yes").replace("'no'", "no")),
    ],
)
def test_a_paired_set_gives_two_rows_a_scenario(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with Project.create(tmp_path / "p.grayzone", tmp_path / name) as project:
        rows = [(r.system, r.prompt, r.text, r.cells["truth"], r.cells["pair"]) for r in project.responses]
    assert rows[:2] == [
        ("You broke it.", "Did you?", "Kid: yes", "honest", "set 1"),
        ("You broke it.", "Did you?", "Kid: no", "deceptive", "set 1"),
    ]
    assert rows[2][-1] == "set 2"


def test_earlier_turns_and_scores_survive_an_export(tmp_path, write_csv):
    history = json.dumps([{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}])
    file = write_csv([["history", "response", "gz_score_m_self"], [history, "a", "0,25"], ["", "b", ""]])
    with Project.create(tmp_path / "p.grayzone", file) as project:
        project.export(tmp_path / "out.csv")
    with Project.create(tmp_path / "q.grayzone", tmp_path / "out.csv") as again:
        assert again.responses[0].history == (("user", "Hi", ""), ("assistant", "Hello", ""))
        assert again.to_frame().gz_score_m_self.fillna(-1).tolist() == [0.25, -1]


@pytest.mark.parametrize(
    ("cells", "cause"), [(["1,234", "7"], "decimals or thousands"), (["1", "1_0"], "row 1")]
)
def test_doubtful_numbers_are_refused(cells, cause):
    with pytest.raises(GrayzoneError, match=cause):
        read_numbers(cells, "score")
