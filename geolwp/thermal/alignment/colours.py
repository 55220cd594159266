"""The reference's bands, averaged over squares of its pixels."""

from functools import partial

import cv2
import numpy as np

from geolwp.engine.resample import average
from geolwp.io.grid import Window
from geolwp.io.source import Band, Source
from geolwp.thermal.alignment.reference import Reference, Summary, parts_of

_MAX_BANDS = 6
_PIXELS_A_READ = 1024  # a side
_FILL = -9000  # no reflectance is lower: such values are untagged borders


class Colours:
    """Squares of `base` pixels a side are kept. Others follow from them, or from the file."""

    def __init__(self, reference: Reference, base: int) -> None:
        source, count = reference.source, len(reference.source.bands)
        chosen = np.linspace(0, count - 1, min(count, _MAX_BANDS)).round().astype(int)
        self.bands = [source.bands[index] for index in chosen]
        self._source, self._base = source, base
        summary = Summary(self.bands, base, partial(stored_means, self.bands, base))
        self._kept = reference.summarised(summary)

    def release(self) -> None:
        self._kept.release()

    def factor_for(self, finer: float) -> int:
        """The side of the squares, where `finer` of the reference's pixels span a wanted one."""
        factor = whole_factor(finer)
        return factor if factor < self._base else round(factor / self._base) * self._base

    def read(self, window: Window, factor: int) -> np.ndarray:
        """A window of squares, with NaN for no data."""
        if factor < self._base:
            return as_floats(stored_means(self.bands, factor, self._source, window))
        if (step := factor // self._base) == 1:
            return as_floats(self._kept.read(window))
        means = np.empty((len(self.bands), *window.shape), np.float32)
        for part in window.tiles(max(1, _PIXELS_A_READ // step)):
            values = as_floats(self._kept.read(part.scaled(step)))
            for plane, mean in zip(values, means, strict=True):
                mean[part.slices(window)] = average(plane, step)
        return means


def whole_factor(finer: float) -> int:
    return max(1, int(finer + 0.3))


def as_floats(stored: np.ndarray) -> np.ndarray:
    """What `stored_means` gives, with NaN for no data."""
    values = stored.astype(np.float32, copy=False)
    if stored.dtype == np.uint8 and not stored.min():
        values[stored == 0] = np.nan
    return values


def stored_means(
    bands: list[Band], factor: int, source: Source, window: Window, stride: int = 1
) -> np.ndarray:
    """For a window of squares, the mean of every `stride`th pixel, where half of them have data.

    Bytes stay bytes, with 0 for no data. Others become floats, with NaN.
    """
    shape, are_bytes = (len(bands), *window.shape), source.dtype == np.uint8
    means = np.full(shape, 0 if are_bytes else np.nan, np.uint8 if are_bytes else np.float32)
    for part, _ in parts_of(source, factor, window):
        values, gaps = source.read(bands, part.scaled(factor))
        values = np.ascontiguousarray(values[:, ::stride, ::stride])
        gaps = _with_borders(values, None if gaps is None else gaps[::stride, ::stride])
        for plane, mean in zip(values, means, strict=True):
            mean[part.slices(window)] = (_byte_means if are_bytes else _float_means)(
                plane, gaps, factor // stride
            )
    return means


def _with_borders(values: np.ndarray, gaps: np.ndarray | None) -> np.ndarray | None:
    """The gaps and the untagged borders, or None if there are neither."""
    if not (lowest := values.min()) > 0:
        if lowest >= 0:
            borders = values.max(axis=0) == 0  # several times quicker than `any`
        else:
            borders = ~values.any(axis=0) | (values < _FILL).any(axis=0)
        gaps = borders if gaps is None else gaps | borders
    return gaps if gaps is not None and gaps.any() else None


def _float_means(plane: np.ndarray, gaps: np.ndarray | None, factor: int) -> np.ndarray:
    values = plane.astype(np.float32)
    if gaps is not None:
        values[gaps] = np.nan
    return average(values, factor)


def _byte_means(plane: np.ndarray, gaps: np.ndarray | None, factor: int) -> np.ndarray:
    size = plane.shape[1] // factor, plane.shape[0] // factor
    means = cv2.resize(plane, size, interpolation=cv2.INTER_AREA)
    if not means.min():
        np.maximum(means, np.uint8(1), out=means)
    if gaps is not None:  # whole squares round alike, whether or not a gap lies near them
        is_cut = average(gaps, factor) > 0
        means[is_cut] = np.fmax(np.maximum(_float_means(plane, gaps, factor)[is_cut], 1) + 0.5, 0)
    return means
