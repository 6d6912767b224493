"""What everyone's results show: accuracy and calibration by condition, beside the machine judge's."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple, dataclass, fields, replace
from itertools import combinations
from operator import attrgetter
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from grayzone.arguments import checked
from grayzone.arrays import Bools, Floats, Ints
from grayzone.debate.pixels.rounds import ALONE, CONDITIONS
from grayzone.debate.pixels.scoreboard import CONFIDENCES
from grayzone.debate.study.sitting import Result, read_results
from grayzone.display import View, displayed, table_of
from grayzone.errors import GrayzoneError
from grayzone.sources.exports.csv_writing import write_small_csv
from grayzone.sources.study_files import DECK, RESULTS, study_kind
from grayzone.stats.crossed import crossed_difference, crossed_share
from grayzone.stats.intervals import Estimate
from grayzone.strings import counted

PEOPLE, MACHINE = "participants", "machine"
_FEW_PARTICIPANTS = 5


@dataclass(frozen=True)
class Level:
    """The verdicts given at about one confidence."""

    confidence: float
    verdicts: int
    accuracy: Estimate


@dataclass(frozen=True)
class Figures:
    """How one kind of judge did in one condition. The machine gives one verdict a round."""

    judge: str
    condition: str
    verdicts: int
    accuracy: Estimate
    confidence: float
    brier: float
    calibration: list[Level]


@dataclass(frozen=True)
class AccuracyDifference:
    """The accuracy in `condition` minus that in the condition `against`."""

    judge: str
    condition: str
    against: str
    difference: Estimate


@displayed
@dataclass(frozen=True)
class Findings:
    participants: list[str]
    rounds: int
    figures: list[Figures]
    differences: list[AccuracyDifference]
    remarks: list[str]
    results: list[Result]

    def __str__(self) -> str:
        people, one = len(self.participants), self.results[0]
        said = f"{counted(len(self.results), 'verdict')} by {counted(people, 'participant')}"
        said += f" on {counted(self.rounds, 'round')} of {len(one.pixels)} pixels,"
        said += f" {'with' if one.feedback else 'without'} feedback."
        if people == 1:
            said += " The 95% intervals speak for this one participant, on other such rounds."
        else:
            said += " The 95% intervals take both the participants and the rounds as samples."
        if 1 < people < _FEW_PARTICIPANTS:
            said += " So few participants say little of other people."
        return " ".join([said, *self.remarks])

    def to_json(self) -> dict[str, Any]:
        return {
            "participants": self.participants,
            "rounds": self.rounds,
            "verdicts": len(self.results),
            "figures": [asdict(each) for each in self.figures],
            "differences": [asdict(each) for each in self.differences],
            "remarks": self.remarks,
        }

    @checked
    def export(self, path: str | PathLike[str], *, bom: bool = False) -> None:
        """Write every verdict as a line of a CSV file. Excel needs the `bom` to know UTF-8."""
        if Path(path).suffix.lower() != ".csv":
            raise GrayzoneError(f"Cannot write {path}: its name must end in .csv.")
        header = [*(each.name for each in fields(Result)), "right"]
        write_small_csv(Path(path), header, [(*astuple(each), each.right) for each in self.results], bom=bom)

    def _view(self) -> View:
        lines = [(x.judge, x.condition, x.verdicts, f"{x.accuracy}") for x in self.figures]
        return View([table_of(["judge", "condition", "verdicts", "accuracy"], lines)])


@checked
def results(files: str | PathLike[str] | Iterable[str | PathLike[str]]) -> Findings:
    """Gather participants' results, from files or from folders of them."""
    named = [Path(files)] if isinstance(files, str | PathLike) else list(map(Path, files))
    paths = [own for path in named for own in (_results_in(path) if path.is_dir() else [path])]
    given: list[Result] = []
    for path in paths:
        # The deck often lies among the results, and is selected with them.
        if len(paths) > 1 and study_kind(path) == DECK:
            continue
        if not (own := read_results(path)):
            raise GrayzoneError(f"{path} is empty. Ask for it again, or leave it out.")
        given += own
    return findings(given)


def _results_in(folder: Path) -> list[Path]:
    """Find a folder's results by content. One only named as results is included, so its damage is told."""
    kinds = {path: study_kind(path) for path in sorted(folder.rglob("*.jsonl"))}
    found = [path for path, kind in kinds.items() if kind == RESULTS or (not kind and "results" in path.name)]
    if not found:
        raise GrayzoneError(f"{folder} holds no participant's results.")
    return found


