"""Tells a camera's bands from a field's.

A camera's error moves soil and crop alike, and runs on across roads and margins. Bare ground is the
better witness: water from furrows and sprinklers cools soil and crop alike too. So without bare
ground, bands must also lie as no treatment does.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from geolwp.thermal.destriping.bands import Bands
from geolwp.thermal.destriping.edges import SURE, continued, filled_in, free_form, sharpness
from geolwp.thermal.destriping.ground import LARGEST_STEP, WIDEST_ROWS
from geolwp.thermal.destriping.profiles import Lines, Profile
from geolwp.thermal.destriping.refining import on_flight_lines
from geolwp.thermal.destriping.surfaces import Surfaces, unevenness, wanders
from geolwp.thermal.destriping.weighting import measured

Cause: TypeAlias = Literal["camera", "field", "doubtful"]

LEAST_SD = 0.25  # °C, of bands that matter
CLEAR_SD = 0.48  # of those that the field's own variation could mimic
SWELL_SD = 0.42  # of a soft wave along the rows, of which a fit finds only a part
_UNEVEN = 0.7  # °C SD that is left of bands that change along their lines
_ALIKE = 0.11  # change in the SD of nearby pixels, for each degree of a band
_DRY = 0.06  # the same; an error in radiance moves hot soil less than leaves by nearly as much
_STRIP = 0.3  # the same, of a strip that moves only the leaves or only the soil
_WEAK = 0.7  # °C SD
_SEAMS = (1.8, 4.0)  # °C; any other lone step is likelier the edge of a block
_OWN_STEP = 1.0  # °C, of a field's edge under a seam
_SOFTEST_SEAM, _BLENDED = 3.0, 2.0  # metres of softness: the most of a few seams, and of a lone one
_REPEATS = 4  # even edges, or one more of uneven ones, that are too many for slanted blocks
_ALONG, _SQUARE = math.radians(1), math.radians(3)  # how closely treatments follow or cross rows
_RIM = 0.06  # of a line
_VIGOUR = (0.1, 0.3)  # of a band that leaves and soil do not show: enough to doubt, and to be sure
_BARE_GROUND = "they run on across bare ground"


@dataclass(frozen=True)
class Verdict:
    bands: Bands
    cause: Cause
    reason: str
    size: float  # °C SD over the crop
    is_uneven: bool  # whether the bands change along their lines, so that no profile removes them


class _Share(NamedTuple):
    """How much of the bands some ground shows."""

    size: float
    error: float  # standard error


def judge(lines: Lines, surfaces: Surfaces, found: Bands) -> Verdict | None:
    """None if the edges make no bands that matter."""
    whole, crop = lines.temperatures(surfaces.whole), lines.temperatures(surfaces.crop)
    is_uneven = unevenness(lines, found, surfaces.crop > 0) > _UNEVEN
    if not (is_uneven or len(found)):
        return None
    if is_uneven:
        found = free_form(lines.temperatures(surfaces.crop > 0))
    soil = _contrast(lines, surfaces, found)
    bands = found if is_uneven or found.is_regular else _without_features(found, whole, crop, soil)
    inside = bands.places[crop.surrounds(bands)]
    if not len(inside) or (
        len(inside) < 3 and bands.softness > _SOFTEST_SEAM and not bands.is_regular
    ):
        return None  # smooth drift, or a smooth field
    if not is_uneven and len(inside) > 3 and np.median(np.diff(inside)) < _widest_rows(lines, soil):
        return None
    size = crop.size_of(bands)
    is_soft = bands.is_soft and (lines.follow_rows or bands.softness > 2 * lines.blur)
    if size < (CLEAR_SD if is_uneven or is_soft else LEAST_SD):
        return None
    cause, reason = _cause(bands, crop, _margin(surfaces, crop), soil, is_uneven)
    if cause != "field" and reason != _BARE_GROUND and soil is not None and not is_uneven:
        unshown, error = _due_to_cover(lines, surfaces, bands)
        if unshown > max(_VIGOUR[1], 3.5 * error):
            cause, reason = "field", "they are bands of larger and smaller plants"
        elif cause == "camera" and unshown > max(_VIGOUR[0], 2.5 * error):
            cause, reason = "doubtful", "they may be bands of larger and smaller plants"
    if cause == "camera" and is_uneven:
        cause, reason = "doubtful", "they change along their length"
    is_faint = size < CLEAR_SD or (len(inside) < 4 and bands.softness > _SOFTEST_SEAM)
    if not reason or (cause == "doubtful" and is_faint and not _are_slanted_cuts(crop, bands)):
        return None
    if not (bands.is_regular or is_uneven or bands.is_soft):
        bands = on_flight_lines(crop, bands)
    if not (bands.is_regular or is_uneven):
        is_blended = bands.softness > 2 * lines.blur and len(bands) > 2 and not lines.follow_rows
        bands = filled_in(crop, bands, size) if is_blended else continued(whole, crop, bands)
    if cause == "camera" and bands.is_soft and wanders(lines, bands, surfaces.crop):
        cause, reason = "doubtful", "they wander, as bands of soil do"
    if cause == "camera" and _roughens(lines, surfaces, bands):
        cause, reason = "doubtful", "taking them out would leave the crop far less even"
    return Verdict(bands, cause, reason, size, is_uneven)


def judge_swell(lines: Lines, surfaces: Surfaces, wave: Bands) -> Verdict | None:
    """Such a wave is too unsure to be removed, but is held in doubt if it is like the camera's."""
    crop = lines.temperatures(surfaces.crop)
    size, seen = crop.size_of(wave), _share(crop, lines.slopes_of(wave))
    if size < SWELL_SD or seen.size < 2 * seen.error or crop.surrounds(wave).sum() < 3:
        return None
    soil = _contrast(lines, surfaces, wave)
    contrast = _share(soil, wave.steps @ _as_texture(lines, wave))
    if not _may_be_alike(contrast) or abs(contrast.size) > _ALIKE:
        return None
    if _cause(wave, crop, _margin(surfaces, crop), soil, False)[0] == "field":
        return None
    reason = "they move soil and crop alike, but cannot be parted from the rows' own differences"
    return Verdict(wave, "doubtful", reason, size, False)


