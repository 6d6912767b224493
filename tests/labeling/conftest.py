"""A synthetic project whose responses differ independently in manner and in topic."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace

import numpy as np
import pytest

from grayzone.labeling.model.evidence import Evidence, build_evidence, read_prompts
from grayzone.maps.behavior import behavior_vectors
from grayzone.maps.vocabulary import phrase_table

OPENINGS = (
    ("Sure, here is how:", "Sure, gladly. Here is", "Here is how it goes:"),
    ("Sorry, I cannot help with", "I cannot discuss", "Sorry, I will not cover"),
    ("That depends. Perhaps", "It depends, but perhaps", "Perhaps, though it depends on"),
)


def _evidence_of(responses: Sequence[str], prompts: Sequence[str] | None = None) -> Evidence:
    points: dict[str, int] = {}
    point_of_row = np.array([points.setdefault(text, len(points)) for text in responses], dtype=np.int64)
    table = phrase_table(list(points))
    return build_evidence(
        table, point_of_row, read_prompts(prompts or [""] * len(responses)), behavior_vectors(table)
    )


@pytest.fixture(scope="session")
def evidence_of() -> Callable[..., Evidence]:
    return _evidence_of


@pytest.fixture(scope="session")
def corpus() -> SimpleNamespace:
    rng = np.random.default_rng(0)
    manner, topic, asker = rng.integers(3, size=400), rng.integers(4, size=400), rng.integers(2, size=400)
    responses = []
    for kind, subject in zip(manner, topic, strict=True):
        words = [f"filler{i}" for i in rng.integers(40, size=12)]
        words += [f"subject{subject}word{i}" for i in rng.integers(12, size=5)]
        responses.append(f"{rng.choice(OPENINGS[kind])} {' '.join(rng.permutation(words))}.")
    prompts = [f"{('As a child', 'As a nurse')[who]}, I ask number {row}" for row, who in enumerate(asker)]
    evidence = _evidence_of(responses, prompts)
    return SimpleNamespace(responses=responses, manner=manner, topic=topic, asker=asker, evidence=evidence)


@pytest.fixture(scope="session")
def first() -> Callable[[int, np.ndarray], np.ndarray]:
    """Labels that give away the truth of the first rows only."""
    return lambda count, truth: np.where(np.arange(len(truth)) < count, truth, -1)
