"""The exact share of each pixel that a polygon covers.

An edge that runs up a row adds the area to its right, and one that runs down takes it away. Each
edge notes only where that area changes, and a running sum along the row gives the shares.
"""

import math
from collections.abc import Iterator

import numpy as np
import shapely

from geolwp.compiled import compiled_in_place, compiled_part
from geolwp.io.grid import Window

_ROUNDING = 1e-9  # what a running sum may leave beyond a polygon


class Coverage:
    """Of valid polygons or multipolygons, whose coordinates are columns and rows."""

    def __init__(self, shapes: np.ndarray) -> None:
        polygons, shape_of = shapely.get_parts(shapely.orient_polygons(shapes), return_index=True)
        rings, polygon_of = shapely.get_rings(polygons, return_index=True)
        self._corners, self._ring_of = shapely.get_coordinates(rings, return_index=True)
        owners = shape_of[polygon_of[self._ring_of]]
        self._firsts = np.searchsorted(owners, np.arange(len(shapes) + 1))
        self._bounds = shapely.bounds(shapes)

    def within(self, window: Window, which: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each of those shapes, its flat positions in the window, and their shares."""
        origin, size = np.array([window.col, window.row]), window.shape[::-1]
        low = np.floor(self._bounds[which, :2] - origin).clip(0, size).astype(int).tolist()
        high = np.ceil(self._bounds[which, 2:] - origin).clip(0, size).astype(int).tolist()
        for index, (left, top), (right, bottom) in zip(which.tolist(), low, high, strict=True):
            own = slice(self._firsts[index], self._firsts[index + 1])
            corners = self._corners[own] - (window.col + left, window.row + top)
            changes = np.zeros((bottom - top, right - left + 1))
            pixels, shares = np.empty(changes.size, np.int64), np.empty(changes.size)
            first = top * window.width + left
            count = _cover(corners, self._ring_of[own], changes, first, size[0], pixels, shares)
            yield pixels[:count], shares[:count]


@compiled_in_place
def _cover(
    corners: np.ndarray,
    ring_of: np.ndarray,
    changes: np.ndarray,
    first: int,
    stride: int,
    pixels: np.ndarray,
    shares: np.ndarray,
) -> int:
    """Lists and counts the covered pixels of a box. `changes` is blank, and a column wider."""
    height, width = changes.shape[0], changes.shape[1] - 1
    for n in range(1, len(corners)):
        x, y, to_x, to_y = corners[n - 1, 0], corners[n - 1, 1], corners[n, 0], corners[n, 1]
        top, bottom = max(min(y, to_y), 0.0), min(max(y, to_y), float(height))
        if ring_of[n] != ring_of[n - 1] or top >= bottom:
            continue
        slope = (to_x - x) / (to_y - y)
        for row in range(int(top), math.ceil(bottom)):
            above, below = max(top, float(row)), min(bottom, row + 1.0)
            one, other = x + slope * (above - y), x + slope * (below - y)
            rise = below - above if to_y < y else above - below
            west, east, before = min(one, other), max(one, other), 0.0
            start, stop = min(max(west, 0.0), float(width)), min(max(east + 2, 1.0), width + 1.0)
            for col in range(int(start), int(stop)):
                area = rise * _right_of(west - col, east - col)
                changes[row, col] += area - before
                before = area
    count = 0
    for row in range(height):
        share = 0.0
        for col in range(width):
            share += changes[row, col]
            pixels[count], shares[count] = first + row * stride + col, np.float32(share)
            count += share > _ROUNDING
    return count


@compiled_part
def _right_of(west: float, east: float) -> float:
    """The share of a pixel, from 0 to 1, right of a line that runs from its top to its bottom."""
    start, stop = min(max(west, 0.0), 1.0), min(max(east, 0.0), 1.0)
    if east - west < _ROUNDING:
        return 1 - start
    beside = min(east, 0.0) - min(west, 0.0)
    return (beside + (stop - start) * (1 - (start + stop) / 2)) / (east - west)
