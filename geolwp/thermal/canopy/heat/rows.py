"""Finds the crop in a mosaic that shows rows."""

from dataclasses import replace

import cv2
import numpy as np

from geolwp.engine.layers import Layer
from geolwp.thermal.canopy.doubt import doubt
from geolwp.thermal.canopy.filters import inner_of, spread
from geolwp.thermal.canopy.finding import Finding
from geolwp.thermal.canopy.heat.bands import DOUBTS, Choice, choose_bands
from geolwp.thermal.canopy.heat.clues import MOST_UNJUDGED, Clues
from geolwp.thermal.canopy.heat.extent import (
    FAINT,
    Levels,
    closed_over,
    ground_of,
    levels_of,
    living_rows,
)
from geolwp.thermal.canopy.heat.gates import gates_of
from geolwp.thermal.canopy.heat.narrowness import Narrowness, measure_narrowness
from geolwp.thermal.canopy.heat.pixels import (
    DOUBTFUL,
    Limits,
    classify,
)
from geolwp.thermal.canopy.heat.planted import Planted
from geolwp.thermal.canopy.heat.profiles import Profiles
from geolwp.thermal.canopy.heat.shapes import SHOULDER
from geolwp.thermal.canopy.heat.sunside import MOST_SUNLIT, follow_to_the_sun
from geolwp.thermal.canopy.pattern.planting import Pattern

_MOST_UNEVEN_WARMING = 2.0  # °C; more would mislead even a relative index


def find_in_rows(
    temperature: Layer, pixel: float, pattern: Pattern, profiles: Profiles, clues: Clues
) -> Planted | None:
    """None if the rows are no crop's."""
    if not (rows := living_rows(profiles, pattern, clues.coolest_crop)).any():
        return None
    choice = choose_bands(profiles, pattern, rows, clues)
    if (choice.doubt > 0).sum() > MOST_UNJUDGED * rows.sum():
        reason = DOUBTS[int(np.bincount(choice.doubt[choice.doubt > 0]).argmax())]
        raise doubt(reason, temperature, pattern.layer_of(choice.doubt))
    sure = rows & (choice.doubt == 0)
    closed, levels = closed_over(profiles, levels_of(profiles, choice, sure), rows)
    if closed.sum() > 2 * rows.sum() and np.median(pattern.contrast[rows]) < 2 * FAINT:
        return None  # tramlines in a closed crop
    ground = ground_of(profiles, levels, rows, closed, clues.cells_of_points(pattern.side))
    ground[choice.doubt > 0] = DOUBTFUL
    narrowness = _narrowness(profiles, choice, levels, rows, pattern)
    least, warming, most = np.percentile(narrowness.warming, [10, 75, 90])
    if most - least > _MOST_UNEVEN_WARMING:
        raise doubt(
            f"The rows are only about {narrowness.width:.1f} pixels wide, so the soil warms them, "
            f"by {least:.1f} °C in some places and {most:.1f} °C in others. The map would show "
            "that as stress. Give --reference to unmix the pixels, or fly lower.",
            temperature,
        )
    choice = replace(choice, centre=spread(choice.centre, rows).astype(np.int64))
    sun = follow_to_the_sun(choice.shape, choice.centre, pattern, narrowness.blur)
    is_shade = inner_of(sure) & (sun.rise >= MOST_SUNLIT) & (choice.twin < 0)
    if is_shade.sum() > MOST_UNJUDGED * rows.sum() and not len(clues.points):
        raise doubt(DOUBTS[SHOULDER], temperature, pattern.layer_of(is_shade))
    limits = _limits(levels, ground, narrowness, pattern, sun.tilt)
    gates = gates_of(choice, levels, rows, pattern, narrowness, sun)
    classes = classify(temperature, pixel, limits, gates)
    leaves = float(np.median(levels.spread[rows]))
    found = Finding(classes, soil_warming=float(warming), leaf_spread=leaves, pattern=pattern)
    coolest, soil = float(np.percentile(levels.crop[rows], 10)), levels.crop + levels.above
    return Planted(found, pattern.side, rows, ground, coolest, levels.crop, soil)


def _narrowness(
    profiles: Profiles, choice: Choice, levels: Levels, rows: np.ndarray, pattern: Pattern
) -> Narrowness:
    cells = inner_of(rows)
    # Where the crop is the warm band, it is cooled as a cool band is warmed.
    facing = np.where(levels.below > levels.above, -1, 1)[..., None]
    steepness = cv2.blur(spread(profiles.steepness, rows), (3, 3))
    return measure_narrowness(
        (facing * choice.shape)[cells], steepness[cells], pattern.period, max(pattern.pixel_size)
    )


def _limits(
    levels: Levels, ground: np.ndarray, rows: Narrowness, pattern: Pattern, tilt: np.ndarray
) -> Limits:
    crop, above, spread_ = levels.crop, levels.above, levels.spread
    leeway = np.maximum(np.maximum(0.1 * above, 3 * spread_), 1)
    coldest = levels.coolest - np.maximum(4 * spread_, 3)
    beside_cooler = crop - np.maximum(0.5 * levels.below, 2.5 * spread_)
    return Limits(
        side=pattern.side,
        blur=rows.blur,
        rim=int(min(1.5 * rows.blur + 0.7, rows.width / 4, 12)),
        ground=ground,
        coldest=np.where(levels.below > FAINT, beside_cooler, coldest),
        warmest_pure=crop + leeway + tilt / 2,
        outline=crop + np.maximum(0.5 * above, leeway),
        warmest=crop + np.maximum(0.6 * above, np.maximum(3 * spread_, FAINT)),
        leeway=leeway,
    )
