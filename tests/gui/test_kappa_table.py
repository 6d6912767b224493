import pandas as pd

from grayzone import Project
from grayzone.gui.team.kappa_table import KappaTable
from grayzone.project.team_views import TeamViews


def test_short_names_do_not_cut_the_heading(qtbot, tmp_path):
    frame = pd.DataFrame({"response": list("wxyz"), "al": list("aabb"), "bo": list("abbb")})
    qtbot.addWidget(table := KappaTable())
    with Project.create(tmp_path / "p.grayzone", frame, labels=["al", "bo"]) as project:
        table.show_team(TeamViews.of(project).overview())
    assert table.columnWidth(0) >= table.horizontalHeader().sectionSizeFromContents(0).width()
