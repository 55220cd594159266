"""Finds regular bands: those of lines flown back and forth at even distances.

One wave is found more surely than its edges are one by one, and leaves a block's edge alone.
"""

import math
from dataclasses import replace

import numpy as np

from geolwp.thermal.destriping.bands import Bands
from geolwp.thermal.destriping.edges import COST, SURE, find_edges, sharpness, weighted_for_edges
from geolwp.thermal.destriping.profiles import Profile
from geolwp.thermal.destriping.weighting import Weighted

SINE = 0.3  # of a band's width: the softness that makes regular bands a sine wave
LEAST_CYCLES = 1.4


def fit_bands(profile: Profile) -> Bands:
    """Regular bands if they leave little unexplained, or else single edges."""
    lines, weighted = profile.lines, weighted_for_edges(profile)
    single = find_edges(weighted)
    if (wave := _strongest_wave(weighted)) is None:
        return single
    wave = _snapped(wave, single, lines.blur)
    # A block along the lines adds edges of its own, which must not count against the wave.
    others = find_edges(weighted, lines.slopes_of(wave))
    sigma = math.hypot(wave.softness, lines.blur)
    near = 2 * lines.blur + (sigma / 2 if others.softness > sigma / 2 else 0)
    others = others.only(np.abs(others.places[:, None] - wave.places).min(axis=1) > near)
    if not _is_borne_out(weighted, wave, others):
        return single
    wave = _loosened(weighted, wave, others)
    if lines.follow_rows and single.is_soft:  # such edges are as likely the rows' own
        return wave
    cost = weighted.solve(lines.edges_of(others), lines.slopes_of(wave)).misfit + COST * len(others)
    for_edges = COST * len(single) * (1 if single.softness else 0.5)
    return (
        wave
        if cost < weighted.solve(lines.edges_of(single)).misfit + for_edges + COST / 2
        else single
    )


def _is_borne_out(weighted: Weighted, wave: Bands, others: Bands) -> bool:
    """Whether the wave is sure, few other edges rival it, and each of its own can be seen."""
    profile, lines = weighted.profile, weighted.lines
    beside, inside = lines.edges_of(others), profile.trust_at(wave.places) > 0.3
    found, count = weighted.solve(lines.slopes_of(wave), beside), int(inside.sum())
    # Away from the rows, every direction has had its chance to show a wave.
    if count < 3 or found.sizes[0] < (SURE + (not lines.follow_rows)) * found.errors[0]:
        return False
    step = float(np.median(np.abs(wave.steps))) * found.sizes[0]
    rivals = others.only(profile.surrounds(others))
    share, error = sharpness(profile, rivals)
    has_seams = not others.softness and (share > np.maximum(0.7, SURE * error)).any()
    if has_seams or (np.abs(rivals.steps) > step / 2).sum() > count / 3:
        return False
    free = weighted.solve(
        lines.edges_of(wave.only(inside)), lines.slopes_of(wave.only(~inside)), beside
    )
    shares = free.sizes[:count] * np.sign(wave.steps[inside]) / np.abs(free.sizes[:count]).mean()
    if wave.softness > 0.1 * np.diff(wave.places).mean():  # neighbours overlap
        shares = (shares[1:] + shares[:-1]) / 2
    return bool((shares < 0.3).mean() <= 0.15)


