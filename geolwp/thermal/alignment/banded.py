"""Solves banded equations so that several threads can, side by side.

SciPy's `solveh_banded` calls the same LAPACK routine, but keeps Python to itself meanwhile.
"""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np
from numba.extending import get_cython_function_address


def solve_banded(bands: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For a positive definite matrix, each of whose columns is given from the diagonal down.

    `bands` is spoilt.
    """
    bands, solved = np.ascontiguousarray(bands, float), np.array(right, float)
    count, width = bands.shape
    n, below, sides, stride, failed = (ctypes.c_int(v) for v in (count, width - 1, 1, width, 0))
    sizes = map(ctypes.byref, (n, below, sides))
    matrix, vector = (bands.ctypes, ctypes.byref(stride)), (solved.ctypes, ctypes.byref(n))
    _dpbsv()(b"L", *sizes, *matrix, *vector, ctypes.byref(failed))
    if failed.value:
        raise np.linalg.LinAlgError("The banded matrix is not positive definite.")
    return solved


@cache
def _dpbsv() -> Callable[..., None]:
    """Found late, since `run` imports SciPy while it decodes the reference."""
    address = get_cython_function_address("scipy.linalg.cython_lapack", "dpbsv")
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 9)(address)
