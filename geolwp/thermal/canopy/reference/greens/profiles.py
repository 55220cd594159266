"""How green the ground is, and how warm its green, at each place across the rows."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from geolwp.compiled import compiled_in_place
from geolwp.engine.blocks import sweep
from geolwp.engine.layers import Derived, Layer
from geolwp.io.grid import Window
from geolwp.thermal.canopy.filters import square
from geolwp.thermal.canopy.pattern.planting import Pattern

PLACES = 16  # from one row to the next; the first is centred on the pattern's line
_RIM = 0.1  # metres of a leaf's edge that the ground blurs into
_TILE = 1024  # pixels; fixed, because sums of fractions depend on how they are grouped


@dataclass(frozen=True)
class Profiles:
    """Sums for each cell of a pattern and each place. One more place holds what is off it."""

    pixels: np.ndarray
    green: np.ndarray
    pure: np.ndarray  # pixels that see nothing but green
    heat: np.ndarray  # their temperatures
    # Those two on the even lines alone, and then on the odd ones.
    alternating: np.ndarray

    def warmth(self, places: np.ndarray | slice, reach: int = 0) -> np.ndarray:
        """°C of the green at these places, in each cell and `reach` around. NaN if too little."""
        heat, pure = (pooled(each[..., places].sum(-1), reach) for each in (self.heat, self.pure))
        return np.where(pure >= 3, heat, np.nan) / np.maximum(pure, 1)

    def greenness(self, places: np.ndarray | slice) -> np.ndarray:
        return self.green[..., places].sum(-1) / np.maximum(self.pixels[..., places].sum(-1), 1)


def pooled(cells: np.ndarray, reach: int) -> np.ndarray:
    side = (2 * reach + 1,) * 2
    return cv2.boxFilter(cells.astype(float), -1, side, None, (-1, -1), False, cv2.BORDER_CONSTANT)


def mean_around(celsius: np.ndarray, chosen: np.ndarray, radius: int) -> np.ndarray:
    """Of the chosen pixels in a square. Whole numbers sum exactly."""
    chosen, side = chosen & np.isfinite(celsius), 2 * radius + 1
    levels = np.rint(np.where(chosen, celsius, np.float32(0)) * np.float32(16))
    total, count = (
        cv2.boxFilter(each, cv2.CV_32F, (side, side), normalize=False)
        for each in (levels, chosen.view(np.uint8))
    )
    return total / np.where(count > 0, 16 * count, np.float32(np.nan))


def green_temperature(leaf: Layer, temperature: Layer, pixel: float) -> Layer:
    """NaN wherever anything but green reaches the pixel."""
    rim = max(1, round(_RIM / pixel))

    def within(share: np.ndarray, celsius: np.ndarray) -> np.ndarray:
        is_pure = cv2.erode((share > 0.85).view(np.uint8), square(rim)).view(bool)
        return np.where(is_pure, celsius, np.float32(np.nan))

    return Derived(within, leaf, temperature, halo=rim)


def measure_profiles(pattern: Pattern, leaf: Layer, green_heat: Layer) -> Profiles:
    cells, side, position = pattern.cells.window, pattern.side, pattern.position()
    sums = np.zeros((*cells.shape, PLACES + 2, 4), np.float32)
    # Coarse steps that do not divide the rows' period fall evenly on all places.
    step = max(1, math.floor(pattern.period / 7))

    def measure(tile: Window) -> np.ndarray:
        window = Window(*(side * each for each in tile))
        heat, green, turns = (
            np.ascontiguousarray(each.read(window)) for each in (green_heat, leaf, position)
        )
        part = np.zeros_like(sums[tile.slices()])
        _add_up(heat, green, turns, side, step, part)
        return part

    tiles = list(cells.tiles(max(1, _TILE // side)))
    sweep(measure, tiles, lambda tile, part: np.copyto(sums[tile.slices()], part), "Finding weeds")
    pixels, green, pure, heat = np.moveaxis(sums[:, :, :-1], -1, 0)
    return Profiles(pixels, green, pure, heat, sums[:, :, -1])


@compiled_in_place
def _add_up(
    heat: np.ndarray, leaf: np.ndarray, position: np.ndarray, side: int, step: int, sums: np.ndarray
) -> None:
    for i in range(0, leaf.shape[0], step):
        for col in range(sums.shape[1]):
            cell = sums[i // side, col]
            for j in range(col * side + i // step % step, (col + 1) * side, step):
                if not leaf[i, j] >= 0:
                    continue
                turns = position[i, j]
                place = int(np.rint(turns * PLACES)) % PLACES if turns == turns else PLACES
                cell[place, 0] += 1
                cell[place, 1] += leaf[i, j]
                if heat[i, j] == heat[i, j]:
                    cell[place, 2] += 1
                    cell[place, 3] += heat[i, j]
                    if abs(turns - np.rint(turns)) < 0.2:
                        odd = 2 * (int(np.rint(turns)) % 2)
                        cell[-1, odd] += 1
                        cell[-1, odd + 1] += heat[i, j]
