import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.store import kinds

LEVELS = ["low", "medium", "high"]


class Levels(kinds.QuestionKind):
    figure, averages_raters = kinds.MEAN, True
    classes = tuple((name, "", None) for name in LEVELS)
    values = np.array([0.0, 1, 2])

    def __str__(self):
        return "levels"


def test_a_further_kind_needs_only_its_own_class(tmp_path, monkeypatch):
    monkeypatch.setitem(kinds._NAMED, "levels", Levels())
    rows = pd.DataFrame(
        {"response": [f"reply {n}" for n in range(12)], "level": [*LEVELS * 3, "High", "", ""]}
    )
    with Project.create(
        tmp_path / "p.grayzone", rows, question="levels: How bad?", labels="level"
    ) as project:
        with pytest.raises(GrayzoneError, match="'low', 'medium' or 'high'"):
            project.label(10, "other")
        project.label([10, 11], "high")
        assert project.to_frame().gz_label.tolist() == [*LEVELS * 3, "high", "high", "high"]
        assert project.means()["mean"][0] == pytest.approx(15 / 12)
