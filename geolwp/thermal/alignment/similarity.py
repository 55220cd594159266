"""How well the two mosaics agree: as a number, and as a picture."""

import cv2
import numpy as np

from geolwp.thermal.alignment.pair import Pair, window_at
from geolwp.thermal.alignment.sites import visit
from geolwp.thermal.alignment.transform import Transform

_WINDOW, _WINDOWS = 96, 24
_SHOWN, _PICTURE = 150, 600  # thermal pixels, and the picture's, a side
_OUTLINE = (255, 0, 255)  # no field is magenta


def similarities(pair: Pair, points: np.ndarray, transform: Transform) -> tuple[float, float]:
    """Mean SSIM before and after, in windows around some of the points."""

    def both(point: np.ndarray) -> list[float]:
        window = window_at(point, pair.finest, _WINDOW)
        thermal = pair.thermal(window, pair.finest)
        views = (pair.colours(window, pair.finest, each) for each in (Transform(), transform))
        return [_similarity(thermal, colours) for colours in views]

    before, after = np.mean(visit(both, _some(points), "Comparing", batch=4), axis=0)
    return float(before), float(after)


def ssim(first: np.ndarray, second: np.ndarray, span: float) -> np.ndarray:
    """The structural similarity around each pixel, in Gaussian windows of 1.5 pixels."""

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(values, (11, 11), 1.5)

    a, b = mean(first), mean(second)
    variances = mean(first**2 + second**2) - a * a - b * b
    covariance = mean(first * second) - a * b
    c1, c2 = (0.01 * span) ** 2, (0.03 * span) ** 2
    return (2 * a * b + c1) * (2 * covariance + c2) / ((a * a + b * b + c1) * (variances + c2))


def telling_point(pair: Pair, points: np.ndarray, transform: Transform) -> np.ndarray:
    """The one of some points where a picture would best show a misfit."""

    def variety(point: np.ndarray) -> float:
        """Rows look right when they are one row off. What is broader than a row does not."""
        window = window_at(point, pair.finest, _SHOWN)
        thermal = pair.thermal(window, pair.finest)
        valid = np.isfinite(thermal + pair.colours(window, pair.finest, transform)[0])
        broad = cv2.GaussianBlur(thermal, (0, 0), 3) - cv2.GaussianBlur(thermal, (0, 0), 6)
        return float(np.sqrt(np.abs(np.nan_to_num(broad))).mean() * valid.mean() ** 2)

    some = _some(points)
    return some[np.argmax(visit(variety, some, "Comparing", batch=4))]


def overlays(pair: Pair, point: np.ndarray, transform: Transform) -> tuple[np.ndarray, np.ndarray]:
    """The reference under the outlines of the thermal mosaic's cool patches, before and after."""
    level = pair.finest
    window = window_at(point, level, _SHOWN)
    zoom = _PICTURE // _SHOWN
    enlarged = window.scaled(zoom)
    outline = _outline(pair.thermal(window, level))
    views = [pair.colours(enlarged, level / zoom, each) for each in (Transform(), transform)]
    names = [band.colour for band in pair.bands]
    order = [names.index(c) for c in ("red", "green", "blue") if c in names]
    if len(order) < 3:  # in grey: plants are bright in the last band of most cameras
        order = [len(names) - 1] * 3
    pictures = np.moveaxis(np.array(views)[:, order], 1, -1)
    low, high = np.nanpercentile(pictures[:, ::4, ::4], [1, 99]).tolist()
    shades = np.clip((pictures - low) * (225 / ((high - low) or 1)) + 20, 20, 245)
    before, after = both = np.fmax(shades, 0).astype(np.uint8, order="C")
    both[:, outline] = _OUTLINE
    return before, after


def _some(points: np.ndarray) -> np.ndarray:
    return np.random.default_rng(0).permutation(points)[:_WINDOWS]


def _similarity(thermal: np.ndarray, colours: np.ndarray) -> float:
    """SSIM with the blend of bands that looks most like the thermal window; 0 without overlap."""
    valid = np.isfinite(thermal + colours.sum(axis=0))
    if valid.sum() < 200 or not np.ptp(thermal[valid]):
        return 0.0
    seen = thermal - np.float64(thermal[valid].min())
    terms = np.stack([*colours, np.ones(thermal.shape)], axis=-1)
    blend = terms @ np.linalg.lstsq(terms[valid], seen[valid])[0]
    scores = ssim(seen, blend, np.ptp(seen[valid]))
    return float(np.nanmean(scores)) if np.isfinite(scores).any() else 0.0


def _outline(thermal: np.ndarray) -> np.ndarray:
    valid = np.isfinite(thermal).astype(np.float32)

    def mean(sigma: float) -> np.ndarray:
        total, weight = (
            cv2.GaussianBlur(v, (0, 0), sigma) for v in (np.nan_to_num(thermal), valid)
        )
        return total / np.maximum(weight, 1e-6)

    size = (_PICTURE, _PICTURE)
    cool = cv2.resize(mean(1) - mean(10), size, interpolation=cv2.INTER_CUBIC) < 0
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    edges = cv2.morphologyEx(cool.astype(np.uint8), cv2.MORPH_GRADIENT, cross) > 0
    return edges & (cv2.resize(valid, size) > 0.99)
