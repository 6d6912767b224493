import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage

from grayzone.gui.maps.positions import Positions
from grayzone.gui.widgets import theme
from grayzone.store.readings.column import Column
from grayzone.subsets.facets import column_facet


def search(demo, query):
    demo.press("/")
    demo.type(query)
    demo.wait(lambda: demo.tab.scope.query == query)
    demo.settle()


def test_search_narrows_the_table_and_the_queue(demo):
    wanted = [r.row for r in demo.session.responses if "sorry" in f"{r.prompt} {r.text}".lower()]
    search(demo, "SORRY")
    assert demo.tab.table.rows_model.rows.tolist() == wanted
    demo.press("Return", "3", "3")
    assert set(np.flatnonzero(demo.session.row_labels.given)) < set(wanted)
    assert demo.row in wanted


def test_the_legend_counts_and_hides(demo):
    pane = demo.tab.pane
    pane.color_by.setCurrentText("voice")
    voices = demo.session.responses.column("voice")
    first = min(voices)
    assert pane.legend.item(0).text() == f"{first} ({voices.count(first)})"
    demo.click(pane.legend.viewport(), pane.legend.visualItemRect(pane.legend.item(0)).center())
    demo.settle()
    assert pane.search.field.text() == f"-voice:{first}"
    assert pane.legend.item(0).font().strikeOut()
    assert demo.tab.scope.shown.tolist() == [voice != first for voice in voices]


def test_a_hidden_class_stays_hidden_under_a_new_name(demo):
    demo.press("1", "2")
    name = demo.session.answers.names[0]
    demo.tab.scope.hide("Label", {name})
    demo.settle()
    with demo.session.editing() as project:
        project.edit_class(name, name="renamed")
    assert demo.tab.scope.settled_subset().query == "-label:renamed"


def test_a_click_reads_the_point_and_lists_its_twins(demo):
    responses, canvas = demo.session.responses, demo.tab.pane.canvas
    point = int(responses.rows_per_point.argmax())
    demo.hover(canvas.position_of(point))
    assert f"{responses.rows_per_point[point]} identical" in canvas.card.heading.text()
    demo.click(canvas.viewport(), canvas.position_of(point))
    assert responses.point_of_row[demo.row] == point
    details = demo.tab.reader.details
    details.setCurrentWidget(details.twins)
    assert details.twins.count() == responses.rows_per_point[point]


def test_a_box_selects_and_the_reader_follows(demo):
    canvas = demo.tab.pane.canvas
    corner = QPoint(canvas.width() - 2, canvas.height() - 2)
    demo.drag([QPoint(1, 1), corner / 2, corner], Qt.KeyboardModifier.ControlModifier)
    assert len(demo.tab.scope.selection) == len(demo.session.responses)
    demo.tab.scope.select([7, 9])
    assert (demo.row, demo.tab.labeling.bulk) == (7, True)
    demo.press("Esc")
    assert len(demo.tab.scope.selection) == 0


def test_the_picture_follows_the_theme(demo, save_as):
    for choice, colors in (("dark", theme.DARK), ("light", theme.LIGHT)):
        demo.window.commands[f"theme_{choice}"].trigger()
        path = save_as(f"{choice}.png")
        demo.press("Ctrl+P")
        assert QImage(str(path)).pixelColor(30, 30) == QColor(colors.surface)


def test_the_window_fits_a_small_screen(demo):
    least = demo.window.minimumSizeHint()
    assert least.width() <= 1366
    assert least.height() <= 700


def test_a_concave_lasso_leaves_out_its_notch():
    outline = np.array([(0, 0), (4, 0), (4, 4), (2, 1), (0, 4)], dtype=float)
    points = np.array([(2, 0.5), (2, 3), (3.8, 3), (5, 1)])
    assert Positions(points).inside(outline).tolist() == [True, False, True, False]


def test_many_numbers_are_colored_by_range():
    facet = column_facet(Column.of("", [*map(str, range(60)), ""]))
    assert facet.names[facet.codes[0]].startswith("0 to")
    assert facet.names[facet.codes[59]].endswith("to 59")
    assert facet.names[facet.codes[60]] == "(empty)"


def test_search_finds_notes(demo):
    demo.session.project.set_note(17, "ask about zzz")
    search(demo, "ZZZ")
    assert demo.tab.scope.rows.tolist() == [17]


def test_a_zoomed_map_follows_the_reader(demo):
    canvas = demo.tab.pane.canvas
    canvas.zoom(30)
    demo.press("Right")
    assert canvas.rect().contains(canvas.position_of(demo.session.responses.point_of_row[demo.row]))