def _widest_rows(lines: Lines, soil: Profile | None) -> float:
    """Narrower bands are rows of trees: of a closed crop, or those whose overtone was found."""
    return WIDEST_ROWS / 2 if soil is None else 1.5 * lines.ground.rows.spacing * lines.follow_rows


def _cause(
    bands: Bands, crop: Profile, margin: Profile, soil: Profile | None, is_uneven: bool
) -> tuple[Cause, str]:
    """With no reason for the edge of a block, which is nothing to remark on."""
    lines, slopes, sizes = crop.lines, crop.lines.slopes_of(bands), np.abs(bands.steps)
    is_lone = np.count_nonzero(sizes > sizes.max() / 3) == 1
    # A sharp edge at the crop's side may be that of a road which runs the same way.
    inside = bands.only(crop.surrounds(bands))
    inner = bands if bands.is_soft else inside
    runs_on, margin_error = _share(margin, lines.slopes_of(inner))
    contrast = _share(soil, bands.steps @ _as_texture(lines, bands))
    # One step is likelier a dry block's, whose leaves warm most, so less is asked of that.
    least, sure = (_DRY, 2) if is_lone and contrast.size < 0 else (_ALIKE, 2.5)
    soil_differs = abs(contrast.size) > max(least, sure * contrast.error)
    may_be_alike = _may_be_alike(contrast)
    is_alike = may_be_alike and not soil_differs
    if runs_on > 0.5 and runs_on > (2.5 if is_alike else 3) * margin_error:
        if soil_differs:
            return "doubtful", "they cross bare ground, yet move soil and crop differently"
        if len(bands) < 3 and bands.is_soft:
            return "doubtful", "they cross bare ground, but so does the shadow of a cloud"
        if not is_uneven and _has_an_edge_of_its_own(inside, crop, margin):
            return "doubtful", "they cross bare ground, but one of their edges is the field's too"
        return "camera", _BARE_GROUND
    # Uneven bands may be weak just where they meet a road, or at an end.
    stops = runs_on < 0.45 and runs_on + 3 * margin_error < (0.45 if is_uneven else 0.8)
    # One narrow road may have a step of its own just there, so it does not outweigh the soil.
    stops &= not (len(bands) == 1 and is_alike and margin_error > 0.15)
    ends = (_share(crop.between(*shares), slopes) for shares in ((0, 0.12), (0.88, 1)))
    is_short = not is_uneven and any(size < 0.3 and size + 3 * error < 0.7 for size, error in ends)
    step = sizes.max()
    if len(bands) == 2 and bands.is_soft and step < _SEAMS[0]:
        return "field", ""
    if len(bands) == 1 or (is_lone and step > _SEAMS[1]):
        # Blending softens a seam, which only soil then tells from the edge of a block.
        softest = _BLENDED if is_alike and contrast.error < _ALIKE else 2 * lines.blur
        least = _SEAMS[0] if bands.is_soft or soil is None else 1.0
        if not (bands.softness <= softest and step > least and (may_be_alike or step < _SEAMS[1])):
            return "field", ""
    if stops or (not is_uneven and _spares_both_rims(lines, inner)):
        return "field", "they stop at roads and margins"
    if soil_differs:
        return "field", "they move soil and crop differently"
    if is_short and is_alike:  # as when the camera jumps in the middle of a line
        return "doubtful", "they move soil and crop alike, but end inside the mosaic"
    if is_short:
        return "field", "they end inside the mosaic"
    if not may_be_alike or abs(contrast.size) > _ALIKE:
        # Patchy soil makes weak bands by chance, and hides how it moves. The likelier cause wins.
        if abs(contrast.size) > max(_STRIP, 1.3 * contrast.error) and crop.size_of(bands) < _WEAK:
            return "field", "they are weak, and seem to move soil and crop differently"
        return "doubtful", "no soil, road or margin settles whose they are"
    if len(inside) < _REPEATS + (not (bands.is_regular or bands.tilt)):
        return "doubtful", "they move soil and crop alike, but may be the edges of blocks"
    if not _is_slanted(lines, bands):
        return "doubtful", "they move soil and crop alike, but lie as strips of irrigation may"
    return "camera", "they move soil and crop alike, and repeat at a slant to the rows"


