"""Measures a small shift between a thermal window and the reference's bands.

Sunlit soil, shaded soil and leaves each have a colour and a temperature, so within a window some
blend of the bands looks like the thermal picture, shadows and all. The blend and the shift are
found together by least squares. Matching edges alone would be pulled towards the shadows' edges.

Many windows are searched in one compiled call, as threads that take turns at short calls gain
nothing.
"""

import math
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from geolwp.compiled import blend, compiled_in_place, compiled_part, dot
from geolwp.engine.resample import cubic_weights
from geolwp.thermal.alignment.structure import detail

MARGIN = 8  # pixels that filtering and shifting use up on each side
_FARTHEST = 2.5  # pixels
_PIXELS_A_SAMPLE = 12  # neighbours share their errors once they are filtered
_LEAST_COVARIANCE = 0.02**2 * np.eye(2)  # no window is trusted beyond 0.02 pixels
_VAGUEST = 1.0  # pixels
_MOST_UNEXPLAINED = 0.95
_REST, _SEEN = 2, 3  # of the rows that `_linearise` fills


class Measurements(NamedTuple):
    which: np.ndarray  # of the windows could be measured. The other arrays have a row for each
    at: np.ndarray  # where the texture that decided it lies, from the window's corner
    shift: np.ndarray
    weight: np.ndarray  # the inverse covariance


def measure_shifts(thermal: np.ndarray, colours: np.ndarray) -> Measurements:
    """Where the content of each square thermal window lies in its `colours`."""
    (windows, kinds, width, _), bands = colours.shape, np.ascontiguousarray(detail(colours))
    thermal, inner = np.ascontiguousarray(detail(thermal)), (width - 2 * MARGIN) ** 2
    totals = thermal + bands.sum(axis=1)
    flats = cv2.patchNaNs(thermal.reshape(windows, -1), 0)
    gathered = np.empty(inner, np.uint32), np.empty((4 * kinds, inner)), np.empty((2 * kinds,) * 2)
    room = np.empty((2, width**2), np.float32), np.empty((6, inner)), np.empty((4, 2 * kinds))
    found, sums = np.full((windows, 5), np.nan), np.zeros((windows, 4, 6))
    _search(totals, bands.reshape(windows, kinds, -1), flats, *gathered, *room, sums, found)
    is_explained = sums[:, _REST, _REST] <= _MOST_UNEXPLAINED * sums[:, _SEEN, _SEEN]
    which = np.flatnonzero(np.isfinite(found[:, 0]) & is_explained)
    found, sums = found[which], sums[which]
    shift, middle, count = found[:, :2], found[:, 2:4], found[:, 4]
    back, noise = np.linalg.inv(sums[:, :2, 4:]), _PIXELS_A_SAMPLE * sums[:, _REST, _REST] / count
    covariance = noise[:, None, None] * (back @ sums[:, :2, :2] @ back.mT)
    is_sharp = np.linalg.trace(covariance) <= _VAGUEST**2
    weight = np.linalg.inv(covariance[is_sharp] + _LEAST_COVARIANCE)
    return Measurements(which[is_sharp], (middle - shift)[is_sharp], shift[is_sharp], weight)


@compiled_part
def _gather(total: np.ndarray, bands: np.ndarray, used: np.ndarray, terms: np.ndarray) -> int:
    """Finds and counts the pixels that have data in `total`, and around them.

    The rows of `terms` are the bands there; the sums of their neighbours, so that the blend can be
    as blurred as the camera; their slopes across; and their slopes down.
    """
    width, kinds, count = len(total), len(bands), 0
    for i in range(MARGIN, width - MARGIN):
        for j in range(MARGIN, width - MARGIN):
            # Filtering has widened every gap, so none can hide between the corners.
            corners = total[i - 2, j - 2] + total[i - 2, j + 2] + total[i + 2, j - 2]
            used[count] = i * width + j
            count += math.isfinite(corners + total[i + 2, j + 2])
    for k in range(kinds):
        for n in range(count):
            at = used[n]
            left, right = bands[k, at - 1], bands[k, at + 1]
            above, below = bands[k, at - width], bands[k, at + width]
            terms[k, n], terms[kinds + k, n] = bands[k, at], left + right + above + below
            terms[2 * kinds + k, n] = (right - left) / 2
            terms[3 * kinds + k, n] = (below - above) / 2
    return count


@compiled_part
def _invert_products(terms: np.ndarray, count: int, inverse: np.ndarray) -> None:
    """Of the first rows of `terms`, by Gauss-Jordan. A ridge lets a band be constant."""
    size = len(inverse)
    for a in range(size):
        for b in range(a + 1):
            inverse[a, b] = inverse[b, a] = dot(terms[a, :count], terms[b])
        inverse[a, a] += 1e-7 * inverse[a, a] + 1e-30
    for a in range(size):
        scale, inverse[a, a] = 1 / inverse[a, a], 1.0
        for k in range(size):
            inverse[a, k] *= scale
        for b in range(size):
            if b != a:
                share, inverse[b, a] = -inverse[b, a], 0.0
                _add(inverse[b], share, inverse[a])


