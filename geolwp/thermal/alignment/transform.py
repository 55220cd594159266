"""Where each thermal pixel belongs: a linear map, and a smooth warp (a penalised cubic B-spline).

Points are (n, 2) arrays of column and row. Their true positions are given in the same pixel
coordinates, as if the thermal grid reached on without end.
"""

from dataclasses import dataclass, field, replace
from itertools import combinations_with_replacement
from typing import Self

import numpy as np

from geolwp.compiled import compiled_in_place, compiled_part
from geolwp.engine.blocks import for_each
from geolwp.io.grid import Window
from geolwp.thermal.alignment.banded import solve_banded

# The solver's work for each knot grows with the square of the width. A tie bears only on nearby
# knots, so a wide field is solved in overlapping patches.
_PATCH, _OVERLAP = 30, 7  # knots
# Away from tie points the field fades to nothing over about this many knots, and cannot run away.
_FADING = 6.0
# What is penalised: bending across, bending down, and twisting.
_ROUGHNESS = [[1, -2, 1]], [[1], [-2], [1]], [[2**0.5, -(2**0.5)], [-(2**0.5), 2**0.5]]


@dataclass(frozen=True)
class Spline:
    step: float  # pixels between knots
    knots: np.ndarray  # row, column, and the two components

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Displacements at (n, 2) points. Beyond the raster they stay as at its edge."""
        moves = np.zeros((len(points), 2))
        _evaluate(self.knots, np.ascontiguousarray(points / self.step), moves)
        return moves


def fit_spline(
    at: np.ndarray,
    moves: np.ndarray,
    weights: np.ndarray,
    shape: tuple[int, int],
    step: float,
    stiffness: float,
) -> Spline:
    """Least squares over a raster of `shape`, with a 2 × 2 weight for each displacement."""
    whole = Window(0, 0, *(int(side / step) + 4 for side in shape))
    penalty = float(stiffness * np.median(weights[:, 0, 0] + weights[:, 1, 1]) / 2)
    at = np.clip(at / step, 0, (whole.width - 3, whole.height - 3))

    def solve(core: Window) -> np.ndarray:
        patch = core.grown(_OVERLAP).overlap(whole) or core
        local = at - (patch.col, patch.row)
        near = ((local >= 0) & (local <= (patch.width - 3, patch.height - 3))).all(axis=1)
        bands, sums = _normal_equations(
            local[near], moves[near], weights[near], *patch.shape, penalty
        )
        return solve_banded(bands, sums).reshape(*patch.shape, 2)[core.slices(patch)]

    if whole.width <= 2 * _PATCH:
        return Spline(step, solve(whole))
    knots, cores = np.empty((*whole.shape, 2)), list(whole.tiles(_PATCH))
    for_each(solve, cores, lambda core, part: np.copyto(knots[core.slices()], part), "Fitting")
    return Spline(step, knots)


@compiled_part
def _basis(position: float, count: int) -> tuple[int, tuple[float, float, float, float]]:
    """The first of the four knots that bear on a position, and their shares."""
    position = min(max(position, 0.0), count - 3 - 1e-9)
    t = position % 1
    u = 1 - t
    inner = (3 * t - 6) * t * t + 4, (3 * u - 6) * u * u + 4
    return int(position), (u * u * u / 6, inner[0] / 6, inner[1] / 6, t * t * t / 6)


@compiled_in_place
def _evaluate(knots: np.ndarray, points: np.ndarray, moves: np.ndarray) -> None:
    for n in range(len(points)):
        col, across = _basis(points[n, 0], knots.shape[1])
        row, down = _basis(points[n, 1], knots.shape[0])
        for i in range(4):
            for j in range(4):
                moves[n, 0] += down[i] * across[j] * knots[row + i, col + j, 0]
                moves[n, 1] += down[i] * across[j] * knots[row + i, col + j, 1]


def _normal_equations(
    at: np.ndarray, moves: np.ndarray, weights: np.ndarray, rows: int, cols: int, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """The matrix's lower bands, and the right-hand side."""
    bands, sums = np.zeros((rows, cols, 2, 6 * cols + 8)), np.zeros((rows * cols, 2))
    pulls = (weights * moves[:, None]).sum(axis=2)
    at, pulls, weights = map(np.ascontiguousarray, (at, pulls, weights))
    _add_ties(at, pulls, weights, cols, bands.reshape(2 * rows * cols, -1), sums)
    bands[..., 0] += penalty / _FADING**4
    for stencil in _ROUGHNESS:
        down, across = rows + 1 - len(stencil), cols + 1 - len(stencil[0])
        for ((i, j), a), ((k, m), b) in combinations_with_replacement(np.ndenumerate(stencil), 2):
            apart = (k - i) * cols + m - j
            bands[i : i + down, j : j + across, :, 2 * apart] += penalty * a * b
    return bands.reshape(2 * rows * cols, -1), sums.ravel()


