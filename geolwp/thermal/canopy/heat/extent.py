"""Settles, cell by cell, how far the rows reach and how warm their crop and alleys are."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from geolwp.thermal.canopy.filters import inner_of, spread, square
from geolwp.thermal.canopy.heat.bands import Choice
from geolwp.thermal.canopy.heat.clues import LETHAL, WIDEST_STRESS
from geolwp.thermal.canopy.heat.pixels import BARE, CROP, DOUBTFUL, RIM
from geolwp.thermal.canopy.heat.profiles import BINS, Profiles
from geolwp.thermal.canopy.pattern.planting import Pattern

FAINT = 1.5  # °C; rows with less contrast are as good as a closed canopy
_PLAIN = 6.0  # and with more, no mottle of the ground passes for them
_CLOSING = 0.62  # cover at which rows begin to touch


@dataclass(frozen=True)
class Levels:
    """Of the rows in each cell, or else of the nearest rows, in °C."""

    crop: np.ndarray
    coolest: np.ndarray  # of the crop in this cell and those around it
    above: np.ndarray  # from the crop to the warmest band
    below: np.ndarray  # and to the coolest
    spread: np.ndarray  # of the leaves, as a standard deviation
    cover: np.ndarray  # roughly, the share of the ground that the rows take


def living_rows(profiles: Profiles, pattern: Pattern, known: float) -> np.ndarray:
    """Cells with rows that may be a crop. Tilled ground has rows too, but hot or faint ones.

    `known` is the temperature of the coolest crop that was found elsewhere.
    """
    floor = profiles.level.min(-1)
    # The pattern is seen through a wider window than the cell, which may lie beside the rows.
    rows = pattern.seen & (np.abs(_wave_of(profiles)) > 0.35 * pattern.contrast)
    # Rows of another spacing leave a wave here too, but one that many pixels do not follow.
    rows &= np.median(profiles.roughness, -1) < np.maximum(1.5 * pattern.contrast, 2.5)
    stretch, strays = pattern.stretch[rows], profiles.holes[rows].mean(-1)
    rows[rows] = (np.bincount(stretch, strays) < 0.13 * np.bincount(stretch))[stretch]
    clear = rows & (pattern.contrast >= FAINT)
    if not clear.any():
        return clear
    coolest = min(known, np.percentile(floor[clear], 10))
    if coolest > LETHAL:  # tilled ground, or lines of young trees with soil between them
        return np.zeros_like(rows)
    excess = np.minimum(WIDEST_STRESS, 7 + 2 * pattern.contrast) + 6 * (coolest < 22)
    rows &= floor < np.minimum(coolest + excess, LETHAL + 1)
    is_whole = _is_all_rows(profiles)
    for _ in range(2):  # a cell that lies mostly on the headland is warmer than those within
        is_rim = cv2.erode(rows.view(np.uint8), square(1)) == 0
        lowest = cv2.erode(np.where(rows, floor, np.float32(LETHAL)), square(1))
        rows &= ~(is_rim & (floor > lowest + 3.5)) | is_whole
    # A road's two edges pass for a few rows. A planting is three cells wide, or as cool as one.
    is_wide = cv2.erode(rows.view(np.uint8), square(1), borderValue=0) > 0
    if not is_wide.any():
        return rows
    is_alike = rows & (floor < np.percentile(floor[is_wide], 90) + 2) & (pattern.contrast > _PLAIN)
    return rows & np.isin(pattern.stretch, pattern.stretch[is_wide | is_alike])


def levels_of(profiles: Profiles, choice: Choice, rows: np.ndarray) -> Levels:
    def at_centre(values: np.ndarray) -> np.ndarray:
        return np.take_along_axis(values, choice.centre[..., None], -1)[..., 0]

    def steadied(values: np.ndarray, known: np.ndarray) -> np.ndarray:
        """A median drops cells that a gap fills, and keeps the edge of a dry block."""
        return cv2.medianBlur(spread(values, known), 3)

    crop, ceiling = at_centre(profiles.level), profiles.level.max(-1)
    # The rim's cells lie partly on the headland, and read too warm.
    inner = inner_of(rows)
    is_leaf = crop <= np.percentile(crop[inner], 10) + WIDEST_STRESS
    rows, inner = rows & is_leaf, inner & is_leaf
    rise = crop - steadied(crop, inner)
    known = inner | (rows & (rise > -3) & ((rise < 3) | _is_all_rows(profiles)))
    own, crop = np.where(rows, crop, np.inf), steadied(crop, known)
    return Levels(
        crop=crop,
        coolest=cv2.erode(np.minimum(own, crop), square(1)),
        above=np.maximum(steadied(ceiling, known) - crop, 0),
        below=steadied(at_centre(choice.shape) - choice.shape.min(-1), known),
        spread=cv2.medianBlur(steadied(at_centre(profiles.roughness).clip(0, 2), inner), 5),
        cover=(choice.shape.max(-1) - choice.shape.mean(-1))
        / (np.ptp(choice.shape, axis=-1) + 1e-3),
    )


def closed_over(profiles: Profiles, levels: Levels, rows: np.ndarray) -> tuple[np.ndarray, Levels]:
    """The cells where the rows have grown together, and the levels with theirs in them.

    From rows that nearly touch or barely show, the crop goes on as far as an even surface does,
    with no step in its temperature. So it is followed into a part that dries.
    """
    level, roughness = (np.median(each, -1) for each in (profiles.level, profiles.roughness))
    coolest = np.percentile(levels.crop[rows], 10)
    is_faint = cv2.dilate(levels.above + levels.below, square(2)) < 2 * FAINT
    seeds = rows & (
        (cv2.erode(levels.cover, square(1)) > _CLOSING) | (is_faint & (levels.crop < coolest + 3))
    )
    is_even = ~rows & (roughness < 1.5 * levels.spread + 0.2) & (level < coolest + WIDEST_STRESS)
    crop, closed = levels.crop.copy(), np.zeros(rows.shape, bool)
    while True:
        warmest, coldest = (
            sign * cv2.dilate(np.where(seeds | closed, sign * crop, -np.inf), square(1))
            for sign in (1, -1)
        )
        new = is_even & ~closed & (level < warmest + FAINT) & (level > coldest - FAINT)
        if not new.any():
            break
        crop[new], closed = level[new], closed | new
    # One cell that is half headland must not lead the crop out over all of it.
    count, patch = cv2.connectedComponents(closed.view(np.uint8))
    meets = closed & (cv2.dilate(rows.view(np.uint8), square(1)) > 0)
    is_level = np.abs(level - levels.crop) < FAINT
    votes = np.bincount(patch[meets], is_level[meets] - 0.5, count)
    closed &= np.isin(patch, np.flatnonzero(votes > 0))
    known = rows | closed
    above = np.where(closed, np.maximum(levels.above, 2 * FAINT), levels.above)
    crop, above = spread(crop, known), spread(above, known)
    lowest = np.minimum(levels.coolest, cv2.erode(crop, square(1)))
    return closed, replace(levels, crop=crop, coolest=lowest, above=above)


def ground_of(
    profiles: Profiles,
    levels: Levels,
    rows: np.ndarray,
    closed: np.ndarray,
    points: tuple[np.ndarray, np.ndarray],
) -> np.ndarray:
    """What each cell holds. Cool ground without rows is crop if they surround it."""
    rows = rows | closed
    has_data = np.isfinite(profiles.level[..., 0])
    level, roughness = (np.median(each, -1) for each in (profiles.level, profiles.roughness))
    ceiling = levels.crop + np.maximum(0.5 * levels.above, 1)
    is_cool = (level - roughness * (roughness > 2.5) < ceiling) & (level > levels.crop - 7)
    is_near = cv2.dilate(rows.view(np.uint8), square(1)) > 0
    # Where the headland is far hotter than the crop, the rows' ends show pixel by pixel.
    is_mild = ~is_near & (level - 3 * roughness < levels.crop + np.maximum(0.6 * levels.above, 3))
    is_hot = ~rows & (level > levels.crop + 10)
    by_mild, by_hot = (cv2.dilate(each.view(np.uint8), square(2)) > 0 for each in (is_mild, is_hot))
    is_plain = is_near & ~by_mild & (by_hot | (levels.above > _PLAIN))
    goes_on = rows | (levels.above > _PLAIN) | (_wave_of(profiles) > 0.25 * levels.above)
    goes_on |= is_cool & (levels.above > 2.5 * FAINT)
    ground = np.select(
        [is_plain, is_near & goes_on, is_cool & ~is_near], [CROP, RIM, DOUBTFUL], BARE
    )

    beside = cv2.dilate(rows.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    ground[is_cool & (beside == 0) & (_wave_of(profiles) < 0.5 * levels.above)] = DOUBTFUL
    count, patch = cv2.connectedComponents((is_cool & ~rows).view(np.uint8), connectivity=4)

    def share(of: np.ndarray, among: np.ndarray) -> np.ndarray:
        part, whole = (np.bincount(patch[each], minlength=count) for each in (of & among, among))
        return part / np.maximum(whole, 1)

    by_bare = cv2.dilate((has_data & ~rows & ~is_cool).view(np.uint8), square(1)) > 0
    is_crop = (share(within_hull(rows), has_data) > 0.8) & (share(by_bare, has_data) < 0.5)
    is_crop &= share(level < levels.crop - 2.5, has_data) < 0.5  # or it is weeds or water
    is_crop[patch[points]], is_crop[0] = True, False
    ground[is_crop[patch]] = CROP
    is_inner = cv2.erode((rows | is_crop[patch] | ~has_data).view(np.uint8), square(1)) > 0
    ground[rows & (is_inner | closed | (levels.below > FAINT))] = CROP
    return np.where(has_data, ground, BARE)


def _wave_of(profiles: Profiles) -> np.ndarray:
    """How much cooler each cell is on its rows than between them, by the first harmonic."""
    return profiles.level @ (-4 / BINS * np.cos(2 * np.pi * np.arange(BINS) / BINS))


def _is_all_rows(profiles: Profiles) -> np.ndarray:
    """Cells whose wave stands well above their mottle, so that no headland lies in them."""
    roughness = np.median(profiles.roughness, -1)
    is_even = (roughness < 2) & ~(np.abs(profiles.alternation) > 1.2)
    is_whole = is_even & (_wave_of(profiles) > np.maximum(1.5 * roughness, 1.2))
    # One such cell on its own is chance.
    around = cv2.boxFilter(
        is_whole.view(np.uint8), -1, (3, 3), None, (-1, -1), False, cv2.BORDER_CONSTANT
    )
    return is_whole & (around >= 4)


def within_hull(cells: np.ndarray) -> np.ndarray:
    hull = cv2.convexHull(np.argwhere(cells)[:, ::-1].astype(np.int32))
    return cv2.fillConvexPoly(np.zeros(cells.shape, np.uint8), hull, 1) > 0
