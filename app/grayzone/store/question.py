"""One question asked of the responses: its parts, and the rules for editing its classes."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from grayzone.errors import GrayzoneError, checked_name
from grayzone.store.answers import PALETTE, LabelClass, category_color, class_named, is_color
from grayzone.store.audits import Audits
from grayzone.store.citations import Citations
from grayzone.store.database import Database
from grayzone.store.debates import DebateStore
from grayzone.store.examples import Pins
from grayzone.store.identities import Asked, Identities
from grayzone.store.kinds import MOST_STEPS, ClassSpec, QuestionKind, Scale, Tags, split_tags, whole_number
from grayzone.store.meanings import Meaning
from grayzone.store.notes import Notes
from grayzone.store.rubrics import Rubric, RubricVersions
from grayzone.store.steps import StepWriter
from grayzone.store.tags import TagSet
from grayzone.store.undo import TagHistory, UndoHistory


class Question:
    """A question with its classes and labels. Each edit of those is one undo step, saved at once."""

    def __init__(self, database: Database, question_id: int, row_count: int) -> None:
        self.database = database
        self._row_count = row_count
        self.id = question_id
        self.history = UndoHistory(database, question_id, row_count)
        self.identities = Identities(database, question_id)
        self.debates = DebateStore(database, question_id)
        self.rubric_versions = RubricVersions(database, question_id)
        self.citations = Citations(database, question_id, row_count, self.history)
        self.notes = Notes(database, question_id, row_count, self.history)
        self.audits = Audits(database, question_id, row_count)
        self._pins = Pins(database, question_id, self.history, self.audits)
        self.whole, self.tag = self, ""

    def of_tag(self, tag: str) -> "Question":
        """Return one tag as a yes/no question to read, with the same audits and graders as the `whole`."""
        part = copy.copy(self.whole)
        part.history = TagHistory(self.whole.history, tag)
        part.tag = self.whole.history.answers().find(tag).name
        return part

    @property
    def parts(self) -> dict[str, "Question"]:
        """Each tag as a question, by its name. Any other question is its own one part, with no name."""
        is_split = isinstance(self.kind, Tags)
        return {each.name: self.of_tag(each.name) for each in self.classes} if is_split else {self.tag: self}

    @property
    def title(self) -> str:
        return str(self.database.value("SELECT title FROM questions WHERE id = ?", self.id))

    @property
    def classes(self) -> tuple[LabelClass, ...]:
        return self.history.answers().own_classes

    @property
    def kind(self) -> QuestionKind:
        return self.history.answers().kind

    def set_kind(self, kind: QuestionKind, *, fixed: bool = False) -> None:
        """Give the question a kind that fixes its classes. Those that it has must be answers of that kind."""
        with self.database.transaction():
            if Tags() in (kind, self.kind) and self.history.labeled_since(0):
                raise GrayzoneError(
                    "A question that has labels cannot change to or from tags. Add another question."
                )
            kept: dict[str, LabelClass] = {}
            with self.history.step(f"Make the question a {kind}", fixed=fixed) as step:
                for each in self.history.classes():
                    heir = kept.setdefault(kind.class_name(kind.checked_class(each.name)), each)
                    if heir is not each:
                        step.put_class(each, deleted=True, heir=heir.id)
                step.put_kind(kind)
                for name, definition, color in kind.classes:
                    if name in kept:
                        step.put_class(replace(kept[name], name=name, color=color or kept[name].color))
                    else:
                        self.put_class(step, self.history.classes(), name, definition, color)

    def fitting_scale(self) -> Scale | None:
        """Return the scale that the question could become, if its classes are whole numbers."""
        steps = [step for each in self.classes if (step := whole_number(each.name)) is not None]
        if str(self.kind) or len(steps) < len(self.classes) or len(set(steps)) < 2:
            return None
        return Scale(min(*steps, 1), max(steps)) if max(steps) - min(*steps, 1) < MOST_STEPS else None

    @property
    def reference(self) -> str | None:
        column = self.database.value("SELECT reference FROM questions WHERE id = ?", self.id)
        return None if column is None else str(column)

    def set_reference(self, column: str | None) -> None:
        self.database.execute("UPDATE questions SET reference = ? WHERE id = ?", column, self.id)

    @property
    def rubric(self) -> Rubric:
        definitions, reference = {each.name: each.definition for each in self.classes}, self.reference
        return Rubric(
            self.title,
            definitions,
            self.history.guidance(),
            reference,
            self._pins.examples(reference),
            self.kind,
        )

    @property
    def meaning(self) -> Meaning:
        definitions = {each.id: each.definition for each in self.history.classes()}
        return Meaning(definitions, self.history.guidance(), self.reference)

    @property
    def asked(self) -> Asked:
        """The question as a hand-out or an export names it."""
        uids = self.identities.firsts()
        return Asked(self.title, uids.get(None, ""), {x.name: uids.get(x.id, "") for x in self.classes})

    def confirm_labels(self) -> None:
        with self.history.step("Confirm the earlier labels") as step:
            step.confirm_labels(self.meaning)

    def current_names(self, class_ids: dict[str, int]) -> dict[str, str]:
        """Return today's name for each class that once had these names and ids, following merges."""
        names, index = self.history.answers().names, self.history.class_indexes()
        return {old: names[index[class_id]] for old, class_id in class_ids.items() if class_id in index}

    def former_names(self) -> dict[str, str]:
        """Return today's name for each name that a class has or once had."""
        ids = self.history.class_ids_by_name()
        return self.current_names(ids) | {each.name: each.name for each in self.classes}

    def names_for(self, asked: Asked, names: Iterable[str]) -> dict[str, str]:
        """Return our name for each of a file's classes: by its id, or else by its name, which may be new."""
        owners, classes = self.identities.owners(), self.classes
        by_id = self.current_names(
            {name: own for name, uid in asked.classes.items() if (own := owners.get(uid))}
        )
        alike = {name: class_named(classes, name) for name in names}
        ours = {name: own.name if own else name for name, own in alike.items()}
        # A name is not to be had if it now belongs to another of the file's classes.
        return {name: by_id.get(name) or own + " (2)" * (own in by_id.values()) for name, own in ours.items()}

    def add_classes(
        self,
        specs: Iterable[ClassSpec],
        summary: str,
        *,
        fixed: bool = False,
        as_spelled: bool = False,
    ) -> None:
        """Add classes as one step. `as_spelled` keeps an export's apart that differ only in case."""
        with self.database.transaction():
            classes = list(self.classes)
            (kind := self.kind).check_classes_may_change()
            with self.history.step(summary, fixed=fixed) as step:
                for spec in specs:
                    kind.checked_class(spec[0])
                    if not as_spelled:
                        _check_unused(spec[0], classes)
                    classes.append(self.put_class(step, classes, *spec))

    def edit_class(self, old_name: str, name: str | None, definition: str | None, color: str | None) -> None:
        with self.database.transaction():
            answers = self.history.answers()
            old = self.stored_class(old_name)
            new = LabelClass(
                old.id,
                old.name if name is None else answers.kind.checked_class(name),
                old.definition if definition is None else definition,
                old.color if color is None else color,
            )
            _check_color(new.color)
            if new.name != old.name:
                answers.kind.check_classes_may_change()
                _check_unused(new.name, [each for each in answers.classes if each != old])
            if new != old:
                with self.history.step(f"Edit class {old.name}") as step:
                    step.put_class(new)

    def merge_class(self, name: str, into: str) -> None:
        if (answers := self.history.answers()).find(name) == answers.find(into):
            raise GrayzoneError(f"The class {name!r} cannot be merged into itself.")
        self._remove_class(name, into, f"Merge {name} into {into}")

    def delete_class(self, name: str) -> None:
        self._remove_class(name, None, f"Delete class {name}")

    def skipped(self) -> list[int]:
        """Return the skipped rows, the longest ago first."""
        sql = "SELECT row FROM skips WHERE question = ? AND row < ? ORDER BY rowid"
        return [row for (row,) in self.database.query(sql, self.id, self._row_count)]

    def skip(self, row: int) -> None:
        self.database.execute("INSERT OR REPLACE INTO skips VALUES (?, ?)", self.id, row)

    @contextmanager
    def step_with_classes(
        self, summary: str, names: set[str], *, fixed: bool = False
    ) -> Iterator[tuple[StepWriter, dict[str, int]]]:
        """Make a step of labels that first adds the `names` that are new. Also yield each name's class id."""
        with self.database.transaction():
            classes, kind = list(self.classes), self.kind
            with self.history.step(summary, fixed=fixed) as step:

                def id_of(name: str) -> int:
                    if (found := class_named(classes, kind.class_name(name))) is None:
                        classes.append(found := self.put_class(step, classes, name, "", None))
                    return found.id

                if isinstance(kind, Tags):
                    listed = {x: [list(map(id_of, each)) for each in split_tags(x)] for x in sorted(names)}
                    places = self.history.class_indexes()
                    ids = {
                        x: step.put_tag_set(self.id, TagSet.of(yes, unread, places))
                        for x, (yes, unread) in listed.items()
                    }
                else:
                    ids = {name: id_of(name) for name in sorted(names)}
                step.put_meaning(self.meaning)
                yield step, ids

    def put_class(
        self, step: StepWriter, classes: Sequence[LabelClass], name: str, definition: str, color: str | None
    ) -> LabelClass:
        if color is None:
            taken = {label_class.color.upper() for label_class in classes}
            colors = [category_color(at).upper() for at in range(3 * len(PALETTE))]
            color = next((each for each in colors if each not in taken), colors[len(classes) % len(colors)])
        added = LabelClass(step.new_class_id(), checked_name(name, "class"), definition, color)
        _check_color(color)
        step.put_class(added)
        self.identities.add(added.id)
        return added

    def stored_class(self, name: str) -> LabelClass:
        answers = self.history.answers()
        answers.kind.checked_class((found := answers.find(name)).name)
        return found

    def _remove_class(self, name: str, heir_name: str | None, summary: str) -> None:
        with self.database.transaction():
            self.kind.check_classes_may_change()
            removed = self.stored_class(name)
            heir = None if heir_name is None else self.stored_class(heir_name).id
            with self.history.step(summary) as step:
                step.put_class(removed, deleted=True, heir=heir)


def _check_unused(name: str, classes: Sequence[LabelClass]) -> None:
    if twin := class_named(classes, name):
        raise GrayzoneError(f"There is already a class {twin.name!r}. Choose another name, or merge them.")


def _check_color(color: str) -> None:
    if not is_color(color):
        raise GrayzoneError(f"A color is written as #RRGGBB, but got {color!r}.")