@partial(compiled_in_place, fastmath={"reassoc", "contract"})  # so that sums are vectorized
def _search(
    totals: np.ndarray,
    bands: np.ndarray,
    flats: np.ndarray,
    pixels: np.ndarray,
    terms: np.ndarray,
    inverse: np.ndarray,
    moved: np.ndarray,
    rows: np.ndarray,
    blends: np.ndarray,
    all_sums: np.ndarray,
    found: np.ndarray,
) -> None:
    """Gauss-Newton. Finds each shift, the middle of the texture that decided it, and its pixels."""
    width = totals.shape[1]
    for window in range(len(totals)):
        count = _gather(totals[window], bands[window], pixels, terms)
        if count < len(pixels) // 4:
            continue
        used, sums, out = pixels[:count], all_sums[window], found[window]
        _invert_products(terms, count, inverse)
        x = y = 0.0
        for _ in range(12):
            _interpolate(flats[window], 1, -x, moved[0])
            _interpolate(moved[0], width, -y, moved[1])
            start = (math.floor(-y) - 1) * width + math.floor(-x) - 1
            _linearise(moved[1], start, width, used, terms, inverse, rows, blends, sums)
            a, b, c, d = sums[0, 0], sums[0, 1], sums[1, 0], sums[1, 1]  # the stiffness
            p, q, r, s = sums[0, 4], sums[0, 5], sums[1, 4], sums[1, 5]  # the response
            if not _is_positive(a, b, c, d):
                break
            share = 0.8 if _is_positive(p, q, r, s) else 0.0
            a, b, c, d = (
                blend(a, p, share),
                blend(b, q, share),
                blend(c, r, share),
                blend(d, s, share),
            )
            pull_x, pull_y = sums[0, _REST] / (a * d - b * c), sums[1, _REST] / (a * d - b * c)
            step_x, step_y = d * pull_x - b * pull_y, a * pull_y - c * pull_x
            length = math.hypot(step_x, step_y)
            taken = 0.7 / length if length > 0.7 else 1.0
            x, y = x + taken * step_x, y + taken * step_y
            if not (abs(x) <= _FARTHEST and abs(y) <= _FARTHEST) or (length < 0.02 and not share):
                break
            if length < 0.02:
                col = row = total = 0.0
                for n in range(len(used)):
                    texture = abs(rows[0, n] * rows[4, n] + rows[1, n] * rows[5, n])
                    line = np.floor((used[n] + 0.5) / width)
                    col, row = col + texture * (used[n] - line * width), row + texture * line
                    total += texture
                out[0], out[1], out[2], out[3] = x, y, col / total + 0.5, row / total + 0.5
                out[4] = count
                break


@compiled_part
def _is_positive(a: float, b: float, c: float, d: float) -> bool:
    return (a > 0) & (4 * a * d > 1.0001 * (b + c) * (b + c))


@compiled_part
def _interpolate(values: np.ndarray, stride: int, shift: float, out: np.ndarray) -> None:
    """The values that lie one `stride` further on, and the fraction of one that `shift` has."""
    a, b, c, d = cubic_weights(np.float32(shift - np.floor(shift)))
    second, third, fourth = values[stride:], values[2 * stride :], values[3 * stride :]
    for n in range(len(fourth)):
        out[n] = a * values[n] + b * second[n] + c * third[n] + d * fourth[n]


@compiled_part
def _linearise(
    moved: np.ndarray,
    start: int,
    width: int,
    used: np.ndarray,
    terms: np.ndarray,
    inverse: np.ndarray,
    rows: np.ndarray,
    blends: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fills `rows` for the used pixels, and `sums` with their products.

    The rows are the best blend's two slopes, what it leaves unexplained, the moved window, and
    that one's two slopes.
    """
    for n in range(len(used)):
        at = used[n] + start
        rows[0, n] = rows[1, n] = 0
        rows[_REST, n] = rows[_SEEN, n] = moved[at]
        rows[4, n] = (moved[at + 1] - moved[at - 1]) / 2
        rows[5, n] = (moved[at + width] - moved[at - width]) / 2
    kinds, moments, count = len(inverse) // 2, blends[3], len(used)
    for row in range(_REST, -1, -1):
        for k in range(kinds if row < _REST else 0):
            share = blends[_REST, k] + 4 * blends[_REST, kinds + k]
            _add(rows[row, :count], share, terms[(2 + row) * kinds + k])
        # Of the slopes too, since what another blend could imitate says nothing of the shift.
        for k in range(len(inverse)):
            moments[k] = dot(rows[row, :count], terms[k])
        for k in range(len(inverse)):
            blends[row, k] = dot(inverse[k], moments)
            _add(rows[row, :count], -blends[row, k], terms[k])
    for a in range(4):
        for b in range(6):
            sums[a, b] = dot(rows[a, :count], rows[b]) if a < _REST or a == b else 0


@compiled_part
def _add(total: np.ndarray, share: float, values: np.ndarray) -> None:
    for n in range(len(total)):
        total[n] += share * values[n]
