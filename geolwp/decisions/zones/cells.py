"""Sums a map into cells that lie along the rows."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from affine import Affine

from geolwp.compiled import compiled_in_place
from geolwp.decisions.status import HOTTER_CODE, NOT_JUDGED_CODE, OUTSIDE_CODE
from geolwp.decisions.stress_map import StressMap
from geolwp.decisions.totals import (
    COLUMNS,
    HOTTER_AREA,
    OUTSIDE_AREA,
    SUM,
    UNBOUNDED,
    UNJUDGED_AREA,
    VALUED,
    crop_area,
)
from geolwp.engine.passes import run_pass
from geolwp.errors import OptionError
from geolwp.io.grid import Grid, Window

_MOST_SQUARES = 3_000_000
_ENOUGH_SQUARES = 400_000
_SQUARES_ACROSS = 200  # the map; outlines and valve blocks need no finer
_FIXED_POINT = 2.0**20  # rounded values add up exactly, so the blocks cannot matter
_THIN = 0.1  # of the usual cover; a cell with less is too noisy to count in full


@dataclass(frozen=True)
class Cells:
    """Cells decide the classes. Their smaller squares follow the edge of the crop."""

    grid: Grid  # of the squares
    squares: int  # along a cell's side
    size: float  # of a cell, in metres
    totals: np.ndarray  # of each square, in m²

    @property
    def square(self) -> float:
        return self.size / self.squares

    @cached_property
    def seen(self) -> np.ndarray:
        """Which squares hold crop, or ground that is not judged."""
        return crop_area(self.totals) + self.totals[..., UNJUDGED_AREA] > 0

    def gathered(self, of_squares: np.ndarray) -> np.ndarray:
        """The sum in each cell."""
        side = self.squares
        shape = self.grid.height // side, side, -1, side, *of_squares.shape[2:]
        return of_squares.reshape(shape).sum(axis=(1, 3))

    def spread(self, of_cells: np.ndarray) -> np.ndarray:
        return of_cells.repeat(self.squares, 0).repeat(self.squares, 1)

    def by_ground(self, ground: np.ndarray) -> np.ndarray:
        """The totals, with each cell's scaled to the cropped ground in it.

        Fewer pixels pass as pure where plants are dry or shaded, and must not count for less.
        """
        totals = self.totals * ground[..., None]
        area, whole = self.gathered(ground) * self.square**2, self.gathered(totals)
        crop, doubted = crop_area(whole), whole[..., UNJUDGED_AREA]
        unjudged = np.where(crop > 0, np.minimum(doubted, area), area)
        usual = np.median((crop / np.maximum(area, 1e-9))[crop > 0]) if crop.any() else 1
        seen = np.maximum(crop, _THIN * usual * area) + 1e-12
        totals[..., :UNJUDGED_AREA] *= self.spread((area - unjudged) / seen)[..., None]
        totals[..., UNJUDGED_AREA] *= self.spread(unjudged / (doubted + 1e-12))
        return totals


def square_metres(outlines: Any, grid: Grid) -> np.ndarray:
    return shapely.area(outlines) * grid.pixel_area / abs(grid.transform.determinant)


def default_cell_size(area: float, grid: Grid, row_spacing: float | None) -> float:
    """Two cells make the narrowest zone: from a few rows to the throw of a sprinkler."""
    size = max(min(round(math.sqrt(area) / 40), 10), math.ceil(max(grid.pixel_size)), 2)
    return row_spacing * max(1, round(size / row_spacing)) if row_spacing else float(size)


class CellSums:
    """An accumulator. `direction` is the rows' in degrees from north, or None for the axes."""

    def __init__(self, stress: StressMap, size: float, direction: float | None) -> None:
        self.grid = grid = stress.values.grid
        self._stress, self._size, self._is_gathered = stress, size, False
        self._squares = _squares_along(size, grid)
        to_squares = ~_to_pixels(grid, size / self._squares, direction)
        whole = _covering(to_squares, grid.window)
        self._to_squares = Affine.translation(-whole.col, -whole.row) @ to_squares
        self._fine = Grid(grid.crs, grid.transform @ ~self._to_squares, *whole.shape)
        self._totals = np.zeros((*whole.shape, COLUMNS))

    def measure(self, window: Window) -> tuple[Window, np.ndarray]:
        place = _covering(self._to_squares, window).grown(1).overlap(self._fine.window)
        assert place is not None
        stress, part = self._stress, np.zeros((*place.shape, COLUMNS))
        bounds = np.array(stress.quantity.bounds, np.float32)
        layers = (
            np.ascontiguousarray(each.read(window)) for each in (stress.values, stress.status)
        )
        _add_up(part, place[:2], window[:2], self._to_squares[:6], bounds, *layers)
        return place, part

    def add(self, part: tuple[Window, np.ndarray]) -> None:
        self._totals[part[0].slices()] += part[1]
        self._is_gathered = True

    def cells(self) -> Cells:
        """After a pass of its own, unless another has gathered it."""
        if not self._is_gathered:
            run_pass("Making zones", accumulators=[self])
        totals = self._totals * self.grid.pixel_area
        return _whole_cells(Cells(self._fine, self._squares, self._size, totals))


