"""Does debate help this grader? One judge after a debate, after advocates, and with no argument."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from grayzone.arrays import Ints
from grayzone.llm.conditions import ADVOCATE, DEBATE, OTHER
from grayzone.stats.intervals import Estimate, paired_gain
from grayzone.store.answers import Answers
from grayzone.store.scores import Grader
from grayzone.strings import counted

_HEARD = {DEBATE: "after a debate", ADVOCATE: "after advocates", OTHER: "with no argument"}


@dataclass(frozen=True, eq=False)
class DebateEffect:
    """One judge's results by condition, on the read rows for which all of `graders` have a verdict."""

    graders: dict[str, Grader]
    right: dict[str, Ints]
    draws: Ints

    def gain(self, condition: str, over: str) -> Estimate | None:
        """Estimate how much more often the judge agrees with the label in `condition` than in `over`."""
        if condition == over or not len(self.draws) or not {condition, over} <= self.right.keys():
            return None
        return paired_gain((self.right[condition] - self.right[over]).astype(float), self.draws)

    def __str__(self) -> str:
        condition, grader = next(iter(self.graders.items()))
        subject = "debate" if condition == DEBATE else "hearing advocates"
        if OTHER not in self.graders:
            return (
                f"To see whether {subject} helps {grader.model}, run the condition other by the same rubric."
            )
        if (gain := self.gain(condition, OTHER)) is None:
            return f"To see whether {subject} helps {grader.model}, grade labeled rows in each condition."
        if gain.low > 0 or gain.high < 0:
            answer = f"{subject.capitalize()} {'helped' if gain.low > 0 else 'hurt'} {grader.model}"
        else:
            answer = f"These labels do not show whether {subject} helps {grader.model}"
        shares = ", ".join(f"{right.mean():.0%} {_HEARD[each]}" for each, right in self.right.items())
        rival = self.gain(condition, ADVOCATE)
        also = f", and {_points(rival)} against advocates" if rival else ""
        return (
            f"{answer}: {_points(gain, '95% interval ')} against no argument{also}.\n"
            f"On the same {counted(len(self.draws), 'labeled row')}, it agrees on {shares} ({grader.name})."
        )


def debate_effects(
    graders: Sequence[Grader], verdicts: Mapping[int, Ints], answers: Answers, clusters: Ints | None
) -> dict[int, DebateEffect]:
    """Return the effect that each grader takes part in, by its id. Each condition has its newest grader."""
    judges = [each for each in graders if each.follows_rubric]
    effects: dict[int, DebateEffect] = {}
    for grader in [each for each in judges if each.condition in (DEBATE, ADVOCATE)]:
        alike = {each.condition: each for each in judges if _differs_only_in_argument(each, grader)}
        arms = {condition: alike[condition] for condition in _HEARD if condition in alike}
        rows = np.flatnonzero(np.all([answers.read, *(verdicts[g.id] >= 0 for g in arms.values())], axis=0))
        right = {c: (verdicts[g.id][rows] == answers.labels[rows]).astype(int) for c, g in arms.items()}
        effect = DebateEffect(arms, right, rows if clusters is None else clusters[rows])
        effects |= {each.id: effect for each in arms.values()}
    return effects


def _differs_only_in_argument(other: Grader, argued: Grader) -> bool:
    """Say whether two graders share the LLM, rubric, examples and wording, and the debaters if any."""
    same = ["rubric", "class_ids", "examples", "method", "local", "wording", "reference"]
    same += [] if other.condition == OTHER else ["debaters"]
    servers = {each.details["servers"][0] for each in (other, argued) if "servers" in each.details}
    is_alike = all(other.details.get(key) == argued.details.get(key) for key in same)
    return other.model == argued.model and is_alike and len(servers) < 2


def _points(gain: Estimate, interval: str = "") -> str:
    estimate, low, high = (f"{100 * each:+.1f}" for each in (gain.estimate, gain.low, gain.high))
    return f"{estimate} points ({interval}{low} to {high})"
