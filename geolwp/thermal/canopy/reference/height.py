"""Tells plants from the ground and its grass, by their height in a surface model."""

import math
import re
from typing import NamedTuple

import cv2
import numpy as np
from pyproj import CRS

from geolwp.engine.layers import Derived, Layer, from_array, from_band
from geolwp.engine.passes import read_whole
from geolwp.engine.resample import Averaged, Warped
from geolwp.errors import OptionError, RasterError
from geolwp.feedback import note
from geolwp.io.source import Source
from geolwp.thermal.canopy.filters import opened, spread, square

_CELL = 0.2  # metres; fine enough to see the ground between rows
_MAX_CELLS = 8_000_000
_WIDEST_CROWN = 15.0  # metres
_STEEPEST_BANK = 0.6  # metres a metre
_LOWEST_CROP = 0.2  # metres; surface models are no more exact than this
_HIGHEST_BUMP = 0.6  # metres, on a closed crop or on rough ground
_WALL, _LOWEST_WALL = 0.8, 0.3  # metres across a canopy's edge, and its least fall
_NEAR, _UNEVEN = 3.0, 0.25  # metres across which the ground is followed closely, and how far up
_SPECKS = 0.005  # of the surface; no more than this stands out between a closed crop's holes
_WIDEST_DITCH = 4.0  # metres


class Tall(NamedTuple):
    plants: Layer  # 1 where the surface stands above the ground, on the source's own grid
    closed: Layer | None  # 1 on those parts that are too wide to show ground: canopy, or a roof


def tall_plants(source: Source, min_height: float | None) -> Tall | None:
    """The ground is the surface's lower envelope over 15 m, less what is walled all round.

    `min_height` is by default a quarter of the tall plants' height. None if nothing stands out.
    """
    if len(source.bands) > 1 or source.is_picture:
        raise RasterError(
            f"{source.name} is not a surface model: it must hold one band of heights."
        )
    if min_height is not None and not 0 < min_height < 50:
        raise OptionError("The least height must be above 0 and under 50 metres.")
    grid, stored = source.grid, from_band(source, source.bands[0])
    if _is_in_feet(source):
        note(f"The heights in {source.name} are taken to be in feet.")
        stored = Derived(lambda feet: feet * np.float32(0.3048), stored)
    surface = Derived(lambda z: np.where((z > -500) & (z < 9000), z, np.nan), stored)
    pixel = math.sqrt(grid.pixel_area)
    factor = max(round(_CELL / pixel), math.ceil(math.sqrt(grid.height * grid.width / _MAX_CELLS)))
    coarse = Averaged(surface, factor)
    cells = read_whole(coarse, "Finding the ground")
    known = np.isfinite(cells)
    if not known.any():
        raise RasterError(f"{source.name} has no data in any pixel. Export it again.")

    # An opening cuts off whatever is narrower than a crown. On a slope it would also cut a wedge
    # along the upper border, so the field's overall tilt is taken out first.
    tilt = _tilt(cells, known)
    level = (cells - tilt).astype(np.float32)
    cell = factor * pixel
    ground, near = (opened(level, known, _reach(side, cell)) for side in (_WIDEST_CROWN, _NEAR))
    tall = float(np.percentile((level - ground)[known], 97))
    closed, canopy_top, wall = _closed_canopy(level, near, known, max(tall, _LOWEST_CROP), cell)
    if not (min_height or wall) and (tall < _LOWEST_CROP or _is_bumpy(level, near, known, cell)):
        return None
    tall = max(tall, wall)
    # The wide envelope passes under low rises, where weeds would then stand as high as a low crop.
    ground = np.clip(near, ground, ground + min(_UNEVEN, tall / 4))
    least = min_height or max(tall / 4, _LOWEST_CROP * 0.75)
    banks = _banks(level - ground, known, least, cell)
    ground = np.where(banks, np.fmax(level, ground), ground)
    ground = np.where(closed, canopy_top - wall, ground)
    if not min_height and np.mean((level - ground)[known] > least) < _SPECKS:
        return None
    note(f"Canopy stands at least {least:.2f} m above the ground; tall plants reach {tall:.1f} m.")
    floor = (cv2.blur(ground, (3, 3)) + tilt + least).astype(np.float32)
    plants = Derived(
        lambda z, lowest: np.heaviside(z - lowest, 1),
        surface,
        Warped(from_array(coarse.grid, floor), grid),
    )
    return Tall(plants, from_array(coarse.grid, closed.astype("f4")) if closed.any() else None)


