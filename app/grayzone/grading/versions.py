"""Each rubric that an LLM has graded by is a grader of its own. This relates such versions to each other."""

from collections.abc import Sequence

from grayzone.grading.opinions import Opinions
from grayzone.store.question import Question
from grayzone.store.scores import Grader, Scores

# A few rows always fail, and should not keep a version from taking over.
_ENOUGH_OF_THE_OLD_ROWS = 0.9


def same_grader(first: Grader, second: Grader) -> bool:
    """Say whether two are versions of one LLM on one server, in one condition and after the same debaters."""
    if not (first.follows_rubric and second.follows_rubric):
        return False
    servers = [each.details["servers"] for each in (first, second) if "servers" in each.details]
    return (
        (first.model, first.condition) == (second.model, second.condition)
        and first.details.get("debaters") == second.details.get("debaters")
        and servers[:1] == servers[-1:]
    )


def earlier_version(grader: Grader, graders: Sequence[Grader]) -> Grader | None:
    return next(
        (each for each in reversed(graders) if each.id < grader.id and same_grader(each, grader)), None
    )


def prefer_versions(ran: Sequence[Grader], scores: Scores, opinions: Opinions, question: Question) -> None:
    """Let each version that just `ran` inform the model in place of another, once it has graded as many rows.

    So trying a rubric on the labeled rows does not cost the model the old one's verdicts on all the others.
    """
    graders, informing = scores.graders(question.id), scores.informing(question.id)
    for old in (grader for grader in graders if grader.id in informing):
        for new in (each for each in ran if each != old and each in graders and same_grader(each, old)):
            had, has = (opinions.usable(each, question).present.sum() for each in (old, new))
            if has and has >= _ENOUGH_OF_THE_OLD_ROWS * had:
                with scores.transaction():
                    scores.set_informs(old, question.id, False)
                    scores.set_informs(new, question.id, True)
