"""Settles at which places across its rows each cell has pure crop, and at which any."""

import numpy as np

from geolwp.compiled import compiled_in_place
from geolwp.thermal.canopy.finding import UNEVEN
from geolwp.thermal.canopy.heat.bands import Choice
from geolwp.thermal.canopy.heat.extent import (
    Levels,
)
from geolwp.thermal.canopy.heat.narrowness import Narrowness
from geolwp.thermal.canopy.heat.pixels import (
    PLACES,
    Gates,
)
from geolwp.thermal.canopy.heat.profiles import BINS
from geolwp.thermal.canopy.heat.sunside import SunSide
from geolwp.thermal.canopy.pattern.planting import Pattern


def gates_of(
    choice: Choice,
    levels: Levels,
    rows: np.ndarray,
    pattern: Pattern,
    width: Narrowness,
    sun: SunSide,
) -> Gates:
    # One share of the contrast serves the whole field, so that as much of each row is kept where
    # it is stressed as where it is not.
    contrast = np.percentile((levels.above + levels.below)[rows], 75)
    # Among uneven leaves a pixel that sees some soil does not stand out, so its place must do more.
    is_even = np.median(levels.spread[rows]) <= UNEVEN
    share = float(np.clip(0.8 / max(contrast, 0.1), 0.05, 0.25)) * (1 if is_even else 0.5)
    # One more place on each side costs little, unless it holds much of a far hotter soil.
    is_single = (choice.twin[rows] < 0).mean() > 0.5
    margin = int(is_even and is_single and width.width > (10 if contrast > 8 else 6) * width.blur)
    pure, plants, pure_twin, twin = (
        _gate(choice.shape, centre, *each) * (centre >= 0)
        for centre in (choice.centre, choice.twin)
        for each in ((share, margin), (0.5, 3))
    )
    pure, plants = sun.moved(pure) | pure_twin, plants | twin
    depth = np.maximum(0.25 * levels.above, np.maximum(2.5 * levels.spread, 2))
    return Gates(pattern, pure, plants, depth, np.maximum(0.3 * levels.above, 1.2))


def _gate(shape: np.ndarray, centre: np.ndarray, share: float, margin: int) -> np.ndarray:
    """The places on either side of the crop's centre that stay within a share of the way to the
    bands above and below it, and `margin` more."""
    gates = np.zeros(centre.shape, np.int64)
    _open_gates(shape, shape.min(axis=2), shape.max(axis=2), centre % BINS, share, margin, gates)
    return gates


@compiled_in_place
def _open_gates(
    shape: np.ndarray,
    lowest: np.ndarray,
    highest: np.ndarray,
    centre: np.ndarray,
    share: float,
    margin: int,
    gates: np.ndarray,
) -> None:
    ratio = PLACES // BINS
    for i in range(centre.shape[0]):
        for j in range(centre.shape[1]):
            profile = shape[i, j]
            crop = profile[centre[i, j]]
            top = crop + max(share * (highest[i, j] - crop), 0.35)
            bottom = crop - max(share * (crop - lowest[i, j]), 0.35)
            for direction in (-1, 1):
                beyond = 0
                for step in range(PLACES):
                    place = (ratio * centre[i, j] + direction * step) % PLACES
                    n, rest = place // ratio, place % ratio / ratio
                    value = profile[n] + rest * (profile[(n + 1) % BINS] - profile[n])
                    beyond += beyond > 0 or not bottom <= value <= top
                    if beyond > margin:
                        break
                    gates[i, j] |= 1 << place
