"""Finds shade that makes one cool band with the leaves beside it.

No single cell need show two bands. But over the field, stress moves one flank of the band and not
the other. Where the steady flank is then the cooler, it would be mapped in place of thirsty leaves.
"""

import numpy as np

from geolwp.thermal.canopy.heat.profiles import BINS

_FLOOR = 0.25  # of the contrast; bins below this make the cool band
_FEWEST_CELLS = 12
_STEADY = 0.5  # of the other flank's variation
_HIDDEN = 1.3  # °C by which the thirstiest leaves must be warmer than the shade, to matter


def hides_stress(level: np.ndarray, shape: np.ndarray) -> bool:
    """From the profiles of one stretch of rows, as measured and as pooled."""
    usual = np.median(shape, axis=0)
    order = (usual.argmax() + np.arange(BINS)) % BINS
    band = order[usual[order] < usual.min() + _FLOOR * np.ptp(usual)]
    if len(band) < 6 or len(level) < _FEWEST_CELLS:
        return False
    flanks = band[1:3], band[-3:-1]  # the soil blurs into the outermost bins
    variations = [np.ptp(np.percentile(level[:, each].mean(1), [10, 90])) for each in flanks]
    steady, moving = (shape[:, flanks[n]].mean(1) for n in np.argsort(variations))
    least, most = np.percentile(moving - steady, [10, 90])
    is_lopsided = min(variations) < _STEADY * max(variations)
    return bool(is_lopsided and most > _HIDDEN and most - least > 0.7 * _HIDDEN)
