"""Finds the crop in a mosaic that shows rows."""

import cv2
import numpy as np

from geolwp.compiled import compiled_in_place
from geolwp.engine.layers import Layer
from geolwp.thermal.canopy.doubt import doubt
from geolwp.thermal.canopy.filters import inner_of, spread
from geolwp.thermal.canopy.finding import UNEVEN, Finding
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
from geolwp.thermal.canopy.heat.narrowness import Narrowness, measure_narrowness
from geolwp.thermal.canopy.heat.pixels import (
    DOUBTFUL,
    PLACES,
    Gates,
    Limits,
    classify,
)
from geolwp.thermal.canopy.heat.planted import Planted
from geolwp.thermal.canopy.heat.profiles import BINS, Profiles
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
    limits = _limits(levels, ground, narrowness, pattern)
    classes = classify(
        temperature, pixel, limits, _gates(choice, levels, rows, pattern, narrowness)
    )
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


def _limits(levels: Levels, ground: np.ndarray, rows: Narrowness, pattern: Pattern) -> Limits:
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
        warmest_pure=crop + leeway,
        outline=crop + np.maximum(0.5 * above, leeway),
        warmest=crop + np.maximum(0.6 * above, np.maximum(3 * spread_, FAINT)),
        leeway=leeway,
    )


def _gates(
    choice: Choice, levels: Levels, rows: np.ndarray, pattern: Pattern, width: Narrowness
) -> Gates:
    # One share of the contrast serves the whole field, so that as much of each row is kept where
    # it is stressed as where it is not.
    contrast = np.percentile((levels.above + levels.below)[rows], 75)
    # Among uneven leaves a pixel that sees some soil does not stand out, so its place must do more.
    is_even = np.median(levels.spread[rows]) <= UNEVEN
    share = float(np.clip(0.8 / max(contrast, 0.1), 0.05, 0.25)) * (1 if is_even else 0.5)
    # One more place on each side costs little, unless it holds much of a far hotter soil.
    margin = int(is_even and width.width > (10 if contrast > 8 else 6) * width.blur)
    centre = spread(choice.centre, rows).astype(np.int64)
    pure, plants = (_gate(choice.shape, centre, *each) for each in ((share, margin), (0.5, 3)))
    depth = np.maximum(0.25 * levels.above, np.maximum(2.5 * levels.spread, 2))
    return Gates(pattern, pure, plants, depth, np.maximum(0.3 * levels.above, 1.2))


def _gate(shape: np.ndarray, centre: np.ndarray, share: float, margin: int) -> np.ndarray:
    """The places on either side of the crop's centre that stay within a share of the way to the
    bands above and below it, and `margin` more."""
    gates = np.zeros(centre.shape, np.int64)
    _open_gates(shape, shape.min(axis=2), shape.max(axis=2), centre, share, margin, gates)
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
