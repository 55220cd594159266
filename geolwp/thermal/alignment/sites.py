"""The places where tie points are looked for, and how many of them the ties vouch for."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import cv2
import numpy as np

from geolwp.engine.blocks import for_each
from geolwp.errors import EvidenceError
from geolwp.io.grid import Grid
from geolwp.thermal.alignment.pair import Pair, window_at
from geolwp.thermal.alignment.transform import Ties, Transform

T = TypeVar("T")
Job = TypeVar("Job")

_BATCH = 16  # a single window is too little work to hand to a thread
_LEAST_OF_OVERLAP, _LEAST_OF_MOSAIC = 0.5, 0.3


def lattice(grid: Grid, step: float) -> np.ndarray:
    """The centres of equal cells, at most `step` pixels a side, row by row."""
    cols, rows = (
        (np.arange(count := math.ceil(side / step)) + 0.5) * side / count
        for side in (grid.width, grid.height)
    )
    return np.stack(np.meshgrid(cols, rows), axis=-1).reshape(-1, 2)


def spacing(grid: Grid, count: int) -> float:
    """The step of a lattice of about `count` points."""
    return math.sqrt(grid.width * grid.height / count)


def distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """From each point to the nearest of the others."""
    from scipy.spatial import KDTree  # `run` imports SciPy while it decodes the reference

    return KDTree(others).query(points)[0]


def visit(
    function: Callable[[Job], T], jobs: Sequence[Job] | np.ndarray, label: str, batch: int = _BATCH
) -> list[T]:
    """`function` of each job, computed on the engine's threads."""
    return in_batches(lambda some: [function(job) for job in some], jobs, label, batch)


def in_batches(
    function: Callable[[Any], Iterable[T]],
    jobs: Sequence[Any] | np.ndarray,
    label: str,
    batch: int = _BATCH,
) -> list[T]:
    """Like `visit`, with a function that takes several jobs and gives a result for each.

    Threads gain only during long calls into compiled code, and one small window makes none.
    """
    results: list[T] = []
    for_each(
        lambda start: function(jobs[start : start + batch]),
        range(0, len(jobs), batch),
        lambda _, part: results.extend(part),
        label,
    )
    return results


@dataclass(frozen=True)
class Coverage:
    """Shares of the thermal mosaic's textured area."""

    overlap: float  # that the reference shows
    tied: float  # that lies among tie points

    @property
    def suffices(self) -> bool:
        return self.tied >= max(_LEAST_OF_OVERLAP * self.overlap, _LEAST_OF_MOSAIC)

    def refusal(self, pair: Pair) -> EvidenceError:
        if self.tied >= _LEAST_OF_OVERLAP * self.overlap:
            return EvidenceError(
                f"{pair.reference.name} shows only {self.overlap:.0%} of {pair.mosaic.name}, and "
                "the rest cannot be placed from that. Crop the thermal mosaic to the part that "
                "they share, or give a reference of the whole field."
            )
        return EvidenceError(
            f"{pair.names} match in one part only: tie points cover {self.tied:.0%} of the "
            "mosaic, and the rest cannot be verified. Check that both show the same field in the "
            "same state, crop the mosaic to that part, or give --control-points."
        )


def coverage_of(
    pair: Pair, sites: np.ndarray, ties: Ties, transform: Transform, reach: float
) -> Coverage:
    """A site is tied if a tie point is within `reach` pixels of it."""
    shown = shown_in_reference(pair, sites, transform)
    return Coverage(float(shown.mean()), float((distances(sites, ties.at) <= reach).mean()))


def shown_in_reference(pair: Pair, sites: np.ndarray, transform: Transform) -> np.ndarray:
    def have_data(some: np.ndarray) -> np.ndarray:
        colours = pair.colours_in([window_at(site, 1, 4) for site in some], 1, transform)
        return np.isfinite(colours).any(axis=(1, 2, 3))

    return np.array(in_batches(have_data, sites, "Looking for the overlap"))


def share_among(sites: np.ndarray, points: np.ndarray) -> float:
    """The share of sites within the points' convex hull, enlarged by half."""
    middle = points.mean(axis=0)
    hull = cv2.convexHull((middle + 1.5 * (points - middle)).astype(np.float32))
    return float(np.mean([cv2.pointPolygonTest(hull, site, False) >= 0 for site in sites.tolist()]))
