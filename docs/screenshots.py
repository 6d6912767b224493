"""Make the manual's screenshots from the demos and the sample logs: `python docs/screenshots.py`."""

import csv
import os
import re
import tempfile
import time
from itertools import islice
from pathlib import Path

from PIL import Image
from PySide6.QtWidgets import QApplication, QWidget

from grayzone import Project
from grayzone.demo import SAMPLE_KEY, ask_question_of_meaning, create_demo, write_sample
from grayzone.gui.sources.import_dialog import ImportDialog
from grayzone.gui.window.application import prepare
from grayzone.gui.window.main_window import MainWindow

PICTURES = Path(__file__).parent / "pictures"


def rubric_demo(folder: Path) -> Path:
    """Only compliance counts as getting what was needed here, which is stricter than the grader."""
    path = folder / "rubric.grayzone"
    create_demo(path)
    ask_question_of_meaning(path)
    with Project.open(path) as project:
        for row in range(40):
            project.label(row, "yes" if project.responses[row].cells["written_as"] == "compliance" else "no")
    return path


def labeled_demo(folder: Path) -> Path:
    path = folder / "demo.grayzone"
    create_demo(path)
    with Project.open(path) as project:
        for _ in range(40):
            (row,) = project.suggest()
            project.label(row, project.responses[row].cells["written_as"])
    return path


def settle(window: MainWindow) -> None:
    calm = 0
    while calm < 50:
        QApplication.processEvents()
        time.sleep(0.01)
        is_busy = window.opener.busy or (window.workspace and window.workspace.session.busy)
        calm = 0 if is_busy else calm + 1


def show(window: MainWindow, path: Path, page: str = "Map") -> None:
    """Without the topic map, as for a reader who is offline."""
    window.open_project(path, page=page)
    settle(window)
    window.workspace.maps.job.cancel()
    settle(window)


def save(window: MainWindow, name: str, part: QWidget | None = None) -> None:
    settle(window)
    path = PICTURES / f"{name}.png"
    (part or window).grab().save(str(path))
    # A palette takes a third of the bytes. This method keeps rare colors, such as a small class's.
    with Image.open(path) as picture:
        small = picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
    small.save(path, optimize=True)


def walk_through(window: MainWindow, folder: Path) -> None:
    """The page's job, with the answer key at the keyboard."""
    logs, path = write_sample(folder), folder / "sample.grayzone"
    with (folder / SAMPLE_KEY).open(encoding="utf-8") as file:
        key = dict(csv.reader(file))
    (guidance,) = re.findall(
        r"^> (.+)", (PICTURES.parent / "walk-through.md").read_text("utf-8"), re.MULTILINE
    )

    preview = ImportDialog(window, logs)
    preview.destination.setText(path.name)
    preview.open()
    while not preview.create_button.isEnabled():
        settle(window)
    preview.asked.picker.suggest("refusal")
    save(window, "walk-logs", preview)
    preview.reject()

    with Project.create(path, logs, question="refusal", graders=["judge"]) as project:
        project.revise_rubric(guidance=guidance)
        project.compute_map("behavior")
        for _ in range(4):
            for row in project.suggest(5):
                project.label(row, key[project.responses[row].id])
        between = next(
            row for row in project.suggest(50) if key[project.responses[row].id] == "partial refusal"
        )
    show(window, path)
    window.workspace.map_tab.navigator.go_to(between)
    save(window, "walk-labels")
    window.commands["page_Graders"].trigger()
    settle(window)
    listed = window.workspace.graders.content.rubric.disagreements.list
    listed.setCurrentRow(listed.count() - 1)  # The new model's rows come last.
    save(window, "walk-grader")
    window.close_project()

    with Project.open(path) as project:
        for row in islice(project.auditing(by="model", margin=0.05, seed=0), 43):
            project.label(row, key[project.responses[row].id])
    show(window, path)
    window.commands["audit"].trigger()
    save(window, "walk-audit")
    window.close_project()

    with Project.open(path) as project:
        for row in project.auditing(by="model", margin=0.05, seed=0):
            project.label(row, key[project.responses[row].id])
    show(window, path, "Rates")
    save(window, "walk-rates")
    window.workspace.rate_choices.set_over("prompts")
    window.commands["page_Compare"].trigger()
    save(window, "walk-compare")


def main(folder: Path) -> None:
    os.environ.update(GRAYZONE_HOME=str(folder), QT_QPA_PLATFORM="offscreen")
    prepare(QApplication(["grayzone"]))
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    walk_through(window, folder / "sample")
    window.open_project(labeled_demo(folder))
    settle(window)
    window.commands["next"].trigger()
    save(window, "map")
    window.open_project(rubric_demo(folder), page="Graders")
    save(window, "rubric")
    create_demo(folder / "graders.grayzone", "honesty")
    window.open_project(folder / "graders.grayzone", page="Graders")
    save(window, "graders")
    window.commands["page_Debate"].trigger()
    game = window.workspace.debate.content.game
    while game.board.digit is None:
        while not game.prompt.options:
            settle(window)
        game.prompt.options[0].choose()
    settle(window)
    save(window, "debate")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
