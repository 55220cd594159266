"""Settles which pixels of a cool island are pure crown."""

import cv2
import numpy as np

from geolwp.thermal.canopy.filters import spread, square
from geolwp.thermal.canopy.heat.clues import LETHAL
from geolwp.thermal.canopy.heat.islands import Islands, View
from geolwp.thermal.canopy.heat.pixels import Limits, clearance
from geolwp.thermal.canopy.heat.shade import shade_of
from geolwp.thermal.canopy.heat.survey import Cells

_SHADOW_REACH = 1.5  # metres


def limits_of_crowns(
    cells: Cells,
    floor: np.ndarray,
    ceiling: np.ndarray,
    ground: np.ndarray,
    coolest: float,
    islands: Islands,
    views: list[View],
    poleward: np.ndarray,
) -> Limits:
    contrast, own = ceiling - floor, spread(cells.coolest, cells.has_data)
    # Each crown is judged by its own coolest part, so that a stressed one among healthy ones stays.
    nearby = cv2.erode(
        np.where(own < coolest - 8, LETHAL, own), square(cells.within(_SHADOW_REACH))
    )
    warmest = ceiling - np.maximum(0.3 * contrast, np.minimum(0.45 * contrast, 2.2))
    rim = int(np.clip((islands.radius + 1) / 2, 1, 3))
    cores = [_clear_of_ground(view, warmest, clearance(rim)) for view in views]
    shade = shade_of(cores, islands.radius, poleward[::-1])
    room = clearance(rim, shade)
    leaves = np.hstack(
        [(_clear_of_ground(v, warmest, room) - v.of_cells(nearby)).ravel() for v in views]
    )
    leeway = np.maximum(0.12 * contrast, 1.5) + 4 * islands.leaf_spread
    if np.isfinite(leaves).any():  # their warm side is mirrored from the cool, which soil spares
        low, middle = np.nanpercentile(leaves, [16, 50])
        leeway = np.maximum(leeway, middle + 3 * (middle - low))
    return Limits(
        side=cells.side,
        blur=1.0,
        rim=rim,
        shade=shade,
        ground=ground,
        coldest=np.full(own.shape, coolest - 8),
        warmest_pure=nearby + leeway,
        outline=(nearby + ceiling) / 2,
        warmest=warmest,
        leeway=-np.ones(own.shape),  # an even patch beside a crown is its shadow
    )


def pure_in(view: View, limits: Limits) -> np.ndarray:
    """The view's °C where these limits would keep them, and NaN elsewhere."""
    celsius = _clear_of_ground(view, limits.warmest, clearance(limits.rim, limits.shade))
    return np.where(celsius <= view.of_cells(limits.warmest_pure), celsius, np.nan)


def _clear_of_ground(view: View, warmest: np.ndarray, room: np.ndarray) -> np.ndarray:
    is_ground = ~(view.celsius <= view.of_cells(warmest))
    return np.where(cv2.dilate(is_ground.view(np.uint8), room), np.nan, view.celsius)
