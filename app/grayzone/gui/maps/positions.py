"""Where the points lie, indexed so that hover and lasso stay quick among a million."""

import numpy as np

from grayzone.arrays import Bools, Floats, Ints


class Positions:
    """The points' positions `xy`, (n_points, 2), also sorted by x so that a vertical strip is one slice."""

    def __init__(self, xy: Floats) -> None:
        self.xy = xy
        self.x, self.y = np.ascontiguousarray(xy.T, dtype=np.float32)
        self.low, self.high = (
            np.array([extreme(self.x), extreme(self.y)] if len(xy) else [0, 0], dtype=float)
            for extreme in (np.min, np.max)
        )
        self._order = np.argsort(self.x)
        self._sorted_x, self._sorted_y = self.x[self._order], self.y[self._order]

    def nearest(self, at: tuple[float, float], reach: tuple[float, float], row: Ints) -> int | None:
        """Return the nearest point in the ellipse `reach` around `at`, of those whose `row` is not -1."""
        strip = self._strip(at[0] - reach[0], at[0] + reach[0])
        near = self._order[strip][np.abs(self._sorted_y[strip] - at[1]) <= reach[1]]
        near = np.sort(near[row[near] >= 0])
        distances = np.hypot((self.x[near] - at[0]) / reach[0], (self.y[near] - at[1]) / reach[1])
        return int(near[distances.argmin()]) if distances.min(initial=np.inf) <= 1 else None

    def inside(self, outline: Floats) -> Bools:
        """Mark the points inside a polygon, by the even-odd rule. Each edge looks only at its own strip."""
        odd = np.zeros(len(self.x), dtype=bool)
        for (x1, y1), (x2, y2) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
            if x1 != x2:
                strip = self._strip(min(x1, x2), max(x1, x2))
                odd[strip] ^= self._sorted_y[strip] < y1 + (self._sorted_x[strip] - x1) * (y2 - y1) / (
                    x2 - x1
                )
        inside = np.empty_like(odd)
        inside[self._order] = odd
        return inside

    def _strip(self, left: float, right: float) -> slice:
        # Given float64 bounds, searchsorted would convert the whole array.
        return slice(*np.searchsorted(self._sorted_x, np.array([left, right], dtype=np.float32)).tolist())
