"""The keys that move through a transcript."""

from functools import partial

from grayzone.gui.labeling.row_view import RowView
from grayzone.gui.session import Session
from grayzone.gui.window.actions import Actions


def bind_reading_keys(view: RowView, session: Session, commands: Actions) -> None:
    def start_at(*, top: bool) -> None:
        """Choose where a run opens. Whoever reads one run from its start will want the next one so too."""
        view.start_at(top=top)
        where = "their first turn. Shift+G goes to the response" if top else "the response"
        session.announced.emit(f"Conversations now open at {where}.")

    def toggle_raw() -> None:
        view.pane.toggle_raw()
        session.announced.emit("Showing raw text." if view.pane.is_raw else "Showing styled text.")

    commands.bind(
        view,
        page_down=partial(view.turn_page, forward=True),
        page_up=partial(view.turn_page, forward=False),
        turn_next=partial(view.step_turn, 1),
        turn_back=partial(view.step_turn, -1),
        from_top=partial(start_at, top=True),
        from_response=partial(start_at, top=False),
        fold=lambda: view.pane.toggle_turn(),
        fold_tools=view.toggle_tools,
        raw=toggle_raw,
        sentence_next=lambda: view.pane.step_sentence(forward=True),
        sentence_back=lambda: view.pane.step_sentence(forward=False),
        word_more=lambda: view.pane.step_word(longer=True),
        word_less=lambda: view.pane.step_word(longer=False),
    )