def _strongest_wave(weighted: Weighted) -> Bands | None:
    profile, lines = weighted.profile, weighted.lines
    seen, fine = lines.places[profile.trust > 0.3], 8 * profile.padded
    frequencies = np.fft.rfftfreq(fine, lines.step)
    gradient = np.average(profile.slope, weights=profile.trust**2)
    waves = np.fft.rfft((profile.slope - gradient) * profile.trust**2, fine)
    strength = np.abs(waves) * np.interp(frequencies, profile.frequencies, weighted.gain)
    strength /= np.sqrt(np.maximum(frequencies, 1e-9))  # long waves have gentle slopes
    strength[
        (frequencies * np.ptp(seen) < LEAST_CYCLES) | (2 * frequencies * lines.narrowest > 1)
    ] = 0
    if not strength.any():
        return None
    peak = int(strength.argmax())
    if strength[peak // 3] and abs(waves[peak // 3]) > 0.7 * abs(waves[peak]):  # an overtone
        peak = round(peak / 3)
    width = 0.5 / frequencies[peak]
    first = lines.places[0] - np.angle(waves[peak]) / math.pi * width
    return _sharpened(weighted, first + width * round((seen.mean() - first) / width), width)


def _sharpened(weighted: Weighted, centre: float, width: float) -> Bands:
    """From a sine to sharp bands by degrees, since sharp edges are found only from close by."""
    lines = weighted.lines
    reach = math.ceil(np.ptp(lines.places) / width) + 1
    numbers = np.arange(-reach, reach + 1)
    signs, fits = (-1.0) ** numbers, list[tuple[float, Bands]]()
    count = max(0, math.ceil(math.log(SINE * width / lines.blur, 1.6))) + 1
    for softness in [*(SINE * width / 1.6 ** np.arange(count)), 0]:
        wave = Bands(lines.angle, centre + numbers * width, signs, softness, is_regular=True)
        sigma = math.hypot(softness, lines.blur)
        for _ in range(3):
            moves = np.stack([signs, signs * numbers]) @ lines.moves_of(wave)
            size, *moved = weighted.solve(lines.slopes_of(wave), moves).sizes
            shift, stretch = np.array(moved) * size / (size**2 + 1e-9)
            centre += np.clip(shift, -sigma, sigma)
            width += np.clip(stretch, -sigma / reach, sigma / reach)
            wave = replace(wave, places=centre + numbers * width)
        found = weighted.solve(lines.slopes_of(wave))
        # Rows along the lines offer fine detail for any edge to fit.
        doubt = 3 * bool(fits) + COST * (lines.follow_rows and softness < 1)
        fits.append((found.misfit + doubt, replace(wave, steps=signs * found.sizes[0])))
    return min(fits, key=lambda fit: fit[0])[1]


def _snapped(wave: Bands, found: Bands, blur: float) -> Bands:
    """A drone keeps to its lines only so well, and a sharp edge falls between two pixels."""
    if not len(found) or wave.softness > 2 * blur:
        return wave
    nearest = found.only(np.abs(wave.places[:, None] - found.places).argmin(axis=1))
    is_same = (np.abs(nearest.places - wave.places) < 2 * blur) & (nearest.steps * wave.steps > 0)
    return replace(
        wave,
        places=np.where(is_same, nearest.places, wave.places),
        softness=min(wave.softness, found.softness),
    )


def _loosened(weighted: Weighted, wave: Bands, others: Bands) -> Bands:
    """Lets each line have an offset of its own, as far as the lines are seen to differ."""
    lines = weighted.lines
    found = weighted.solve(lines.slopes_of(wave), lines.edges_of(others))
    wave = replace(wave, steps=wave.steps * found.sizes[0])
    if lines.follow_rows and wave.is_soft:  # the rows' own differences would be taken
        return wave
    design = weighted.whitened(-np.diff(lines.edges_of(wave), axis=0))
    normal, pull = design @ design.T, design @ found.residual
    best, offsets = COST / 3, np.zeros(len(design))
    for spread in np.median(np.abs(wave.steps)) * np.array([0.05, 0.1, 0.2]):  # the likeliest wins
        matrix = normal + np.eye(len(design)) / spread**2
        fitted = np.linalg.solve(matrix, pull)
        if (gain := fitted @ pull - np.linalg.slogdet(matrix * spread**2)[1]) > best:
            best, offsets = gain, fitted
    return replace(wave, steps=wave.steps + np.diff(offsets, prepend=0, append=0))
