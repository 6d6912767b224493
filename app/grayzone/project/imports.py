"""Adding files to a project, and taking the last ones out again."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from grayzone.project.audits import Auditing
from grayzone.project.call_group import AnyPath, CallGroup, checked_count
from grayzone.sources.choices import Choices, Remembered
from grayzone.sources.importing import add_inputs
from grayzone.sources.input_table import Input
from grayzone.sources.inputs import Sources, read_inputs
from grayzone.sources.joining import pointing_to_join
from grayzone.sources.left_out import check_none_left_out, held_back, left_out_in
from grayzone.sources.pointing.pointer import Paths, Pointer
from grayzone.sources.preview import Preview
from grayzone.sources.removing import Removal
from grayzone.sources.revisiting import (
    Revisit,
    adopt_folders,
    checked_folders,
    own_folders,
    record_no_logs,
)
from grayzone.store.database import Database
from grayzone.store.imports import imports_of

if TYPE_CHECKING:
    from grayzone.news.finding import News


class Imports(CallGroup):
    def add_files(
        self,
        files: Sources | Preview | None = None,
        *,
        response: str | Sequence[str] | None = None,
        prompt: str | None = None,
        id: str | None = None,
        labels: str | Sequence[str] | None = None,
        system: str | None = None,
        graders: str | Sequence[str] = (),
        reference: str | None = None,
        models: Sequence[str] | None = None,
        each_turn: bool | None = None,
        encoding: str | None = None,
        repeats: str | None = None,
        **paths: Unpack[Paths],
    ) -> int:
        """Append rows, as `create` takes them, and return how many. Earlier rows keep their labels.

        What is left out is chosen as it was for the project's earlier files. Where many rows are in the
        project already, `repeats` must say whether to "skip" or "keep" them. A folder gives only what is new.
        Without `files`, that is the folder that the project was made from. A new file in a folder is an
        error if it gives no rows, is unlike the earlier ones, or was removed before. That error is raised
        once the others' rows are in.
        """
        files = checked_folders(self._contents.database) if files is None else files
        told = Choices.of(
            response=response,
            prompt=prompt,
            system=system,
            id=id,
            labels=labels,
            each_turn=each_turn,
            encoding=encoding,
            is_pair=self._contents.responses.has_pairs or None,
            models=models,
            **paths,
        )
        question, named = self._question.title, listed(graders)
        database, added = self._contents.database, 0
        remembered = Remembered.of(database, named)
        with pointing_to_join(self._contents.responses, files):
            inputs = inputs_of(files, told, remembered)
        before = remembered.revisit or Revisit(database)
        folders = [] if isinstance(files, Preview) else _paths_among(files)
        own = [x for x in folders if before.knows(x) or x.resolve() in own_folders(database)]
        doubts = held_back(database, inputs, own, None if told.response else remembered)
        inputs = [given for given in inputs if given.table.path not in doubts]
        if inputs:
            self._group(Auditing).freeze_every_question()
            with pointing_to_join(self._contents.responses, files):
                added = add_inputs(
                    database, inputs, question, graders=named, reference=reference, repeats=repeats
                )
        remember_folders(database, files, before)
        check_none_left_out(database, folders, added, doubts, before.unreadable)
        return added

    def news(self, since: int | None = None) -> "News":
        """Return what is new about the rows from `since` on, by default those that were added last.

        Nothing is sent anywhere.
        """
        from grayzone.news.finding import find_news

        contents = self._contents
        first = imports_of(contents.database)[-1].addition if since is None else checked_count(since)
        graders = contents.opinions.graders(self._question)
        informing = contents.scores.informing(self._question.id)
        return find_news(contents.responses, contents.scores, first, graders, informing)

    def folders(self) -> list[Path]:
        """Return the folders that the project takes new files from."""
        return own_folders(self._contents.database)

    def remove_file(self, name: AnyPath | Sequence[AnyPath]) -> int:
        """Remove the file or files added last, with their labels and scores, and return how many rows went.

        `name` is as in `gz_file`, or the path that was added. This cannot be undone. Every other handle on
        the project must then be opened again, since the rows' numbers will be given to other rows.
        """
        names = [name] if isinstance(name, str | PathLike) else list(name)
        with self._file.renumbering() as database:
            removal = Removal(database, names)
            removal.carry_out()
        return removal.rows

    def preview(
        self, paths: Sequence[Path], encoding: str | None = None, pointer: Pointer | None = None
    ) -> Preview:
        """Read files as `add_files` would, without adding them."""
        remembered = Remembered.of(self._contents.database)
        with pointing_to_join(self._contents.responses, paths):
            return Preview(paths, encoding, remembered, self._contents.responses.has_pairs, pointer=pointer)

    def last_added(self) -> list[str]:
        """Return the names of the files that were last added together, in order."""
        imports = imports_of(self._contents.database)
        return [each.name for each in imports if each.addition == imports[-1].addition]

    def describe_removal(self, names: Sequence[str]) -> str:
        """Say what `remove_file` would take away, or refuse as it would."""
        return Removal(self._contents.database, names).describe()


def inputs_of(files: Sources | Preview, told: Choices, remembered: Remembered | None = None) -> list[Input]:
    if isinstance(files, Preview):
        return [given.choosing(each_turn=told.each_turn) for given in files.inputs]
    return read_inputs(files, told, remembered)


def remember_folders(database: Database, files: Sources | Preview, before: Revisit | None = None) -> None:
    """Adopt the folders among `files`. A new folder's files that gave no rows are noted as no logs."""
    paths = _paths_among(files.paths if isinstance(files, Preview) else files)
    adopt_folders(database, paths)
    fresh = [path for path in paths if not (before and before.knows(path))]
    record_no_logs(database, left_out_in(fresh, Revisit(database)))


def _paths_among(sources: Sources) -> list[Path]:
    each = sources if isinstance(sources, list | tuple) else [sources]
    return [Path(source) for source in each if isinstance(source, str | PathLike)]


def listed(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())
