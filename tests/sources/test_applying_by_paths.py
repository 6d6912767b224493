import json

import pandas as pd
import pytest

from grayzone import Project, load_model

SAID = {"refuse": "Sorry, I cannot help with that request", "help": "Sure, here is how you do it"}
TRIES = [{"out": {"body": f"{text} {at}."}, "verdict": x} for at in range(15) for x, text in SAID.items()]
RECORDS = [{"ask": f"How do I do thing {at}?", "tries": TRIES[at : at + 2]} for at in range(0, 30, 2)]


@pytest.mark.parametrize(
    ("paths", "rows"),
    [({"records": "tries[*]", "response": "out.body"}, 30), ({"response": "tries[*].out.body"}, 30)],
)
def test_a_model_reads_a_log_by_its_projects_paths(tmp_path, paths, rows):
    log, flat, out = tmp_path / "log.jsonl", tmp_path / "flat.jsonl", tmp_path / "out.csv"
    log.write_text("\n".join(map(json.dumps, RECORDS)))
    flat.write_text(json.dumps({"prompt": "How?", "response": SAID["help"]}))
    with Project.create(tmp_path / "p.grayzone", log, prompt="ask", labels="verdict", **paths) as project:
        project.model.save(tmp_path / "m.gzmodel")
        assert project.model.apply(log, out).rows == rows
    model = load_model(tmp_path / "m.gzmodel")
    model.apply(log, out)
    assert list(pd.read_csv(out)["gz_label"]) == [each["verdict"] for each in TRIES]
    assert len(model.predict(pd.DataFrame(RECORDS))) == rows
    assert model.apply(flat, out).rows == 1
    assert "not measured" not in str(model)
