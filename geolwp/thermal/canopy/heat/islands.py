"""Tests, on a few windows, whether the cool islands of a mosaic are its crowns."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from geolwp.engine.layers import Layer
from geolwp.io.grid import Window
from geolwp.thermal.canopy.filters import square
from geolwp.thermal.canopy.heat.clues import Clues

_WINDOW, _WINDOWS = 24.0, 12  # metres a side, and how many
_DISTINCT = 0.76  # of the variance, between a split's two sides; one mottled surface has 0.64
WARM_ISLANDS = "The warm islands may be the plants, with grass, wet soil or sky around them."
TWO_KINDS = "Beside the crowns lies something cool that may be shade or grass."
_LONG_SHADE = "The cool islands are drawn out, as crowns are by long shadows as cool as they."


@dataclass(frozen=True)
class Islands:
    are_distinct: bool  # from the ground around them
    radius: float  # pixels
    leaf_spread: float  # °C, as a standard deviation
    doubt: str | None


@dataclass(frozen=True)
class View:
    """A window of the mosaic, with NaN where it shows no crowns."""

    celsius: np.ndarray
    tile: Window  # in cells of `side` pixels
    side: int

    @property
    def window(self) -> Window:
        return Window(*(self.side * each for each in self.tile))

    def of_cells(self, values: np.ndarray) -> np.ndarray:
        return values[self.tile.slices()].repeat(self.side, 0).repeat(self.side, 1)


def views_of(temperature: Layer, pixel: float, side: int, is_open: np.ndarray) -> list[View]:
    """`is_open` marks the cells of `side` pixels that show crowns."""
    cells = int(np.clip(_WINDOW / pixel, 48, 600)) // side + 1
    tiles = [w for w in Window(0, 0, *is_open.shape).tiles(cells) if is_open[w.slices()].any()]
    sizes = np.array([is_open[tile.slices()].sum() for tile in tiles])
    order = np.random.default_rng(0).permutation(np.flatnonzero(sizes >= sizes.max() / 2))
    views = (
        View(temperature.read(Window(*(side * each for each in tiles[n]))), tiles[n], side)
        for n in order[:_WINDOWS]
    )
    return [replace(v, celsius=np.where(v.of_cells(is_open), v.celsius, np.nan)) for v in views]


def survey_islands(
    views: list[View], floor: np.ndarray, ceiling: np.ndarray, clues: Clues
) -> Islands:
    seen = [islands_in(v.celsius, v.of_cells(floor), v.of_cells(ceiling), clues) for v in views]
    doubts = [each.doubt for each in seen if each.doubt]
    return Islands(
        are_distinct=np.mean([each.are_distinct for each in seen]).item() >= 0.5,
        radius=float(np.median([each.radius for each in seen])),
        leaf_spread=float(np.median([each.leaf_spread for each in seen])),
        doubt=max(doubts, key=doubts.count) if len(doubts) > 0.3 * len(seen) else None,
    )


def islands_in(
    celsius: np.ndarray, floor: np.ndarray, ceiling: np.ndarray, clues: Clues
) -> Islands:
    """Of one window, with the envelopes at each of its pixels."""
    known = np.isfinite(celsius)
    warmth = (celsius - floor) / np.maximum(ceiling - floor, 1)
    cool, warm = warmth < 0.5, warmth >= 0.5
    depth = _depth(cool)
    if depth.max() < 2 or not warm.any():
        return Islands(False, 1, 0, None)
    radius = float(np.percentile(depth[depth > 0], 98))
    # Taken at the crowns' hearts and over few pixels, so that their edges do not count.
    side, gain = (5, 2.2) if radius > 6 else (3, 3)
    ripple = (celsius - cv2.blur(np.nan_to_num(celsius), (side, side)))[depth > 0.65 * radius]
    leaf_spread = gain * np.median(np.abs(ripple - np.median(ripple)))
    doubt = None
    if np.median(celsius[warm]) < clues.hottest and (
        np.median(celsius[cool]) < clues.coldest or _are_islands(warm, cool)
    ):
        doubt = WARM_ISLANDS
    elif _has_cool_strips(celsius - floor, depth, leaf_spread) or _has_cooler_sides(
        celsius, depth, round(radius), leaf_spread
    ):
        doubt = TWO_KINDS
    elif _are_drawn_out(warmth < 0.3):
        doubt = _LONG_SHADE
    are_distinct = _separation(warmth[known].clip(0, 1)) > _DISTINCT
    return Islands(are_distinct, radius, float(leaf_spread), doubt)


def _are_islands(warm: np.ndarray, cool: np.ndarray) -> bool:
    """Whether the warm ground lies in round patches within one cool surface. Soil between crowns
    that touch lies in patches too, but in pointed ones."""
    if _largest(cool) < 0.8 * cool.sum() or warm.sum() < 0.1 * cool.sum():
        return False
    areas, discs = _areas_and_discs(warm)
    return bool(areas.sum() < 1.6 * discs.sum())


def _are_drawn_out(cool: np.ndarray) -> bool:
    """Whether nearly all islands are about two crowns long, as with a shadow as cool as leaves.
    Crowns that touch make islands of every length."""
    areas, discs = _areas_and_discs(cool)
    is_large = discs > 0.4 * discs.max(initial=0)
    if is_large.sum() < 6:
        return False
    shorter, longer = np.percentile((areas / discs)[is_large], [30, 80])
    return bool(1.75 < shorter < 3.5 and longer < 1.35 * shorter)


def _has_cool_strips(excess: np.ndarray, depth: np.ndarray, leaf_spread: float) -> bool:
    """Whether the cool ground is of two temperatures, and one runs in long strips, as grass does.

    Warmer strips must be broad and cover much, or they are a row's shade or the soil by a road.
    """
    inner, even = depth > 2, cv2.blur(np.nan_to_num(excess, nan=100), (3, 3))
    if not inner.any():
        return False
    cool, limit, warm = np.percentile(even[inner], [15, 35, 75])
    if warm - cool < 1.2 + leaf_spread:
        return False
    radius = np.percentile(depth[depth > 0], 98)
    is_warmer = (depth > 0) & (np.abs(even - warm) < (warm - cool) / 2)
    is_warmer &= is_warmer.mean() > 0.2
    for ground, reach in (
        (even < max(limit, 0.6 * cool + 0.4 * warm), 1),
        (is_warmer, max(2, round(radius / 4))),
    ):
        strips = cv2.morphologyEx(ground.view(np.uint8), cv2.MORPH_OPEN, square(reach))
        sizes = cv2.connectedComponentsWithStats(strips)[2][1:, 2:4]
        if sizes.max(initial=0) > 6 * radius:  # three crowns long
            return True
    return False


def _has_cooler_sides(
    celsius: np.ndarray, depth: np.ndarray, radius: int, leaf_spread: float
) -> bool:
    """Whether many islands are cooler on one side than at their heart, as with deep shade."""
    hearts = (depth == cv2.dilate(depth, square(radius))) & (depth > 0.6 * radius)
    even = cv2.blur(np.nan_to_num(celsius, nan=100), (3, 3))
    patch = cv2.connectedComponents((depth > 1.5).view(np.uint8), connectivity=4)[1]
    excesses, spreads = [], []
    for row, col in np.argwhere(hearts)[:200]:
        around = Window(row, col, 1, 1).grown(round(1.3 * depth[row, col]))
        part = (around.overlap(Window(0, 0, *depth.shape)) or around).slices()
        heart = celsius[part][depth[part] > 0.6 * depth[row, col]]
        coolest = np.percentile(even[part][patch[part] == patch[row, col]], 5)
        excesses.append(np.median(heart) - coolest)
        spreads.append(heart.std())
    # Sunflecks on a large crown are wider than the ripple that gave `leaf_spread`.
    mottle = max(leaf_spread, np.percentile(spreads, 25)) if spreads else 0
    return bool((np.array(excesses) > 1.2 + 1.5 * mottle).sum() > 0.25 * len(excesses))


def _areas_and_discs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each patch's area, and that of the largest disc in it. They are equal if it is round."""
    count, patch = cv2.connectedComponents(mask.view(np.uint8))
    radii = np.zeros(count)
    np.maximum.at(radii, patch[mask], _depth(mask)[mask])
    return np.bincount(patch.ravel())[1:], np.pi * radii[1:] ** 2


def _separation(values: np.ndarray) -> float:
    """The share of the variance that lies between the two sides of Otsu's threshold."""
    ordered = np.sort(values[:: 1 + len(values) // 20_000]).astype(float)
    below = np.arange(1, len(ordered))
    if not len(below) or not ordered.var():
        return 0.0
    between = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (below * (len(ordered) - below))
    return float(between.max() / ordered.var())


def _depth(mask: np.ndarray, beyond: bool = False) -> np.ndarray:
    return cv2.distanceTransform(
        np.pad(mask, 1, constant_values=beyond).view(np.uint8), cv2.DIST_L2, 5
    )[1:-1, 1:-1]


def _largest(mask: np.ndarray) -> int:
    return int(np.bincount(cv2.connectedComponents(mask.view(np.uint8))[1][mask]).max())
