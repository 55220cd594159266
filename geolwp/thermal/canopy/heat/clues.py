"""What is known of the crop besides its mosaic, and what becomes of ground that stays in doubt."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from geolwp.errors import EvidenceError
from geolwp.meteo.air import wet_bulb

LETHAL = 48.0  # °C; no leaf lives at this, whatever the camera's error
WIDEST_STRESS = 14.0  # °C between the wettest and the driest crop of one flight
TWO_SURFACES = 2.2  # °C of standard deviation; no one surface is as rough as this
MOST_UNJUDGED = 0.1  # of the crop; more than this is no longer a small patch

_CAMERA_ERROR = 4.0  # °C, of one that is not calibrated


@dataclass(frozen=True)
class Clues:
    points: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))  # on the crop: col, row
    has_boundary: bool = False
    clear_sky: bool = False  # the user saw no cloud
    coolest_crop: float = np.inf  # °C, of a planting that was found before
    # A surface outside these temperatures in °C is unlikely to be leaves.
    coldest: float = 12.0
    hottest: float = 44.0
    coolest_dry_soil: float = -np.inf  # °C in the sun, if the air's temperature is known

    def in_weather(self, conditions: Mapping[str, Any], calibrated: bool) -> "Clues":
        air_temp, vpd = conditions.get("air_temp"), conditions.get("vpd")
        if not (isinstance(air_temp, float) and isinstance(vpd, float)):
            return self
        coldest, hottest = leaf_limits(air_temp, vpd)
        if not calibrated:  # then the limits may raise a doubt, but never put one to rest
            coldest, hottest = coldest - _CAMERA_ERROR, max(hottest + _CAMERA_ERROR, self.hottest)
        return replace(self, coldest=coldest, hottest=hottest, coolest_dry_soil=air_temp + 1)

    def cells_of_points(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        """The row and column of each point, among square cells of `side` pixels."""
        col, row = (self.points // side).astype(int).T
        return row, col


def leaf_limits(air_temp: float, vpd: float) -> tuple[float, float]:
    """No sunlit leaf is cooler than the wet bulb, or more than about 8 °C above the air."""
    return wet_bulb(air_temp, vpd), air_temp + 8


def is_steadier(variation: float, other: float) -> bool:
    """Water, grass and deep shade have one temperature all over a field, and a crop seldom has.

    Both are standard deviations from place to place, in °C.
    """
    return variation < 0.45 and other > max(0.4, 1.5 * variation)


def too_hot(coolest: float) -> EvidenceError:
    return EvidenceError(
        f"Even the cool parts of the mosaic are at {coolest:.0f} °C, too hot for leaves. "
        "It shows bare ground, or its temperatures need calibrating."
    )
