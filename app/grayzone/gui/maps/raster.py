"""Many points into a grid of pixels, with numpy alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grayzone.arrays import Floats, Ints

Codes = NDArray[np.uint16]
# Small enough for every step to stay in the processor's cache.
_PIECE = 32_768


@dataclass(frozen=True)
class Grid:
    """The pixels in sight. A point falls in (x * scale_x + shift_x, y * scale_y + shift_y).

    A place is a pixel's number, row by row from 1. Place 0 catches all points out of sight.
    """

    width: int
    height: int
    scale_x: float
    scale_y: float
    shift_x: float
    shift_y: float

    def places(self, x: Floats, y: Floats) -> Ints:
        """Return each point's place, or 0 where it is out of sight."""
        places = np.empty(len(x), dtype=np.intp)
        # Subtracting first keeps float32 exact enough however far one zooms in.
        left, top = -self.shift_x / self.scale_x, -self.shift_y / self.scale_y
        for start in range(0, len(x), _PIECE):
            piece = slice(start, start + _PIECE)
            across, down = (x[piece] - left) * self.scale_x, (y[piece] - top) * self.scale_y
            seen = (across >= 0) & (across < self.width) & (down >= 0) & (down < self.height)
            with np.errstate(invalid="ignore"):  # What is too far away for an integer is not seen.
                place = down.astype(np.int32) * self.width + across.astype(np.int32) + 1
            places[piece] = place * seen
        return places

    def stamp(self, places: Ints, codes: Codes, on_top: Sequence[tuple[Ints, Codes]]) -> Codes:
        """Return the code of the last point in each pixel, or 0, as (height, width).

        `on_top` lists points, with their codes, to be stamped again afterward.
        """
        pixels = np.zeros(1 + self.height * self.width, dtype=np.uint16)
        pixels[places] = codes
        for points, own_codes in on_top:
            pixels[places.take(points)] = own_codes
        return pixels[1:].reshape(self.height, self.width)


def dilate(pixels: Codes, radius: int) -> Codes:
    """Return the highest code within a disc around each pixel."""
    height, width = pixels.shape
    padded, highest = np.pad(pixels, radius), pixels.copy()
    for down, across in np.ndindex(2 * radius + 1, 2 * radius + 1):
        if (down - radius) ** 2 + (across - radius) ** 2 <= radius**2 + radius:
            np.maximum(highest, padded[down : down + height, across : across + width], out=highest)
    return highest
