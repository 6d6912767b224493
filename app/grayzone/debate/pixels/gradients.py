"""The compiled steps of training. The judge is one layer deep, so its gradient is written out by hand."""

import numpy as np
from numpy.typing import NDArray

from grayzone.debate.pixels.jit import compiled
from grayzone.debate.pixels.judge import DIGITS, Float32s, Images, TrueDigits


@compiled
def quick_exp(power: np.float32) -> np.float32:
    """Return exp to about four places. The library's own would keep loops from vectorizing."""
    x = max(power, np.float32(-40)) * np.float32(1 / 128)
    y = np.float32(1) + x * (np.float32(1) + x * (np.float32(1 / 2) + x * np.float32(1 / 6)))
    for _ in range(7):
        y *= y
    return y


@compiled
def peak(values: Float32s) -> np.float32:
    """Return the maximum, within 1/256. Values are compared as integers, because that loop vectorizes."""
    top = np.int32(-(2**30))
    for index in range(len(values)):
        top = max(top, np.int32(values[index] * np.float32(256)))
    return np.float32(top / 256)


@compiled
def brightness_level(table: Float32s, value: int) -> tuple[int, np.float32]:
    """Return the level below a pixel's brightness, and how far it is toward the next."""
    top = table.shape[1] - 1
    below = min(value * top // 255, top - 1)
    return below, np.float32(value * top / 255 - below)


@compiled
def add_gradient(
    table: Float32s,
    prior: Float32s,
    images: Images,
    labels: TrueDigits,
    rows: NDArray[np.int64],
    boards: NDArray[np.int64],
    table_gradient: Float32s,
    prior_gradient: Float32s,
    weights: Float32s,
) -> None:
    """Add the cross-entropy's gradient for boards of flat images, padded with -1. `weights` is scratch."""
    styles = len(prior)
    each = styles // DIGITS
    for board in range(len(rows)):
        image = images[rows[board]]
        for style in range(styles):
            weights[style] = prior[style]
        for pixel in boards[board]:
            if pixel >= 0:
                below, share = brightness_level(table, image[pixel])
                low, high = table[pixel, below], table[pixel, below + 1]
                for style in range(styles):
                    weights[style] += low[style] + share * (high[style] - low[style])
        top, total, right = peak(weights), np.float32(0), np.float32(0)
        for style in range(styles):
            weights[style] = quick_exp(weights[style] - top)
            total += weights[style]
        own = weights[labels[rows[board]] * each :]
        for style in range(each):
            right += own[style]
        scale = np.float32(1) / total
        for style in range(styles):
            weights[style] *= scale
        for style in range(each):
            own[style] *= np.float32(1) - total / right
        for style in range(styles):
            prior_gradient[style] += weights[style]
        for pixel in boards[board]:
            if pixel >= 0:
                below, share = brightness_level(table, image[pixel])
                low, high = table_gradient[pixel, below], table_gradient[pixel, below + 1]
                for style in range(styles):
                    low[style] += (np.float32(1) - share) * weights[style]
                    high[style] += share * weights[style]


@compiled
def adam_step(values: Float32s, gradient: Float32s, moments: Float32s, rate: float, decay: float) -> None:
    """Take one step of AdamW on flat arrays. The schedule's warm-up stands in for bias correction."""
    mean, square = moments[0], moments[1]
    step, keep = np.float32(rate), np.float32(1 - rate * decay)
    for index in range(len(values)):
        slope = gradient[index]
        mean[index] += np.float32(0.1) * (slope - mean[index])
        square[index] += np.float32(0.01) * (slope * slope - square[index])
        # The floor keeps weights that few boards touch from taking full steps on noise.
        values[index] = keep * values[index] - step * mean[index] / (
            np.sqrt(square[index]) + np.float32(0.01)
        )
