"""How much warmer than the crop its surroundings are, by regression within small cells.

A pixel's temperature is the crop's, plus a contrast for each share that is not crop:

    T = T_crop + b₀ (1 − crop) + b₁ shade + b₂ other green + b₃… ground beside narrow plants

with the shares blurred as the camera blurs. Each cell has a mean of its own, so a change of stress
from cell to cell is not taken for a contrast.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from geolwp.compiled import compiled_in_place

_CELL = 1.5  # metres
_CELL_PIXELS = 8, 32
_BESIDE, BESIDE_REACH = 0.8, 4  # pixels: as a Gaussian's sigma, and the furthest that it looks
_NOISE = 0.3  # °C; no cell is trusted as if it fitted better
_PRIOR = 2e-4  # the variance of a share at which a cell's own data outweigh the field's contrasts


@dataclass(frozen=True)
class Contrasts:
    """Those of a whole field."""

    typical: np.ndarray  # b, in °C
    misfit: float  # °C, root mean square in the typical cell
    explained: float  # share of the variance of temperature within cells


def cell_side(pixel: float) -> int:
    return int(np.clip(round(_CELL / pixel), *_CELL_PIXELS))


def beside_plants(crop: np.ndarray, split: int) -> list[np.ndarray]:
    """Shares of the ground next to the plants: all round, then above or below, then left or right.

    It may be wet, or in a shadow that has moved since the reference was flown, and the plants'
    edges may be drawn a little off. Each would otherwise pass for blur, or for the crop's warmth.
    """
    sigma, side = _BESIDE * split, 2 * (BESIDE_REACH - 1) * split + 1
    # In bytes, whose blur has the same bits wherever a block's edge falls.
    levels = cv2.GaussianBlur(cv2.convertScaleAbs(np.fmax(crop, 0), alpha=255), (side, side), sigma)
    near = levels / np.float32(255)
    sides = (np.clip(0.5 + sigma * slope, 0, 1) for slope in np.gradient(near))
    return [(1 - crop) * each for each in (near, *sides)]


def scatter(
    seen: np.ndarray, celsius: np.ndarray, weights: np.ndarray, cell: int, step: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's weight, and the weighted covariances of its shares with temperature last."""
    count = len(seen) + 2
    sums = np.zeros((celsius.shape[0] // cell, celsius.shape[1] // cell, count, count))
    seen, celsius, weights = map(np.ascontiguousarray, (seen, celsius, weights))
    _add_up(seen, celsius, weights, cell, step, np.ones(count), sums)
    sums += np.tril(sums, -1).swapaxes(-1, -2)
    weight = sums[..., 0, 0]
    moments = sums / np.maximum(weight, 1e-9)[..., None, None]
    means = moments[..., 0, 1:]
    return weight, moments[..., 1:, 1:] - means[..., :, None] * means[..., None, :]


def overall(weight: np.ndarray, covariance: np.ndarray) -> Contrasts:
    """From cells with a slope each, since ground may be warmer here and cooler there."""
    weight, covariance = weight.ravel(), covariance.reshape(-1, *covariance.shape[-2:])
    telling = weight * np.clip(covariance[:, 0, 0], 1e-9, 0.02) + 1e-12
    typical = _solve(np.average(covariance, axis=0, weights=weight + 1e-12), 0.0)
    left = _left_over(covariance, _solve(covariance, typical, _PRIOR / 100))
    misfit, spread = (
        np.exp(np.average(np.log(each + 0.05**2), weights=telling))
        for each in (left, covariance[:, -1, -1].clip(0))
    )
    return Contrasts(typical, float(np.sqrt(misfit)), float(1 - misfit / spread))


def leverage(weight: np.ndarray, covariance: np.ndarray, away: np.ndarray) -> float:
    """By how many of their own deviations pure crop lies from shares that are `away` from it.

    It is large where the shares always change together, so that their contrasts are guesswork.
    """
    pooled = np.average(covariance.reshape(-1, *covariance.shape[2:]), 0, weight.ravel())
    known = pooled[:-1, :-1] + _PRIOR / 10 * np.eye(len(away))
    return float(np.sqrt(away @ np.linalg.solve(known, away)))


def local(
    weight: np.ndarray, covariance: np.ndarray, typical: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For all but the outer cells: b, and the variance of the crop's share that it rests on.

    A cell is pooled with its eight neighbours. One that a boundary of stress runs through fits
    badly, and counts for little.
    """
    trust = weight / (_left_over(covariance, _solve(covariance, typical)) + _NOISE**2)
    # Pure crop fits any contrast, and says nothing of it.
    trust *= np.clip(covariance[..., 0, 0] / 0.01, 1e-3, 1)
    total = np.maximum(sum(around(trust)), 1e-12)
    pooled = sum(around(covariance * trust[..., None, None])) / total[..., None, None]
    return _solve(pooled, typical), pooled[..., 0, 0].clip(0)


def around(cells: np.ndarray) -> list[np.ndarray]:
    """The inner cells and each of their neighbours."""
    height, width = np.subtract(cells.shape[:2], 2)
    return [cells[i : i + height, j : j + width] for i in range(3) for j in range(3)]


def _solve(covariance: np.ndarray, prior: np.ndarray | float, pull: float = _PRIOR) -> np.ndarray:
    count = covariance.shape[-1] - 1
    ridge = np.r_[pull / 10, np.full(count - 1, pull)]
    right = covariance[..., :-1, -1] + ridge * prior
    return np.linalg.solve(covariance[..., :-1, :-1] + np.diag(ridge), right[..., None])[..., 0]


def _left_over(covariance: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    both = np.concatenate([-slopes, np.ones_like(slopes[..., :1])], axis=-1)
    return (both[..., :, None] * covariance * both[..., None, :]).sum(axis=(-2, -1)).clip(0)


@compiled_in_place
def _add_up(
    seen: np.ndarray,
    celsius: np.ndarray,
    weights: np.ndarray,
    cell: int,
    step: int,
    terms: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Each whole cell's weighted products of 1, 1 − crop, the other shares and temperature.

    Pixels weigh as their crop does: it is the ground beside the plants that blurs into them, and
    that may be wetter or more shaded than the middle of the alley. Each line gives every `step`-th
    pixel, starting one later than the line above, so that rows along the grid are met all across.
    """
    for i in range(sums.shape[0] * cell):
        first = i % cell % step
        for col in range(sums.shape[1]):
            total = sums[i // cell, col]
            for j in range(col * cell + first, (col + 1) * cell, step):
                weight = weights[i, j] + 0.0 * celsius[i, j]
                if not weight > 0.02:
                    continue
                terms[1], terms[len(seen) + 1] = 1 - seen[0, i, j], celsius[i, j]
                for plane in range(1, len(seen)):
                    terms[plane + 1] = seen[plane, i, j]
                for a in range(len(terms)):
                    for b in range(a + 1):
                        total[a, b] += weight * terms[a] * terms[b]
