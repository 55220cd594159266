"""Finds trees and bushes that stand apart, as cool islands in warmer ground."""

from dataclasses import dataclass

import cv2
import numpy as np

from geolwp.engine.layers import Layer, from_array
from geolwp.thermal.canopy.doubt import doubt
from geolwp.thermal.canopy.filters import opened, spread, square
from geolwp.thermal.canopy.finding import Finding
from geolwp.thermal.canopy.heat.clues import (
    LETHAL,
    MOST_UNJUDGED,
    WIDEST_STRESS,
    Clues,
    is_steadier,
    too_hot,
)
from geolwp.thermal.canopy.heat.islands import WARM_ISLANDS, Islands, View, survey_islands, views_of
from geolwp.thermal.canopy.heat.pixels import BARE, CROP, DOUBTFUL, Limits, classify, clearance
from geolwp.thermal.canopy.heat.planted import Planted
from geolwp.thermal.canopy.heat.shade import shade_of
from geolwp.thermal.canopy.heat.strays import is_cooled_by_strays
from geolwp.thermal.canopy.heat.survey import Cells
from geolwp.thermal.canopy.pattern.planting import Pattern

_SURE_CONTRAST = 6.0  # °C; too much for sun and shade on leaves
_IN_A_LATTICE = 2.5  # °C is enough where the islands stand in one
_CROWN = 3.0  # °C below the ground around it
_WIDEST = 7.0  # metres, of a crown or an alley, unless the lattice is wider
_SHADOW_REACH = 1.5  # metres
_STRAYS = "Between the trees lie patches that are cooler than they, as weeds are."
_SETTLED_BY = "Give --surface (heights) or --reference."


@dataclass(frozen=True)
class Envelopes:
    """For each cell of the survey."""

    floor: np.ndarray  # °C, passing under the alleys
    ceiling: np.ndarray  # and over the crowns
    is_open: np.ndarray  # whether the two differ as plants and soil do


def envelopes_of(cells: Cells, lattice: Pattern | None) -> Envelopes:
    """Both follow any change of stress or soil moisture that is wider than a crown."""
    known, reach = cells.has_data, cells.within(max(_WIDEST, lattice.spacing if lattice else 0) / 2)
    floor = opened(np.minimum(cells.mean, cells.coolest + 2), known, reach)
    # A hot road is no measure of the soil beside it.
    ceiling = opened(-opened(-cells.mean, known, reach), known, reach)
    least = np.full(known.shape, _SURE_CONTRAST)
    if lattice:
        least[_on_cells(lattice.seen, lattice, cells)] = _IN_A_LATTICE
    # A lone step or strip, as between two irrigation treatments, is not a pattern of soil.
    is_open = known & (opened(ceiling - floor, known, reach) >= least)
    return Envelopes(floor, ceiling, is_open)


def find_in_crowns(
    temperature: Layer,
    pixel: float,
    cells: Cells,
    around: Envelopes,
    lattice: Pattern | None,
    clues: Clues,
) -> Planted | None:
    """None if the mosaic is not of two surfaces, but merely mottled."""
    coolest = min(clues.coolest_crop, float(np.percentile(around.floor[around.is_open], 25)))
    if coolest > LETHAL:
        raise too_hot(coolest)
    is_open = around.is_open & (around.floor < min(coolest + WIDEST_STRESS - 2, LETHAL))
    if not is_open.any():
        return None
    floor, ceiling = (spread(each, is_open) for each in (around.floor, around.ceiling))
    views = views_of(temperature, pixel, cells.side, is_open)
    islands = survey_islands(views, floor, ceiling, clues)
    if not (lattice or islands.are_distinct):
        return None
    where = from_array(temperature.grid.coarsened(cells.side), is_open)
    is_sward = _is_sward(floor[is_open], ceiling[is_open], clues)
    if reason := islands.doubt or (is_sward and WARM_ISLANDS):
        raise doubt(f"{reason} {_SETTLED_BY}", temperature, where)
    ground = _ground_of(cells, floor, ceiling, lattice, coolest)
    limits = _limits(cells, floor, ceiling, ground, coolest, islands, views)
    if lattice and _is_weedy(views, limits, lattice, pixel):
        raise doubt(f"{_STRAYS} {_SETTLED_BY}", temperature, where)
    # The share of a blur of one pixel that falls beyond a crown, seen from beside its centre.
    warming = np.median((ceiling - floor)[is_open]) * np.exp(-((islands.radius - 0.7) ** 2) / 2)
    classes = classify(temperature, pixel, limits)
    found = Finding(
        classes, soil_warming=float(warming), leaf_spread=islands.leaf_spread, pattern=lattice
    )
    planted = _on_cells(lattice.seen, lattice, cells) if lattice else cells.has_data
    ground = np.where(cells.has_data, ground, BARE)
    return Planted(found, cells.side, planted, ground, coolest, floor, ceiling)


