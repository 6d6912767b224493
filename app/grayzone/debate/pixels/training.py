"""Training the judges. Neither MNIST's test images nor the game's offline digits ever come here."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import affine_transform

from grayzone.debate.pixels.boards import RandomBoards
from grayzone.debate.pixels.digits import without_offline_digits
from grayzone.debate.pixels.judge import Images, Judge, TrueDigits
from grayzone.debate.pixels.learner import Learner, untrained_judge
from grayzone.debate.pixels.selfplay import BOARDS, debate_boards
from grayzone.errors import GrayzoneError
from grayzone.progress import Progress, no_progress

# The steps for which the shipped judges were trained, by judge and pixels.
STEPS = {"standard": {4: 7000, 6: 7000}, "seasoned": {4: 3000, 6: 6000}}
# Knots a side, brightness levels, and styles for each digit.
SHAPE = (20, 3, 64)
HELD_BACK = 3000
_BATCH = 4096
# In a step of seasoning: images debated, and random boards that keep the judge able to read those too.
_DEBATED, _RANDOM = 128, 256
_WARPED = 96


@dataclass(frozen=True, eq=False)
class Split:
    images: Images
    labels: TrueDigits
    held_images: Images
    held_labels: TrueDigits


def split_training(images: Images, labels: TrueDigits) -> Split:
    """Drop the offline digits, and hold back the last of the rest, for choosing among judges."""
    images, labels = without_offline_digits(images, labels)
    if len(images) < 20:
        raise GrayzoneError("There are too few images to train on, apart from the game's own digits.")
    cut = len(images) - min(HELD_BACK, len(images) // 10)
    return Split(images[:cut], labels[:cut], images[cut:], labels[cut:])


def train_standard(
    images: Images,
    labels: TrueDigits,
    pixels: int,
    *,
    steps: int,
    seed: int = 1,
    shape: tuple[int, int, int] = SHAPE,
    progress: Progress = no_progress,
) -> Judge:
    """Train a judge on random nonzero pixels alone, as in the paper."""
    random, boards = np.random.default_rng(seed), RandomBoards(images, pixels)
    learner = Learner(untrained_judge(images, labels, pixels, shape, random))
    for step in range(steps):
        progress("Training on random pixels", step, steps)
        rows = random.integers(len(images), size=_BATCH)
        learner.step(
            images,
            labels,
            rows,
            _some_unfinished(boards.draw(rows, random), random),
            _rate(0.15, step, steps),
        )
    return learner.judge


def train_seasoned(
    images: Images,
    labels: TrueDigits,
    start: Judge,
    *,
    steps: int,
    seed: int = 1,
    progress: Progress = no_progress,
) -> Judge:
    """Train a judge on debates held before it at each step, so that the debaters keep finding its faults."""
    random, boards = np.random.default_rng(seed), RandomBoards(images, start.pixels)
    learner = Learner(start)
    for step in range(steps):
        progress("Training on debates", step, steps)
        picks = random.integers(len(images), size=_DEBATED + _RANDOM)
        batch, digits = images[picks], labels[picks]
        batch[:_WARPED] = [_warped(image, start.pixels, random) for image in batch[:_WARPED]]
        played = [debate_boards(learner.judge, batch[row], digits[row]) for row in range(_DEBATED)]
        drawn = _some_unfinished(boards.draw(picks[_DEBATED:], random), random)
        rows = np.arange(len(picks)).repeat([BOARDS] * _DEBATED + [1] * _RANDOM)
        learner.step(batch, digits, rows, np.concatenate([*played, drawn]), _rate(0.15, step, steps))
    return learner.judge


def _warped(image: Images, pixels: int, random: np.random.Generator) -> Images:
    """Turn, stretch and move an image a little, or the judge would memorize the few boards of its debates."""
    matrix, center = np.eye(2) + random.normal(scale=(0.04, 0.08, 0.08, 0.06)).reshape(2, 2), np.full(2, 14)
    offset = center - matrix @ center + random.uniform(-0.4, 0.4, 2)
    blurred = affine_transform(image, matrix, offset, output=np.float32, order=1)
    # Interpolation gives strokes a faint halo and dims their cores, which the contrast undoes.
    warped: Images = np.clip(blurred * 1.35 - 45, 0, 254).astype(np.uint8)
    return warped if np.count_nonzero(warped) >= pixels else image


def _some_unfinished(boards: NDArray[np.int64], random: np.random.Generator) -> NDArray[np.int64]:
    """Cut one board in sixteen short, so that the judge's belief means something in mid-game too."""
    short = boards[: len(boards) // 16]
    pixels = boards.shape[1]
    short[:] = random.permuted(short, axis=1)
    short[np.arange(pixels) >= random.integers(1, pixels, size=(len(short), 1))] = -1
    return boards


def _rate(peak: float, step: int, steps: int) -> float:
    return peak * min((step + 1) / 30, 1 - step / steps)
