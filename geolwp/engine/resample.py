"""Brings a layer onto another grid.

GDAL's warper approximates the mapping window by window, so its pixels depend on the block size.
Here the mapping is exact on a lattice fixed to the target grid, and linear in between.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np

from geolwp.compiled import blend, compiled_in_place, compiled_part
from geolwp.engine.layers import Layer, Windowed
from geolwp.errors import RasterError
from geolwp.io.grid import Grid, Window

# From the target's pixel coordinates (column, row) to the source's.
Mapping: TypeAlias = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
Method: TypeAlias = Literal["nearest", "linear", "cubic"]

_LATTICE = 16  # pixels between exactly mapped points
_ONE = np.uint32(1)
_TAPS = {"nearest": 1, "linear": 2, "cubic": 4}
_PIXELS_A_READ = 1024  # a side; bounds memory when the source is much finer than the target


def onto(grid: Grid, layer: Layer, name: str, method: Method = "linear") -> Layer:
    """`layer` on `grid`. A finer layer is averaged; no data never leaks into its neighbours."""
    if layer.grid.matches(grid):
        return layer
    require_overlap(grid, layer.grid, name)
    factor = finer_by(layer.grid, grid)
    if factor > 1:
        layer, method = Averaged(layer, factor), "linear"
    if (place := layer.grid.place_of(grid)) is None:
        return Warped(layer, grid, method=method)
    return Windowed(
        grid, lambda w: layer.read(Window(w.row + place.row, w.col + place.col, *w.shape))
    )


def finer_by(source: Grid, target: Grid) -> int:
    """How many whole source pixels span a target pixel; at least 1."""
    return max(1, int(min(np.divide(target.pixel_size, source.pixel_size)) + 0.01))


def require_overlap(grid: Grid, other: Grid, name: str) -> None:
    if grid.crs is None or other.crs is None:
        lacking = name if other.crs is None else "The raster that it must match"
        if grid.crs != other.crs or grid.is_frame or other.is_frame:
            raise RasterError(
                f"{name} is on another grid and cannot be placed. {lacking} has no CRS: assign one."
            )
    steps = np.linspace(0, 1, 9)
    col, row = grid.locate(other, *np.meshgrid(steps * other.width, steps * other.height))
    if not (col.max() > 0 and row.max() > 0 and col.min() < grid.width and row.min() < grid.height):
        # A raster of a whole continent may not project onto a field's CRS, but the reverse does.
        col, row = other.locate(grid, np.array(grid.width / 2), np.array(grid.height / 2))
        if not (0 <= col <= other.width and 0 <= row <= other.height):
            raise RasterError(
                f"{name} does not overlap the mosaic. Check that it is of the same field, "
                "and that its CRS is right."
            )


class Averaged(Layer):
    """The mean of each square of `factor` pixels a side, where at least half have data."""

    def __init__(self, layer: Layer, factor: int) -> None:
        super().__init__(layer.grid.coarsened(factor))
        self._layer, self._factor = layer, factor

    def _compute(self, window: Window) -> np.ndarray:
        means = np.empty(window.shape, np.float32)
        for part in window.tiles(max(1, _PIXELS_A_READ // self._factor)):
            fine = self._layer.read(part.scaled(self._factor))
            means[part.slices(window)] = average(fine, self._factor)
        return means


class Warped(Layer):
    """A layer interpolated at mapped positions. A pixel has data if the nearest source has."""

    def __init__(
        self, layer: Layer, grid: Grid, mapping: Mapping | None = None, *, method: Method = "linear"
    ) -> None:
        super().__init__(grid)
        self._layer, self._taps = layer, _TAPS[method]
        self._mapping = mapping or partial(layer.grid.locate, grid)

    def _compute(self, window: Window) -> np.ndarray:
        rows, cols = (
            np.arange(span.start // _LATTICE, (span.stop - 1) // _LATTICE + 2) * _LATTICE
            for span in window.slices()
        )
        x, y = map(np.ascontiguousarray, self._mapping(*np.meshgrid(cols + 0.5, rows + 0.5)))
        values = np.full(window.shape, np.nan, np.float32)
        if not np.isfinite([x, y]).all():
            return values
        if inside := Window.around(x, y).grown(1).overlap(self._layer.grid.window):
            seen = inside.grown(2)
            source = np.ascontiguousarray(self._layer.read(seen))
            start = window.row - int(rows[0]), window.col - int(cols[0])
            length = (x.shape[1] - 1) * _LATTICE
            room = np.empty((2, length), np.int32), np.empty((3, length), np.float32)
            _interpolate(source, source.ravel(), seen[:2], x, y, start, self._taps, *room, values)
        return values


def average(fine: np.ndarray, factor: int, share: float = 0.5) -> np.ndarray:
    """The mean of each whole square in which `share` of the pixels have data."""
    means = np.empty((fine.shape[0] // factor, fine.shape[1] // factor), np.float32)
    totals, counts = np.empty((2, means.shape[1] * factor), np.float32)
    _average(np.ascontiguousarray(fine, np.float32), factor, float(share), totals, counts, means)
    return means


@compiled_in_place
def _average(
    fine: np.ndarray,
    factor: int,
    share: float,
    totals: np.ndarray,
    counts: np.ndarray,
    means: np.ndarray,
) -> None:
    height, width = means.shape
    for row in range(height):
        for j in range(width * factor):
            totals[j] = counts[j] = 0
        for i in range(row * factor, (row + 1) * factor):
            for j in range(width * factor):  # free of branches, so that it is vectorized
                value = fine[i, j]
                totals[j] += value if value == value else np.float32(0)
                counts[j] += np.float32(value == value)
        for col in range(width):
            total = count = np.float32(0)
            for j in range(np.uint32(col * factor), np.uint32((col + 1) * factor)):
                total, count = total + totals[j], count + counts[j]
            means[row, col] = total / count if count >= share * factor * factor else np.nan


@compiled_in_place
def _interpolate(
    source: np.ndarray,
    flat: np.ndarray,
    origin: tuple[int, int],
    x: np.ndarray,
    y: np.ndarray,
    start: tuple[int, int],
    taps: int,
    wholes: np.ndarray,
    rests: np.ndarray,
    out: np.ndarray,
) -> None:
    height, width = source.shape
    stride, half = np.uint32(width), np.float32(0.5)
    cols, rows, rightward, downward, cubic = wholes[0], wholes[1], rests[0], rests[1], rests[2]
    for row in range(out.shape[0]):
        node, down = divmod(row + start[0], _LATTICE)
        _along_row(x[node], x[node + 1], down, origin[1], cols, rightward)
        _along_row(y[node], y[node + 1], down, origin[0], rows, downward)
        if taps == 4:
            _cubic_row(flat, height, width, cols, rows, rightward, downward, cubic)
        for col in range(out.shape[1]):
            n = np.uint32(col + start[1])  # unsigned indices spare a test for negative ones
            i, j, dv, du = rows[n], cols[n], downward[n], rightward[n]
            if not _is_within(i, j, height, width):
                continue
            at, value = np.uint32(i * width + j), np.float32(np.nan)
            if taps == 4:
                value = cubic[n]
            elif taps == 2:
                upper = blend(flat[at], flat[at + _ONE], du)
                value = blend(upper, blend(flat[at + stride], flat[at + stride + _ONE], du), dv)
            if value != value:
                value = source[i + (dv >= half), j + (du >= half)]
                if taps > 1 and value == value:
                    value = _beside_a_gap(source, i, j, dv, du)
            out[row, col] = value


@compiled_part
def _along_row(
    above: np.ndarray,
    below: np.ndarray,
    down: int,
    origin: int,
    whole: np.ndarray,
    rest: np.ndarray,
) -> None:
    """For each pixel of a row between two of the lattice's, the source's centre before it."""
    for node in range(len(above) - 1):
        first = above[node] + (below[node] - above[node]) * (down / _LATTICE)
        last = above[node + 1] + (below[node + 1] - above[node + 1]) * (down / _LATTICE)
        for across in range(_LATTICE):
            position, n = (
                first + (last - first) * (across / _LATTICE) - 0.5,
                node * _LATTICE + across,
            )
            whole[np.uint32(n)] = min(max(np.floor(position) - origin, -1.0), 2.0**30)
            rest[np.uint32(n)] = position - np.floor(position)


@compiled_part
def _beside_a_gap(source: np.ndarray, i: int, j: int, dv: float, du: float) -> np.float32:
    """Bilinear, over those of the four neighbours that have data."""
    total = weights = 0.0
    for di in range(2):
        for dj in range(2):
            value = source[i + di, j + dj]
            if value == value:
                weight = (dv if di else 1 - dv) * (du if dj else 1 - du)
                total += weight * value
                weights += weight
    return np.float32(total / weights)


@compiled_part
def _is_within(i: int, j: int, height: int, width: int) -> bool:
    return (i >= 1) & (i < height - 2) & (j >= 1) & (j < width - 2)


@compiled_part
def _cubic_row(
    flat: np.ndarray,
    height: int,
    width: int,
    cols: np.ndarray,
    rows: np.ndarray,
    rightward: np.ndarray,
    downward: np.ndarray,
    values: np.ndarray,
) -> None:
    """Catmull-Rom, which blurs leaves into soil less than bilinear does. NaN beside a gap.

    Aligning hardly turns or scales, so long runs of pixels follow a row of the source one by one.
    The loop over such a run is vectorized.
    """
    stop, u = 0, np.uint64
    while stop < len(cols):
        first, i, j = stop, rows[u(stop)], cols[u(stop)]
        stop += 1
        if not _is_within(i, j, height, width):
            continue
        last = min(len(cols), first + width - 2 - j)
        while stop < last and rows[u(stop)] == i and cols[u(stop)] - j == stop - first:
            stop += 1
        for k in range(u(stop - first)):
            n, at = u(first) + k, u((i - 1) * width + j - 1) + k
            a, b, c, d = cubic_weights(rightward[n])
            total, middle = np.float32(0), flat[at + u(width + 1)]
            for weight in cubic_weights(downward[n]):
                # Differences keep an even surface exact, although the weights are rounded.
                near = a * (flat[at] - middle) + b * (flat[at + u(1)] - middle)
                far = c * (flat[at + u(2)] - middle) + d * (flat[at + u(3)] - middle)
                total, at = total + weight * (near + far), at + u(width)
            values[n] = middle + total


@compiled_part
def cubic_weights(t: Any) -> tuple[Any, Any, Any, Any]:
    """In the precision of `t`."""
    half, rest = np.float32(0.5), np.float32(1) - t
    outer = -half * t * rest
    return outer * rest, rest - outer * (rest + rest - t), t - outer * (t + t - rest), outer * t
