"""Every command of the window, declared once. Menus, keys and the shortcut sheet come from here."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Qt, Slot
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QListWidget,
    QMainWindow,
    QMenu,
    QPushButton,
    QToolButton,
    QTreeView,
    QWidget,
)


@dataclass(frozen=True)
class Command:
    name: str
    title: str
    keys: tuple[str, ...] = ()
    starts_group: bool = False
    page: str | None = None
    """The tab on which alone it works, so that a key never acts on something out of sight."""


MAP, RATES, COMPARE, GRADERS, DEBATE = PAGES = ("Map", "Rates", "Compare", "Graders", "Debate")


def _on(page: str, *commands: Command) -> list[Command]:
    return [replace(command, page=page) for command in commands]


CLASS_KEYS = 9
ENTER, ERASE, NEW_TAG = "Enter", "Backspace", "Shift+T"
# With Shift, a digit is another character on each keyboard.
TAG_KEYS = [*"1234567890", *(f"Alt+{digit}" for digit in "1234567890")]
# The keys of each command that types an answer. While one is offered, no other command has its keys.
ANSWER_KEYS: dict[str, tuple[str, ...]] = {key: (key,) for key in (*TAG_KEYS, "-", NEW_TAG)}
ANSWER_KEYS |= {ENTER: ("Return", "Enter"), ERASE: ("Backspace", "Esc")}
_DURING_AUDITS = (
    "open", "close", "quit", "undo", "redo", "edit_classes", "set_labeler", "theme", "shortcuts", "about",
    "open_folder", "hand_out", f"page_{MAP}",
)  # fmt: skip

MENUS: dict[str, list[Command]] = {
    "&File": [
        Command("open", "Open…", ("Ctrl+O",)),
        Command("open_folder", "Open a folder…"),
        Command("add_files", "Add files to this project…"),
        Command("add_folder", "Add a folder to this project…"),
        Command("add_columns", "Add columns to these rows…"),
        Command("take_new", "Take what is new in its folder", ("F5",)),
        Command("remove_file", "Remove the file added last…"),
        Command("sample", "Open the sample logs…"),
        Command("public_sets", "Download a public data set…"),
        Command("demo", "Open the demo", starts_group=True),
        Command("agents_demo", "Open the demo of what goes wrong"),
        Command("rubric_demo", "Open the rubric demo"),
        Command("honesty_demo", "Open the graders demo"),
        Command("ratings_demo", "Open the ratings demo"),
        Command("pairs_demo", "Open the pairs demo"),
        Command("pixel_game", "Play the pixel debate"),
        Command("study", "Run a study of the pixel debate"),
        Command("open_deck", "Open a study’s deck…"),
        Command("export", "Export labels…", ("Ctrl+E",), starts_group=True),
        Command("export_all", "Export all questions…"),
        Command("export_part", "Export the selection…", ("Ctrl+Shift+E",)),
        Command("save_picture", "Save the map as a picture…", ("Ctrl+P",)),
        Command("save_model", "Save the predictor…", starts_group=True),
        Command("apply_model", "Label a log with predictions…"),
        Command("close", "Close project", ("Ctrl+W",), starts_group=True),
        Command("quit", "Quit", ("Ctrl+Q",)),
    ],
    "&Edit": [
        Command("undo", "Undo", ("Ctrl+Z", "U")),
        Command("redo", "Redo", ("Ctrl+Shift+Z", "Ctrl+Y")),
        Command("edit_classes", "Classes…", ("Ctrl+K",), starts_group=True),
        Command("new_question", "New question…"),
        Command("rename_question", "Rename question…"),
        Command("set_labeler", "Your name on labels…", starts_group=True),
    ],
    "&Label": _on(
        MAP,
        *(Command(f"class_{name}", "", keys) for name, keys in ANSWER_KEYS.items()),
        Command("unlabel", "Clear the label", ("0", "Del")),
        Command("note", "Write a note", ("N",)),
        Command("cite", "Cite the turn or the selected words", ("C",)),
        Command("next_citation", "Show the next citation", ("X",)),
        Command("uncite", "Remove the citation", ("Shift+C",)),
        Command("debate", "Debate this response", ("D",), starts_group=True),
        Command("prepare_debates", "Prepare debates on the next cases…"),
        Command("debaters", "Choose other debaters"),
        Command("next", "Next", ("Right",), starts_group=True),
        Command("skip", "Skip", ("S",)),
        Command("back", "Back", ("Left", "Backspace")),
        Command("list_down", "Next in the list", ("Down",)),
        Command("list_up", "Previous in the list", ("Up",)),
        Command("go_to_row", "Go to a row…", ("Ctrl+L",)),
        Command("select_shown", "Select all that are shown", ("Ctrl+A",), starts_group=True),
        Command("select_twins", "Select identical responses", ("T",)),
        Command("toggle_target", "Label the selection, or one response", ("B",)),
        Command("escape", "Clear the selection", ("Esc",)),
    ),
    "&Read": _on(
        MAP,
        Command("page_down", "Read on", ("Space", "PgDown")),
        Command("page_up", "Read back", ("Shift+Space", "PgUp")),
        Command("turn_next", "Next turn", ("J",), starts_group=True),
        Command("turn_back", "Previous turn", ("K",)),
        Command("from_top", "Start at the first turn", ("G",)),
        Command("from_response", "Start at the response", ("Shift+G",)),
        Command("match_next", "Next match", ("M", "F3"), starts_group=True),
        Command("match_back", "Previous match", ("Shift+M", "Shift+F3")),
        Command("fold", "Open or fold the turn", ("O",), starts_group=True),
        Command("fold_tools", "Open or fold all tool use", ("Shift+O",)),
        Command("raw", "Show raw or styled text", ("Shift+R",)),
        Command("sentence_next", "Select the next sentence", (".",), starts_group=True),
        Command("sentence_back", "Select the previous sentence", (",",)),
        Command("word_more", "Select a word more", ("Shift+Right",)),
        Command("word_less", "Select a word less", ("Shift+Left",)),
        Command("fill", "Switch between reading and the map", ("W",), starts_group=True),
        Command("next_details", "Show other details", ("I",)),
        Command("hide_details", "Hide or show the details", ("H",)),
    ),
    "&Check": [
        Command("audit", "Audit a random sample…", ("Ctrl+Shift+A",)),
        Command("second_look", "Take a second look"),
        Command("hand_out", "Hand out to colleagues…", starts_group=True),
        Command("import_colleague", "Take back labels…"),
        Command("settle", "Settle disputes"),
        Command("add_guidance", "Add a line to the rubric, after settling…", ("A",)),
        Command("pin_example", "Pin the settled row as an example", ("P",)),
        Command("report", "Save a report…", ("Ctrl+R",), starts_group=True),
    ],
    "&Graders": [
        Command("grade", "Run LLM graders…", ("Ctrl+G",)),
        Command("describe", "Have an LLM take notes…"),
        Command("probe", "Train a probe…"),
        Command("baselines", "Add baselines"),
        Command("collect", "Collect finished batches"),
        Command("generate", "Generate replies…", starts_group=True),
        Command("wordings", "Edit prompts…"),
    ],
    "&View": [
        *(Command(f"page_{page}", f"{page} tab", (f"Ctrl+{n}",)) for n, page in enumerate(PAGES, 1)),
        *_on(
            MAP,
            Command("search", "Search", ("Ctrl+F", "/"), starts_group=True),
            Command("clear_filters", "Clear the search", ("Ctrl+Shift+F",)),
            Command("switch_view", "Switch between behavior and topic", ("V",), starts_group=True),
            Command("zoom_in", "Zoom in", ("+", "=")),
            Command("zoom_out", "Zoom out", ("-",)),
            Command("fit", "Fit the map", ("F",)),
            Command("region_names", "Show or hide the regions", ("R",)),
            Command("region_next", "Read the next region", ("]",)),
            Command("region_back", "Read the previous region", ("[",)),
        ),
        Command("notes", "Notes and their themes", ("Shift+N",), starts_group=True),
        Command("embedding_model", "Topic map’s model…"),
        Command("theme_system", "System theme", starts_group=True),
        Command("theme_light", "Light theme"),
        Command("theme_dark", "Dark theme"),
    ],
    "&Help": [Command("shortcuts", "Keyboard and mouse", ("F1", "?")), Command("about", "About Grayzone")],
}
_SUBMENU_OF = {"&Read": "&Label"}
_SHARING_ANSWER_KEYS = [
    each
    for commands in MENUS.values()
    for each in commands
    if not each.name.startswith("class_") and set(each.keys) & set().union(*ANSWER_KEYS.values())
]


class _EnterKey(QObject):
    """Leaves Enter to a field, a list or a button that has the focus. Qt would give it to the command."""

    def __init__(self, action: QAction) -> None:
        super().__init__(action)
        self._action, self._keys = action, action.shortcuts()
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._follow_focus)

    @Slot()
    def _follow_focus(self) -> None:
        takers = QLineEdit, QComboBox, QAbstractSpinBox, QListWidget, QTreeView, QPushButton, QToolButton
        self._action.setShortcuts([] if isinstance(QApplication.focusWidget(), takers) else self._keys)


class Actions:
    """The window's commands. One is enabled when it has a handler, is allowed, and its tab is showing."""

    def __init__(self, window: QWidget) -> None:
        """Give a main window its menus, or give a panel with a reader of its own the Map tab's keys."""
        self._actions: dict[str, QAction] = {}
        self._handlers: dict[str, tuple[QObject, Callable[[], object]]] = {}
        self._pages = {command.name: command.page for commands in MENUS.values() for command in commands}
        self._forbidden: set[str] = set()
        self._withheld: Collection[str] = ()
        self.offered: Collection[str] = self._pages
        self._menus: dict[str, QAction] = {}
        self._page, self._blind = MAP, False
        self._answers: dict[str, str] | None = None
        if isinstance(window, QMainWindow):
            self._fill_menus(window)
        else:
            for command in (each for commands in MENUS.values() for each in commands if each.page == MAP):
                window.addAction(action := self._make(command, window))
                action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self._enter_key = _EnterKey(self[f"class_{ENTER}"])
        self.offer_answers({})

    def _fill_menus(self, window: QMainWindow) -> None:
        menus: dict[str, QMenu] = {}
        # In the menu bar of macOS, the system would handle the keys, and repeat a label key that is held.
        window.menuBar().setNativeMenuBar(False)
        for title, commands in MENUS.items():
            parent = menus[_SUBMENU_OF[title]] if title in _SUBMENU_OF else window.menuBar()
            menu = menus[title] = parent.addMenu(title)
            self._menus[title] = menu.menuAction()
            for command in commands:
                if command.starts_group:
                    menu.addSeparator()
                menu.addAction(self._make(command, window))

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def bind(self, owner: QObject, **handlers: Callable[[], object]) -> None:
        for name, handler in handlers.items():
            self._handlers[name] = owner, handler
            self._update(name)

    def bound_by(self, *owners: QObject) -> dict[str, Callable[[], object]]:
        return {name: handler for name, (owner, handler) in self._handlers.items() if owner in owners}

    def allow(self, **allowed: bool) -> None:
        for name, is_allowed in allowed.items():
            (self._forbidden.discard if is_allowed else self._forbidden.add)(name)
            self._update(name)

    def offer_answers(self, captions: dict[str, str]) -> None:
        """Offer just these of the `ANSWER_KEYS`, each with its caption in the menu."""
        if captions == self._answers:
            return
        self._answers, taken = captions, {key for name in captions for key in ANSWER_KEYS[name]}
        for name in ANSWER_KEYS:
            self[f"class_{name}"].setVisible(name in captions)
            self[f"class_{name}"].setText(captions.get(name, ""))
        for command in _SHARING_ANSWER_KEYS:
            self[command.name].setShortcuts([QKeySequence(key) for key in command.keys if key not in taken])

    def make_choice(self, names: list[str], chosen: str) -> None:
        """Make these commands a group, of which the menu ticks the one that was last used."""
        group = QActionGroup(self[names[0]])
        for name in names:
            group.addAction(self[name]).setCheckable(True)
            self[name].setChecked(name == chosen)

    def show_page(self, page: str) -> None:
        self._page = page
        for name in self._actions:
            self._update(name)

    def set_blind(self, blind: bool) -> None:
        """Enable only the commands that label a row or leave the project, as an audit needs, or all."""
        self._blind = blind
        self.show_page(self._page)

    def offer_only(self, names: Collection[str]) -> None:
        """Take all other commands out of the menus, until the project closes."""
        self.offered = names
        for title, commands in MENUS.items():
            self._menus[title].setVisible(any(each.name in names for each in commands))
            for each in commands:
                if not each.name.startswith("class_"):
                    self[each.name].setVisible(each.name in names)
        self.show_page(self._page)

    def withhold(self, names: Collection[str]) -> None:
        """Disable these commands whatever `allow` says, in place of those withheld before."""
        self._withheld = names
        self.show_page(self._page)

    def release(self, *, keep: QObject) -> None:
        """Unbind all but one owner's commands, when a project closes."""
        for name in [name for name, (owner, _) in self._handlers.items() if owner is not keep]:
            del self._handlers[name]
        self._forbidden.clear()
        self._blind, self._withheld, self._page = False, (), MAP
        self.offer_answers({})
        self.offer_only(self._pages)

    def _update(self, name: str) -> None:
        in_front = self._pages[name] in (None, self._page)
        is_hidden = self._blind and self._pages[name] != MAP and not name.startswith(_DURING_AUDITS)
        is_allowed = name in self._handlers and name not in self._forbidden and not is_hidden
        self._actions[name].setEnabled(is_allowed and in_front and name not in self._withheld)

    def _make(self, command: Command, window: QWidget) -> QAction:
        action = self._actions[command.name] = QAction(command.title, window)
        action.setShortcuts([QKeySequence(key) for key in command.keys])
        action.setToolTip(f"{command.title.rstrip('…')}  {key_names(command)}".strip())
        # A key held a moment too long must not label responses that nobody read.
        action.setAutoRepeat(
            command.name.startswith(("zoom", "page_down", "page_up", "turn_", "word_", "list_"))
        )
        action.setEnabled(False)
        action.triggered.connect(lambda: self._handlers[command.name][1]())
        return action


def key_names(command: Command) -> str:
    return " or ".join(
        QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) for key in command.keys
    )