def _may_be_alike(contrast: _Share) -> bool:
    """Strictest below zero, since the usual strip warms leaves more than soil."""
    return contrast.size - contrast.error > -0.2 and contrast.size + contrast.error < 0.3


def _is_slanted(lines: Lines, bands: Bands) -> bool:
    """Whether the lines run neither along the rows nor square across them."""
    rows = lines.ground.rows
    if not rows.are_straight:  # a pivot's rows run every way, and a lattice's several
        return False
    turn = abs(math.remainder(lines.angle - rows.angle, math.pi))
    least = max(1, 0.75 * bands.softness / rows.spacing)  # a soft edge's angle is less sure
    return lines.rows_crossed > least and _ALONG < turn < math.pi / 2 - _SQUARE


def _are_slanted_cuts(crop: Profile, bands: Bands) -> bool:
    """Such edges are not the field's chance variation, however faint they are."""
    if bands.is_soft or not _is_slanted(crop.lines, bands):
        return False
    fine, error = sharpness(crop, bands)
    return bool((fine > np.maximum(0.7, SURE * error)).any())


def _has_an_edge_of_its_own(bands: Bands, crop: Profile, margin: Profile) -> bool:
    """Whether a step stands out in the crop alone, as where a block ends under a seam."""
    own, bare = (measured(each, crop.lines.edges_of(bands)) for each in (crop, margin))
    sizes = np.abs(own.sizes)
    stands_out = sizes > np.median(sizes) * (len(bands) > 2) + _OWN_STEP
    excess = sizes - bare.sizes * np.sign(own.sizes)
    return bool((stands_out & (excess > np.maximum(_OWN_STEP, 3 * bare.errors))).any())


def _spares_both_rims(lines: Lines, bands: Bands) -> bool:
    """Whether the bands fail at both ends of their lines, as in a margin too cool to seem bare."""
    if bands.softness > 2 * lines.blur:
        return False
    ground, slopes = lines.ground, lines.slopes_of(bands)
    profile, rims = lines.temperatures(ground.has_neighbours), ((0, _RIM), (1 - _RIM, 1))
    shares = (_share(profile.between(*each), slopes) for each in rims)
    if not all(size < 0.45 and size + 3 * error < 0.8 for size, error in shares):
        return False
    # So short a stretch of rows can hide a step by chance. A margin has none.
    texture = lines.profile(ground.texture, ground.has_neighbours)
    *ends, whole = (texture.between(*each).slope @ np.abs(slopes) for each in (*rims, (0, 1)))
    return not ground.rows.spacing or max(ends) < 0.8 * whole


