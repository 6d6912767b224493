"""The form that chooses a server or a local model."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit

from grayzone.gui import preferences
from grayzone.gui.widgets.parts import STRETCH, Choice, named, row
from grayzone.llm.address import KEY_VARIABLE, OPENAI_URL, URL_VARIABLE, checked_url, save_key, usual_url

ON_SERVER, ON_MACHINE = range(2)
USUAL_LOCAL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
# Ollama, vLLM and llama-server, on their usual ports.
_USUAL_URLS = (OPENAI_URL, *(f"http://localhost:{port}/v1" for port in (11434, 8000, 8080)))
# Keys by server, for this launch only, where the system has no keyring.
TYPED_KEYS: dict[str, str] = {}


class LlmForm(QFormLayout):
    """The fields that choose an LLM. They remember the last choice, with each `purpose`'s own models."""

    changed = Signal()

    def __init__(
        self, purpose: str = "chat", *, only: int | None = None, several: bool = False, apart: bool = False
    ) -> None:
        """Build the form. `only` is `ON_SERVER` or `ON_MACHINE`, where there is no choice.

        With `apart`, the place and the server are remembered for this `purpose` alone.
        """
        super().__init__()
        self._purpose, self._several = purpose, several
        self._own = f"{purpose} " if apart else ""
        self.place = Choice(["On a server", "On this machine"])
        self.place.show_choice(int(preferences.get(f"{self._own}model place", "0")) if only is None else only)
        self._has_choice = only is None
        self.url = named(QComboBox(editable=True), "Server address")
        last = preferences.get(f"{self._own}server", preferences.get("server", usual_url()))
        self.url.addItems(list(dict.fromkeys([last, *_USUAL_URLS])))
        self.url.setToolTip("OpenAI, or any server like it: Ollama (11434), vLLM (8000), llama-server (8080)")
        self._key = named(QLineEdit(echoMode=QLineEdit.EchoMode.Password), "Key")
        self._key.setPlaceholderText("Leave empty if no key is needed, or one is saved")
        self._key.setToolTip(
            "A key saved for this server in the system keyring is used first. "
            f"{KEY_VARIABLE} goes only to OpenAI, or to the server that {URL_VARIABLE} names."
        )
        self.names = named(QLineEdit(), "Models" if several else "Model")
        if only is None:
            self.addRow("Run", row(self.place, STRETCH))
        if only != ON_MACHINE:
            self.addRow("Address", self.url)
            self.addRow("Key", self._key)
        self.addRow(self.names.accessibleName(), self.names)
        self.place.chosen.connect(self._show_place)
        for edited in (self.url.currentTextChanged, self.names.textChanged):
            edited.connect(lambda _: self.changed.emit())
        # A key typed for one server must not follow to another.
        self.url.currentTextChanged.connect(self._key.clear)
        self._show_place()

    @property
    def local(self) -> bool:
        return self.place.index == ON_MACHINE

    @property
    def base_url(self) -> str | None:
        return None if self.local else self.url.currentText().strip()

    @property
    def models(self) -> list[str]:
        names = self.names.text().split(",") if self._several else [self.names.text()]
        return [name.strip() for name in names if name.strip()]

    @property
    def llm(self) -> dict[str, Any]:
        """The keywords that name the first model and its place."""
        return {"model": self.models[0], "base_url": self.base_url, "local": self.local}

    def commit(self) -> str:
        """Remember the choice, and return the key that was typed for this server, if any."""
        if self._has_choice:
            preferences.put(f"{self._own}model place", str(self.place.index))
        preferences.put(self._models_key, self.names.text())
        if self.local:
            return ""
        url, key = checked_url(self.base_url), self._key.text().strip()
        preferences.put(f"{self._own}server", url)
        if key and not save_key(url, key):
            TYPED_KEYS[url] = key
        return key or TYPED_KEYS.get(url, "")

    @property
    def _models_key(self) -> str:
        return f"{'local' if self.local else 'server'} {self._purpose} models"

    def _show_place(self) -> None:
        for field in (self.url, self._key):
            field.setEnabled(not self.local)
        kind = "A Hugging Face name or a folder" if self.local else "The server’s name for it"
        self.names.setPlaceholderText(f"{kind}; put commas between several" if self._several else kind)
        self.names.setText(preferences.get(self._models_key, USUAL_LOCAL_MODEL if self.local else ""))
        self.changed.emit()