@compiled_in_place
def _add_ties(
    at: np.ndarray,
    pulls: np.ndarray,
    weights: np.ndarray,
    cols: int,
    bands: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Each tie observes a weighted sum of 4 × 4 knots, of two unknowns each."""
    for n in range(len(at)):
        col, across = _basis(at[n, 0], cols)
        row, down = _basis(at[n, 1], len(sums) // cols)
        for a in range(32):
            knot, share = (a >> 3) * cols + (a >> 1 & 3), down[a >> 3] * across[a >> 1 & 3]
            first = row * cols + col + knot
            sums[first, a & 1] += share * pulls[n, a & 1]
            for b in range(a, 32):
                apart = 2 * ((b >> 3) * cols + (b >> 1 & 3) - knot) + (b & 1) - (a & 1)
                both = share * down[b >> 3] * across[b >> 1 & 3]
                bands[2 * first + (a & 1), apart] += both * weights[n, a & 1, b & 1]


@dataclass(frozen=True)
class Transform:
    linear: np.ndarray = field(default_factory=lambda: np.eye(2))
    offset: np.ndarray = field(default_factory=lambda: np.zeros(2))
    warp: Spline | None = None

    def __call__(self, points: np.ndarray) -> np.ndarray:
        placed = points @ self.linear.T + self.offset
        return placed if self.warp is None else placed + self.warp(points)

    def inverse(self, placed: np.ndarray) -> np.ndarray:
        back = np.linalg.inv(self.linear).T
        points = (placed - self.offset) @ back
        # A fixed count, so that no point depends on its company. Each round gains a digit.
        for _ in range(0 if self.warp is None else 8):
            points += (placed - self(points)) @ back
        return points

    def through(self, point: np.ndarray, placed: np.ndarray) -> Self:
        """The same, shifted to carry `point` to `placed`."""
        return replace(self, offset=self.offset + placed - self(point[None])[0])

    def turn(self, pixel: tuple[float, float]) -> complex:
        """The nearest scale and clockwise rotation, as a complex factor."""
        (a, b), (c, d) = self.linear * np.divide.outer(pixel, pixel)
        return complex(a + d, c - b) / 2


def turning(turn: complex, pixel: tuple[float, float]) -> Transform:
    """A scale and rotation on the ground, where pixels need not be square."""
    matrix = np.array([[turn.real, -turn.imag], [turn.imag, turn.real]])
    return Transform(matrix / np.divide.outer(pixel, pixel))


@dataclass(frozen=True)
class Ties:
    """Features seen in both mosaics."""

    at: np.ndarray  # in the thermal mosaic
    to: np.ndarray  # where they belong
    weights: np.ndarray  # inverse covariances: a crop row says little about a shift along it

    @classmethod
    def alike(cls, at: np.ndarray, to: np.ndarray) -> Self:
        return cls(at, to, np.tile(np.eye(2), (len(at), 1, 1)))

    def __len__(self) -> int:
        return len(self.at)

    def __add__(self, other: "Ties") -> "Ties":
        pairs = ((self.at, other.at), (self.to, other.to), (self.weights, other.weights))
        return Ties(*map(np.concatenate, pairs))

    def __getitem__(self, chosen: np.ndarray) -> "Ties":
        return Ties(self.at[chosen], self.to[chosen], self.weights[chosen])
