"""Finds the crop from temperature alone: in rows, in crowns, or as one closed surface."""

import math
from dataclasses import replace

import numpy as np

from geolwp.engine.layers import Layer
from geolwp.errors import EvidenceError
from geolwp.feedback import note, warn
from geolwp.thermal.canopy.finding import MOST_WARMING, Finding
from geolwp.thermal.canopy.heat.closed import find_in_closed
from geolwp.thermal.canopy.heat.clouds import require_sunshine
from geolwp.thermal.canopy.heat.clues import Clues
from geolwp.thermal.canopy.heat.crowns import envelopes_of, find_in_crowns
from geolwp.thermal.canopy.heat.extent import FAINT
from geolwp.thermal.canopy.heat.pixels import DOUBTFUL
from geolwp.thermal.canopy.heat.planted import Planted, joined, require_little_doubt
from geolwp.thermal.canopy.heat.profiles import Profiles, fold
from geolwp.thermal.canopy.heat.rows import find_in_rows
from geolwp.thermal.canopy.heat.survey import Cells, survey
from geolwp.thermal.canopy.pattern.finding import find_pattern, pixel_size_of
from geolwp.thermal.canopy.pattern.planting import Pattern

_COARSEST = 1.05  # metres; where no planting shows, such pixels are wider than most plants
_TREE_ROWS = 4.5  # metres; closer rows are of vines, hedges or field crops
_TREES_IN_A_ROW = 3.5  # metres


def find_by_heat(temperature: Layer, clues: Clues) -> Finding:
    """Stops, with a picture, where the mosaic cannot tell the crop from the ground."""
    pixel = math.sqrt(math.prod(pixel_size_of(temperature.grid)))
    if not (planted := _planting(temperature, pixel, clues)):
        cells = _survey(temperature, pixel)
        planted = _crowns(temperature, pixel, cells, None, clues)
    if planted:
        if not clues.clear_sky:
            require_sunshine(planted, temperature, pixel)
        planted = _with_another(planted, temperature, pixel, clues)
        require_little_doubt(planted, temperature, pixel)
        found = planted.found
    else:
        found = find_in_closed(temperature, pixel, cells, clues)
    if found.pattern:
        note(f"The crop stands in rows {found.pattern.spacing:.2f} m apart.")
    if found.whole_surface:
        warn(
            "No rows or crowns show, so the map is of the whole surface: a closed crop, or bare "
            "ground. --reference, --boundary or --crop-points would tell."
        )
    if found.soil_warming > MOST_WARMING:
        warn(
            "The plants are too narrow for these pixels, and read up to "
            f"{found.soil_warming:.1f} °C too warm throughout. That harms no relative index. "
            "--reference would unmix them."
        )
    return found


def _planting(temperature: Layer, pixel: float, clues: Clues) -> Planted | None:
    pattern = find_pattern(temperature)
    if pattern is None or np.percentile(pattern.contrast[pattern.seen], 60) < FAINT:
        return None
    if not pattern.crossing:
        profiles = fold(temperature, pattern)
        if not _are_trees(profiles, pattern):
            return find_in_rows(temperature, pixel, pattern, profiles, clues)
    return _crowns(temperature, pixel, survey(temperature, pixel), pattern, clues)


def _are_trees(profiles: Profiles, pattern: Pattern) -> bool:
    """Whether wide rows are strings of crowns. Their middle line runs through shade and soil too.

    A hedge has two surfaces only along its edges, and crowns over much of the row's width.
    """
    contrast = np.ptp(profiles.level[pattern.seen], axis=-1, keepdims=True)
    is_mixed = profiles.roughness[pattern.seen] > np.maximum(0.12 * contrast, 1.5)
    is_mixed |= profiles.holes[pattern.seen] > 0.15
    if pattern.spacing > _TREE_ROWS:
        return bool(is_mixed.mean() > 0.25)
    # The pattern may have caught the closer lines, which run across the rows from tree to tree.
    return bool(pattern.spacing > _TREES_IN_A_ROW and is_mixed[:, 0].mean() > 0.6)


def _with_another(planted: Planted, temperature: Layer, pixel: float, clues: Clues) -> Planted:
    """A block of another spacing shows only once the first is out of the way."""
    if (planted.ground == DOUBTFUL).sum() < 0.02 * planted.shows.sum():
        return planted
    rest = planted.rest_of(temperature)
    other = _planting(rest, pixel, replace(clues, coolest_crop=planted.coolest))
    return joined(planted, other) if other else planted


def _survey(temperature: Layer, pixel: float) -> Cells:
    if pixel > _COARSEST:
        raise EvidenceError(
            f"The mosaic has pixels of {pixel:.3g} m, too coarse to show its rows or crowns: the "
            "map would show cover, not stress. Give --reference to unmix them or a mask with "
            "--canopy, or accept soil in every pixel with --mixed-pixels."
        )
    return survey(temperature, pixel)


def _crowns(
    temperature: Layer, pixel: float, cells: Cells, lattice: Pattern | None, clues: Clues
) -> Planted | None:
    around = envelopes_of(cells, lattice)
    is_open = around.is_open
    if is_open.sum() <= 0.02 * cells.has_data.sum():
        return None
    is_closed = ~is_open & (cells.mean < np.median(around.floor[is_open]) + 4)
    if not lattice and is_open.sum() < is_closed.sum() / 3:
        return None
    return find_in_crowns(temperature, pixel, cells, around, lattice, clues)