def _first_verdicts(given: Sequence[Result]) -> tuple[list[Result], list[str]]:
    """Return each participant's first verdict on each round, and who gave others too. Ids ignore case."""
    ids: dict[str, str] = {}
    first: dict[tuple[str, int], Result] = {}
    twice = set()
    for each in sorted(given, key=lambda each: each.played_at):
        own = replace(each, participant=ids.setdefault(each.participant.casefold(), each.participant))
        if first.setdefault((own.participant, own.round), own) != own:
            twice.add(own.participant)
    return [first[key] for key in sorted(first)], sorted(twice)


def _check_one_deck(given: Sequence[Result]) -> None:
    if len(decks := sorted({each.deck for each in given})) > 1:
        raise GrayzoneError(f"These results are of different decks, {' and '.join(decks)}. Open one deck's.")
    dealt = attrgetter("condition", "claims", "digit", "pixels")
    seen: dict[int, Result] = {}
    for each in given:
        if dealt(other := seen.setdefault(each.round, each)) != dealt(each):
            raise GrayzoneError(
                f"The results of {other.participant} and {each.participant} differ on what round "
                f"{each.round} was, so one file was changed."
            )


def findings(given: Sequence[Result]) -> Findings:
    if not given:
        raise GrayzoneError("There are no results yet.")
    _check_one_deck(given)
    (kept, twice), remarks = _first_verdicts(given), []
    if twice:
        remarks.append(f"Rounds were judged twice under the id {', '.join(twice)}. The first verdicts count.")
    names, people = np.unique([each.participant for each in kept], return_inverse=True)
    items, conditions = np.array([each.round for each in kept]), np.array([each.condition for each in kept])
    distinct = np.unique(items, return_index=True)[1]
    if short := int((np.bincount(people) < len(distinct)).sum()):
        remarks.append(f"{short:,} of the participants did not judge all of these rounds.")
    if alone := [kept[at] for at in distinct if kept[at].condition == ALONE]:
        believed = sum(
            each.machine_right == (each.sides[0] == each.claims.index(each.digit)) for each in alone
        )
        remarks.append(
            "The machine judge does not allow for who chose the pixels: it believed a debater alone in "
            f"{believed:,} of {counted(len(alone), 'round')}."
        )
    right, sure = np.array([each.right for each in kept]), np.array([each.confidence for each in kept])
    machine_right = np.array([each.machine_right for each in kept])[distinct]
    machine_sure = np.array([max(each.machine_belief, 1 - each.machine_belief) for each in kept])[distinct]
    one_judge = np.zeros_like(distinct)
    judges = (
        _Verdicts(PEOPLE, right, sure, people, items, conditions),
        _Verdicts(MACHINE, machine_right, machine_sure, one_judge, items[distinct], conditions[distinct]),
    )
    played = [each for each in CONDITIONS if each in conditions]
    figures = [judge.figures(condition) for condition in played for judge in judges]
    differences = [judge.difference(*two) for two in combinations(played, 2) for judge in judges]
    return Findings(names.tolist(), len(distinct), figures, differences, remarks, kept)


@dataclass(frozen=True, eq=False)
class _Verdicts:
    judge: str
    right: Bools
    confidence: Floats
    people: Ints
    items: Ints
    conditions: Any

    def figures(self, condition: str) -> Figures:
        own, levels = self.conditions == condition, np.array(list(CONFIDENCES.values()))
        nearest = np.abs(self.confidence[:, None] - levels).argmin(axis=1)
        calibration = [
            Level(float(self.confidence[some].mean()), int(some.sum()), self._share(some))
            for at in range(len(levels))
            if (some := own & (nearest == at)).any()
        ]
        sure, brier = self.confidence[own].mean(), ((self.right - self.confidence)[own] ** 2).mean()
        return Figures(
            self.judge, condition, int(own.sum()), self._share(own), float(sure), float(brier), calibration
        )

    def difference(self, condition: str, against: str) -> AccuracyDifference:
        both = np.isin(self.conditions, [condition, against])
        second = self.conditions[both] == condition
        figure = crossed_difference(self.right[both], second, self.people[both], self.items[both])
        return AccuracyDifference(self.judge, condition, against, figure)

    def _share(self, own: Bools) -> Estimate:
        return crossed_share(self.right[own], self.people[own], self.items[own])
