"""Make the manual's screenshots from the demo: `python docs/screenshots.py`."""

import os
import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

from grayzone import Project
from grayzone.demo import ask_question_of_meaning, create_demo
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


def save(window: MainWindow, name: str) -> None:
    settle(window)
    window.grab().save(str(PICTURES / f"{name}.png"))


def main(folder: Path) -> None:
    os.environ.update(GRAYZONE_HOME=str(folder), QT_QPA_PLATFORM="offscreen")
    prepare(QApplication(["grayzone"]))
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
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
