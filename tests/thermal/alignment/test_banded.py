import numpy as np
import pytest
from scipy.linalg import solveh_banded

from geolwp.thermal.alignment.banded import solve_banded


def test_it_solves_as_scipy_does():
    random = np.random.default_rng(0)
    bands, right = random.uniform(-1, 1, (200, 12)), random.normal(size=200)
    bands[:, 0] = 25
    expected = solveh_banded(bands.T, right, lower=True)
    np.testing.assert_allclose(solve_banded(bands, right), expected)


def test_a_matrix_that_is_not_positive_definite_is_refused():
    with pytest.raises(np.linalg.LinAlgError):
        solve_banded(np.array([[1.0, 2.0], [1.0, 0.0]]), np.ones(2))
