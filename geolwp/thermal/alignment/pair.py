"""The two mosaics, seen through the same pixels at any level of detail."""

import math
from functools import lru_cache

import cv2
import numpy as np
from affine import Affine

from geolwp.engine.resample import Averaged
from geolwp.errors import RasterError
from geolwp.io.grid import Grid, Window
from geolwp.io.source import Source
from geolwp.thermal.alignment.colours import Colours, whole_factor
from geolwp.thermal.alignment.reference import Reference
from geolwp.thermal.alignment.transform import Transform
from geolwp.thermal.mosaic import Mosaic

_NODE_STEP = 16  # pixels between exactly mapped points


class Pair:
    """At level n, a pixel is the mean of n × n thermal pixels. Call `decode` before reading."""

    def __init__(self, mosaic: Mosaic, opened: Reference) -> None:
        self.reference = reference = opened.source
        self.mosaic, self._opened = mosaic, opened
        self.names = f"{mosaic.name} and {reference.name}"
        self.are_frames = mosaic.grid.is_frame and reference.grid.is_frame
        self.grid = _fitted_into(reference.grid, mosaic.grid) if self.are_frames else mosaic.grid
        if not self.are_frames:
            _require_places(mosaic, reference)
        base = whole_factor(min(np.divide(self.grid.pixel_size, reference.grid.pixel_size)))
        self._colours = opened.once((Colours, base), lambda: Colours(opened, base))
        self.bands, self.temperature = self._colours.bands, mosaic.temperature
        # Detail that only the thermal mosaic has cannot be matched.
        coarser = min(np.divide(reference.grid.pixel_size, self.grid.pixel_size))
        self.finest = max(1, round(coarser))

    def decode(self) -> None:
        self._opened.decode()
        self.temperature = self.mosaic.kept().temperature

    def release(self) -> None:
        """Give up the reference's kept colours. A few more windows can come from its file."""
        self._colours.release()

    @property
    def centre(self) -> np.ndarray:
        return np.array([self.grid.width, self.grid.height]) / 2

    def thermal(self, window: Window, level: int) -> np.ndarray:
        layer = self.temperature
        return _patched((layer if level == 1 else Averaged(layer, level)).read(window))

    def thermal_in(self, windows: list[Window], level: int) -> np.ndarray:
        """The same for several windows of one shape."""
        return np.array([self.thermal(window, level) for window in windows])

    def colours(self, window: Window, level: float, transform: Transform) -> np.ndarray:
        """The reference's bands where `transform` puts a thermal window, with NaN for no data."""
        return self.colours_in([window], level, transform)[0]

    def colours_in(self, windows: list[Window], level: float, transform: Transform) -> np.ndarray:
        """The same for several windows of one shape."""
        (rows, down), (cols, across) = map(_nodes, windows[0].shape)
        nodes = np.array(windows)[:, None, None, 1::-1] + np.dstack(np.meshgrid(cols, rows))
        placed = transform(nodes.reshape(-1, 2) * level)
        places = np.reshape(self.reference.grid.locate(self.grid, *placed.T), (2, *nodes.shape[:3]))
        colours = np.full((len(windows), len(self.bands), *windows[0].shape), np.nan, np.float32)
        for n in np.flatnonzero(np.isfinite(places).all(axis=(0, 2, 3))):
            x, y = places[:, n]
            finer = math.hypot(x[0, 1] - x[0, 0], y[0, 1] - y[0, 0]) / (cols[1] - cols[0])
            factor = self._colours.factor_for(finer)
            x, y = x / factor - 0.5, y / factor - 0.5
            squares = self.reference.grid.window.reduced(factor)
            if seen := Window.around(x, y).grown(1).overlap(squares):
                x, y = down @ np.array([x - seen.col, y - seen.row], np.float32) @ across.T
                planes = _patched(self._colours.read(seen, factor))
                for plane, out in zip(planes, colours[n], strict=True):
                    cv2.remap(plane, x, y, cv2.INTER_LINEAR, out, borderValue=np.nan)
        return colours


def window_at(point: np.ndarray, level: float, size: int) -> Window:
    """The square of `size` pixels of a level that is centred nearest to a thermal position."""
    col, row = (round(each / level - size / 2) for each in point.tolist())
    return Window(row, col, size, size)


def centre_of(window: Window, level: float) -> np.ndarray:
    return level * np.array([window.col + window.width / 2, window.row + window.height / 2])


def _patched(values: np.ndarray) -> np.ndarray:
    """With stray empty pixels filled, since filtering would widen each into a hole."""
    if not math.isnan(values.min()):
        return values
    if values.ndim == 3:
        return np.array([_patched(plane) for plane in values])
    gaps = np.isnan(values)
    known = cv2.blur(1 - gaps.astype(np.float32), (3, 3))
    means = cv2.blur(np.where(gaps, 0, values), (3, 3)) / np.maximum(known, 0.1)
    return np.where(gaps & (known > 0.6), means, values)


@lru_cache(maxsize=32)
def _nodes(length: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions along a side, and the matrix that interpolates every pixel from them."""
    nodes = np.linspace(0.5, length - 0.5, length // _NODE_STEP + 2)
    distances = np.abs(np.arange(length)[:, None] + 0.5 - nodes) / (nodes[1] - nodes[0])
    return nodes, np.maximum(1 - distances, 0).astype(np.float32)


def _fitted_into(picture: Grid, frame: Grid) -> Grid:
    """A thermal frame laid over the middle of a picture, as wide as it."""
    ratio = picture.width / frame.width
    top = (picture.height - ratio * frame.height) / 2
    return Grid(None, Affine(ratio, 0, 0, 0, ratio, top), frame.height, frame.width)


def _require_places(mosaic: Mosaic, reference: Source) -> None:
    for name, grid, other in (
        (mosaic.name, mosaic.grid, reference.grid),
        (reference.name, reference.grid, mosaic.grid),
    ):
        if grid.is_frame or (grid.crs is None and other.crs is not None):
            raise RasterError(
                f"{name} has no CRS, and the raster to match it with is georeferenced. Assign "
                "its CRS or georeference it roughly. Two frames without any can be aligned too."
            )
