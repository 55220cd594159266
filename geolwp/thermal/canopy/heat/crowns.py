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
    WIDEST_STRESS,
    Clues,
    is_steadier,
    too_hot,
)
from geolwp.thermal.canopy.heat.crown_limits import limits_of_crowns
from geolwp.thermal.canopy.heat.islands import WARM_ISLANDS, survey_islands, views_of
from geolwp.thermal.canopy.heat.pixels import BARE, CROP, DOUBTFUL, classify
from geolwp.thermal.canopy.heat.planted import Planted
from geolwp.thermal.canopy.heat.strays import doubt_of_strays
from geolwp.thermal.canopy.heat.sunside import poleward_of
from geolwp.thermal.canopy.heat.survey import Cells
from geolwp.thermal.canopy.pattern.planting import Pattern

_SURE_CONTRAST = 6.0  # °C; too much for sun and shade on leaves
_IN_A_LATTICE = 2.5  # °C is enough where the islands stand in one
_CROWN = 3.0  # °C below the ground around it
_WIDEST = 7.0  # metres, of a crown or an alley, unless the lattice is wider
_THIN_RIM = 0.04  # of the soil, in pixels that are kept one from a crown's edge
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
    if reason := islands.doubt or (WARM_ISLANDS if is_sward else None):
        raise doubt(f"{reason} {_SETTLED_BY}", temperature, where)
    ground = _ground_of(cells, floor, ceiling, lattice, coolest, clues)
    poleward = poleward_of(temperature.grid)
    limits = limits_of_crowns(cells, floor, ceiling, ground, coolest, islands, views, poleward)
    if reason := doubt_of_strays(views, limits, floor, lattice, pixel):
        raise doubt(f"{reason} {_SETTLED_BY}", temperature, where)
    # The share of a blur of one pixel that falls beyond a crown, seen from beside its centre.
    beyond = np.exp(-((islands.radius - 0.7) ** 2) / 2) + _THIN_RIM * (limits.rim < 2)
    warming = np.median((ceiling - floor)[is_open]) * beyond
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
    clues: Clues,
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
    is_hot = is_crown & (cells.coolest > max(clues.hottest - 2, coolest + 8))
    is_sure &= ~_is_a_road(is_hot, cells, lattice)
    near_crown = cv2.dilate(is_sure.view(np.uint8), square(1)) > 0
    return np.select([near_crown, is_crown], [CROP, DOUBTFUL], BARE)


def _is_a_road(is_hot: np.ndarray, cells: Cells, lattice: Pattern) -> np.ndarray:
    """A pale road is cooler than the soil, and runs on where a thirsty tree would end."""
    _, patch, sizes, _ = cv2.connectedComponentsWithStats(is_hot.view(np.uint8))
    return is_hot & (np.hypot(*sizes[:, 2:4].T) * cells.size > 4 * lattice.spacing)[patch]


def _on_cells(values: np.ndarray, lattice: Pattern, cells: Cells) -> np.ndarray:
    rows, cols = (np.arange(n) * cells.side // lattice.side for n in cells.mean.shape)
    return values[np.ix_(rows, cols)]
