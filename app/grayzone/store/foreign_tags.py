"""Answers of tags from another file, in the tags that this question has today."""

from collections.abc import Collection, Iterable

from grayzone.errors import GrayzoneError
from grayzone.store.identities import Asked
from grayzone.store.kinds import QuestionKind, Tags, joined_tags, split_tags
from grayzone.store.question import Question
from grayzone.store.tags import checked_tags
from grayzone.strings import spelling_key


class ForeignTags:
    """Follows a file's tags through renames and merges. Its answers are unread for any that it lacked.

    `names` has our name for each of its tags, which is empty for one that was deleted here. A hand-out
    gives the ids that its tags had `covered`, since a tag may have taken in a new one meanwhile.
    """

    def __init__(
        self, question: Question, asked: Asked, tags: Iterable[str], covered: Collection[str] | None = None
    ) -> None:
        answers, owners = checked_tags(question.history.answers()), question.identities.owners()
        named, births = question.history.class_ids_by_name(), question.history.births()
        by_spelling = {spelling_key(name): own for name, own in named.items()}
        today = {own: tag for tag, ids in zip(answers.tags, answers.members, strict=True) for own in ids}
        by_uid = {name: own for name, uid in asked.classes.items() if (own := owners.get(uid))}
        # An undone tag is none of ours, and only a deleted one is to stay away.
        by_uid = {name: own for name, own in by_uid.items() if own in births}
        ids, self.names = dict(by_uid), {name: today.get(own, "") for name, own in by_uid.items()}
        for name in (each for each in dict.fromkeys([*asked.classes, *tags]) if each not in by_uid):
            own = named.get(name) or by_spelling.get(spelling_key(name))
            if own in today and own not in by_uid.values():
                ids[name], self.names[name] = own, today[own]
            else:
                self.names[name] = name + " (2)" * (own in today and today[own].casefold() == name.casefold())
        known = {*ids.values(), *map(owners.get, covered or ())}
        self.unknown = [
            tag.name
            for tag, members in zip(answers.own_classes, answers.members, strict=True)
            if not ({tag.id} if covered is None else members) <= known
        ]
        self._order = list(dict.fromkeys([*answers.tags, *filter(None, self.names.values())]))

    def answer(self, theirs: str) -> str:
        """Return one of the file's answers as `label` takes it."""
        yes, unread = ({self.names.get(name, name) for name in side} for side in split_tags(theirs))
        unread = (unread | set(self.unknown)) - yes
        order = [*self._order, *sorted((yes | unread).difference(self._order, [""]))]
        return joined_tags([x for x in order if x in yes], [x for x in order if x in unread])


def tags_in(answers: Iterable[str]) -> list[str]:
    """Return the tags that these answers name."""
    listed = (split_tags(each) for each in dict.fromkeys(answers) if each.strip())
    return list(dict.fromkeys(name for sides in listed for side in sides for name in side))


def check_takes_tags(question: Question, theirs: QuestionKind, file: object) -> None:
    if isinstance(theirs, Tags) and not isinstance(question.kind, Tags):
        raise GrayzoneError(
            f"The labels in {file} are tags, of which a row may have several. Take them in under a question "
            f"of tags, as in “{theirs.written(question.title)}”"
        )
