"""A grader's lists of tags, in the names that the tags have today."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from grayzone.store.kinds import Tags, joined_tags, split_tags
from grayzone.store.opinions import Opinion, places_among
from grayzone.store.question import Question
from grayzone.store.scores import Grader


@dataclass(frozen=True)
class RenamedTags:
    """How the names that a grader uses lead to today's tags.

    `ids` has each name's class id, and `heirs` today's name for each id that is a tag or was merged into one.
    """

    ids: tuple[tuple[str, int], ...]
    heirs: tuple[tuple[int, str], ...]

    @classmethod
    def of(cls, question: Question, asked: dict[str, int] | None) -> Self:
        """Return the names of the tags that an LLM was `asked` about, or else of all that have changed.

        Other tags are left out, so that adding one changes no opinion.
        """
        tags, places = question.classes, question.history.class_indexes()
        ids = asked or question.history.class_ids_by_name()
        heirs = {own: tags[at].name for own, at in places.items()}
        touched = {heirs.get(own) for name, own in ids.items() if asked or heirs.get(own) != name}
        return cls(
            tuple((name, own) for name, own in ids.items() if asked or heirs.get(own, "") in touched),
            tuple((own, name) for own, name in sorted(heirs.items()) if name in touched),
        )

    def followed(self, opinion: Opinion) -> Opinion:
        """Return lists in today's names. A merged tag is denied only where each of its members is."""
        if not opinion.tags or not self.ids:
            return opinion
        heirs, places = dict(self.heirs), places_among(opinion.tags, [name for name, _ in self.ids])
        id_of = {name: self.ids[at][1] for name, at in zip(opinion.tags, places, strict=True) if at >= 0}
        # A deleted tag has no heir, and a name that was never a tag's stays.
        today = {name: heirs.get(id_of[name], "") if name in id_of else name for name in opinion.tags}
        tags = tuple(dict.fromkeys(filter(None, today.values())))
        half_known = {name for own, name in self.heirs if own not in id_of.values()}

        def renamed(word: str) -> str:
            yes, unread = ({today.get(name) for name in side} for side in split_tags(word))
            return joined_tags(
                [x for x in tags if x in yes], [x for x in tags if x in (unread | half_known) - yes]
            )

        said = Opinion.of_verdicts("", "", list(map(renamed, opinion.words)), exact=True)
        members = {tag: [name for name, own in today.items() if own == tag] for tag in tags}
        sureness = {
            tag: opinion.sureness[own[0]]
            for tag, own in members.items()
            if len(own) == 1 and own[0] in opinion.sureness
        }
        verdicts = np.append(said.verdicts, -1)[opinion.verdicts]
        return replace(opinion, verdicts=verdicts, words=said.words, tags=tags, sureness=sureness)


def verdicts_today(question: Question, grader: Grader, verdicts: list[str]) -> list[str]:
    """Return a grader's stored verdicts in the names that their classes or tags have today."""
    asked = grader.details.get("class_ids", {})
    if not (asked and isinstance(question.kind, Tags)):
        names = question.current_names(asked)
        return [names.get(each, each) for each in verdicts]
    said = replace(Opinion.of_verdicts("", "", verdicts, exact=True), tags=tuple(asked))
    said = RenamedTags.of(question, asked).followed(said)
    words = [*said.words, ""]
    return [words[at] for at in said.verdicts.tolist()]
