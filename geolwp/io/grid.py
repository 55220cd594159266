"""Where a raster's pixels lie on the ground."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pyproj
from affine import Affine
from rasterio.crs import CRS

from geolwp.errors import RasterError
from geolwp.io.proj import shun_an_unusable_database

shun_an_unusable_database()  # before any raster is read or written

FRAME_PIXEL = 0.05  # metres; usual for a drone's thermal camera


class Window(NamedTuple):
    """A rectangle of pixels. It may reach past the raster's edge."""

    row: int
    col: int
    height: int
    width: int

    @classmethod
    def around(cls, col: np.ndarray, row: np.ndarray) -> "Window":
        """The pixels from the first to the last that these pixel coordinates fall in."""
        top, left = math.floor(row.min()), math.floor(col.min())
        return cls(top, left, math.floor(row.max()) - top + 1, math.floor(col.max()) - left + 1)

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def ranges(self) -> tuple[tuple[int, int], tuple[int, int]]:
        """The window as rasterio takes it."""
        return (self.row, self.row + self.height), (self.col, self.col + self.width)

    def grown(self, margin: int) -> "Window":
        row, col, height, width = self
        return Window(row - margin, col - margin, height + 2 * margin, width + 2 * margin)

    def snapped(self, side: int) -> "Window":
        """Grown to whole cells of a lattice that starts at the grid's corner."""
        above, before = self.row % side, self.col % side
        height, width = (-(-n // side) * side for n in (above + self.height, before + self.width))
        return Window(self.row - above, self.col - before, height, width)

    def scaled(self, factor: int) -> "Window":
        """The same ground, in pixels that are `factor` times finer."""
        return Window(*(factor * each for each in self))

    def reduced(self, factor: int) -> "Window":
        """The reverse of `scaled`, rounded down."""
        return Window(*(each // factor for each in self))

    def overlap(self, other: "Window") -> "Window | None":
        row, col = max(self.row, other.row), max(self.col, other.col)
        height = min(self.row + self.height, other.row + other.height) - row
        width = min(self.col + self.width, other.col + other.width) - col
        return Window(row, col, height, width) if height > 0 and width > 0 else None

    def slices(self, within: "Window | None" = None) -> tuple[slice, slice]:
        """This window's place in an array that holds `within`, by default the whole raster."""
        row, col = (self.row - within.row, self.col - within.col) if within else self[:2]
        return slice(row, row + self.height), slice(col, col + self.width)

    def tiles(self, size: int) -> Iterator["Window"]:
        for row in range(0, self.height, size):
            for col in range(0, self.width, size):
                height, width = min(size, self.height - row), min(size, self.width - col)
                yield Window(self.row + row, self.col + col, height, width)

    def lattice(self, side: int) -> list["Window"]:
        """The squares that it touches, of a lattice that is fixed to the raster's corner."""
        rows, cols = (range(start // side * side, stop, side) for start, stop in self.ranges)
        return [Window(row, col, side, side) for row in rows for col in cols]


@dataclass(frozen=True)
class Grid:
    """Pixel coordinates count from the corner: the first pixel's centre is (0.5, 0.5)."""

    crs: CRS | None
    transform: Affine
    height: int
    width: int

    @property
    def window(self) -> Window:
        return Window(0, 0, self.height, self.width)

    @property
    def is_frame(self) -> bool:
        """Whether this is a bare picture, with no place on the ground."""
        return self.crs is None and self.transform.is_identity

    @property
    def is_upright(self) -> bool:
        """Affine's own test has a tolerance that is wider than a drone's pixel in degrees."""
        return self.transform.b == self.transform.d == 0

    @cached_property
    def plane(self) -> pyproj.CRS | None:
        """The horizontal part of the CRS."""
        return None if self.crs is None else _plane_of(self.crs.to_wkt())

    @cached_property
    def pixel_size(self) -> tuple[float, float]:
        """A pixel's width and height in metres, at the centre. Without a CRS, in its own units."""
        t = self.transform
        nominal = np.array([math.hypot(t.a, t.d), math.hypot(t.b, t.e)])
        if self.plane is not None:
            nominal *= self.plane.axis_info[0].unit_conversion_factor
            if (earth := self.plane.get_geod()) is not None:
                x, y = self.to_world(*(np.array([[0, 1, 0], [0, 0, 1]]).T + self._centre).T)
                lon, lat = reprojected(x, y, self.plane, self.plane.geodetic_crs)
                true = np.array([earth.inv(lon[0], lat[0], lon[i], lat[i])[2] for i in (1, 2)])
                # UTM's own metres are what users expect. Degrees and Web Mercator are far off.
                if not np.allclose(true, nominal, rtol=0.005, atol=0):
                    nominal = true
        return float(nominal[0]), float(nominal[1])

    @property
    def pixel_area(self) -> float:
        """In m². A bare frame's pixels are taken to be `FRAME_PIXEL` wide."""
        return FRAME_PIXEL**2 if self.is_frame else math.prod(self.pixel_size)

    @property
    def compass(self) -> np.ndarray:
        """The matrix from a step of (columns, rows) to metres (east, north)."""
        t = self.transform
        steps = np.array([[t.a, t.b], [t.d, t.e]])
        if self.plane is not None and self.plane.is_geographic:
            steps[0] *= math.cos(math.radians(t.f))
        return steps / np.hypot(*steps) * self.pixel_size

    @property
    def latitude(self) -> float | None:
        """Of the centre, in degrees. None if the CRS does not say where on Earth it is."""
        if self.plane is None or self.plane.geodetic_crs is None:
            return None
        x, y = self.to_world(*np.array(self._centre)[:, None])
        return float(reprojected(x, y, self.plane, self.plane.geodetic_crs)[1][0])

    @property
    def _centre(self) -> tuple[float, float]:
        return self.width / 2, self.height / 2

    def to_world(self, col: np.ndarray, row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _apply(self.transform, col, row)

    def to_pixels(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _apply(~self.transform, x, y)

    def locate(
        self, other: "Grid", col: np.ndarray, row: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """This grid's column and row for pixel coordinates of `other`."""
        return self.to_pixels(*reprojected(*other.to_world(col, row), other.plane, self.plane))

    def matches(self, other: "Grid") -> bool:
        """Whether both have the same pixels."""
        return self.place_of(other) == self.window

    def place_of(self, other: "Grid") -> Window | None:
        """Where `other` lies, if its pixels line up with this grid's to a thousandth of one."""
        if self.plane != other.plane:
            return None
        corners = np.array([[0, other.width, 0], [0, 0, other.height]], float)
        moves = np.array(self.locate(other, *corners)) - corners
        col, row = whole = np.rint(moves[:, 0])
        if not np.allclose(moves, whole[:, None], rtol=0, atol=1e-3):
            return None
        return Window(int(row), int(col), other.height, other.width)

    def part(self, window: Window) -> "Grid":
        moved = self.transform @ Affine.translation(window.col, window.row)
        return Grid(self.crs, moved, *window.shape)

    def coarsened(self, factor: int) -> "Grid":
        height, width = -(-self.height // factor), -(-self.width // factor)
        return Grid(self.crs, self.transform @ Affine.scale(factor), height, width)


def reprojected(
    x: np.ndarray, y: np.ndarray, source: pyproj.CRS | None, target: pyproj.CRS | None
) -> tuple[np.ndarray, np.ndarray]:
    if source is None or target is None or are_alike(source, target):
        return x, y
    return _transformer(source, target).transform(x, y)


def are_alike(source: pyproj.CRS, target: pyproj.CRS) -> bool:
    """Each format spells a site's own grid in its own way, so only its unit can be compared."""
    if source is target or source == target:
        return True
    if not (source.is_engineering or target.is_engineering):
        return False
    units = [
        crs.is_engineering and crs.axis_info[0].unit_conversion_factor for crs in (source, target)
    ]
    if not math.isclose(*units):
        raise RasterError(
            f"Coordinates in {source.name!r} cannot be converted to {target.name!r}: a local grid "
            "has no place on the earth. Give every input one CRS, and write layers as .gpkg."
        )
    return True


@lru_cache(maxsize=16)
def _plane_of(wkt: str) -> pyproj.CRS:
    """Grids of one CRS share one object, which spares PROJ comparing them for every window."""
    return pyproj.CRS.from_wkt(wkt).to_2d()


@lru_cache(maxsize=16)
def _transformer(source: pyproj.CRS, target: pyproj.CRS) -> pyproj.Transformer:
    return pyproj.Transformer.from_crs(source, target, always_xy=True)


def _apply(t: Affine, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return t.a * x + t.b * y + t.c, t.d * x + t.e * y + t.f
