"""Measures how far the trees' own shade reaches beyond their crowns, and on which side.

Shade is cooler than soil, so it joins a crown's island. It lies on the same side of every tree, so
it can be left out by its place. Leaving it out by its temperature would drop the warm leaves too.
"""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

_WARMER = 0.4  # °C; a fringe that is no warmer than this does little harm
_POLEWARD = 0.4  # cosine; a sun nearer east or west could be on either side
_FEWEST = 10  # islands
_STEPS = 10  # across a crown's radius, at most


def shade_of(windows: Sequence[np.ndarray], radius: float, poleward: np.ndarray) -> tuple[int, int]:
    """The rows and columns from a crown's edge to the end of its shade.

    Each window has °C on the islands, less the rim that blur warms, and NaN elsewhere.
    `poleward` is a step of rows and columns away from the midday sun, or zero if that is unknown.
    """
    step = 1 + int(radius / _STEPS)
    reach = max(1, round(radius / step))
    warmths = [_above_surroundings(each[::step, ::step], reach) for each in windows]
    way = np.sum([_warm_side(each) for each in warmths], axis=0)
    way /= np.hypot(*way) + 1e-9
    # Where the soil is moist, shade is nearly as warm and joins no island.
    length = np.percentile([_fringe(each, way, reach) for each in warmths], 75)
    # Shade as cool as the leaves shows only by drawing every island out towards the pole.
    axis, stretch = _stretch_of([np.isfinite(each) for each in warmths])
    if stretch > length and abs(axis @ poleward) > _POLEWARD:
        way, length = axis * np.sign(axis @ poleward), stretch
    rows, cols = np.rint(step * length * way)
    return int(rows), int(cols)


def _stretch_of(masks: list[np.ndarray]) -> tuple[np.ndarray, float]:
    """The axis along which single islands are longer than wide, and by how many pixels."""
    outlines = [
        each[:, 0, ::-1].astype(float)
        for mask in masks
        for each in cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[
            0
        ]
    ]
    usual = np.median([len(each) for each in outlines]) if outlines else 0
    outlines = [each for each in outlines if max(0.7 * usual, 8) < len(each) < 1.4 * usual]
    if len(outlines) < _FEWEST:
        return np.zeros(2), 0
    axes = np.linalg.eigh(sum(np.cov(each.T) for each in outlines))[1]
    widths, lengths = np.array([np.ptp(each @ axes, axis=0) for each in outlines]).T
    least, stretch = np.percentile(lengths - widths, [20, 50])
    # Crowns that touch make longer islands too, but only some of them, or by whole crowns.
    is_shade = stretch / 3 < least and stretch < 1.5 * np.median(widths) + 2
    return axes[:, 1], float(stretch) * is_shade


def _above_surroundings(celsius: np.ndarray, reach: int) -> np.ndarray:
    total, count = (
        cv2.blur(each.astype(np.float32), (2 * reach + 1,) * 2)
        for each in (np.nan_to_num(celsius), np.isfinite(celsius))
    )
    # The frame keeps a shifted island from meeting one on the far side.
    return np.pad(celsius - total / np.maximum(count, 1e-6), (0, reach), constant_values=np.nan)


def _warm_side(warmth: np.ndarray) -> np.ndarray:
    """The sum of the islands' outward normals, each by the warmth at its foot."""
    inside = cv2.blur(np.isfinite(warmth).astype(np.float32), (3, 3))
    return -np.array([np.nansum(cv2.Sobel(inside, -1, *way) * warmth) for way in ((0, 1), (1, 0))])


def _fringe(warmth: np.ndarray, way: np.ndarray, reach: int) -> int:
    """For how many pixels from that side the islands are warmer than their heart."""
    (near, rest), (far, other) = (_peeled(warmth, each, reach) for each in (way, -way))
    halfway = rest[reach // 2] & other[reach // 2]
    if not halfway.any():
        return 0
    heart = np.median(warmth[halfway])
    # Leaves that are warmer towards the sun are as much cooler away from it, and cancel here.
    return int(np.cumprod(np.minimum(near - heart, near + far - 2 * heart) > _WARMER).sum())


def _peeled(warmth: np.ndarray, way: np.ndarray, reach: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """The mean of each layer of pixels from one side, and what is left before each."""
    rest = [np.isfinite(warmth)]
    for n in range(1, reach + 1):
        rest.append(rest[-1] & np.roll(rest[0], np.rint(-n * way).astype(int), (0, 1)))
    layers = [outer & ~inner for outer, inner in pairwise(rest)]
    means = np.array([warmth[each].mean() if each.any() else np.nan for each in layers])
    # On a slant, two steps can round to the same pixel.
    return np.where(np.isnan(means), np.roll(means, 1), means), rest
