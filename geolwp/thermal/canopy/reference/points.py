"""The user's points on the crop, which may have been placed on either of two mosaics."""

from functools import partial
from typing import NamedTuple

import numpy as np

from geolwp.engine.layers import Layer, Windowed
from geolwp.io.grid import Window
from geolwp.thermal.canopy.reference.placement import Place
from geolwp.thermal.mosaic import Mosaic


class Points(NamedTuple):
    """The column and row, in the mosaic, of the ground that each point means."""

    on_reference: np.ndarray  # if they were placed on the reference, as they should be
    on_thermal: np.ndarray  # if on the thermal mosaic, where its file lies


def both_readings(given: np.ndarray, mosaic: Mosaic, place: Place) -> Points:
    """`given` has the pixels at the points' coordinates. `place` lays the reference there."""
    grid = mosaic.grid
    if grid.is_frame or not given.size:  # a frame's pixels are the only place for its points
        return Points(given, given)
    axes = [place(grid, Windowed(grid, partial(_numbers, axis))) for axis in (1, 0)]
    on_reference = given
    for _ in range(3):  # the shift changes little from place to place
        shown = np.column_stack([values_at(axis, on_reference) for axis in axes])
        on_reference = given - np.nan_to_num(shown - np.floor(on_reference))
    on_thermal = given
    if before := mosaic.unaligned:
        on_thermal = np.column_stack(before.place(*before.temperature.grid.locate(grid, *given.T)))
    last = np.array([grid.width, grid.height]) - 0.5
    is_on = ((on_reference >= 0) & (on_reference <= last + 0.5)).all(axis=1)
    return Points(*(each[is_on].clip(0, last) for each in (on_reference, on_thermal)))


def _numbers(axis: int, window: Window) -> np.ndarray:
    return np.mgrid[window.slices()][axis].astype(np.float32)


def values_at(layer: Layer, points: np.ndarray) -> np.ndarray:
    pixels = np.floor(points).astype(int).tolist()
    return np.array([layer.read(Window(row, col, 1, 1))[0, 0] for col, row in pixels])
