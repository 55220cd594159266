"""Fits bands that have been found once more, so that the field's own edges stay out of them."""

import math
from dataclasses import replace

import numpy as np

from geolwp.thermal.destriping.bands import Bands
from geolwp.thermal.destriping.profiles import Lines, Profile
from geolwp.thermal.destriping.waves import SINE
from geolwp.thermal.destriping.weighting import Weighted

_MOST_CELLS = 6000
_ROUNDS = 7
_ROWS_OWN = 0.6  # of what a whole row has in common, that is put down to the row
_CLOSEST_LINES = 6.0  # metres


def refitted_wave(lines: Lines, weights: np.ndarray, wave: Bands) -> Bands:
    """A soft wave's size, place, width and angle, from the slopes of single cells.

    A profile takes part of a block's edge for the wave, and turns towards it. But such an edge is
    steep in few cells and keeps to its row, so a robust fit that discounts rows sees past it.
    """
    ground = lines.ground
    step = math.ceil(math.sqrt(np.count_nonzero(weights) / _MOST_CELLS))
    rows, cols = (step * each for each in weights[::step, ::step].nonzero())
    x, y = ground.overview.axes
    places = (x[0, cols] + 1j * y[rows, 0]).astype(complex)
    slopes, blur = lines.slope(ground.smooth)[rows, cols], math.hypot(ground.blur, lines.blur)
    row = np.nan_to_num(_across(places, ground.rows.angle)) // blur
    row = (row - row.min()).astype(int)
    middle, width = places.mean(), float(np.diff(wave.places).mean())
    from_middle, pace = (
        wave.places - _across(middle, wave.angle),
        width / abs(places - middle).max(),
    )

    def changed(terms: np.ndarray, softness: float) -> Bands:
        """A term of 1 moves some edge by about a band's width."""
        size, shift, stretch, turn = terms
        angle = wave.angle + turn * pace
        at = _across(middle, angle) + shift * width + from_middle * (1 + stretch * pace)
        return replace(wave, angle=angle, places=at, steps=wave.steps * size, softness=softness)

    def slopes_of(bands: Bands) -> np.ndarray:
        across = _across(places, bands.angle)
        at = np.arange(across.min(), across.max() + blur, blur / 2)
        return np.interp(across, at, bands.steps @ bands.edges(at, blur))

    def fit(softness: float) -> tuple[float, Bands]:
        terms, gradient = np.eye(4)[0], 0.0
        for _ in range(_ROUNDS):
            now, *nudged = (slopes_of(changed(terms - n, softness)) for n in np.eye(5, 4, -1) / 100)
            columns = np.vstack([100 * (now - nudged), np.ones(len(now)), slopes - now - gradient])
            trust = (1 + (columns[-1] / (2 * np.median(np.abs(columns[-1])) + 1e-6)) ** 2) ** -2
            shared = np.array([np.bincount(row, trust * each)[row] for each in columns])
            columns -= _ROWS_OWN * shared / np.bincount(row, trust)[row]
            products = (columns[:-1] * trust) @ columns.T
            change = np.linalg.lstsq(products[:, :-1], products[:, -1], 1e-6)[0]
            terms, gradient = terms + change[:4].clip(-0.15, 0.15), gradient + change[4]
        return np.sqrt(np.abs(columns[-1])).mean(), changed(terms, softness)

    shapes = SINE * width, min(wave.softness, 2 / 3 * SINE * width)
    return min(map(fit, shapes), key=lambda each: each[0])[1]


def _across(places: np.ndarray, angle: float) -> np.ndarray:
    """Metres along a normal, of places that are complex numbers."""
    return (places * np.exp(-1j * angle)).real


def on_flight_lines(profile: Profile, seams: Bands) -> Bands:
    """With a seam between every two lines, if those that were found are evenly spaced.

    Small steps are not found one by one, and would add up. Each line has an offset of its own.
    """
    lines, sure = profile.lines, seams.only(profile.surrounds(seams))
    if len(sure) < 3:
        return seams
    sizes, gaps = sure.steps**2, np.diff(sure.places)
    widths = np.sort((gaps[:, None] / [1, 2, 3]).ravel())[::-1]
    for width in widths[widths > max(_CLOSEST_LINES, lines.narrowest)]:
        numbers = np.append(0, np.rint(gaps / width).cumsum())
        width, first = np.polyfit(numbers, sure.places, 1, w=np.sqrt(sizes))
        is_on = np.abs(first + width * numbers - sure.places) < min(2 * lines.blur, width / 12)
        if is_on.sum() >= max(3, 0.7 * len(sure)) and np.ptp(numbers) < 2.5 * is_on.sum():
            break
    else:
        return seams
    every = np.arange(-len(lines.places), len(lines.places))
    places = first + width * every
    places[np.searchsorted(every, numbers[is_on])] = sure.places[is_on]
    # Where an offset creeps and jumps back, the steps have a part in common, which needs no crop.
    creep = float(np.median(sure.steps)) * bool(seams.tilt)
    is_seen = (places > lines.places[0]) & (places < lines.places[-1])
    is_seen &= bool(creep) | (profile.trust_at(places) > 0.1)
    bands = replace(seams, places=places[is_seen], is_regular=bool(creep))
    edges = lines.edges_of(bands)
    slopes = np.vstack(
        [-np.diff(edges, axis=0, prepend=0, append=0), edges.sum(axis=0) - 1 / width]
    )
    # Steps that creep are much alike, and one that is not has the field's own edge under it.
    spread = (np.median if creep else np.mean)((sure.steps - creep) ** 2)
    variances = np.r_[np.full(len(bands) + 1, spread / 2), creep**2]
    residual = profile.slope - lines.slopes_of(sure)
    for _ in range(3):
        found = (
            Weighted(profile, residual).solve(slopes, prior=np.diag(1 / (variances + 1e-9))).sizes
        )
        residual = profile.slope - found @ slopes
    return replace(
        bands, steps=np.diff(found[:-1]) + found[-1], tilt=-found[-1] / width * bool(creep)
    )
