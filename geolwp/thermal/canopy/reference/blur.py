"""Measures the camera's blur, as that under which the shares best explain the mosaic."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from geolwp.engine.layers import Layer, Windowed
from geolwp.engine.statistics import sample_windows
from geolwp.io.grid import Window
from geolwp.thermal.canopy.filters import square
from geolwp.thermal.canopy.reference.contrasts import (
    Contrasts,
    beside_plants,
    cell_side,
    leverage,
    overall,
    scatter,
)
from geolwp.thermal.canopy.reference.shares import Shares, Spread, as_seen
from geolwp.thermal.mosaic import Mosaic

_SHARPEST = 0.2  # pixels
_WIDEST = 0.12  # metres, where a mosaic has finer pixels than its camera resolved
_PATCH = 24  # pixels that share their contrasts; in fewer, those bend to fit any blur
_NARROW = 0.97  # share of crop in the best pixels, under a blur of one pixel
# Of the misfit. A blur after sampling keeps the shares' finest errors, and so can lose by this much
# although it is the true one.
_TIED = 0.01
_ALONG, _ACROSS = 1.5, 0.45  # pixels along a row, and parts of one across it, as sigmas
_NEARLY_BEST = 0.12  # share of crop by which the pixels that are kept fall short of the best
_TELLING = 0.05  # the least share of variance explained from which a blur can be read


@dataclass(frozen=True)
class Blur:
    spread: Spread
    contrasts: Contrasts
    purest: float  # the share of crop in the best pixels of a typical cell
    variety: float  # the standard deviation of that share within cells
    leverage: float  # of those best pixels
    beside: float  # °C by which the terms for the ground beside the plants change them
    windows: list[Window]  # where it was measured
    has_sides: bool  # the plants are narrow, so the contrasts end with those of the ground beside


def detailed_windows(shares: Shares, temperature: Layer, size: int, count: int) -> list[Window]:
    """Windows with data, where there are any with both crop and ground, or else without."""
    spreads = {}

    def note_spread(window: Window) -> np.ndarray:
        crop = shares.whole(shares.read(window)[0]) + 0 * temperature.read(window)
        known = crop[np.isfinite(crop)]
        if known.size:
            spreads[window] = known.var() * known.size / size**2
        return crop if spreads.get(window, 0) > 0.002 else crop * np.nan

    # In a closed crop, the search ends when it has seen enough of the field.
    searched = Windowed(
        temperature.grid, lambda w: note_spread(w) if len(spreads) < 20 * count else np.zeros(w[2:])
    )
    sample_windows(searched, size, count)
    best = sorted(spreads, key=spreads.__getitem__, reverse=True)[:count]
    return [Window(each.row, each.col, size, size) for each in best]


def measure_blur(shares: Shares, mosaic: Mosaic, pixel: float) -> Blur:
    """It takes in what is left of any misalignment, which mixes pixels just as optics do.

    On rows two pixels wide, 0.05 pixels of blur are 0.5 °C of the unmixed temperature.
    """
    temperature, is_resampled = mosaic.temperature, bool(mosaic.treatment.aligned)
    widest = max(2.0, _WIDEST / pixel)
    cell, margin, split = cell_side(pixel), Spread(widest).reach + 1, shares.split
    patch = cell * math.ceil(_PATCH / cell)
    size = patch * max(1, round(96 / split / patch))
    windows = detailed_windows(shares, temperature, size, 16) or [Window(0, 0, size, size)]
    # The windows are laid one below another, and blurred together.
    read = [shares.read(window.grown(margin)) for window in windows]
    planes = [np.vstack(each) for each in zip(*read, strict=True)]
    heat = np.vstack([temperature.read(window.grown(margin)) for window in windows])

    def inner(stacked: np.ndarray) -> np.ndarray:
        apart = stacked.reshape(len(stacked), len(windows), -1, size + 2 * margin)
        return apart[..., margin:-margin, margin:-margin].reshape(len(stacked), -1, size)

    celsius, heat_detail = inner(np.array([heat, _detail(heat)]))
    # The same for every blur: a sharper one would fit better merely by leaving out more soil.
    weights = inner(as_seen(planes[:1], split, Spread(widest / 2)))[0]
    # Beside a gap the camera saw ground that the shares do not hold, which favours a sharp blur.
    is_gap = np.isnan(shares.whole(planes[0])).view(np.uint8)
    weights[inner(cv2.dilate(is_gap, square(margin // 2))[None])[0] > 0] = 0

    def described(spread: Spread, fitted: list[np.ndarray]) -> Blur:
        seen = inner(as_seen(fitted, split, spread))
        weight, covariance = scatter(seen, celsius, weights, cell)
        weight = weight + 1e-9
        best = np.fmax(seen[0] + 0 * celsius, 0).reshape(-1, cell, size // cell, cell).max((1, 3))
        purest = float(np.average(best, weights=weight))
        is_best = (seen[0] > purest - _NEARLY_BEST) & (weights > 0)
        shown = np.fmax(seen, 0)[:, is_best].sum(axis=1) / max(is_best.sum(), 1)
        away, own = np.r_[1 - shown[0], shown[1:]], [*range(len(planes))][: len(fitted)]
        contrasts = overall(weight, covariance)
        without = overall(weight, covariance[..., [*own, -1], :][..., [*own, -1]]).typical
        return Blur(
            spread=spread,
            windows=windows,
            has_sides=len(fitted) > len(planes),
            contrasts=contrasts,
            purest=purest,
            leverage=leverage(weight, covariance, away),
            beside=float(abs(away @ contrasts.typical - away[own] @ without)),
            variety=float(np.sqrt(np.average(covariance[..., 0, 0].clip(0), weights=weight))),
        )

    on_edges = np.cbrt(weights)  # the blur shows on both sides of an edge

    def misfit_of(terms: list[np.ndarray], step: int) -> Callable[[Spread], float]:
        @cache
        def misfit(spread: Spread) -> float:
            details = inner(np.array([_detail(each) for each in as_seen(terms, split, spread)]))
            return overall(*scatter(details, heat_detail, on_edges, patch, step)).misfit

        return misfit

    def of_narrow_plants() -> Blur:
        fitted = planes + beside_plants(planes[0], split)
        if before := mosaic.unaligned:
            # Resampling dulls a row more, the nearer it falls to halfway between two pixels.
            own = shares.seen_from(before.temperature.grid, before.place)
            original = Mosaic(mosaic.name, before.temperature, mosaic.encoding)
            sigma = measure_blur(own, original, pixel).spread.sigma
            return described(Spread(sigma, False, True), fitted)
        misfit = misfit_of(fitted + _along_rows([each[:2] for each in read], split), 1)
        spread = _best(Spread(1, False, is_resampled), widest, misfit)
        # Resampling scrambles the fine detail by which a blur after sampling is known.
        if split > 1 and not is_resampled:
            after = _best(Spread(1, True), widest, misfit)
            spread = after if misfit(after) < (1 + _TIED) * misfit(spread) else spread
        return described(spread, fitted)

    found = described(Spread(1.0), planes[:1])
    if found.purest >= _NARROW:
        spread = _best(Spread(1, False, is_resampled), widest, misfit_of(planes, 5))
        found = described(spread, planes)
    if found.purest < _NARROW:  # so that a wet strip beside wide plants does not pass for blur
        found = of_narrow_plants()
    if found.contrasts.explained > _TELLING:
        return found
    return described(Spread(_SHARPEST, False, is_resampled), planes)


def _detail(values: np.ndarray) -> np.ndarray:
    """Each pixel less its four neighbours.

    That keeps the edges, which show the blur. It drops changes of stress and of the ground's
    warmth, which would bend the fit by chance, or by lying beside every row.
    """
    return cv2.Laplacian(values, cv2.CV_32F, scale=-1 / 4)


def _along_rows(windows: list[list[np.ndarray]], split: int) -> list[np.ndarray]:
    """The shares of each window, evened out along its rows.

    As further terms, they free the fit from the small bends in an outline. Many of those are the
    reference's own noise, which too wide a blur would hide, and so seem to fit better.
    """
    reach = math.ceil(2.5 * _ALONG * split)
    down, right = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    evened = []
    for planes in windows:
        known = [np.fmax(each, 0) for each in planes]
        south, east = np.gradient(cv2.GaussianBlur(known[0], (0, 0), split / 2))
        turned = (right + 1j * down) * np.exp(-0.5j * np.angle(np.sum((east + 1j * south) ** 2)))
        line = np.exp(-0.5 * ((turned.real / _ACROSS) ** 2 + (turned.imag / _ALONG / split) ** 2))
        evened.append([cv2.filter2D(each, -1, line / line.sum()) for each in known])
    return [np.vstack(each) for each in zip(*evened, strict=True)]


def _best(spread: Spread, widest: float, misfit: Callable[[Spread], float]) -> Spread:
    """The same kind of blur, with the sigma that fits best."""

    def at(place: float) -> Spread:
        return replace(spread, sigma=_SHARPEST * (widest / _SHARPEST) ** min(max(place, 0), 1))

    place = 1 / 2
    for stride in (1 / 4, 1 / 8, 1 / 16):
        place = min(place - stride, place, place + stride, key=lambda each: misfit(at(each)))
    moves = np.arange(-2, 3) / 32  # a parabola evens out the kernel's rounding
    bend, slope, _ = np.polyfit(moves, [misfit(at(place + move)) ** 2 for move in moves], 2)
    return at(place + float(np.clip(-slope / (2 * bend), moves[0], moves[-1]) if bend > 0 else 0))
