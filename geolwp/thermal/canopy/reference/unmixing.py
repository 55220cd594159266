"""Chooses the pixels that stand for the crop, and takes the ground's part out of them.

The choice rests on shape alone. A test of temperature would keep more of the cool leaves than of
the warm ones, and so hide stress.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from geolwp.compiled import compiled_in_place
from geolwp.engine.layers import Derived, Layer, Windowed, per_block
from geolwp.errors import EvidenceError
from geolwp.feedback import note
from geolwp.io.grid import Window
from geolwp.thermal.canopy.filters import square
from geolwp.thermal.canopy.finding import MIXED, PURE, SOIL, UNJUDGED, Finding
from geolwp.thermal.canopy.reference import contrasts
from geolwp.thermal.canopy.reference.blur import Blur, measure_blur
from geolwp.thermal.canopy.reference.shares import Shares, as_seen
from geolwp.thermal.mosaic import Mosaic

MOST_ERROR = 1.0  # °C, in the typical cell
_WORST_ERROR = 1.75  # in any one pixel
_PURE_ENOUGH = 0.96  # share of crop
_WIDE = 0.99  # where the best pixels have this share, it matters little what the rest of them is
# A narrow plant's pixel may fall this far short of the purest beside it, and by this share of what
# that one lacks.
_NEARLY_BEST, _LEEWAY = 0.04, 0.4
_THINNEST = 0.5  # of the share in the purest pixel of the cells around; less is a speck
_UNSEEN = 0.3  # how much of the misfit is taken to go with the share, and so to bend the slope
_UNSEEN_BESIDE = 0.4  # and with all the shares, where water or shade lies along narrow plants
_UNSURE_RESAMPLED = 0.5  # as below, where only a resampled mosaic shows the blur
_UNSURE = 0.2  # of a correction, as blur and edges are only estimated; from simulated plants


def unmixed(mosaic: Mosaic, shares: Shares, pixel: float, unknown: list[Layer]) -> Finding:
    """Ground where any of the `unknown` layers is 1 is left unjudged."""
    blur = measure_blur(shares, mosaic, pixel)
    error = float(likely_error(blur, blur.purest, blur.variety))
    error = max(error, min(blur.beside, _UNSEEN_BESIDE * blur.leverage * blur.contrasts.misfit))
    if blur.spread.is_resampled and not mosaic.unaligned and error <= MOST_ERROR:
        _require_original(mosaic, blur)
    if error > MOST_ERROR:
        raise EvidenceError(
            f"The pixels of {mosaic.name} are too coarse for these plants: the best are "
            f"{blur.purest:.0%} crop, and unmixing them could be {error:.1f} °C off. Fly lower, "
            "or accept soil in every pixel with --mixed-pixels."
        )
    if blur.purest >= _WIDE:
        shares, blur = replace(shares, shade=None, other=None), replace(blur, has_sides=False)
    unmix = per_block(unmixer(shares, mosaic.temperature, blur, pixel))

    def plane(index: int) -> Layer:
        return Windowed(mosaic.grid, lambda window: unmix(window)[index])

    classes, estimate, share = map(plane, range(3))
    for layer in unknown:
        classes = Derived(_unjudged, classes, layer)
    warming = [np.zeros(1)]
    for window in blur.windows[:4] if blur.purest < _WIDE else []:
        kinds, celsius, _ = unmix(window)
        warming.append((mosaic.temperature.read(window) - celsius)[kinds == PURE])
    typical = float(np.mean(np.concatenate(warming)))
    note(
        f"The mosaic's blur is {blur.spread.sigma:.1f} pixels, and its best pixels are "
        f"{blur.purest:.0%} crop. Taking out the ground's part moves them by {-typical:+.1f} °C."
    )
    spread = blur.contrasts.misfit  # what the shares do not explain is mostly the leaves' own
    return Finding(classes, estimate, share, soil_warming=typical, leaf_spread=spread)


def _require_original(mosaic: Mosaic, blur: Blur) -> None:
    error = (1 - blur.purest) * _UNSURE_RESAMPLED * abs(blur.contrasts.typical[0])
    if error > MOST_ERROR:
        raise EvidenceError(
            f"Aligning has resampled {mosaic.name}, which hides its blur, and unmixing plants this "
            f"narrow could be {error:.1f} °C off. Give the original mosaic, which is aligned here."
        )


def _unjudged(classes: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    return np.where(unknown > 0.5, UNJUDGED + 0 * classes, classes)


def likely_error(blur: Blur, purest: np.ndarray | float, variety: np.ndarray | float) -> np.ndarray:
    """°C, of reading the regression at full cover from pixels whose share is `purest`."""
    of_slope = _UNSEEN * blur.contrasts.misfit / np.maximum(variety, 0.01)
    return (1 - purest) * np.hypot(of_slope, _UNSURE * blur.contrasts.typical[0])


def unmixer(
    shares: Shares, temperature: Layer, blur: Blur, pixel: float
) -> Callable[[Window], np.ndarray]:
    """A function that gives a window's classes, the crop's temperature and the crop's share."""
    cell, beside = contrasts.cell_side(pixel), math.ceil(1.5 * blur.spread.sigma)
    margin = blur.spread.reach + max(beside, contrasts.BESIDE_REACH * blur.has_sides)
    step = 1 + cell**2 // 200

    def unmix(window: Window) -> np.ndarray:
        # Cells are fixed to the mosaic, so that no result depends on where blocks fall.
        (top, bottom), (left, right) = (
            (start // cell * cell, -(-stop // cell) * cell) for start, stop in window.ranges
        )
        whole_cells = Window(top, left, bottom - top, right - left)
        pooled = whole_cells.grown(cell)
        wide = pooled.grown(margin)
        planes, celsius = shares.read(wide), temperature.read(pooled)
        if blur.has_sides:
            planes += contrasts.beside_plants(planes[0], shares.split)
        seen = as_seen(planes, shares.split, blur.spread)
        crop = np.fmax(seen[0], 0)
        best = cv2.dilate(crop, square(beside))
        if shares.core:
            best[shares.core.read(wide) == 0] = np.nan
        seen = np.ascontiguousarray(seen[:, *pooled.slices(wide)])
        slopes, variance = contrasts.local(
            *contrasts.scatter(seen, celsius, seen[0], cell, step),
            blur.contrasts.typical[: len(seen)],
        )
        purest = crop[pooled.slices(wide)].reshape(-1, cell, pooled.width).max(axis=1)
        purest = np.max(contrasts.around(purest.reshape(len(purest), -1, cell).max(axis=2)), axis=0)
        judged = np.empty((3, *whole_cells.shape), np.float32)
        _judge(
            np.ascontiguousarray(shares.whole(planes[0])[whole_cells.slices(wide)]),
            np.ascontiguousarray(best[whole_cells.slices(wide)]),
            seen,
            np.ascontiguousarray(celsius),
            np.dstack([purest, likely_error(blur, 0, np.sqrt(variance)), slopes]).astype("f4"),
            cell,
            judged,
        )
        return judged[:, *window.slices(whole_cells)]

    return unmix


@compiled_in_place
def _judge(
    own: np.ndarray,
    best: np.ndarray,
    seen: np.ndarray,
    celsius: np.ndarray,
    cells: np.ndarray,
    cell: int,
    out: np.ndarray,
) -> None:
    """`cells` holds the purest share around, the error at no cover, and the contrasts.

    `seen` and `celsius` have one more cell on every side. The inner loops are vectorized.
    """
    f = np.float32
    for i in range(own.shape[0]):
        crops, line = seen[0, i + cell, cell:], celsius[i + cell, cell:]
        kinds, unmixed, shares = out[0, i], out[1, i], out[2, i]
        for col in range(cells.shape[1]):
            here, first, last = (
                cells[i // cell, col],
                np.uint32(col * cell),
                np.uint32(col * cell + cell),
            )
            for j in range(first, last):
                unmixed[j] = line[j] - here[2] * (f(1) - crops[j])
                kinds[j], shares[j] = here[0], here[1]  # until they are judged, below
            for plane in range(1, len(seen)):
                others = seen[plane, i + cell, cell:]
                for j in range(first, last):
                    unmixed[j] -= here[2 + plane] * others[j]
        for j in range(own.shape[1]):
            crop, share, purest, error = crops[j], own[i, j], kinds[j], shares[j]
            nearly_best = best[i, j] - f(_NEARLY_BEST) - f(_LEEWAY) * (f(1) - best[i, j])
            # The best is NaN where no pixel may stand for the crop.
            is_core = ((crop >= f(_PURE_ENOUGH)) | (crop >= nearly_best)) & (nearly_best < 1)
            is_core &= (
                (crop >= f(_THINNEST) * purest) & (crop >= f(0.2)) & (share >= f(0.75) * crop)
            )
            is_kept = is_core & ((f(1) - crop) * error <= f(_WORST_ERROR))
            is_doubtful = ((f(1) - purest) * error > f(_WORST_ERROR)) & (is_core | (share >= 0.5))
            kind = f(PURE) if is_kept else f(SOIL) if share < 0.5 else f(MIXED)
            gap = f(0) * unmixed[j]
            kinds[j], shares[j] = (f(UNJUDGED) if is_doubtful else kind) + gap, share + gap
            unmixed[j] = np.rint(unmixed[j] * f(256)) / f(256)
