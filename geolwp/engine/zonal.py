"""Sums rasters within polygons, with each pixel weighted by the share of it that is covered."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import shapely

from geolwp.engine.blocks import sweep
from geolwp.engine.coverage import Coverage
from geolwp.engine.layers import Layer
from geolwp.engine.shapes import in_pixels
from geolwp.io.grid import Window

# Layers, and a function from some values of each, and then their weights, to any number of sums.
Measure: TypeAlias = tuple[tuple[Layer, ...], Callable[..., np.ndarray]]

_TILE = 1024  # fixed, because sums of fractions depend on how they are grouped


def zonal_sums(shapes: np.ndarray, measures: list[Measure]) -> list[np.ndarray]:
    """For each measure, a row of sums for each polygon. The layers share one grid."""
    grid = measures[0][0][0].grid
    shapes = in_pixels(shapes, grid)
    tree, coverage, nothing = shapely.STRtree(shapes), Coverage(shapes), np.empty(0, np.float32)
    sums = [
        np.zeros((len(shapes), len(summer(*[nothing] * (len(layers) + 1)))))
        for layers, summer in measures
    ]

    def measure(window: Window) -> tuple[np.ndarray, list[np.ndarray]]:
        (top, bottom), (left, right) = window.ranges
        near = tree.query(shapely.box(left, top, right, bottom))
        if not near.size:
            return near, []
        blocks = [[each.read(window).ravel() for each in layers] for layers, _ in measures]
        rows: list[list[np.ndarray]] = [[] for _ in measures]
        for pixels, weights in coverage.within(window, near):
            for found, values, (_, summer) in zip(rows, blocks, measures, strict=True):
                found.append(summer(*(each.take(pixels) for each in values), weights))
        return near, list(map(np.array, rows))

    def collect(_: Window, part: tuple[np.ndarray, list[np.ndarray]]) -> None:
        near, found = part
        for total, rows in zip(sums, found, strict=False):
            total[near] += rows

    sweep(measure, list(grid.window.tiles(_TILE)), collect, "Summarising plots")
    return sums
