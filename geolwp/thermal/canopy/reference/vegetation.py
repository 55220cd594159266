"""Tells leaves from shadow and sunlit ground in an RGB or multispectral mosaic."""

import math
from collections.abc import Mapping
from functools import partial

import cv2
import numpy as np

from geolwp.compiled import compiled_in_place
from geolwp.engine.layers import Layer, Windowed
from geolwp.engine.resample import finer_by
from geolwp.io.grid import Grid, Window
from geolwp.io.source import Source
from geolwp.thermal.alignment.reference import Reference, Summary, parts_of
from geolwp.thermal.canopy.filters import square
from geolwp.thermal.canopy.pattern.finding import pixel_size_of
from geolwp.thermal.canopy.reference.palette import Limits, Palette, Terms, palette_of
from geolwp.thermal.canopy.reference.shares import NO_DATA, WHOLE, as_share, split_for, split_grid

LEAF, SHADE = range(2)  # the planes of shares
_BETWEEN_LIGHTS = 0.125  # metres, at most; several fall on each row and each alley
_LEAF_LIGHT = 60  # a typical leaf's, as it is kept
# A pixel's kind is a sum of these.
_KNOWN, _GREEN, _LEAF, _DARK = np.array([1, 2, 4, 8], np.uint8)
_BITS = 21  # of each count, enough for squares of 1,400 pixels a side
_A_COUNT = 1 << _BITS


class Vegetation:
    """The reference's leaves and shadows, in squares of `factor` pixels.

    `lights` samples single pixels on the coarser `light_grid`. Its planes are the light of green,
    the red of green, and the light of the ground, each 0 where the pixel is of the other kind.
    """

    def __init__(self, reference: Reference, palette: Palette, factor: int) -> None:
        whole = reference.source.grid
        self.grid = whole.coarsened(factor)
        summary = Summary(palette.bands, factor, partial(_planes, palette, factor), halo=1)
        self.planes = reference.summarised(summary)
        self.leaf, self.shade = self._share(LEAF), self._share(SHADE)
        # A power of two keeps the blocks that the two are decoded in alike.
        step = factor << max(0, math.floor(math.log2(_BETWEEN_LIGHTS / max(self.grid.pixel_size))))
        self.light_grid = whole.coarsened(step)
        self.light_region = (reference.region or whole.window).reduced(step)
        summary = Summary(palette.bands, step, partial(_lights, palette, step))
        self.lights = reference.summarised(summary)

    def _share(self, plane: int) -> Layer:
        planes, which = self.planes, slice(plane, plane + 1)
        return Windowed(self.grid, lambda window: as_share(planes.read(window, which)[0]))


def vegetation_of(
    reference: Reference, mosaic: Grid, named: Mapping[str, str] | None
) -> Vegetation:
    """In squares no larger than the parts of a thermal pixel. `named` gives the bands' roles."""
    source = reference.source
    split = split_for(math.sqrt(math.prod(pixel_size_of(mosaic))), finer_by(source.grid, mosaic))
    factor = finer_by(source.grid, split_grid(mosaic, split))
    return reference.once(
        (Vegetation, factor), lambda: Vegetation(reference, palette_of(source, named), factor)
    )


def _planes(palette: Palette, factor: int, source: Source, window: Window) -> np.ndarray:
    """For a window of squares, the shares as bytes. Each block is looked at by itself."""
    planes, whole = np.full((2, *window.shape), NO_DATA, np.uint8), source.grid.window
    for part, block in parts_of(source, factor, window):
        pixels = part.scaled(factor)
        seen = pixels.grown(1).overlap(block.scaled(factor).overlap(whole) or pixels) or pixels
        kinds, excess = _classified(palette, *source.read(palette.bands, seen))
        around = cv2.dilate(excess, square(1)), cv2.erode(excess, square(1))
        is_inner = cv2.erode(kinds & _LEAF, square(1))
        _trim(kinds.ravel(), is_inner.ravel(), *(each.ravel() for each in (excess, *around)))
        counted, counts = np.empty((2, *part.shape), np.uint8), np.empty((2, pixels.width), "i8")
        _count(np.ascontiguousarray(kinds[pixels.slices(seen)]), factor, counts, counted)
        planes[:, *part.slices(window)] = counted
    return planes


