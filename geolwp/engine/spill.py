"""Keeps costly pixels in a scratch file, for the steps that read them again.

A fit reads thousands of small windows. Each would decode several whole tiles of its file, or in a
striped file the full width.
"""

import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Mapping

import numpy as np

from geolwp.engine.blocks import sweep
from geolwp.errors import OutputError
from geolwp.io.grid import Window

_STRIP, _BLOCK = 128, 1024
_MOST_OF_FREE_SPACE = 0.4  # past this, windows are decoded as they come


class Spill:
    """Gives what `read` gives, as (planes, rows, columns), from the file wherever it is filled.

    The file holds each block in upright strips, so that a window takes one read from each.
    """

    def __init__(self, read: Callable[[Window], np.ndarray]) -> None:
        self._read, self._lock, self._side = read, threading.Lock(), _BLOCK
        self._offsets: dict[tuple[int, int], int] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Spill, (self._read,)  # the file stays with this process

    @property
    def is_filled(self) -> bool:
        return bool(self._offsets)

    def filled(self, region: Window, label: str) -> "Spill":
        fill({self: 1}, lambda block: [self._read(block)], region, _BLOCK, label)
        return self

    def read(self, window: Window, planes: slice = slice(None)) -> np.ndarray:
        blocks = window.lattice(self._side)
        if not all(block[:2] in self._offsets for block in blocks):
            return self._read(window)[planes]
        (top, bottom), (left, right) = window.ranges
        (count, width), dtype, row_bytes = self._row.shape, self._row.dtype, self._row.nbytes
        values = np.empty((len(self._row[planes]), *window.shape), dtype)
        for row, col, side, _ in blocks:
            first, last = max(top, row), min(bottom, row + side)
            lines = values[:, first - top : last - top].swapaxes(0, 1)
            strip = np.empty((last - first, count, width), dtype)
            for edge in range(max(left - left % width, col), min(right, col + side), width):
                rows_before = (edge - col) // width * side + first - row
                self._read_into(strip, self._offsets[row, col] + rows_before * row_bytes)
                start, stop = max(left, edge), min(right, edge + width)
                part = strip[:, planes, start - edge : stop - edge]
                lines[..., start - left : stop - left] = part
        return values

    def release(self) -> None:
        """Give up the file. What is read after this is computed again."""
        if self.is_filled:
            self._offsets.clear()
            self._file.close()

    def _read_into(self, strip: np.ndarray, offset: int) -> None:
        if hasattr(os, "preadv"):  # one call, for which threads need not take turns
            os.preadv(self._file.fileno(), [strip.data], offset)
            return
        with self._lock:
            self._file.seek(offset)
            self._file.readinto(strip.data)

    def _open(self, side: int) -> int:
        """Get ready for blocks of `side` pixels, and say how many bytes each takes."""
        pixel, self._side = self._read(Window(0, 0, 1, 1)), side
        self._row = np.empty((len(pixel), side if side % _STRIP else _STRIP), pixel.dtype)
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        return side * side * pixel.nbytes

    def _keep(self, block: Window, values: np.ndarray) -> None:
        count, width = self._row.shape
        strips = values.reshape(count, block.height, -1, width).transpose(2, 1, 0, 3)
        offset = self._file.seek(0, os.SEEK_END)
        self._file.write(np.ascontiguousarray(strips).data)
        self._file.flush()
        self._offsets[block[:2]] = offset


def fill(
    factors: Mapping[Spill, int],
    read: Callable[[Window], list[np.ndarray]],
    region: Window,
    side: int,
    label: str,
) -> None:
    """Fill several spills in one pass, in blocks of `side` pixels. `read` gives each one's part.

    A pixel of a spill spans as many of the region's as its factor, which must divide `side`.
    """

    def keep(block: Window, parts: list[np.ndarray]) -> None:
        for (spill, factor), values in zip(factors.items(), parts, strict=True):
            spill._keep(block.reduced(factor), values)

    blocks, folder = region.lattice(side), tempfile.gettempdir()
    try:
        size = len(blocks) * sum(spill._open(side // factor) for spill, factor in factors.items())
        if size <= _MOST_OF_FREE_SPACE * shutil.disk_usage(folder).free:
            sweep(read, blocks, keep, label)
    except OSError as error:
        raise OutputError(
            f"Cannot write to the temporary folder {folder}: {error.strerror}. "
            "Free some space there, or name another in TMPDIR."
        ) from error
