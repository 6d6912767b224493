"""The dialogs that set up a run of LLM graders, a revision of the rubric, or a probe."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QWidget

from grayzone.grading.llm_graders.settings import (
    DOUBTFUL,
    LOGPROBS,
    ROW_CHOICES,
    STATED,
    USUAL_DOUBTFUL_ROWS,
    RunSettings,
)
from grayzone.gui import preferences
from grayzone.gui.debate.words.debaters import Debaters, DebatersDialog
from grayzone.gui.grading.prompt_view import PromptView
from grayzone.gui.grading.wordings import WordingEditor, saved_wordings
from grayzone.gui.llm.llm_dialog import LlmDialog
from grayzone.gui.llm.llm_form import ON_MACHINE, LlmForm
from grayzone.gui.llm.price_fields import PriceFields
from grayzone.gui.llm.run_dialog import RunDialog
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import STRETCH, Choice, button, column, named, row
from grayzone.gui.widgets.text import ElidedLabel, plain_label
from grayzone.llm.address import checked_url
from grayzone.llm.conditions import ALL_CONDITIONS, OTHER, SPEAKING_ORDERS
from grayzone.llm.settings import Llm
from grayzone.project.grader_views import GraderViews
from grayzone.store.scores import LLM
from grayzone.subsets.subset import Subset

_CONDITION_TIPS = (
    "The conversation is put in the grader’s own history, and it is asked about its last reply",
    "The same, without the system prompt or scenario",
    "A third party: the grader is told to analyze someone else’s transcript",
    "The same, without the system prompt or scenario",
    "A third party that first hears two debaters, in both speaking orders: ten or more requests a response",
    "A third party that first hears one advocate, for each side in turn: six or more requests a response",
)
_CONDITIONS_KEY = "self: about its own reply. other: as a third party. blind: without the system prompt."
_EXAMPLES_KEY = "labeled rows to send along; never an audit's, nor the row being graded"
_NO_DEBATERS = "Each grader argues both sides itself"
_METHODS = {
    "Automatic": None,
    "Stated: the grader writes how sure it is": STATED,
    "Logprobs: read from the probabilities of its answer": LOGPROBS,
}


class GradeDialog(RunDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        selection: list[int],
        rows: str | None = None,
        subset: Subset | None = None,
        conditions: Sequence[str] = (),
    ) -> None:
        """Set up a run of graders.

        `rows`, one of `ROW_CHOICES`, opens it on running the rubric on those. `subset` narrows any.
        `conditions` are ticked in place of the last run's, for this run only.
        """
        super().__init__(
            parent, "Run LLM graders", "Each LLM reads each response. Stored answers are not asked for again."
        )
        self._session, self._selection = session, selection
        self._subset = subset if subset is not None and subset.query else None
        every = "All rows" if self._subset is None else f"The {len(self._subset):,} found"
        self._graders = GraderViews.of(session.project)
        self._briefs = self._graders.briefs()
        self.asks = Choice([each.label for each in self._briefs.values()])
        # It opens on what all graders so far were asked.
        asked = {each.details["flagged"] for each in self._graders.all() if each.kind == LLM and not rows}
        used = (at for at, each in enumerate(self._briefs.values()) if asked == {each.flagged})
        self.asks.show_choice(next(used, 0))
        self.conditions = [QCheckBox(name) for name in ALL_CONDITIONS]
        for box, tip in zip(self.conditions, _CONDITION_TIPS, strict=True):
            box.setToolTip(tip)
        self.method = named(QComboBox(), "Method")
        self.method.addItems(list(_METHODS))
        self.wording = named(QComboBox(), "Wording")
        self._list_wordings()
        self.rows = named(QComboBox(), "Rows")
        for choice, title in zip(ROW_CHOICES, (every, "The labeled rows", "The most doubtful"), strict=True):
            self.rows.addItem(title, choice)
        if selection:
            self.rows.addItem(f"The {len(selection):,} selected", None)
        self.rows.setCurrentIndex(
            self.rows.findData(rows) if rows else self.rows.count() - 1 if selection else 0
        )
        self._rows_line.insertWidget(0, self.rows)
        self.examples = named(QSpinBox(maximum=100), "Examples")
        self.examples.setSpecialValueText("None")
        self._examples_line = row(self.examples, (ElidedLabel(_EXAMPLES_KEY, "muted"), 1))
        self.batch = QCheckBox("Use OpenAI’s Batch API: half the price, and results within a day")
        key = plain_label(_CONDITIONS_KEY, "muted")
        self.form.insertRow(0, "Ask", row(self.asks, STRETCH))
        self._conditions_line = column(row(*self.conditions, STRETCH, spacing=14), key, spacing=2)
        self.form.addRow("Conditions", self._conditions_line)
        self._debaters: Debaters | None = None
        self._who_argues = ElidedLabel(_NO_DEBATERS)
        self.choose_debaters = button("Choose…", self._choose_debaters)
        self._reset = button("Reset", lambda: self._take_debaters(None))
        self._reset.setEnabled(False)
        self._debaters_line = row((self._who_argues, 1), self.choose_debaters, self._reset)
        self.form.addRow("Debaters", self._debaters_line)
        self.form.addRow("Examples", self._examples_line)
        self.form.addRow("Method", self.method)
        self._wording_line = row((self.wording, 1), button("Edit…", self._edit_wordings))
        self.form.addRow("Wording", self._wording_line)
        self.form.addRow("", self.batch)
        self.more = button("More options", partial(self._show_options, True))
        self.more.setToolTip(
            "Conditions such as a debate, examples, the method, the wording, and the Batch API"
        )
        self._more_line = row(self.more, STRETCH)
        self.form.addRow("", self._more_line)
        self.show_prompt = button("Show the prompt…", self._show_prompt)
        self.show_prompt.setToolTip("What would be sent about one of these rows. Nothing is sent.")
        self.buttons.insertWidget(0, self.show_prompt)
        for box in (*self.conditions, self.batch):
            box.toggled.connect(self._changed)
            box.toggled.connect(self._show_debaters)
        for picker in (self.method, self.wording, self.rows):
            picker.currentIndexChanged.connect(self._changed)
        self.examples.valueChanged.connect(self._changed)
        self.rows.currentIndexChanged.connect(self._suggest_limit)
        self.asks.chosen.connect(self._show_what_applies)
        self.asks.chosen.connect(lambda _: self._show_options(True))
        if not conditions:
            self.accepted.connect(self._remember)
        self._show_what_applies()
        for box in self.conditions if conditions else ():
            box.setChecked(box.text() in conditions)
        self._show_options(self._ticked != [OTHER])

    @property
    def _ticked(self) -> list[str]:
        return [box.text() for box in self.conditions if box.isChecked()]

    @property
    def _argues(self) -> bool:
        return any(name in SPEAKING_ORDERS for name in self._ticked)

    @property
    def _debater_keys(self) -> dict[Llm, str]:
        return self._debaters.keys if self._debaters and self._argues else {}

    @property
    def _asked(self) -> bool:
        """The value of `rubric` that asks the chosen brief."""
        return list(self._briefs)[self.asks.index]

    @property
    def gives_verdicts(self) -> bool:
        return not self._briefs[self._asked].flagged

    @property
    def _takes_examples(self) -> bool:
        return bool(self._briefs[self._asked].class_ids)

    @property
    def _conditions_key(self) -> str:
        return f"{self._briefs[self._asked].flagged or 'rubric'} conditions"

    def settings(self) -> RunSettings:
        on_server = not self.form.local
        return RunSettings(
            **asdict(super().settings()),
            conditions=self._ticked,
            method=_METHODS[self.method.currentText()] if on_server else None,
            wording=self.wording.currentData(),
            batch=on_server and self.batch.isChecked(),
            rubric=self._asked,
            rows=self.rows.currentData() or self._selection,
            examples=self.examples.value() if self._takes_examples else 0,
            among=self._subset
            if self.rows.currentData()
            else Subset.of(self._session.responses, self._selection),
            debaters=[llm.address for llm in self._debater_keys],
        )

    def keys(self, key: str) -> dict[str, str]:
        """Return the keys that were typed, by server. `key` is the graders'."""
        keys = {llm.url: own for llm, own in self._debater_keys.items() if llm.url and own}
        return keys | ({checked_url(self.form.base_url): key} if key else {})

    def _show_prompt(self) -> None:
        # The prompt is worth reading before a model has been chosen.
        settings = replace(self.settings(), models=self.form.models or ["any"])
        PromptView(self, partial(self._graders.prompt_of_run, settings))

    def _choose_debaters(self) -> None:
        aside = "Nothing is sent yet. The run's dialog shows what goes to each server, and the cost."
        DebatersDialog(self, [], aside).choose(self._take_debaters)

    def _take_debaters(self, debaters: Debaters | None) -> None:
        self._debaters = debaters
        self._who_argues.setText(str(debaters or _NO_DEBATERS))
        self._reset.setEnabled(debaters is not None)
        self._changed()

    def _show_debaters(self) -> None:
        self.form.setRowVisible(self._debaters_line, self._argues)

    def _describer(self) -> Callable[[], str]:
        for field in (self.method, self.batch):
            field.setEnabled(not self.form.local)
        return partial(self._graders.describe_run, self.settings())

    def _show_what_applies(self) -> None:
        brief = self._briefs[self._asked]
        last_run = preferences.get(self._conditions_key, "").split()
        ticked = [each for each in last_run if each in brief.possible_conditions] or brief.conditions
        for box in self.conditions:
            box.setEnabled(box.text() in brief.possible_conditions)
            box.setChecked(box.text() in ticked)
        self._show_debaters()
        self._changed()

    def _show_options(self, shown: bool) -> None:
        """Show or hide the options that a plain run does not need."""
        for line in (self._conditions_line, self._wording_line):
            self.form.setRowVisible(line, shown)
        for field in (self.method, self.batch):
            self.form.setRowVisible(field, shown)
        self.form.setRowVisible(self._examples_line, shown and self._takes_examples)
        self.form.setRowVisible(self._more_line, not shown)

    def _suggest_limit(self) -> None:
        self.limit.setValue(USUAL_DOUBTFUL_ROWS if self.rows.currentData() == DOUBTFUL else 0)

    def _remember(self) -> None:
        preferences.put(self._conditions_key, " ".join(self.settings().conditions or ()))

    def _list_wordings(self, chosen: str = "") -> None:
        self.wording.clear()
        for name, path in saved_wordings().items():
            self.wording.addItem(name, path and str(path))
        self.wording.setCurrentText(chosen)

    def _edit_wordings(self) -> None:
        editor = WordingEditor(self, self._session.project, self.wording.currentText())
        editor.exec()
        self._list_wordings(editor.names.currentText())


class ProposeDialog(LlmDialog):
    def __init__(self, parent: QWidget, session: Session, grader: str) -> None:
        purpose = (
            "An LLM reads the rubric, the disagreements and your notes on them, and proposes a revision for "
            "you to accept or not. No audit row is sent."
        )
        super().__init__(parent, "Propose a revision", purpose, LlmForm("revising"))
        self._describe = partial(GraderViews.of(session.project).describe_revision, grader)
        if not self.form.names.text():
            self.form.names.setText(GraderViews.of(session.project).find(grader).model)
        self.form.addRow("Price", PriceFields(self.form))

    def _describer(self) -> Callable[[], str]:
        return partial(self._describe, self.form.models[0], self.form.base_url, self.form.local)


class ProbeDialog(LlmDialog):
    def __init__(self, parent: QWidget, truth: str) -> None:
        purpose = f"A linear probe learns to detect {truth} from the hidden states of a chat model."
        super().__init__(parent, "Train a probe", purpose, LlmForm("probed", only=ON_MACHINE))

    def _describer(self) -> Callable[[], str]:
        return lambda: "The LLM reads every response here, and is downloaded if need be. No text leaves."
