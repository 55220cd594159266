"""Which band of the green is the crop's row, or that the mosaics cannot tell."""

import math
from dataclasses import dataclass

import numpy as np

from geolwp.thermal.canopy.pattern.planting import Pattern
from geolwp.thermal.canopy.reference.greens.profiles import PLACES, Profiles

WIDE_ROWS = 1.6  # metres; closer rows have no sown alleys
_DIFFERENT = 1.5  # °C between two greens, past which it matters which is mapped
_WIDEST_BED, _TWINS = 2.2, 0.8  # metres, and °C between the rows on it
_CORE = 0.1  # turns to each side of a row that is known only by the user's points
_RESOLVED = 5  # pixels from row to row
_TURNS = np.arange(PLACES) / PLACES


@dataclass(frozen=True)
class Row:
    """In turns of the pattern."""

    middle: float
    reach: float  # to each side, or around each tree of a lattice
    is_beside_grass: bool = False  # so the alleys are not crop, however like it they are
    # 2 where the pattern's lines are crop and grass in turn, and ½ where each holds two rows.
    every: float = 1

    def holds(self, turns: float) -> bool:
        away = abs((turns - self.middle + self.every / 2) % self.every - self.every / 2)
        return away <= max(self.reach, 0.2 * min(self.every, 1))

    def places(self, nearest: float, furthest: float) -> np.ndarray:
        """The places of a profile that lie this far from the middle."""
        away = np.abs((_TURNS - self.middle + 0.5) % 1 - 0.5)
        return np.flatnonzero((away >= nearest) & (away <= furthest))


def find_row(
    pattern: Pattern, profiles: Profiles, cells: np.ndarray, marked: np.ndarray
) -> Row | None:
    """For the `cells` of one block. `marked` has the positions of the user's points on the crop.

    The crop is the band that is green all over the field, with weeds in patches beside it. None
    if there are two such bands, or no bare alley: neither being cooler nor greener marks a crop.
    """
    green = _across_rows(profiles, cells)
    alternates = _alternates(profiles, cells)
    if not (alternates or has_two_greens(pattern, profiles, cells)):
        weeds = np.median(green[green <= green.min() + np.ptp(green) / 3])
        row = np.clip((green - weeds) / max(green.max() - weeds, 1e-6), 0, 1)
        middle = _middle_of(row)
        if pattern.plant_spacing is None:
            return Row(middle, float(row.mean() / 2))
        cover = row.mean() * (green.max() - weeds) / max(1 - weeds, 0.1)
        reach = math.sqrt(cover * pattern.plant_spacing / pattern.spacing / math.pi)
        return Row(middle, 1.1 * reach)  # crowns differ in size
    if not marked.size:
        return None
    warmth, weight = _warmth_across(profiles, cells)
    every = 2 if alternates else 0.5 if _joins_two_rows(pattern, green, warmth, weight) else 1
    mean = np.exp(2j * np.pi * marked / every).mean()
    if abs(mean) < 0.6:  # the points are on no one band
        return None
    middle = float(np.angle(mean)) / (2 * np.pi) * every
    if every < 1:
        is_pair = np.interp([middle, middle + every], _TURNS, green, period=1).min() > 0.4
        return Row(middle, _CORE * every, True, every) if is_pair else None
    return _around_points(green, warmth, weight, middle, every)


def _across_rows(profiles: Profiles, cells: np.ndarray) -> np.ndarray:
    """The green share at each place."""
    pixels = profiles.pixels[cells][:, :PLACES].sum(0)
    green = profiles.green[cells][:, :PLACES].sum(0) / np.maximum(pixels, 1)
    # Rows that run along the grid, a whole number of pixels apart, skip some places.
    seen = pixels >= 0.05 * pixels.mean()
    return np.interp(_TURNS, _TURNS[seen], green[seen], period=1)


