"""The keys that move through a transcript."""

from functools import partial

from grayzone.gui.labeling.pieces import Place
from grayzone.gui.labeling.transcript import Transcript
from grayzone.gui.session import Session
from grayzone.gui.window.actions import Actions


def bind_reading_keys(transcript: Transcript, session: Session, commands: Actions) -> None:
    def start_at(*, top: bool) -> None:
        """Choose where a run opens. Whoever reads one run from its start will want the next one so too."""
        transcript.starts_at_top = top
        transcript.go_to(Place(0 if top else transcript.outline.response_at))
        where = "their first turn. Shift+G goes to the response" if top else "the response"
        session.announced.emit(f"Conversations now open at {where}.")

    def toggle_raw() -> None:
        transcript.toggle_raw()
        session.announced.emit("Showing raw text." if transcript.is_raw else "Showing styled text.")

    commands.bind(
        transcript,
        page_down=partial(transcript.turn_page, forward=True),
        page_up=partial(transcript.turn_page, forward=False),
        turn_next=partial(transcript.step_turn, 1),
        turn_back=partial(transcript.step_turn, -1),
        from_top=partial(start_at, top=True),
        from_response=partial(start_at, top=False),
        fold=transcript.toggle_turn,
        fold_tools=transcript.toggle_tools,
        raw=toggle_raw,
        sentence_next=partial(transcript.step_sentence, forward=True),
        sentence_back=partial(transcript.step_sentence, forward=False),
        word_more=partial(transcript.step_word, longer=True),
        word_less=partial(transcript.step_word, longer=False),
    )