def _squares_along(size: float, grid: Grid) -> int:
    """Along the side of a cell of `size` metres."""
    area = grid.pixel_area * grid.height * grid.width
    least = max(*grid.pixel_size, math.sqrt(area / _MOST_SQUARES))
    if size < 0.999 * least:
        raise OptionError(
            f"Cells of {size:g} m are too small for this map. Give a --cell-size of at least "
            f"{math.ceil(least * 101) / 100:g}."
        )
    finest = max(*grid.pixel_size, math.sqrt(area / _ENOUGH_SQUARES))
    wanted = max(4, math.ceil(size * _SQUARES_ACROSS / math.sqrt(area)))
    return max(1, min(wanted, int(size / finest + 1e-3)))


def _to_pixels(grid: Grid, square: float, direction: float | None) -> Affine:
    axes = grid.compass
    turn = (
        0
        if direction is None
        else (direction - math.degrees(math.atan2(*axes[:, 0])) + 45) % 90 - 45
    )
    if abs(turn) < 0.25:
        return Affine.scale(*(square / side for side in grid.pixel_size))
    cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
    turned = np.array([[cos, sin], [-sin, cos]]) @ (axes / grid.pixel_size)
    (a, b), (d, e) = np.linalg.solve(axes, turned * square).tolist()
    return Affine(a, b, 0, d, e, 0)


def _covering(to_squares: Affine, window: Window) -> Window:
    (top, bottom), (left, right) = window.ranges
    corners = [to_squares @ (col, row) for col in (left, right) for row in (top, bottom)]
    return Window.around(*np.array(corners).T)


def _whole_cells(cells: Cells) -> Cells:
    """Cut to the crop and padded to whole cells, whose sides run where there is least crop."""
    crop, side = crop_area(cells.totals), cells.squares
    if not cells.seen.any():
        return cells
    used, pads = Window.around(*np.nonzero(cells.seen.T)), []
    for axis, length in enumerate(used.shape):
        profile = crop[used.slices()].sum(axis=1 - axis)
        folded = np.bincount(np.arange(length) % side, profile, side)
        cut = folded + np.roll(folded, 1)
        before = int(-np.argmin(cut) % side) if cut.min() < 0.7 * cut[0] else 0
        pads.append((before, -(before + length) % side))
    totals = np.pad(cells.totals[used.slices()], [*pads, (0, 0)])
    shift = Affine.translation(used.col - pads[1][0], used.row - pads[0][0])
    grid = Grid(cells.grid.crs, cells.grid.transform @ shift, *totals.shape[:2])
    return replace(cells, grid=grid, totals=totals)


@compiled_in_place
def _add_up(
    totals: np.ndarray,
    first_square: tuple[int, int],
    first_pixel: tuple[int, int],
    to_squares: tuple[float, ...],
    bounds: np.ndarray,
    values: np.ndarray,
    status: np.ndarray,
) -> None:
    a, b, c, d, e, f = to_squares
    for i in range(values.shape[0]):
        y = first_pixel[0] + i + 0.5
        for j in range(values.shape[1]):
            value, code = values[i, j], status[i, j]
            if not (np.isfinite(value) or code >= OUTSIDE_CODE):
                continue
            x = first_pixel[1] + j + 0.5
            row, col = (
                int(d * x + e * y + f) - first_square[0],
                int(a * x + b * y + c) - first_square[1],
            )
            if np.isfinite(value):
                held = min(max(value, bounds[0]), bounds[1])
                totals[row, col, VALUED] += 1
                totals[row, col, SUM] += np.rint(held * _FIXED_POINT) / _FIXED_POINT
                totals[row, col, UNBOUNDED] += np.rint(value * _FIXED_POINT) / _FIXED_POINT
            else:
                totals[row, col, OUTSIDE_AREA] += code == OUTSIDE_CODE
                totals[row, col, HOTTER_AREA] += code == HOTTER_CODE
                totals[row, col, UNJUDGED_AREA] += code == NOT_JUDGED_CODE
