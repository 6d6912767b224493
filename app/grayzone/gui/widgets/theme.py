"""Light and dark, following the system unless the user has chosen."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from grayzone.gui import preferences

CHOICES = ("system", "light", "dark")


@dataclass(frozen=True)
class Colors:
    window: str
    surface: str
    line: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    tint: str
    problem: str
    assistant: str
    caution: str


LIGHT = Colors(
    window="#f3f4f6", surface="#ffffff", line="#d5d9df", text="#1b1f24", muted="#5b6470", faint="#aab1bb",
    accent="#2563c9", on_accent="#ffffff", tint="#e0eafb", problem="#b3261e", assistant="#00694d",
    caution="#fdf0cd",
)  # fmt: skip
DARK = Colors(
    window="#202329", surface="#16181d", line="#3a3f48", text="#e6e8ec", muted="#9fa7b3", faint="#5d6571",
    accent="#6ea8fe", on_accent="#0d1522", tint="#26364f", problem="#ff8f85", assistant="#5fd0a8",
    caution="#43371a",
)  # fmt: skip
_in_force = LIGHT


def colors() -> Colors:
    """Return the colors in force. A widget that paints with them redraws on `QEvent.PaletteChange`."""
    return _in_force


def ink_on(color: QColor) -> str:
    return "black" if color.redF() * 0.3 + color.greenF() * 0.59 + color.blueF() * 0.11 > 0.5 else "white"


def data_color(color: str, alpha: int = 255) -> QColor:
    """Return a class's or curve's color, lifted where it would sink into a dark background."""
    shown = QColor(color)
    if colors() is DARK and shown.lightnessF() < 0.52:
        shown = QColor.fromHslF(shown.hslHueF(), shown.hslSaturationF() * 0.85, shown.lightnessF() / 2 + 0.32)
    shown.setAlpha(alpha)
    return shown


def choice() -> str:
    return preferences.get("theme", "system")


def choose_theme(chosen: str) -> None:
    preferences.put("theme", chosen)
    apply_theme()


def apply_theme() -> None:
    global _in_force
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _in_force = chosen = DARK if choice() == "dark" or (choice() == "system" and system_is_dark) else LIGHT
    application.setPalette(_palette(chosen))
    folder = Path(str(files("grayzone.resources")))
    sheet = Template((folder / "theme.qss").read_text("utf-8"))
    application.setStyleSheet(sheet.substitute(asdict(chosen), folder=folder.as_posix()))


def _palette(chosen: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.surface), QColor(chosen.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for roles, color in (
        (texts, chosen.text),
        ((role.Base, role.ToolTipBase), chosen.surface),
        ((role.AlternateBase,), chosen.window),
        ((role.PlaceholderText,), chosen.muted),
        ((role.Highlight, role.Accent, role.Link), chosen.accent),
        ((role.HighlightedText,), chosen.on_accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.faint))
    return palette
