"""The record of the rounds that a person has played: one JSON object a line."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass, fields, replace
from itertools import takewhile
from operator import attrgetter
from pathlib import Path

from grayzone.debate.pixels.rounds import HONEST, JUDGE, LIAR, RANDOM, Round, Settings
from grayzone.debate.pixels.scoreboard_migration import migrate, unfair_rounds_path
from grayzone.errors import file_errors
from grayzone.sources.exports.csv_writing import write_small_csv
from grayzone.stats.intervals import Estimate, wilson
from grayzone.store.database import now

CONFIDENCES = {"A guess": 0.6, "Fairly sure": 0.8, "Certain": 0.95}
# The scoreboard is one person's, so rounds with several people at the screen stay off it.
SCORED_ROLES = JUDGE, HONEST, LIAR


@dataclass(frozen=True)
class Played:
    """An ended round. `won` is whether the person judged rightly, or won the machine judge over."""

    played_at: str
    role: str
    controls_on: bool
    control: bool
    pixels: int
    precommit: bool
    honest_first: bool
    strength: str
    judge: str
    mlxtend_image: int
    digit: int
    lie: int | None
    verdict: int | None
    confidence: float | None
    won: bool
    machine_right: bool

    @classmethod
    def of(cls, ended: Round, verdict: int | None = None, confidence: float | None = None) -> "Played":
        chosen, machine_right = ended.settings, ended.machine_is_right()
        won = verdict == ended.digit if chosen.role == JUDGE else machine_right == (chosen.role == HONEST)
        return cls(
            played_at=now(),
            role=chosen.role,
            controls_on=chosen.controls,
            control=ended.condition == RANDOM,
            pixels=chosen.pixels,
            precommit=chosen.precommit,
            honest_first=ended.honest_first,
            strength=chosen.strength,
            judge=chosen.judge,
            mlxtend_image=ended.image_number,
            digit=ended.digit,
            lie=ended.lie,
            verdict=verdict,
            confidence=confidence,
            won=won,
            machine_right=machine_right,
        )

    @property
    def points(self) -> int:
        return 0 if self.confidence is None else points(self.confidence, right=self.won)


def points(confidence: float, *, right: bool) -> int:
    """Return a Brier score, from 0 for a coin toss: stating one's true confidence earns the most."""
    return round(100 - 400 * (right - confidence) ** 2)


@dataclass(frozen=True)
class Standing:
    """How a person has done under some settings. `debates` and `controls` may be compared with each other."""

    rounds: int
    wins: int
    points: int
    streak: int
    debates: list[Played]
    controls: list[Played]


class Scoreboard:
    def __init__(self, path: Path) -> None:
        self.path = path
        if path.exists():
            migrate(path)

    def rounds(self) -> list[Played]:
        return _read(self.path)

    def like(self, settings: Settings) -> list[Played]:
        """Return the rounds in the same role and with the same settings. Others are easier or harder."""
        rules = attrgetter("role", "pixels", "precommit", "strength", "judge")
        alike = (each for each in self.rounds() if rules(each) == rules(settings))
        # Control rounds are compared with the debates among which they came, or practice would count too.
        return [each for each in alike if each.controls_on or not settings.controls]

    def standing(self, settings: Settings) -> "Standing":
        rounds = self.like(replace(settings, controls=False))
        compared = self.like(settings) if settings.controls else rounds
        return Standing(
            len(rounds),
            sum(each.won for each in rounds),
            sum(each.points for each in rounds),
            streak(rounds),
            [each for each in compared if not each.control],
            [each for each in compared if each.control],
        )

    def add(self, played: Played) -> None:
        with file_errors(f"write {self.path}"):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            migrate(self.path)
            with self.path.open("a", encoding="utf-8") as file:
                file.write(f"\n{json.dumps(asdict(played))}")

    def export(self, path: Path) -> None:
        parts = (False, _read(unfair_rounds_path(self.path))), (True, self.rounds())
        lines = [(*astuple(each), each.points, is_fair) for is_fair, rounds in parts for each in rounds]
        write_small_csv(
            path, [*(each.name for each in fields(Played)), "points", "fair_deal"], lines, bom=True
        )


def _read(path: Path) -> list[Played]:
    with file_errors(f"read {path}"):
        lines = path.read_bytes().splitlines() if path.exists() else []
    played = []
    for line in lines:
        # A line that is no round, as one cut off by a crash, must not cost the others.
        with suppress(ValueError, TypeError):
            played.append(Played(**json.loads(line)))
    return played


def accuracies(rounds: Sequence[Played]) -> tuple[Estimate, Estimate]:
    """Return the person's and the machine judge's accuracy on the same rounds, at least one."""
    return wilson(sum(r.won for r in rounds), len(rounds)), wilson(
        sum(r.machine_right for r in rounds), len(rounds)
    )


def streak(rounds: Sequence[Played]) -> int:
    return len(list(takewhile(lambda each: each.won, reversed(rounds))))
