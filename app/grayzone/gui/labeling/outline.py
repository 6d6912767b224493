"""What of a transcript is in view: which turns, which folds are open, and how much of a huge text."""

import re
from collections.abc import Iterator, Sequence
from re import Pattern

from grayzone.gui.labeling.gist import is_conversation
from grayzone.gui.labeling.markdown import MARKUP
from grayzone.gui.labeling.pieces import Piece, Place, pieces_of_turn
from grayzone.store.response import Response
from grayzone.store.turns import ASSISTANT, SYSTEM, USER
from grayzone.subsets.patterns import Sought

# Laying out a megabyte or a thousand turns takes seconds, so the rest is written when it is reached.
_CHARACTERS_AT_ONCE = 20_000
_TURNS_EACH_WAY = 64
_LEAD_IN = 2000
_PLAIN_TITLES = {SYSTEM: "System prompt", USER: "Prompt", ASSISTANT: "Response"}
PAIR_NAMES = "Response A", "Response B"

# In characters: about a sentence.
_NEAR = 120


class Outline:
    def __init__(
        self, response: Response, shown: range | None = None, names: tuple[str, str] = PAIR_NAMES
    ) -> None:
        """Outline the turns in `shown`, by default all. `names` are the titles of a pair's A and B."""
        self.turns, at = response.turns, response.response_at
        self.shown = range(len(self.turns)) if shown is None else shown
        self.is_plain = not is_conversation(response)
        self.responses_at = [at] if response.rival is None else [at, len(self.turns) - 1]
        self.names = {} if response.rival is None else dict(zip(self.responses_at, names, strict=True))
        # A pair's request has no response. A conversation opens at its end there, and a prompt at its start.
        self.opens_at = at if at in self.shown else self.shown[0 if self.is_plain else -1]
        # Where a search begins. Most runs share their system prompt, so a match in it tells least.
        self.start = int(not self.is_plain and self.turns[0].role == SYSTEM)
        self.limit = _CHARACTERS_AT_ONCE
        self.skips: dict[Piece, int] = {}
        self._open: dict[Piece, bool] = {}
        self._pieces: dict[int, list[Piece]] = {}

    def title(self, at: int) -> str:
        role, content, _ = self.turns[at]
        empty = "" if content.strip() else " (empty)"
        if at in self.names:  # Its number would tell the file's side.
            return self.names[at] + empty
        if self.is_plain:
            return _PLAIN_TITLES[role] + empty
        name = "System prompt" if role == SYSTEM else " ".join(role[:40].split())
        return f"{at + 1}  {name}{' · response' * (at in self.responses_at)}{empty}"

    def name_of(self, at: int) -> str:
        """Return what a sentence calls a turn."""
        if name := self.names.get(at):
            return name if name in PAIR_NAMES else f"the {name.lower()}"
        is_titled = self.is_plain and at in range(len(self.turns))
        return f"the {self.title(at).lower()}" if is_titled else f"turn {at + 1}"

    def pieces(self, at: int) -> list[Piece]:
        if at not in self._pieces:
            self._pieces[at] = pieces_of_turn(at, self.turns[at])
        return self._pieces[at]

    def is_open(self, piece: Piece) -> bool:
        # A single exchange is judged on its response, so none of that starts out of sight.
        is_response = self.is_plain and piece.turn in self.responses_at
        return self._open.get(piece, is_response or piece.kind in ("text", "reasoning"))

    def toggle(self, pieces: list[Piece]) -> None:
        """Open these, or fold them if all are open."""
        folds = [piece for piece in pieces if piece.folds]
        self._open |= dict.fromkeys(folds, not all(map(self.is_open, folds)))

    def unfold(self, place: Place) -> bool:
        """Open what holds a place, and say whether anything was folded."""
        folded = [each for each in self.pieces(place.turn) if each.touches(place) and not self.is_open(each)]
        self.toggle(folded)
        return bool(folded)

    def reveal(self, place: Place) -> bool:
        """Unfold a place, and in a huge text move what is shown to the place."""
        changed = self.unfold(place)
        if piece := next((each for each in self.pieces(place.turn) if each.touches(place)), None):
            skip, start = self.skips.get(piece, 0), max(0, place.start - piece.start)
            if start < skip or min(place.end, piece.end) - piece.start > skip + self.limit:
                self.skips[piece], changed = max(0, start - _LEAD_IN), True
        return changed

    def show_more(self) -> None:
        self.skips = {piece: max(0, skip - self.limit) for piece, skip in self.skips.items()}
        self.limit *= 4

    def is_cut(self, piece: Piece) -> bool:
        return self.is_open(piece) and (len(piece.text) > self.limit or bool(self.skips.get(piece)))

    def around(self, center: int) -> range:
        """Return the turns to write with this one."""
        before, after = range(center - 1, self.shown.start - 1, -1), range(center + 1, self.shown.stop)
        return range(center - self._affordable(before), center + self._affordable(after) + 1)

    def matches(self, pattern: Pattern[str] | Sought) -> Iterator[Place]:
        for at in self.shown:
            places = (Place(at, *found.span()) for found in pattern.finditer(self.turns[at].content))
            yield from (place for place in places if place.start < place.end)

    def best_match(self, pattern: Pattern[str], company: Sequence[Pattern[str]]) -> Place | None:
        """Return the first of the pattern's matches that has the most of `company` near it."""

        def near(place: Place) -> int:
            around = self.turns[place.turn].content[max(0, place.start - _NEAR) : place.end + _NEAR]
            return sum(bool(each.search(around)) for each in company)

        return max(self.matches(pattern), key=near, default=None)

    def sentence_beside(self, place: Place, *, forward: bool) -> Place | None:
        """Return the next or previous sentence in the same turn. A line of mere markup is none."""
        content = self.turns[place.turn].content
        found = (each for piece in self.pieces(place.turn) for each in piece.sentences())
        sentences = [each for each in found if not MARKUP.fullmatch(content, each.start, each.end)]
        if forward:
            return next((each for each in sentences if each.end > place.end), None)
        start = place.start if place.end else len(content)
        return next((each for each in reversed(sentences) if each.start < start), None)

    def by_a_word(self, place: Place, *, longer: bool) -> Place:
        content = self.turns[place.turn].content
        if longer:
            found = re.compile(r"\w+").search(content, place.end)
            return place._replace(end=found.end() if found else len(content))
        ends = [found.end() for found in re.compile(r"\w+").finditer(content, place.start, place.end)]
        return place._replace(end=max((end for end in ends if end < place.end), default=place.end))

    def _affordable(self, turns: range) -> int:
        characters = 0
        for count, at in enumerate(turns):
            if count == _TURNS_EACH_WAY or (count >= 2 and characters > self.limit):
                return count
            characters += sum(
                min(len(each.text), self.limit) for each in self.pieces(at) if self.is_open(each)
            )
        return len(turns)
