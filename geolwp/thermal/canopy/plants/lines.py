"""Follows each row as a line, and reads the crop's cover along it.

Positions are complex numbers: metres along the raster's columns + i × metres down its rows.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from contourpy import contour_generator

from geolwp.engine.blocks import sweep
from geolwp.engine.layers import Layer
from geolwp.io.grid import Window
from geolwp.thermal.canopy.pattern.planting import Pattern

_ON_ROW = np.linspace(-0.24, 0.24, 7)  # of the spacing, to the side of the line
_IN_ALLEYS = np.array([-0.5, 0.5])
_BEYOND = 2  # cells by which a block's rows are drawn past its edge; the plants say where they end
_TILE = 1024


@dataclass(frozen=True)
class Line:
    """A row, or a part of one that the raster's edge has cut off, at even steps."""

    block: int
    row: int  # rises across the block
    points: np.ndarray
    cover: np.ndarray  # on the row; NaN for no data
    alleys: np.ndarray  # the cover beside it

    def sides(self, first: int, last: int) -> np.ndarray:
        """A metre at right angles to the line, at each point of a stretch."""
        before = min(first, 1)
        onward = np.gradient(self.points[first - before : last + 1])[before:][: last - first]
        return 1j * onward / np.abs(onward)


def follow_rows(pattern: Pattern, crop: Layer, step: float) -> list[Line]:
    lines = [
        Line(block, row, points, *np.full((2, len(points)), np.nan, np.float32))
        for block in np.unique(pattern.block[pattern.seen]).tolist()
        for row, corners in _contours(pattern, block)
        if len(points := _at_even_steps(corners, step)) > 3
    ]
    _read_along(crop, pattern, lines)
    return lines


def _contours(pattern: Pattern, block: int) -> list[tuple[int, np.ndarray]]:
    """The rows are the contours of the pattern's phase at whole numbers."""
    outside = np.pad(pattern.block != block, _BEYOND, constant_values=True)
    distance, nearest = cv2.distanceTransformWithLabels(
        outside.view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    down, right = np.moveaxis(np.argwhere(pattern.block == block)[nearest.astype(int) - 1], -1, 0)
    rows, cols = np.indices(outside.shape) - _BEYOND
    wave = pattern.wave[down, right] * pattern.side
    phase = (
        pattern.phase[down, right] + wave[..., 0] * (cols - right) + wave[..., 1] * (rows - down)
    )
    # Rows count from the left, or from the top where they run across the raster.
    mean = np.mean(pattern.wave[pattern.block == block], axis=0)
    phase = np.ma.masked_where(
        distance > 1.5 * _BEYOND, phase * np.sign(mean[np.abs(mean).argmax()])
    )
    x, y = (
        (each + 0.5) * pattern.side * size
        for each, size in zip((cols, rows), pattern.pixel_size, strict=True)
    )
    contours = contour_generator(x, y, phase, line_type="Separate")
    found = [
        (row, np.asarray(corners) @ [1, 1j])
        for row in range(int(np.ceil(phase.min())), int(phase.max()) + 1)
        for corners in contours.lines(row)
    ]
    # All contours have the higher rows on the same side. Plants count from the top or the left.
    heading = sum(corners[-1] - corners[0] for _, corners in found)
    is_backward = max(heading.real, heading.imag, key=abs) < 0
    return [(row, corners[::-1] if is_backward else corners) for row, corners in found]


def _at_even_steps(corners: np.ndarray, step: float) -> np.ndarray:
    along = np.r_[0, np.cumsum(np.abs(np.diff(corners)))]
    return np.interp(np.arange(0, along[-1], step), along, corners)


def _read_along(crop: Layer, pattern: Pattern, lines: list[Line]) -> None:
    """Fill in the mean cover on each line and in its alleys, tile by tile."""
    width, height = pattern.pixel_size
    stretches: dict[Window, list[tuple[Line, int, int]]] = defaultdict(list)
    for line in lines:
        tiles = (np.array([line.points.imag / height, line.points.real / width]) // _TILE).astype(
            int
        )
        cuts = np.flatnonzero(np.diff(tiles).any(axis=0)) + 1
        for first, last in pairwise([0, *cuts.tolist(), len(line.points)]):
            down, right = tiles[:, first].tolist()
            stretches[Window(down, right, 1, 1)].append((line, first, last))

    def read(tile: Window) -> np.ndarray:
        points = np.concatenate([line.points[a:b] for line, a, b in stretches[tile]])
        sides = np.concatenate([line.sides(a, b) for line, a, b in stretches[tile]])
        offsets, sides = np.r_[_ON_ROW, _IN_ALLEYS][:, None], sides * pattern.spacing
        col = np.floor((points.real + offsets * sides.real) / width).astype(int)
        row = np.floor((points.imag + offsets * sides.imag) / height).astype(int)
        seen = Window.around(col, row)
        values = crop.read(seen).take((row - seen.row) * seen.width + (col - seen.col))
        means = []
        for part in np.split(values, [len(_ON_ROW)]):
            known = np.isfinite(part).sum(0)
            means.append(np.nansum(part, 0) / np.where(known > 0, known, np.nan))
        return np.array(means)

    def keep(tile: Window, means: np.ndarray) -> None:
        for line, first, last in stretches[tile]:
            line.cover[first:last], line.alleys[first:last] = means[:, : last - first]
            means = means[:, last - first :]

    sweep(read, sorted(stretches), keep, "Following the rows")