def _warmth_across(profiles: Profiles, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """°C of the green at each place, above that of its cell, and the pixels that say so."""
    pure, heat = (each[cells][:, :PLACES] for each in (profiles.pure, profiles.heat))
    usual = heat.sum(1, keepdims=True) / np.maximum(pure.sum(1, keepdims=True), 1)
    weight = pure.sum(0) + 1e-6
    return (heat - pure * usual).sum(0) / weight, weight


def has_two_greens(pattern: Pattern, profiles: Profiles, cells: np.ndarray) -> bool:
    """Whether a second band of green is sown between the rows, in the `cells` of one block."""
    # Cells that reach past the field's edge would make any band look patchy.
    fullest = profiles.greenness(_three_at(int(_across_rows(profiles, cells).argmax())))
    cells = cells & (fullest >= 0.8 * np.median(fullest[cells]))
    green = _across_rows(profiles, cells)
    warmth, weight = _warmth_across(profiles, cells)

    def spread(places: np.ndarray) -> float:
        return 2 * math.sqrt(np.cov(warmth[places], aweights=weight[places], ddof=0))

    def is_sown(place: int) -> bool:
        """Weeds come in patches. Grass and trees are about as green in every cell."""
        shares = profiles.greenness(_three_at(place))[cells]
        return bool(np.subtract(*np.percentile(shares, [75, 25])) < 0.5 * np.median(shares))

    if _joins_two_rows(pattern, green, warmth, weight):
        return True
    # In close rows that few pixels resolve, the green is warmer wherever soil shows through it.
    is_blurred = pattern.spacing < WIDE_ROWS and pattern.period < _RESOLVED
    if is_blurred and green.min() < 0.8 * green.max():
        return False
    differ = spread(green >= 0) > _DIFFERENT
    place, rise = _second_band(green)
    is_parted = rise > green[place] / 2 or (differ and green[place] > 0.35)
    if rise > 0.3 or (rise > 0.1 and is_parted and is_sown(place)):
        crests = _three_at(place), _three_at(int(green.argmax()))
        steps = np.subtract(*map(profiles.warmth, crests))[cells]
        # Twin rows on a bed, and rows between tramlines, are as warm as each other in every cell.
        alike, unlike = np.mean(np.abs(steps) <= _TWINS), np.mean(np.abs(steps) > _TWINS)
        are_twins = pattern.spacing < _WIDEST_BED and alike > max(0.3, 3 * unlike)
        return differ or (pattern.spacing > WIDE_ROWS and not are_twins)
    if differ and green.min() > 0.4 and is_sown(int(green.argmin())):
        return True
    # Small trees make no crest beside an unbroken strip, but are there in every cell.
    middle = round(_middle_of(green**3) * PLACES) % PLACES
    opposite = (middle + PLACES // 2) % PLACES
    is_other = abs(warmth[middle] - warmth[opposite]) > _DIFFERENT
    if is_other and green[middle] > 0.93 and green[opposite] > 0.25 and is_sown(opposite):
        return True
    solid = green > 0.88 * green.max()
    return bool(solid.mean() > 0.55 and spread(solid) > _DIFFERENT)


def _joins_two_rows(
    pattern: Pattern, green: np.ndarray, warmth: np.ndarray, weight: np.ndarray
) -> bool:
    """Whether a broad band is two rows and the grass between them, as in every other alley.

    Its two flanks are then alike, and differ from its middle by more than soil or sun can do.
    """
    if pattern.spacing < 2 * WIDE_ROWS or pattern.plant_spacing or (green > 0.4).mean() < 0.55:
        return False
    band = np.minimum(green, 0.6 * green.max())
    places = round(_middle_of(band) * PLACES) + np.array([-PLACES // 4, 0, PLACES // 4])
    before, middle, after = (
        np.average(warmth[each], weights=weight[each]) for each in map(_three_at, places)
    )
    is_seen = weight[places % PLACES].min() > 0.2 * weight.max()
    step = abs(middle - (before + after) / 2)
    return bool(is_seen and step > max(_DIFFERENT, abs(before - after)))


def _middle_of(band: np.ndarray) -> float:
    return float(np.angle(band @ np.exp(2j * np.pi * _TURNS))) / (2 * np.pi)


def _three_at(place: int) -> np.ndarray:
    return np.arange(place - 1, place + 2) % PLACES


def _second_band(green: np.ndarray) -> tuple[int, float]:
    """The place of another crest, and how far it rises above the dips beside the highest."""
    # Rows that run along the grid have jagged crests.
    green = (np.roll(green, 1) + 2 * green + np.roll(green, -1)) / 4
    around = np.roll(green, -green.argmax())[1:]
    dips = np.minimum.accumulate(around), np.minimum.accumulate(around[::-1])[::-1]
    rise = around - np.maximum(*dips)
    rise[:3] = rise[-3:] = 0
    return int(green.argmax() + 1 + rise.argmax()) % PLACES, float(rise.max())


def _alternates(profiles: Profiles, cells: np.ndarray) -> bool:
    """Whether every other line is warmer or far thinner, as where vines and grass take turns."""
    even, even_heat, odd, odd_heat = profiles.alternating[cells].T
    fewer, more = sorted((even.sum(), odd.sum()))
    if cells.sum() >= 16 and more > 3 * cells.sum() and fewer < 0.2 * more:
        return True
    both = np.minimum(even, odd) >= 3
    steps = even_heat[both] / even[both] - odd_heat[both] / odd[both]
    return bool(both.sum() >= 8 and abs(np.median(steps)) > _DIFFERENT)


def _around_points(
    green: np.ndarray, warmth: np.ndarray, weight: np.ndarray, middle: float, every: float
) -> Row | None:
    """The band that holds the points, as far as bare ground or another warmth bounds it.

    The points need not be on its middle. None if they are on the very edge between two greens.
    """
    steps = np.arange(49) / 64
    turns = middle + np.outer([-1, 1], steps)

    def band(is_beyond: np.ndarray, widest: float) -> Row | None:
        before, after = steps[is_beyond.argmax(axis=1)]
        if not is_beyond.any(axis=1).all() or before + after > widest:
            return None
        return Row(middle + (after - before) / 2, (before + after) / 2, True, every)

    greens = np.interp(turns, _TURNS, green, period=1)
    # One that is wider takes in the grass on one side.
    if row := band(greens < 0.7 * np.maximum.accumulate(greens, axis=1), 0.6):
        return row
    seen = weight > 0.2 * weight.mean()
    coolest, warmest = np.percentile(warmth[seen], [15, 85])
    if every == 1 and warmest - coolest > _DIFFERENT:
        side = np.interp(turns, _TURNS[seen], warmth[seen], period=1) - (coolest + warmest) / 2
        if abs(side[0, 0]) < (warmest - coolest) / 10:
            return None
        row = band(side * side[0, 0] < 0, 0.75)
    return row or Row(middle, _CORE, True, every)