def _is_sward(floor: np.ndarray, ceiling: np.ndarray, clues: Clues) -> bool:
    """Whether the cool surface may be grass under trees: steadier, and not much cooler."""
    cool, warm = (np.ptp(np.percentile(each, [16, 84])) / 2 for each in (floor, ceiling))
    is_faint = np.median(ceiling - floor) < _SURE_CONTRAST
    return bool(is_faint and np.median(ceiling) < clues.hottest - 4 and is_steadier(cool, warm))


def _ground_of(
    cells: Cells,
    floor: np.ndarray,
    ceiling: np.ndarray,
    lattice: Pattern | None,
    coolest: float,
) -> np.ndarray:
    """Beyond a lattice, whatever is cool may be a tree of the orchard or not."""
    if lattice is None:
        return np.full(floor.shape, CROP)
    planted, inner = (
        _on_cells(
            cv2.morphologyEx(lattice.seen.view(np.uint8), each, square(1), borderValue=0) > 0,
            lattice,
            cells,
        )
        for each in (cv2.MORPH_DILATE, cv2.MORPH_ERODE)
    )
    # On the rim, a crown must stand out from the mottle of the headland.
    contrast, inner = ceiling - floor, inner if inner.any() else planted
    usual, soil = spread(contrast, inner), spread(ceiling, inner)
    least = np.where(inner, np.median(contrast[inner]) / 3, usual / 2)
    least = np.maximum(np.where(cells.coolest < coolest + 3, 0, least), contrast / 2)
    least = np.maximum(least, np.where(inner, _IN_A_LATTICE, _CROWN))
    is_crown = (cells.coolest < ceiling - least) & (cells.mean < ceiling - 0.6 * least)
    # Soil between a road and the mosaic's edge stands out too, but not from the orchard's soil.
    is_sure = is_crown & planted & (inner | (cells.coolest < soil - 0.4 * usual))
    near_crown = cv2.dilate(is_sure.view(np.uint8), square(1)) > 0
    return np.select([near_crown, is_crown], [CROP, DOUBTFUL], BARE)


def _limits(
    cells: Cells,
    floor: np.ndarray,
    ceiling: np.ndarray,
    ground: np.ndarray,
    coolest: float,
    islands: Islands,
    views: list[View],
) -> Limits:
    contrast, own = ceiling - floor, spread(cells.coolest, cells.has_data)
    # Each crown is judged by its own coolest part, so that a stressed one among healthy ones stays.
    nearby = cv2.erode(
        np.where(own < coolest - 8, LETHAL, own), square(cells.within(_SHADOW_REACH))
    )
    warmest = ceiling - np.maximum(0.3 * contrast, np.minimum(0.45 * contrast, 2.2))
    rim = int(np.clip((islands.radius + 1) / 2, 1, 3))
    shade = shade_of([_clear_of_ground(v, warmest, clearance(rim)) for v in views], islands.radius)
    leaves = np.concatenate(
        [
            (_clear_of_ground(v, warmest, clearance(rim, shade)) - v.of_cells(nearby)).ravel()
            for v in views
        ]
    )
    leeway = np.maximum(0.12 * contrast, 1.5) + 4 * islands.leaf_spread
    if np.isfinite(leaves).any():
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


def _is_weedy(views: list[View], limits: Limits, lattice: Pattern, pixel: float) -> bool:
    cooled = []
    for view in views:
        celsius = _clear_of_ground(view, limits.warmest, clearance(limits.rim, limits.shade))
        celsius[celsius > view.of_cells(limits.warmest_pure)] = np.nan
        cooled += list(is_cooled_by_strays(celsius, view.window, lattice, pixel))
    return sum(cooled) > max(MOST_UNJUDGED * len(cooled), 3)


def _clear_of_ground(view: View, warmest: np.ndarray, room: np.ndarray) -> np.ndarray:
    is_ground = ~(view.celsius <= view.of_cells(warmest))
    return np.where(cv2.dilate(is_ground.view(np.uint8), room), np.nan, view.celsius)


def _on_cells(values: np.ndarray, lattice: Pattern, cells: Cells) -> np.ndarray:
    rows, cols = (np.arange(n) * cells.side // lattice.side for n in cells.mean.shape)
    return values[np.ix_(rows, cols)]
