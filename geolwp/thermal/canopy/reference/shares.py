"""What fills each thermal pixel, and how the camera's blur mixes it with its neighbours."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from affine import Affine

from geolwp.compiled import compiled
from geolwp.engine.layers import Derived, Layer, Windowed
from geolwp.engine.resample import Mapping, Warped, average, cubic_weights
from geolwp.engine.spill import Spill
from geolwp.io.grid import Grid, Window

_FINE_ENOUGH = 0.08  # metres; coarser pixels are split, or a row's edge is lost within them
_MOST_PARTS = 4  # a side
# Shares and weights are whole numbers whose products a float holds exactly, so a blurred pixel
# has the same bits wherever a block's edge falls.
WHOLE, _WEIGHT = 250, 240
NO_DATA = 255


@dataclass(frozen=True)
class Shares:
    """Layers from 0 to 1, on the mosaic's grid with each pixel cut `split` times a side.

    What none of them claims is sunlit ground.
    """

    split: int
    crop: Layer
    shade: Layer | None = None
    other: Layer | None = None  # green that is not the crop
    core: Layer | None = None  # on the mosaic's own grid: 0 where no pixel may stand for the crop

    def read(self, window: Window) -> list[np.ndarray]:
        """The crop's share first, then the others that there are, under a window of the mosaic."""
        fine = self._parts_of(window)
        return [layer.read(fine) for layer in (self.crop, self.shade, self.other) if layer]

    def cover(self, grid: Grid) -> Layer:
        """The crop's share on the mosaic's own `grid`."""
        return Windowed(grid, lambda w: self.whole(self.crop.read(self._parts_of(w))))

    def only(self, crop: Layer) -> "Shares":
        """With the green split into crop and other, by the share of it that `crop` gives."""
        kept = Derived(np.minimum, self.crop, crop)
        return replace(self, crop=kept, other=Derived(np.subtract, self.crop, kept))

    def seen_from(self, grid: Grid, place: Mapping) -> "Shares":
        """Under another mosaic, whose columns and rows `place` takes to this one's."""
        split = self.split

        def of_parts(col: np.ndarray, row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            col, row = place(col / split, row / split)
            return col * split, row * split

        def moved(layer: Layer) -> Layer:
            sharp = Warped(layer, split_grid(grid, split), of_parts, method="cubic")
            return Derived(lambda share: share.clip(0, 1), sharp)

        shade, other = (each and moved(each) for each in (self.shade, self.other))
        return Shares(split, moved(self.crop), shade, other)

    def in_parts(self, layer: Layer) -> Layer:
        """A layer of the mosaic's, with each pixel's value in all of its parts."""

        def repeated(window: Window) -> np.ndarray:
            rows, cols = (np.arange(*span) // self.split for span in window.ranges)
            whole = Window.around(cols, rows)
            return layer.read(whole)[rows - whole.row][:, cols - whole.col]

        return layer if self.split == 1 else Windowed(self.crop.grid, repeated)

    def _parts_of(self, window: Window) -> Window:
        return window.scaled(self.split)

    def whole(self, fine: np.ndarray) -> np.ndarray:
        """A share of the parts, as that of whole pixels."""
        return fine if self.split == 1 else average(fine, self.split, 1.0)


def kept(share: Layer, label: str) -> Layer:
    """The same share, computed once for all the passes that read it."""
    grid = share.grid
    levels = Spill(lambda window: _as_levels(share.read(window))[None]).filled(grid.window, label)
    return Windowed(grid, lambda window: as_share(levels.read(window)[0]))


def split_for(pixel: float, finer: int = _MOST_PARTS) -> int:
    """Into how many parts to cut a side of a pixel, where the evidence is `finer` times finer."""
    return max(1, min(math.ceil(pixel / _FINE_ENOUGH - 0.3), finer, _MOST_PARTS))


def split_grid(grid: Grid, split: int) -> Grid:
    transform = grid.transform @ Affine.scale(1 / split)
    return replace(grid, transform=transform, height=grid.height * split, width=grid.width * split)


@dataclass(frozen=True)
class Spread:
    """A Gaussian blur. A lens's comes before the pixels are sampled, and stitching's after."""

    sigma: float  # whole pixels
    is_after: bool = False
    is_resampled: bool = False  # by alignment, which keeps the rows but dulls finer detail

    @property
    def reach(self) -> int:
        return math.ceil(2.8 * self.sigma) + self.is_resampled


def as_seen(planes: list[np.ndarray], split: int, spread: Spread) -> np.ndarray:
    """Shares as the camera sees them, as (plane, row, column).

    They are NaN where the first plane is, and good from the blur's reach inside the edges.
    """
    reach = spread.reach * split
    parts = np.arange(-reach, reach + 1)
    bell = np.exp(-0.5 * (parts / (spread.sigma * split)) ** 2)
    if spread.is_after:
        bell *= parts % split == 0
    if spread.is_resampled:
        cubic = [cubic_weights(part / split)[::-1] for part in range(split)]
        bell = np.convolve(bell, np.r_[np.transpose(cubic).ravel(), 0], "same")
    edges = np.cumsum(np.r_[0, np.convolve(bell, np.ones(split))])
    kernel = np.diff(np.rint(edges * (_WEIGHT / edges[-1]))).astype(np.float32)

    def blurred(levels: np.ndarray) -> np.ndarray:
        return cv2.sepFilter2D(levels, cv2.CV_32F, kernel, kernel, anchor=(reach, reach))[
            ::split, ::split
        ]

    known = np.isfinite(planes[0])
    full: np.ndarray = np.array(WHOLE * _WEIGHT**2, np.float32)
    if not known.all():
        planes = [np.fmax(plane, 0) * known for plane in planes]
        middle = known[split // 2 :: split, split // 2 :: split]
        full = np.where(middle, blurred(known * np.uint8(WHOLE)), np.float32(np.nan))
    return np.array([blurred(cv2.convertScaleAbs(plane, alpha=WHOLE)) for plane in planes]) / full


@compiled
def as_share(levels: np.ndarray) -> np.ndarray:
    shares = np.empty(levels.shape, np.float32)
    for i in range(levels.shape[0]):
        for j in range(levels.shape[1]):
            level = np.float32(levels[i, j])
            shares[i, j] = level / np.float32(WHOLE) if level <= WHOLE else np.float32(np.nan)
    return shares


def _as_levels(shares: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(np.fmin(shares, np.float32(NO_DATA / WHOLE)), alpha=WHOLE)
