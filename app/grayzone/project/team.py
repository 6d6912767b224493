"""`project.team`: hand-outs, disputes and agreement."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError, file_errors
from grayzone.project.part import AnyPath, Part
from grayzone.stats.intervals import Estimate
from grayzone.store.database import login_name
from grayzone.store.hand_out import HandOut, project_identity
from grayzone.store.question import checked_name
from grayzone.subsets.subset import Rows, Subset
from grayzone.team.handing_out import check_unused, dealt, names_in_files, unused_paths, write_hand_out
from grayzone.team.overview import Overview, overview, reliability

if TYPE_CHECKING:
    import pandas as pd


class Said(NamedTuple):
    """What one labeler said of a row. `label` is empty for one who only left a note."""

    labeler: str
    label: str
    note: str
    settles: bool = False


class Team(Part):
    def hand_out(self, path: AnyPath, rows: Rows, *, to: str | None = None) -> Path:
        """Write a project of these rows with the rubric and the reference, and nothing else.

        Its labels are recorded as given by `to`, or else by whoever opens it.
        """
        contents, recipient = self._contents, "" if to is None else checked_name(to, "labeler")
        listed = contents.responses.checked_rows(rows)
        write_hand_out(Path(path), contents.database, contents.responses, self._question, listed, recipient)
        return Path(path)

    def split(
        self, folder: AnyPath, rows: Rows, people: Sequence[str], *, overlap: int = 0, seed: int = 0
    ) -> dict[str, Path]:
        """Write a hand-out for each person: `overlap` rows that all get, and a share of the rest."""
        names = names_in_files([people] if isinstance(people, str) else people)
        listed = self._contents.responses.checked_rows(rows)
        # An audit's order is random already, and its first rows are a sample by themselves.
        wanted = set(listed)
        audit = next((own for own in self._question.audits.rows() if wanted <= set(own)), None)
        listed = listed if audit is None else [row for row in audit if row in wanted]
        shares = dealt(listed, len(names), overlap, in_order=audit is not None, seed=seed)
        with file_errors(f"write {folder}"):
            Path(folder).mkdir(parents=True, exist_ok=True)
            paths = unused_paths(Path(folder), self._contents.database.path.stem, names)
        return {
            name: self.hand_out(paths[name], own, to=name) for name, own in zip(paths, shares, strict=True)
        }

    def disputes(self) -> list[int]:
        """The rows on which labelers differ, and that nobody has settled. Labeling one settles it."""
        return list(np.flatnonzero(self._question.history.answers().ledger.disputed).tolist())

    def reliability(self, *, rows: Rows | None = None) -> Estimate:
        """Krippendorff's alpha of the first answers, with its 95% interval."""
        responses = self._contents.responses
        mask = Subset.of(responses, rows).mask
        alpha, counts = reliability(self._question.history.answers(), mask, responses.conversations)
        if alpha is None:
            cause = "the labelers used one class only" if len(counts) else "no row has two labelers' answers"
            raise GrayzoneError(f"There is no agreement to measure, since {cause}.")
        return alpha

    def table(self, *, rows: Rows | None = None) -> "pd.DataFrame":
        """Agreement and kappa for each two labelers, and for each labeler with each grader."""
        return self.overview(rows=rows).frame()

    # For the window and the commands. These are not in the manual, and may change.

    @property
    def handed_out(self) -> HandOut | None:
        """Where this project came from, if it is a hand-out."""
        return HandOut.of(self._contents.database)

    def sample(self, rows: Rows, count: int) -> list[int]:
        """Some of these rows at random, and others each time."""
        listed = self._contents.responses.checked_rows(rows)
        return sorted(np.random.default_rng().permutation(listed)[:count].tolist())

    def shares(self, count: int, people: Sequence[str], overlap: int) -> dict[str, int]:
        """How many of `count` rows `split` would give each person."""
        names = names_in_files(people)
        shares = dealt(range(count), len(names), overlap, in_order=True, seed=0)
        return dict(zip(names, map(len, shares), strict=True))

    def is_own_hand_out(self, path: Path) -> bool:
        return HandOut.project_of(path) == project_identity(self._contents.database)

    def receive(self, name: str) -> None:
        """Make a hand-out that names no recipient this labeler's, now and whenever it is opened."""
        database, hand_out = self._contents.database, self.handed_out
        if hand_out is None or hand_out.recipient:
            raise GrayzoneError("Only a hand-out that names no recipient can be given one.")
        name = checked_name(name, "labeler")
        replace(hand_out, recipient=name, is_by_login=name == login_name()).store(database)
        database.author = name

    def copy_hand_out(self, path: AnyPath) -> None:
        """Write a copy that can be labeled, even if this file is read-only."""
        check_unused(Path(path))
        with atomic_path(Path(path)) as scratch:
            shutil.copyfile(self._contents.database.path, scratch)

    def colleagues(self) -> list[str]:
        """Those who sent labels, the latest first."""
        return self._question.history.colleagues()

    def overview(self, *, rows: Rows | None = None) -> Overview:
        contents, question = self._contents, self._question
        answers, mask = question.history.answers(), Subset.of(contents.responses, rows).mask
        opinions = (contents.opinions.of(each, question) for each in contents.scores.graders(question.id))
        verdicts = {each.name: each.classes(answers.names) for each in opinions}
        return overview(answers, verdicts, mask, contents.responses.conversations)

    def said_on(self, row: int) -> list[Said]:
        """Everyone's answer and note, with any settlement last."""
        answers, notes = self._question.history.answers(), self._question.notes.of(row)
        tally, places = answers.ledger.tally(row), answers.ledger.places
        names = {class_id: answers.names[at] for class_id, at in places.items()}
        labels = {name: names.get(each.class_id, "") for name, each in tally.answers.items()}
        said = [Said(name, labels.get(name, ""), notes.get(name, "")) for name in labels | notes]
        if (settled := tally.settlement) and settled.class_id in names:
            said.append(Said(settled.labeler, names[settled.class_id], "", settles=True))
        return [each for each in said if each.label or each.note]
