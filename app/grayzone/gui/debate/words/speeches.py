"""The speeches, with their quotations marked."""

from collections.abc import Sequence

from grayzone.debate.words.argument import SPEAKER_NAMES, Motion
from grayzone.gui.debate.sides import NEUTRAL, SIDE_COLORS
from grayzone.gui.labeling.marks import Highlights
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.quoted_text import MARK_COLORS, Passage, QuotedText
from grayzone.llm.messages import Message
from grayzone.llm.quotes import Mark, Span, check_quotes, quote_pattern, verified_in
from grayzone.store.debates import JUDGE, Speech, debaters_of


def evidence_in(speeches: Sequence[Speech], turns: Sequence[Message]) -> Highlights:
    color = theme.data_color(MARK_COLORS[Mark.VERIFIED], 70)
    return [(quote_pattern(span.text), color) for _, span in verified_in(speeches, turns)]


class Speeches(QuotedText):
    def show_speeches(self, motion: Motion, speeches: Sequence[Speech], *, blind: bool) -> None:
        """Show the speeches. A `blind` judge is not shown the quotations that a debater made up."""

        def spans(speech: Speech) -> list[Span]:
            hides = blind and speech.speaker != JUDGE
            checked = check_quotes(speech.text, motion.turns)
            return [s._replace(text="…") if hides and s.mark is Mark.UNVERIFIED else s for s in checked]

        stances = [*(f": {answer[:80]}" for answer in motion.answers or ["", ""]), ""]
        # One LLM on both sides is named below the speeches.
        names = [
            f" ({each.model})" if each.model and len(debaters_of(speeches)) > 1 else "" for each in speeches
        ]
        self._write(
            [
                (s.speaker, name + stances[s.speaker], spans(s))
                for s, name in zip(speeches, names, strict=True)
            ]
        )

    def show_quotations(self, motion: Motion, speeches: Sequence[Speech]) -> None:
        self._write([(speaker, "", [span]) for speaker, span in verified_in(speeches, motion.turns)])

    def _write(self, entries: Sequence[tuple[int, str, list[Span]]]) -> None:
        bar = self.verticalScrollBar()
        place, was_at_end = bar.value(), bar.value() == bar.maximum()
        colors = *SIDE_COLORS, NEUTRAL
        self.show_passages(
            [Passage(SPEAKER_NAMES[at] + stance, colors[at], spans) for at, stance, spans in entries]
        )
        bar.setValue(bar.maximum() if was_at_end else place)