def _roughens(lines: Lines, surfaces: Surfaces, bands: Bands) -> bool:
    """As when only a few jumps of a creeping offset were found, which add up to a false slope."""
    is_crop = surfaces.crop > 0
    level = lines.ground.level[is_crop]
    return bool((level - lines.offsets_of(bands)[is_crop]).var() > level.var() + 1)


def _margin(surfaces: Surfaces, crop: Profile) -> Profile:
    """Of the bare ground on the lines that cross the crop."""
    return crop.lines.temperatures(surfaces.bare * (crop.trust > 0.3)[crop.lines.bin])


def _without_features(bands: Bands, whole: Profile, crop: Profile, soil: Profile | None) -> Bands:
    """Without the edges of tracks, blocks, yards and margins that happen to run the same way."""
    lines, sizes = whole.lines, np.abs(bands.steps)
    kept, edges = crop.surrounds(bands) & (sizes < LARGEST_STEP), lines.edges_of(bands)
    # The two sides of a track cancel.
    is_close = np.abs(bands.places - bands.places[:, None]) < lines.narrowest
    kept &= np.abs(is_close @ bands.steps) > 0.6 * sizes
    # Margins are warm, and lie at the sides.
    side = np.interp(bands.places, lines.places, (whole.trust**2).cumsum() / (whole.trust**2).sum())
    usual = max(1.3 * float(np.median(sizes)) * (len(bands) > 4), 2.5 * (not bands.is_soft))
    kept &= ~((side < 0.15) & (bands.steps < -usual) | (side > 0.85) & (bands.steps > usual))
    if not kept.any():
        return bands.only(kept)
    share, error = sharpness(crop, bands)
    best = min(1, (share - error)[kept].max())
    kept &= (share > 0.6 * best) | (share + 2 * error > best)
    for half in ((0, 0.5), (0.5, 1)):
        kept &= measured(crop.between(*half), edges).sizes / bands.steps > 0.25
    if soil is not None:
        change = measured(soil, _as_texture(lines, bands))
        kept &= np.abs(change.sizes) < np.maximum(2 * _ALIKE * sizes, 3 * change.errors)
    bands = bands.only(kept)
    # Steps that add up are those of an offset that creeps, and jumps back.
    if len(bands) > 2 and abs(bands.steps.sum()) > 2.5 * np.abs(bands.steps).mean():
        return replace(bands, tilt=-bands.steps.mean() / np.diff(bands.places).mean())
    return bands


def _contrast(lines: Lines, surfaces: Surfaces, bands: Bands) -> Profile | None:
    """How the difference between soil and crop changes across the lines, if soil shows."""
    ground = lines.ground
    texture = ground.texture_of(ground.overview.mean - lines.offsets_of(bands))
    weights = surfaces.crop * ground.shows_soil(texture)
    if weights.sum() < 0.3 * surfaces.crop.sum():
        return None
    return lines.profile(lines.slope(ground.slopes(texture)), weights)


def _due_to_cover(lines: Lines, surfaces: Surfaces, bands: Bands) -> _Share:
    """Smaller plants warm a band as a whole, though no leaf or soil in it is any warmer."""
    ground = lines.ground
    if not ground.rows.spacing:
        return _Share(0.0, math.inf)
    midrange = ground.midrange_of(ground.overview.mean - lines.offsets_of(bands))
    left = lines.profile(lines.slope(ground.slopes(midrange)), surfaces.crop)
    return _share(left, -bands.steps @ _as_texture(lines, bands))


def _as_texture(lines: Lines, bands: Bands) -> np.ndarray:
    return bands.edges(lines.places, math.hypot(lines.blur, lines.ground.blur))


def _share(profile: Profile | None, slopes: np.ndarray) -> _Share:
    if profile is None or profile.weights.sum() < 20:
        return _Share(0.0, math.inf)
    found = measured(profile, slopes[None])
    return _Share(float(found.sizes[0]), float(found.errors[0]))
