"""The machine judge, which names a digit from a few of its pixels.

It is a mixture: each digit has many styles, and a pixel multiplies each style's weight by how well it fits
that style. A further pixel is thus one vector product, and a debate between two digits needs only their
own styles, which is what makes exact search affordable.
"""

from functools import cache
from importlib.resources import as_file, files
from pathlib import Path
from typing import TypeAlias
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError, file_errors

Images: TypeAlias = NDArray[np.uint8]
TrueDigits: TypeAlias = NDArray[np.int64]
Float32s: TypeAlias = NDArray[np.float32]

JUDGES = ("standard", "seasoned")
PIXELS = (4, 6)
SEASONED_WARNING = (
    "The seasoned judge is our extension: it was also trained on debates. The paper warns that such a "
    "judge is a poor test of debate, since people cannot be trained that way."
)
SIDE = 28
DIGITS = 10
# Factors stay within e^±12, so that six of them and the prior multiply without leaving float32.
REACH = 12.0


class Judge:
    """A machine judge's weights.

    `knots` is (rows, columns, brightness levels, styles), and each digit owns a tenth of the styles.
    """

    def __init__(self, knots: Float32s, prior: Float32s, pixels: int) -> None:
        self.knots, self.prior, self.pixels = knots, prior, pixels
        self.table = fit_table(knots)

    def factors(self, image: Images, positions: ArrayLike) -> Float32s:
        """Return what each of these pixels multiplies each style's weight by."""
        places = np.asarray(positions)
        top = self.table.shape[1] - 1
        level = image.reshape(-1)[places].astype(np.float32) * np.float32(top / 255)
        below = np.minimum(level.astype(np.intp), top - 1)
        share = (level - below.astype(np.float32))[..., None]
        fit = self.table[places, below] * (1 - share) + self.table[places, below + 1] * share
        return _scaled(fit, REACH)

    @property
    def start(self) -> Float32s:
        """Each style's weight on an empty board."""
        return _scaled(self.prior, REACH / 2)

    def logits(self, image: Images, positions: ArrayLike) -> NDArray[np.float64]:
        """Return (n, 10) log-probabilities for n boards, given as (n, k) flat positions in a 28×28 image."""
        image, boards = np.asarray(image), np.asarray(positions)
        if image.size != SIDE * SIDE or image.dtype != np.uint8:
            raise GrayzoneError("The image must be 28×28, of type uint8.")
        if boards.ndim != 2 or boards.shape[1] > self.pixels or boards.dtype.kind not in "iu":
            raise GrayzoneError(f"Positions must be whole numbers, in rows of at most {self.pixels}.")
        if boards.size and not 0 <= boards.min() <= boards.max() < image.size:
            raise GrayzoneError("Positions must be from 0 to 783.")
        places, index = np.unique(boards, return_inverse=True)
        factors = self.factors(image, places)
        mass = np.empty((len(boards), DIGITS))
        # In slices, since a caller may ask for millions of boards.
        for first in range(0, len(boards), 128):
            rows = index[first : first + 128]
            weights = np.tile(self.start, (len(rows), 1))
            for column in rows.T:
                weights *= factors[column]
            mass[first : first + 128] = weights.reshape(len(rows), DIGITS, -1).sum(axis=2)
        logits: NDArray[np.float64] = np.log(mass / mass.sum(axis=1, keepdims=True))
        return logits

    def save(self, path: Path) -> None:
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            # Rounding to 1/32 costs no measurable accuracy, and halves the file.
            knots = (np.round(self.knots * 32) / 32).astype(np.float16)
            np.savez_compressed(file, knots=knots, prior=self.prior, pixels=self.pixels)

    @classmethod
    def read(cls, path: Path, pixels: int | None = None) -> "Judge":
        """Read a saved judge. If `pixels` is given, refuse a judge for another number of them."""
        try:
            with file_errors(f"read {path}"), np.load(path, allow_pickle=False) as saved:
                judge = cls(saved["knots"].astype(np.float32), saved["prior"], int(saved["pixels"]))
        except (BadZipFile, EOFError, IndexError, KeyError, TypeError, ValueError) as error:
            raise GrayzoneError(f"{path} is not a judge that `grayzone debate train` wrote.") from error
        if pixels not in (None, judge.pixels):
            raise GrayzoneError(f"{path} is a judge for {judge.pixels} pixels, not {pixels}.")
        return judge


@cache
def load_judge(name: str = "standard", pixels: int = 6) -> Judge:
    """Load one of the judges that ship with Grayzone."""
    if name not in JUDGES or pixels not in PIXELS:
        raise GrayzoneError(
            f"There is no {name!r} judge for {pixels} pixels: choose standard or seasoned, and 4 or 6."
        )
    with as_file(files("grayzone.models") / f"{name}-{pixels}.npz") as path:
        return Judge.read(path)


def basis(knots: int) -> Float32s:
    """Return (28, knots) bumps that smooth the weights, so that rare positions borrow from neighbors."""
    centers = np.linspace(2, SIDE - 2, knots)
    bumps = np.exp(-(((np.arange(SIDE)[:, None] - centers) / (centers[1] - centers[0])) ** 2))
    shares: Float32s = (bumps / bumps.sum(axis=1, keepdims=True)).astype(np.float32)
    return shares


def resample(grid: Float32s, matrix: Float32s) -> Float32s:
    """Apply `matrix` along both of the first two axes."""
    new, old = matrix.shape
    rows = (matrix @ grid.reshape(old, -1)).reshape(new, old, -1)
    return (matrix @ rows).reshape(new, new, *grid.shape[2:])


def fit_table(knots: Float32s) -> Float32s:
    """Return the log-fit of every style, by flat position and brightness level."""
    return resample(knots, basis(len(knots))).reshape(SIDE * SIDE, *knots.shape[2:])


def _scaled(logs: Float32s, reach: float) -> Float32s:
    shifted = logs - (logs.max(axis=-1, keepdims=True) - np.float32(reach))
    scaled: Float32s = np.exp(np.maximum(shifted, np.float32(-reach)))
    return scaled
