"""Looks for bands in each direction that stands out."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from geolwp.thermal.destriping.bands import Bands
from geolwp.thermal.destriping.directions import (
    NEARBY,
    are_near,
    sharp_directions,
    smooth_directions,
)
from geolwp.thermal.destriping.edges import find_edges, find_seams, free_form, weighted_for_edges
from geolwp.thermal.destriping.ground import Ground
from geolwp.thermal.destriping.profiles import FINEST, PARTS, Lines, Profile
from geolwp.thermal.destriping.refining import refitted_wave
from geolwp.thermal.destriping.surfaces import surfaces_of
from geolwp.thermal.destriping.swells import strongest_swell
from geolwp.thermal.destriping.waves import fit_bands
from geolwp.thermal.destriping.weighting import Weighted
from geolwp.thermal.destriping.witnesses import (
    CLEAR_SD,
    LEAST_SD,
    SWELL_SD,
    Verdict,
    judge,
    judge_swell,
)

_ASKEW = math.sin(math.radians(60))
_NEAR_ROWS = math.sin(math.radians(12))
_FEWEST_CELLS = 100


def find_bands(ground: Ground) -> list[Verdict]:
    verdicts, rest = _search(ground)
    if any(each.is_uneven for each in verdicts):
        return verdicts
    cameras = [each for each in verdicts if each.cause == "camera"]
    if cameras and verdicts[0].cause == "doubtful":
        # Stripes that were still there may have made the field's own edges look doubtful.
        others, rest = _search(_without(ground, cameras), cameras)
        verdicts = cameras + others
    is_held = any(each.cause == "doubtful" for each in verdicts)
    hidden = None if is_held else _hidden_by_rows(rest)
    return [*verdicts, hidden] if hidden else verdicts


def _hidden_by_rows(ground: Ground) -> Verdict | None:
    """A soft wave near the rows, whose own edges may have kept it from being found."""
    if ground.usable.sum() < _FEWEST_CELLS or not ground.rows.spacing:
        return None
    wave, size = strongest_swell(ground)
    # The first estimate is low, since it leaves out the steeper slopes.
    if size < 0.65 * SWELL_SD or abs(math.sin(wave.angle - ground.rows.angle)) > _NEAR_ROWS:
        return None
    lines = Lines(ground, wave.angle)
    surfaces = surfaces_of(lines)
    if surfaces.crop.sum() < _FEWEST_CELLS:
        return None
    wave = refitted_wave(lines, surfaces.crop, wave)
    lines = Lines(ground, wave.angle)
    return judge_swell(lines, surfaces, replace(wave, angle=lines.angle))


def _without(ground: Ground, verdicts: list[Verdict]) -> Ground:
    offsets = sum(Lines(ground, each.bands.angle).offsets_of(each.bands) for each in verdicts)
    return Ground(replace(ground.overview, mean=ground.overview.mean - offsets))


def _search(ground: Ground, known: Sequence[Verdict] = ()) -> tuple[list[Verdict], Ground]:
    """Seams first, since they are the surest. Whatever is found is taken out before going on.

    Returns the ground that is then left too.
    """
    verdicts: list[Verdict] = []
    if ground.usable.sum() < _FEWEST_CELLS:
        return verdicts, ground
    sharp, smooth = sharp_directions(ground), smooth_directions(ground)

    def is_new(angle: float) -> bool:
        return not any(are_near(angle, each.bands.angle) for each in (*known, *verdicts))

    for n, angle in enumerate([*sharp, *smooth], -len(sharp)):
        verdict = _bands_across(ground, angle, seams_only=n < 0) if is_new(angle) else None
        # Seen askew, any strong bands look uneven.
        is_askew = any(abs(math.sin(angle - each)) < _ASKEW for each in smooth[: max(n, 0)])
        if verdict and is_new(verdict.bands.angle) and not (verdict.is_uneven and is_askew):
            verdicts.append(verdict)
            ground = _without(ground, [verdict])
            if verdict.is_uneven or ground.usable.sum() < _FEWEST_CELLS:
                break
    return verdicts, ground


def _bands_across(ground: Ground, angle: float, *, seams_only: bool) -> Verdict | None:
    lines = Lines(ground, angle)
    surfaces = surfaces_of(lines)
    if surfaces.crop.sum() < _FEWEST_CELLS:
        return None
    first = lines.temperatures(surfaces.crop)
    if first.size_of(free_form(first)) < 0.6 * LEAST_SD:
        return None

    def profile_at(angle: float) -> Profile:
        return Lines(ground, angle).temperatures(surfaces.crop)

    # Seams give their angle far more exactly than soft bands do, so they are sought first.
    profiles = (*(profile_at(angle + turn) for turn in _sharp_turns(first)), first)
    profile, bands, has_seams = max(((p, *find_seams(p)) for p in profiles), key=lambda fit: fit[2])
    if seams_only and not has_seams:
        return None
    if not has_seams:
        profile, bands = first, fit_bands(first)
    for _ in range(2):
        turn = _turn(profile, bands) if len(bands) else 0
        if abs(turn) * lines.length < lines.step / 2:
            break
        profile = profile_at(profile.lines.angle + turn)
        bands = find_seams(profile)[0] if has_seams else fit_bands(profile)
    if has_seams:
        bands = fit_bands(profile)
    if bands.is_regular and bands.softness > 2 * lines.blur:
        profile, bands = _soft_wave(profile, surfaces.crop, bands)
    if abs(profile.lines.angle - angle) * lines.length > 2 * ground.blur:
        surfaces = surfaces_of(profile.lines)
    return judge(profile.lines, surfaces, bands) if surfaces.crop.any() else None


def _soft_wave(profile: Profile, crop: np.ndarray, wave: Bands) -> tuple[Profile, Bands]:
    """Fitted again; or single edges, if it was only a few of those that made it."""
    size = profile.size_of(wave)
    found = refitted_wave(profile.lines, crop, wave) if size > CLEAR_SD else wave
    if profile.size_of(found) < max(0.6 * size, CLEAR_SD):
        single = find_edges(weighted_for_edges(profile))
        if profile.surrounds(single).sum() < 4:
            return profile, single
    lines = Lines(profile.lines.ground, found.angle)
    return lines.temperatures(crop), replace(found, angle=lines.angle)


def _parts(profile: Profile) -> tuple[np.ndarray, np.ndarray]:
    """The spectrum of each part of the lines, and its distance from their middle."""
    along = (np.arange(PARTS) + 0.5) * profile.lines.length / PARTS
    along -= np.average(along, weights=profile.weights.sum(axis=1))
    return np.fft.rfft(profile.totals / (profile.trust + 0.1), profile.padded), along


def _sharp_turns(profile: Profile) -> list[float]:
    """Changes of angle at which fine detail lines up. Seams and rows may be a degree apart."""
    (parts, along), fineness = _parts(profile), profile.frequencies * profile.lines.blur
    used = np.flatnonzero((fineness > 0.15) & (fineness < FINEST))
    used = used[:: max(1, len(used) // 100)]
    parts = parts[:, used] / (np.linalg.norm(parts[:, used], axis=0) + 1e-12)
    turns = np.linspace(-NEARBY, NEARBY, 81)
    phases = (-math.tau * turns[:, None, None] * along[:, None] * profile.frequencies[used]).astype(
        np.float32
    )
    sums = (parts * (np.cos(phases) + 1j * np.sin(phases))).sum(axis=1)
    score = np.log1p(np.abs(sums) ** 2).mean(axis=1)
    is_peak = (score > np.roll(score, 1)) & (score > np.roll(score, -1))
    peaks = np.flatnonzero(is_peak & (score > 1.3 * np.median(score)))
    to_axis = math.remainder(-profile.lines.angle, math.pi / 2)  # many fly due north or east
    best = turns[peaks[np.argsort(-score[peaks])[:2]]].tolist()
    return best + [to_axis] * (0 < abs(to_axis) < NEARBY)


def _turn(profile: Profile, bands: Bands) -> float:
    """The change of angle at which the parts of the lines agree best with the bands."""
    (parts, along), slopes = _parts(profile), profile.lines.slopes_of(bands)
    gain = Weighted(profile, profile.slope - slopes).gain
    matches = np.fft.irfft(parts * np.conj(profile.spectrum(slopes)) * gain**2, 4 * profile.padded)
    turns = np.linspace(-NEARBY, NEARBY, 401)
    shifts = np.rint(turns[:, None] * along / profile.lines.step * -4).astype(int)
    return float(turns[matches[np.arange(PARTS), shifts % matches.shape[1]].sum(axis=1).argmax()])
