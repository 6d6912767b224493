"""Colleagues' labels and hand-outs, as `Project`, the window and the commands use them."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError, checked_name, file_errors
from grayzone.project.call_group import AnyPath, CallGroup
from grayzone.sources.joining import pointing_to_join
from grayzone.store.database import login_name
from grayzone.store.hand_out import HandOut, project_identity
from grayzone.store.kinds import Tags
from grayzone.subsets.subset import Rows, Subset
from grayzone.team.agreement import Agreement, TagAgreements, agreement_with
from grayzone.team.handing_out import check_unused, dealt, names_in_files, unused_paths, write_hand_out
from grayzone.team.overview import Overview, overview, overview_of_tags
from grayzone.team.taking_back import ColleagueImport, import_colleague


class Said(NamedTuple):
    """What one labeler said of a row. `label` is empty for one who only left a note."""

    labeler: str
    label: str
    note: str
    settles: bool = False


class TeamViews(CallGroup):
    def import_colleague(self, path: AnyPath, *, name: str | None = None) -> ColleagueImport:
        """Take in a hand-out or an export, under `name` if given. Rows that you have read keep your label."""
        contents, question = self._contents, self._question
        with pointing_to_join(contents.responses, path):
            return import_colleague(contents.database, question, contents.responses, Path(path), name)

    def agreement(self, colleague: str | None = None, *, of: str = "") -> Agreement | TagAgreements:
        """Return kappa, confusion and open disagreements with a colleague, by default the latest.

        A scale has Krippendorff's ordinal `alpha` in place of kappa. Tags give a dict with each one's
        agreement, unless `of` names one.
        To settle a disagreement, label its row. Kappa keeps counting the label that you gave first.
        """
        contents = self._contents
        found = TagAgreements(
            (tag, agreement_with(part, colleague, contents.database.author, contents.responses.conversations))
            for tag, part in self.of_tag(of)._question.parts.items()
        )
        return found if self.of_tag(of)._question.kind == Tags() else next(iter(found.values()))

    @property
    def handed_out(self) -> HandOut | None:
        """Where this project came from, if it is a hand-out."""
        return HandOut.of(self._contents.database)

    def hand_out(self, path: AnyPath, rows: Rows, sender: str, recipient: str | None) -> Path:
        """Write a hand-out from `sender`, who need not be the labeler."""
        contents = self._contents
        names = (
            checked_name(sender, "labeler"),
            "" if recipient is None else checked_name(recipient, "labeler"),
        )
        listed = contents.responses.checked_rows(rows)
        write_hand_out(Path(path), contents.database, contents.responses, self._question, listed, *names)
        return Path(path)

    def split(
        self, folder: AnyPath, rows: Rows, sender: str, people: Sequence[str], overlap: int, seed: int = 0
    ) -> dict[str, Path]:
        """Write a hand-out from `sender` for each person, and return their paths."""
        names = names_in_files(people)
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
            name: self.hand_out(paths[name], own, sender, name)
            for name, own in zip(paths, shares, strict=True)
        }

    def sample(self, rows: Rows, count: int) -> list[int]:
        """Return some of these rows at random, and others each time."""
        listed = self._contents.responses.checked_rows(rows)
        return sorted(np.random.default_rng().permutation(listed)[:count].tolist())

    def shares(self, count: int, people: Sequence[str], overlap: int) -> dict[str, int]:
        """Return how many of `count` rows `split` would give each person."""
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
        """Return those who sent labels, the latest first."""
        return self._question.history.colleagues()

    def overview(self, *, rows: Rows | None = None) -> Overview:
        contents, question = self._contents, self._question
        answers, mask = question.history.answers(), Subset.of(contents.responses, rows).mask
        if answers.kind == Tags():
            tags = {tag: self.of_tag(tag).overview(rows=rows) for tag in answers.parts}
            return overview_of_tags(answers, tags, mask)
        opinions = (contents.opinions.of(each, question) for each in contents.opinions.graders(question))
        verdicts = {each.name: each.classes(answers.names) for each in opinions}
        return overview(answers, verdicts, mask, contents.responses.conversations)

    def disputed_tags(self, row: int) -> list[str]:
        parts = self._question.history.answers().parts
        return [tag for tag, answers in parts.items() if tag and answers.ledger.disputed[row]]

    def said_on(self, row: int) -> list[Said]:
        """Return everyone's answer and note, with any settlement last."""
        answers, notes = self._question.history.answers(), self._question.notes.of(row)
        tally = answers.ledger.tally(row)
        labels = {name: answers.name_of_class(each.class_id) or "" for name, each in tally.answers.items()}
        said = [Said(name, labels.get(name, ""), notes.get(name, "")) for name in labels | notes]
        if (settled := tally.settlement) and (label := answers.name_of_class(settled.class_id)):
            said.append(Said(settled.labeler, label, "", settles=True))
        return [each for each in said if each.label or each.note]
