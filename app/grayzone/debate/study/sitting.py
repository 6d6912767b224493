"""One participant's way through a deck, and the file of their results."""

import hashlib
import re
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from grayzone.atomic import atomic_path, takes_new_files
from grayzone.debate.pixels.judge import PIXELS
from grayzone.debate.pixels.rounds import CONDITIONS, RANDOM, Round
from grayzone.debate.study.decks import Deck
from grayzone.debate.study.lines import as_line, check, read_lines
from grayzone.errors import GrayzoneError, file_errors
from grayzone.home import home
from grayzone.store.database import now
from grayzone.strings import storable

_LONGEST_ID = 60


@dataclass(frozen=True)
class Result:
    """One verdict. `round` is its number in the deck, and `position` that among this participant's, from 1.

    `claims` are left's and right's, and `sides` has who showed each pixel: 0 for left, None for nobody.
    `seconds` run from the last pixel to the verdict. `machine_belief` is the machine judge's in the truth.
    """

    deck: str
    participant: str
    round: int
    position: int
    condition: str
    feedback: bool
    claims: list[int]
    digit: int
    pixels: list[int]
    sides: list[int | None]
    verdict: int
    confidence: float
    seconds: float
    machine_belief: float
    played_at: str

    @property
    def right(self) -> bool:
        return self.verdict == self.digit

    @property
    def machine_right(self) -> bool:
        return self.machine_belief > 0.5


def read_results(path: Path) -> list[Result]:
    def read(line: dict[str, Any]) -> Result:
        result = Result(**{each.name: line[each.name] for each in fields(Result)})
        check(result.condition in CONDITIONS, result.verdict in result.claims, result.digit in result.claims)
        check(0.5 <= result.confidence <= 1, 0 <= result.machine_belief <= 1, 0 <= result.seconds < np.inf)
        check(*(isinstance(each, str) for each in (result.participant, result.deck, result.played_at)))
        check(result.participant.strip(), isinstance(result.round, int), len(result.pixels) in PIXELS)
        check(len(result.claims) == 2, result.condition == RANDOM or result.sides[0] in (0, 1))
        return result

    return read_lines(path, "file of a participant's results", read)


def results_folder(deck_file: Path) -> Path:
    """Return the deck's folder, or one among Grayzone's own files if nothing can be written there."""
    with file_errors("find a folder for the results"):
        if not takes_new_files(folder := deck_file.absolute().parent):
            (folder := home() / "study").mkdir(parents=True, exist_ok=True)
    return folder


class Sitting:
    """One participant's way through a deck. Each verdict is saved at once, so the same id can go on later.

    The rounds come in an order of the participant's own, so that practice and tiredness favor none.
    """

    def __init__(self, deck: Deck, participant: str, folder: Path) -> None:
        self.deck, self.participant = deck, storable(participant).strip()
        if not 0 < len(self.participant) <= _LONGEST_ID:
            raise GrayzoneError(f"An id is 1 to {_LONGEST_ID} characters long.")
        safe = re.sub(r"[^\w.-]", "_", self.participant.casefold())
        self.path = folder / f"results-{deck.name}-{safe}.jsonl"
        self.results = self._stored()
        if self.results:
            if (known := self.results[0].participant).casefold() != self.participant.casefold():
                raise GrayzoneError(f"That id is too like {known!r}, who has played here. Choose another.")
            self.participant = known
        digest = hashlib.sha256(f"{deck.name} {self.participant}".encode()).digest()
        self._order = np.random.default_rng(list(digest)).permutation(len(deck.rounds)) + 1

    @property
    def next_round(self) -> Round | None:
        """The next round to judge, or None once all are judged."""
        number = self._next_number()
        return None if number is None else self.deck.rounds[number - 1]

    def judge(self, verdict: int, confidence: float, seconds: float) -> Result:
        number, played = self._next_number(), self.next_round
        if (stored := self._stored()) != self.results:
            self.results = stored
            raise GrayzoneError(f"{self.path.name} was changed elsewhere, so this verdict was not kept.")
        if number is None or played is None or verdict not in played.claims:
            raise GrayzoneError("A verdict is one of the two claims of a round that is still open.")
        result = Result(
            self.deck.name,
            self.participant,
            number,
            len(self.results) + 1,
            played.condition,
            self.deck.feedback,
            played.claims,
            played.digit,
            played.moves,
            [played.side_of(turn) for turn in range(len(played.moves))],
            verdict,
            confidence,
            round(seconds, 2),
            round(float(played.beliefs()[-1, played.digit]), 6),
            now(),
        )
        with atomic_path(self.path) as scratch:
            scratch.write_bytes(b"".join(as_line(asdict(each)) for each in (*self.results, result)))
        self.results.append(result)
        return result

    def _stored(self) -> list[Result]:
        return read_results(self.path) if self.path.is_file() else []

    def _next_number(self) -> int | None:
        done = {each.round for each in self.results}
        return next((number for number in self._order.tolist() if number not in done), None)