def _lights(palette: Palette, step: int, source: Source, window: Window) -> np.ndarray:
    """For a window of squares, the lights of their first pixels as bytes."""
    lights, limits = np.zeros((3, *window.shape), np.uint8), palette.limits
    for part, _ in parts_of(source, step, window):
        values, gaps = source.read(palette.bands, part.scaled(step))
        values = values[:, ::step, ::step]
        kinds, _ = _classified(palette, values, None if gaps is None else gaps[::step, ::step])
        light, red = (
            np.fmin(np.fmax((band * scale + offset) * (_LEAF_LIGHT / usual), 0), WHOLE).astype("u1")
            for band, (scale, offset, _), usual in zip(
                values, palette.terms, (limits.leaf_light, limits.leaf_red), strict=False
            )
        )
        is_green, is_ground = (kinds & _GREEN) > 0, kinds & (_KNOWN | _GREEN) == _KNOWN
        lights[:, *part.slices(window)] = light * is_green, red * is_green, light * is_ground
    return lights


def _classified(
    palette: Palette, values: np.ndarray, gaps: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's kind, and its excess in steps. Pure black is a border, not data."""
    shape = values.shape[1:]
    kinds, steps = np.empty(shape, np.uint8), np.empty(shape, np.int16)
    rows = np.empty((3, shape[1]), np.float32)
    _classify(np.ascontiguousarray(values), palette.terms, palette.limits, rows, kinds, steps)
    if gaps is not None and gaps.any():
        kinds[gaps] = steps[gaps] = 0
    return kinds, steps


@compiled_in_place
def _classify(
    values: np.ndarray,
    terms: Terms,
    limits: Limits,
    rows: np.ndarray,
    kinds: np.ndarray,
    steps: np.ndarray,
) -> None:
    height, width = kinds.shape
    excess, total, light = rows[0], rows[1], rows[2]
    index, least = np.float32(limits.threshold), np.float32(limits.excess)
    darkest, sunlit = np.float32(limits.darkest_leaf), np.float32(limits.darkest_sunlit)
    a_unit, most = np.float32(200 / limits.leaf_light), np.float32(2500)
    for i in range(height):
        for j in range(width):
            excess[j] = total[j] = 0
        for band in range(len(terms) - 1, -1, -1):
            (scale, offset, weight), line = terms[band], values[band, i]
            for j in range(width):  # free of branches, so that it is vectorized
                light[j] = np.float32(line[j]) * scale + offset
                excess[j] += weight * light[j]
                total[j] += light[j]
        for j in range(width):
            is_known = total[j] > 0
            is_green = is_known & (excess[j] > index * total[j])
            is_leaf = is_green & (excess[j] > least) & (light[j] > darkest)
            is_dark = is_known & (light[j] < sunlit)
            kinds[i, j] = is_known * _KNOWN + is_green * _GREEN + is_leaf * _LEAF + is_dark * _DARK
            step = min(max(excess[j] * a_unit, -most), most)
            steps[i, j] = np.int32(step if is_known else np.float32(0))


@compiled_in_place
def _trim(
    kinds: np.ndarray,
    is_inner: np.ndarray,
    excess: np.ndarray,
    greenest: np.ndarray,
    barest: np.ndarray,
) -> None:
    """The limits are set for the palest leaves, and so would widen lush plants by their blur.

    On an edge, a leaf must lie almost halfway from the barest pixel beside it to the greenest,
    which is greener than most.
    """
    for n in range(len(kinds)):
        is_halfway = np.int16(9 * excess[n]) >= np.int16(4 * greenest[n] + 5 * barest[n])
        kinds[n] &= is_halfway * _LEAF | is_inner[n] | ~_LEAF


@compiled_in_place
def _count(kinds: np.ndarray, factor: int, counts: np.ndarray, planes: np.ndarray) -> None:
    """Each square's shares of leaf and shadow. `counts` is room for two rows of pixels.

    One number holds the three counts, and all loops but the sum across a square are vectorized.
    """
    columns, squares = counts[0], counts[1]
    for row in range(planes.shape[1]):
        for j in range(kinds.shape[1]):
            columns[j] = squares[j] = 0
        for i in range(row * factor, (row + 1) * factor):
            line = kinds[i]
            for j in range(len(line)):
                is_leaf, is_shadow = line[j] & _LEAF == _LEAF, line[j] & (_LEAF | _DARK) == _DARK
                is_known = line[j] & _KNOWN == _KNOWN
                columns[j] += is_known + (is_leaf + is_shadow * _A_COUNT) * _A_COUNT
        for j in range(factor):
            for col in range(planes.shape[2]):
                squares[col] += columns[np.uint32(col * factor + j)]
        leaves, shadows = planes[LEAF, row], planes[SHADE, row]
        for col in range(planes.shape[2]):
            data, leaf = squares[col] & _A_COUNT - 1, squares[col] >> _BITS & _A_COUNT - 1
            shade, step = squares[col] >> 2 * _BITS, WHOLE / max(data, 1)
            has_data = 2 * data >= factor * factor
            leaves[col] = int(leaf * step + 0.5) if has_data else NO_DATA
            shadows[col] = int(shade * step + 0.5) if has_data else NO_DATA
