import numpy as np
import pytest

from geolwp.engine.spill import Spill, fill
from geolwp.io.grid import Window

REGION = Window(-100, 30, 600, 700)


def numbered(window):
    rows, cols = np.mgrid[window.slices()]
    return np.array([rows, cols, rows * cols], np.int32)


@pytest.mark.parametrize(("side", "as_on_windows"), [(256, False), (200, False), (256, True)])
def test_any_window_comes_from_the_file_until_that_is_released(side, as_on_windows, monkeypatch):
    if as_on_windows:
        monkeypatch.delattr("os.preadv", raising=False)
    computed = []
    spill = Spill(lambda window: computed.append(window) or numbered(window))
    fill({spill: 1}, lambda block: [numbered(block)], REGION, side, "")
    computed.clear()
    for row, col, height, width in np.random.default_rng(0).integers(1, 300, (50, 4)).tolist():
        window = Window(REGION.row + row, REGION.col + col, height, width)
        assert np.array_equal(spill.read(window), numbered(window))
        assert np.array_equal(spill.read(window, slice(1, 2)), numbered(window)[1:2])
    assert not computed
    spill.release()
    assert np.array_equal(spill.read(window), numbered(window))
    assert computed == [window]
