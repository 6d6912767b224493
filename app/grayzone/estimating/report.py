"""The report as one HTML page, with no script and nothing to fetch."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from grayzone.arrays import first_places
from grayzone.atomic import atomic_path
from grayzone.display import templates
from grayzone.errors import GrayzoneError
from grayzone.estimating.basis import without_advice
from grayzone.estimating.figures import MeanRatings, WinRates
from grayzone.estimating.finding import findings
from grayzone.estimating.summary import Summary
from grayzone.estimating.tag_rates import Example, remarks_by_row
from grayzone.maps.maps import Map
from grayzone.store.imports import Import
from grayzone.store.meanings import Meaning
from grayzone.store.question import Question
from grayzone.store.responses import Responses

_EXAMPLES_PER_CLASS = 2
_MOST_POINTS = 5000
_HOVER_CHARACTERS = 240
_MAP_SIZE = np.array([900, 520])
_MAP_MARGIN = 30


@dataclass(frozen=True, eq=False)
class Page:
    """What the page is made from. Without `with_text`, it quotes no response anywhere."""

    project: str
    summary: Summary
    question: Question
    imports: Sequence[Import]
    graders: Sequence[tuple[Sequence[object], str]]
    """Each grader's reports, of which tags have one each, and its prompt if that is known."""
    shown: Map
    with_text: bool

    def write(self, path: Path) -> None:
        if path.suffix.lower() not in (".html", ".htm"):
            raise GrayzoneError(f"Cannot write {path}: the name of a report must end in .html.")
        pages = templates()
        pages.filters["once"] = _said_once()
        summary, estimator = self.summary, self.summary.estimator
        ends = [*(each.first_row for each in self.imports[1:]), len(estimator.responses)]
        page = pages.get_template("report.html").render(
            project=self.project,
            version=version("grayzone"),
            date=datetime.now(UTC).date().isoformat(),
            summary=summary,
            basis=summary.basis,
            means=summary.figures if isinstance(summary.figures, MeanRatings) else None,
            wins=summary.figures if isinstance(summary.figures, WinRates) else None,
            findings=findings(summary),
            classes=estimator.row_labels.answers.own_classes,
            colors=estimator.row_labels.answers.classes,
            responses=estimator.responses,
            came_with_file=int(
                (estimator.foremost.row_labels.answers.came_with_file & estimator.subset.mask).sum()
            ),
            earlier_rubrics=self._earlier_rubrics(),
            examples=self._examples() if self.with_text and not summary.tags else {},
            graders=self.graders,
            imports=[(each, end - each.first_row) for each, end in zip(self.imports, ends, strict=False)],
            with_text=self.with_text,
            table=summary.rate_table(),
            map=_map(estimator.responses, self.shown, summary, self.with_text),
        )
        with atomic_path(path) as scratch:
            scratch.write_text(page, encoding="utf-8")

    def _earlier_rubrics(self) -> list[tuple[Meaning, int]]:
        """Return each meaning that outdated labels were given under, with the number of those."""
        estimator, history = self.summary.estimator, self.question.history
        parts, found = estimator.parts.values(), []
        left = np.array([each.audits.outdated & estimator.subset.mask for each in parts])
        meanings, steps, _ = history.meanings()
        for key in sorted(steps, key=lambda key: -max(steps[key])) if left.any() else []:
            others = {step for other, own in steps.items() if other != key for step in own}
            if (rows := left & [history.read_outside(others, x.row_labels.answers) for x in parts]).any():
                found.append((meanings[key], int(rows.any(axis=0).sum())))
                left &= ~rows
        return found

    def _examples(self) -> dict[str, list[Example]]:
        """Pick read rows of each class at random. Audit rows go first, since the queue's are the odd ones."""
        estimator = self.summary.estimator
        answers, responses = estimator.row_labels.answers, estimator.responses
        usable = estimator.known & estimator.subset.mask & ~answers.ledger.disputed
        if responses.has_pairs and not any(responses.distinct_texts) and not any(responses.rivals):
            return {}
        rows = np.random.default_rng(0).permutation(np.flatnonzero(usable))
        rows = rows[np.argsort(~estimator.audits.weights.drawn[rows], kind="stable")]
        examples, remarks = {}, remarks_by_row(self.question)
        for at, name in enumerate(answers.names):
            own = rows[answers.labels[rows] == at]
            picked = own[first_places(responses.point_of_row[own])[:_EXAMPLES_PER_CLASS]].tolist()
            # Only a run needs its note and citations, since other rows are shown nearly whole.
            examples[name] = [
                (responses[row].is_whole_run and remarks.get(row)) or Example(row, "", []) for row in picked
            ]
        return examples


def _said_once() -> Callable[[object], str]:
    """Return a filter that leaves out advice to the analyst, and each sentence that has passed it before."""
    said: set[str] = set()

    def once(text: object) -> str:
        new = [each for each in re.split(r"(?<=\.) ", without_advice(str(text))) if each not in said]
        said.update(new)
        return " ".join(new)

    return once


def _map(responses: Responses, shown: Map, summary: Summary, with_text: bool) -> dict[str, Any]:
    row_labels = summary.estimator.row_labels
    low, span = shown.xy.min(axis=0), np.ptp(shown.xy, axis=0).clip(1e-6)

    def place(xy: Any) -> dict[str, float]:
        x, y = (_MAP_MARGIN + (xy - low) / span * (_MAP_SIZE - 2 * _MAP_MARGIN)).tolist()
        return {"x": round(x, 1), "y": round(float(_MAP_SIZE[1]) - y, 1)}

    rows = np.random.default_rng(0).permutation(np.flatnonzero(summary.estimator.subset.mask))[:_MOST_POINTS]
    read = summary.estimator.foremost.row_labels.answers.read
    rows = rows[np.argsort(read[rows], kind="stable")]
    texts, point_of_row = responses.texts, responses.point_of_row
    points = [
        place(shown.xy[point_of_row[row]])
        | {
            "label": int(row_labels.labels[row]),
            "read": bool(read[row]),
            "text": texts[point_of_row[row]][:_HOVER_CHARACTERS] if with_text else "",
        }
        for row in rows.tolist()
    ]
    names: list[dict[str, Any]] = []
    for region in shown.named_regions if with_text else []:
        at = place(np.array([region.x, region.y]))
        if all(abs(at["x"] - other["x"]) > 170 or abs(at["y"] - other["y"]) > 36 for other in names):
            names.append({**at, "name": region.name})
    return {"points": points, "names": names, "provisional": shown.provisional, "size": _MAP_SIZE.tolist()}
