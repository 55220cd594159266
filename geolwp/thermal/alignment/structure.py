"""Finds a patch of the thermal mosaic in the reference by the fine structure that they share.

Each of the reference's main colour contrasts is correlated with the patch, and the correlations
are squared and summed. It then does not matter which band plants show in, nor whether they are
cooler or warmer than the soil.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from scipy import fft

_CONTRASTS = 3
_REACH = 4  # pixels, of the two filters in `detail`
_PEAK_RADIUS = 3  # pixels


@dataclass(frozen=True)
class Peak:
    shift: np.ndarray  # column and row, from the middle of the searched area
    height: float  # over the root mean square of all positions
    rival: float  # the height of the best match elsewhere, such as one row over

    def stands_out(self, height: float, lead: float) -> bool:
        return self.height >= height and self.height >= lead * self.rival


def detail(values: np.ndarray) -> np.ndarray:
    """Without pixel noise, and without the broad patches of warmth that have no colour.

    A stack of pictures is filtered as one, with each mirrored past its top and bottom.
    """
    mirrored = np.pad(values, [(0, 0)] * (values.ndim - 2) + [(_REACH, _REACH), (0, 0)], "reflect")
    blurred = cv2.GaussianBlur(mirrored.reshape(-1, values.shape[-1]), (7, 7), 1.0)
    return cv2.Laplacian(blurred, cv2.CV_32F).reshape(mirrored.shape)[..., _REACH:-_REACH, :]


def spectra(bands: np.ndarray, side: int) -> np.ndarray:
    """For each window, the spectra of its bands' principal components, with their peaks levelled.

    Crop rows put their energy into a few frequencies. Levelled, these count for no more than any
    others, and the match is decided by what does not repeat: gaps, ragged edges, weak plants.
    """
    details = detail(bands) * _taper(bands.shape[2:])
    details[~np.isfinite(details)] = 0
    if bands.shape[1] > 1:
        flat = details.reshape(*bands.shape[:2], -1)
        flat /= np.abs(flat).max(axis=(1, 2), keepdims=True) + 1e-30
        powers, mixes = np.linalg.eigh(flat @ flat.mT)
        mixes *= (powers >= 1e-5 * powers[:, -1:])[:, None]
        details = (mixes[..., -_CONTRASTS:].mT @ flat).reshape(len(bands), -1, *bands.shape[2:])
    waves = fft.rfft2(details, (side, side))
    sizes = np.abs(waves)
    sizes += sizes.mean(axis=(2, 3), keepdims=True) + np.float32(1e-20)
    return waves * np.reciprocal(sizes, out=sizes)


def best_matches(patches: np.ndarray, areas: np.ndarray) -> list[Peak]:
    """Where each square thermal patch fits the `spectra` of a larger square of the reference."""
    side = areas.shape[2]
    surfaces = fft.irfft2(areas * spectra(patches[:, None], side).conj(), (side, side))
    places = side - patches.shape[1] + 1
    squares = np.square(surfaces, out=surfaces)
    means = squares.mean(axis=(2, 3))
    weights = 1 / ((means > 0).sum(1, np.float32, keepdims=True) * means + np.float32(1e-30))
    heights = np.sqrt(np.einsum("nk,nkij->nij", weights, squares[..., :places, :places]))
    return [
        Peak(np.array([col, row]) - (places - 1) / 2, height, rival)
        for col, row, height, rival in map(_peak, heights)
    ]


@lru_cache(maxsize=16)
def _taper(shape: tuple[int, ...]) -> np.ndarray:
    """Fades the outer 12 pixels, or the patch's own outline would be matched."""
    ramps = (np.minimum(np.arange(n) + 0.5, n - 0.5 - np.arange(n)) / 12 for n in shape)
    down, across = (np.sin(np.minimum(ramp, 1) * np.pi / 2) ** 2 for ramp in ramps)
    return np.outer(down, across).astype(np.float32)


def _peak(surface: np.ndarray) -> tuple[float, float, float, float]:
    side = len(surface)
    row, col = divmod(int(surface.argmax()), side)
    if not (0 < row < side - 1 and 0 < col < side - 1):
        return 0.0, 0.0, 0.0, 0.0
    top, left, right = surface[row, [col, col - 1, col + 1]].tolist()
    above, below = surface[[row - 1, row + 1], col].tolist()
    surface[*(slice(max(0, n - _PEAK_RADIUS), n + _PEAK_RADIUS + 1) for n in (row, col))] = 0
    across = (right - left) / (2 * (2 * top - left - right) + 1e-30)
    down = (below - above) / (2 * (2 * top - above - below) + 1e-30)
    return col + across, row + down, top, float(surface.max())