def _reach(metres: float, cell: float) -> int:
    """Cells from the middle of a square to its side."""
    return max(1, round(metres / 2 / cell))


def _is_bumpy(level: np.ndarray, near: np.ndarray, known: np.ndarray, cell: float) -> bool:
    """Plants have steep sides, or are one level above the ground. Bumps are mostly halfway up."""
    sides = cv2.morphologyEx(spread(level, known), cv2.MORPH_GRADIENT, square(_reach(_WALL, cell)))
    height = (level - near)[known]
    highest = np.percentile(height, 97)
    is_halfway = np.abs(height - highest / 2) < highest / 6
    return bool(np.percentile(sides[known], 99) < _HIGHEST_BUMP and is_halfway.mean() > 0.25)


def _closed_canopy(
    level: np.ndarray, near: np.ndarray, known: np.ndarray, tall: float, cell: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """Where a canopy is too wide to show ground, the level of its top, and how high it is.

    Its edge is a wall that falls about as far as plants are `tall`. A terrace has one too, but
    also an open floor with plants on it, and a field within ditches is no higher than the next.
    """
    reach = _reach(_WALL, cell)
    top = cv2.morphologyEx(near, cv2.MORPH_CLOSE, square(_reach(_WIDEST_DITCH, cell)))
    is_wall = cv2.morphologyEx(top, cv2.MORPH_GRADIENT, square(reach)) > max(_LOWEST_WALL, tall / 4)
    count, labels = cv2.connectedComponents((known & ~is_wall).view(np.uint8), connectivity=4)
    inside, height = labels > 0, level - top
    rim = (cv2.dilate((is_wall & known).view(np.uint8), square(1)) > 0) & inside
    fall = top - cv2.erode(top, square(3 * reach + 1))

    def share(chosen: np.ndarray, of: np.ndarray) -> np.ndarray:
        cells = np.bincount(labels[of], minlength=count)
        return np.bincount(labels[chosen & of], minlength=count) / np.maximum(cells, 1)

    is_closed = share(fall > tall / 2, rim) > 0.6
    if tall > 2 * _LOWEST_CROP:
        is_closed &= (share(height < tall / 6, inside) < 0.25) | (
            share(height > tall / 2, inside) < 0.1
        )
    unbroken = (is_closed[labels] & (height > -tall / 2)).view(np.uint8)
    middles = cv2.erode(unbroken, square(_reach(_WIDEST_CROWN - 2 * _WALL, cell)), borderValue=0)
    closed = np.isin(labels, np.unique(labels[middles > 0]))
    if not closed.any():
        return closed, top, 0.0
    with_walls = cv2.dilate(closed.view(np.uint8), square(reach)) > 0
    return with_walls, spread(top, closed), float(np.median(fall[closed & rim]))


def _banks(height: np.ndarray, known: np.ndarray, least: float, cell: float) -> np.ndarray:
    """Raised ground that the opening cut off. Unlike a plant, it rises gently all round."""
    is_raised = (height > least).view(np.uint8)
    count, labels = cv2.connectedComponents(is_raised)
    rim = (cv2.dilate((known & (is_raised == 0)).view(np.uint8), square(1)) > 0) & (is_raised > 0)
    rise = cv2.morphologyEx(spread(height, known), cv2.MORPH_GRADIENT, square(1))
    is_gentle = rise[rim] < min(2 * cell * _STEEPEST_BANK, 0.8 * least)
    votes = np.bincount(labels[rim], is_gentle - 0.5, count)
    return cv2.dilate((votes > 0).take(labels.astype(np.intp)).view(np.uint8), square(1)) > 0


def _is_in_feet(source: Source) -> bool:
    """By the band's unit, or else by the CRS's last axis, which is the vertical one if any is."""
    crs = source.grid.crs
    of_crs = "" if crs is None else CRS.from_wkt(crs.to_wkt()).axis_info[-1].unit_name
    return bool(re.search(r"f(oo|ee)?t", source.bands[0].unit or of_crs, re.IGNORECASE))


def _tilt(cells: np.ndarray, known: np.ndarray) -> np.ndarray:
    rows, cols = (each[:: max(1, known.sum() // 50_000)] for each in np.nonzero(known))
    design = np.column_stack([rows, cols, np.ones(len(rows))])
    down, across, _ = np.linalg.lstsq(design, cells[rows, cols])[0]
    return np.add.outer(down * np.arange(cells.shape[0]), across * np.arange(cells.shape[1]))
