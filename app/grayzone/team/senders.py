"""Whom the names in a colleague's file stand for."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

from grayzone.store.answers import Source
from grayzone.store.question import Question
from grayzone.strings import storable
from grayzone.team.returned_file import Record, ReturnedFile


class Senders:
    """Gives each name in a file the labeler that its answers are stored under, with `remarks` on that."""

    def __init__(
        self,
        question: Question,
        author: str,
        returned: ReturnedFile,
        records: dict[int, Record],
        name: str | None,
        path: Path,
    ) -> None:
        self._file_name, self._name, self._records = storable(path.stem), name, records
        self.remarks: list[str] = []
        self._naming = self._usual_naming(question, author, returned)
        self._told_apart: dict[str, str] = {}
        hand_out = returned.hand_out
        if not (name or (hand_out and hand_out.recipient and not hand_out.is_by_login)):
            self._tell_apart(question, returned.senders)

    def labeler(self, who: str, row: int) -> str:
        """Return the labeler that a name on a row stands for, or nobody where our own label has come back."""
        usual = self._naming(who, row)
        return usual and self._told_apart.get(who, usual)

    def _usual_naming(
        self, question: Question, author: str, returned: ReturnedFile
    ) -> Callable[[str, int], str]:
        name, hand_out = self._name, returned.hand_out
        given = [
            (who, row, x.source) for row, each in self._records.items() for who, x in each.answers.items()
        ]
        here, everyone = question.history.given_here(), {who for who, _, _ in given}
        own = {author, *([hand_out.sender] if hand_out else [])}
        if hand_out:
            # It went out with no labels, so those under a name of ours are by someone with the same login.
            own |= {who for who, _ in here} - {hand_out.recipient}
            stand_in = self._file_name if hand_out.is_by_login else hand_out.recipient or self._file_name
            return lambda who, _: name or (stand_in if who in own else who)
        has_ours = any(who in own or (who, row) in here for who, row, _ in given)
        if len(everyone) == 1 and has_ours and (name or everyone == own):
            self.remarks.append(
                f"All bear the name {''.join(everyone)}, as labels here do. If any came from an export of "
                "this project, the agreement is too high: undo the import, and use a hand-out."
            )
            return lambda *_: name or self._file_name
        fresh = [(who, source) for who, row, source in given if who not in own and (who, row) not in here]
        # An export may also pass on what a third person had sent.
        senders = {who for who, source in fresh if source == Source.HAND} or {who for who, _ in fresh}

        def naming(who: str, row: int) -> str:
            if who in own or (who, row) in here:
                return ""
            if not who:
                return name or (min(senders) if len(senders) == 1 else "") or self._file_name
            return name if name and who in senders else who

        return naming

    def _tell_apart(self, question: Question, senders: dict[str, str]) -> None:
        """Give a new name to a new sender whose answers could replace a namesake's."""
        known, sent = dict(question.history.senders()), question.history.returned()
        taken = {*question.history.answers().ledger.labelers}
        for who, sender in senders.items():
            own = [(self._naming(who, row), row) for row in self._records]
            usual = next((key[0] for key in own if key in sent), None)
            if sender in known:
                self._told_apart[who] = known[sender]
            elif usual in known.values():
                names = (f"{usual} ({number})" for number in count(2))
                self._told_apart[who] = other = next(each for each in names if each not in taken)
                self.remarks.append(
                    f"Another file by {usual} answers these rows, so this one's labeler is {other}. If "
                    f"both are one person, undo this and take it back under the name {usual}."
                )
