"""Questions, their rubrics and their classes."""

from collections.abc import Mapping, Sequence

from grayzone.errors import GrayzoneError, checked_name
from grayzone.project.call_group import CallGroup
from grayzone.project.queries import Queries
from grayzone.sources.column_roles import set_reference
from grayzone.store import rubric_edits
from grayzone.store.kinds import Pair, Scale, kind_and_title
from grayzone.store.tagging import keep_tags


class Rubrics(CallGroup):
    def add_question(self, question: str) -> None:
        """Add a question, by title or preset, and make it current."""
        self._check_askable(question)
        self._file.questions.add(question)

    def switch_question(self, question: str) -> None:
        self._file.questions.switch(question)

    def rename_question(self, title: str) -> None:
        """Change the title. With "scale 1-5: " before it, a question of numbered classes becomes a scale."""
        self._check_askable(title)
        with self._group(Queries).following_names():
            self._file.questions.rename(title)

    def revise_rubric(
        self, *, definitions: Mapping[str, str] | None = None, guidance: str | None = None
    ) -> None:
        """Change classes' definitions, by their names, or the guidance. What is left out stays."""
        rubric_edits.revise_rubric(self._question, dict(definitions or {}), guidance)

    def add_guidance(self, line: str) -> None:
        """Append a line to the rubric's guidance."""
        rubric_edits.add_guidance(self._question, line)

    def pin_example(self, row: int) -> None:
        """Make a labeled row an example in the rubric, for as long as it has that label. Not an audit's."""
        responses = self._contents.responses
        rubric_edits.pin_example(self._question, responses[responses.checked_row(row)])

    def unpin_example(self, row: int) -> None:
        rubric_edits.unpin_example(self._question, self._contents.responses.checked_row(row))

    def set_reference(self, column: str | None) -> None:
        """Name the column that responses are checked against, or with None, have none."""
        set_reference(self._contents.responses, self._question, column)

    def add_class(self, name: str, *, definition: str = "", color: str | None = None) -> None:
        """Without `color`, given as "#RRGGBB", the class takes the palette's first free one."""
        self._question.add_classes([(name, definition, color)], f"Add class {name}")

    def edit_class(
        self,
        old_name: str,
        *,
        name: str | None = None,
        definition: str | None = None,
        color: str | None = None,
    ) -> None:
        """Rename, redefine or recolor a class; what is left out stays."""
        with self._group(Queries).following_names():
            self._question.edit_class(old_name, name, definition, color)

    def merge_class(self, name: str, into: str) -> None:
        """Move a class's labels to another, keeping who gave them and how, and remove it."""
        self._question.merge_class(name, into)

    def delete_class(self, name: str) -> None:
        """Remove a class; its rows become unlabeled."""
        self._question.delete_class(name)

    def keep_tags(self, tags: Mapping[str, tuple[str, Sequence[int]]]) -> None:
        """Add tags with their definitions, and say yes to each on its rows, as one undo step.

        The rows stay unread for the tags that they do not get.
        """
        responses = self._contents.responses
        checked = {name: (text, responses.checked_rows(rows)) for name, (text, rows) in tags.items()}
        with self._contents.database.transaction():
            keep_tags(self._question, checked, self._contents.database.author)

    def fitting_scale(self) -> Scale | None:
        return self._question.fitting_scale()

    def _check_askable(self, question: str) -> None:
        is_pair = isinstance(kind_and_title(checked_name(question, "question"))[0], Pair)
        if is_pair and not self._contents.responses.has_pairs:
            raise GrayzoneError(
                "A pair question needs two responses in each row. Import the file with this question, or "
                "make a project of pairs from this one with pair_up, or on the Compare tab."
            )
