"""What a way of finding the crop hands back, and which uses its temperatures can bear."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from geolwp.engine.layers import Layer
from geolwp.errors import EvidenceError
from geolwp.thermal.treatment import Treatment

if TYPE_CHECKING:
    from geolwp.thermal.canopy.pattern.planting import Pattern

# A mixed pixel lies within a plant's outline, but sees soil too. Unjudged ground may be either.
SOIL, MIXED, PURE, UNJUDGED = 0, 1, 2, 3
MOST_WARMING = 0.7  # °C that soil may add to the canopy: about 0.1 MPa
UNEVEN = 0.8  # °C; leaves that spread more than this are in sun and shade


@dataclass(frozen=True)
class Finding:
    classes: Layer  # SOIL, MIXED, PURE or UNJUDGED, and NaN for no data
    estimate: Layer | None = None  # unmixed canopy temperature in °C, for the PURE pixels
    share: Layer | None = None  # of each pixel that is crop; else 1 on MIXED and PURE
    soil_warming: float = 0.0  # °C by which the PURE pixels read too warm as they were measured
    leaf_spread: float = 0.0  # °C from leaf to leaf, as a standard deviation, if it was measured
    whole_surface: bool = False  # nothing showed that this is crop rather than ground
    pattern: "Pattern | None" = None


def require_leaf_temperatures(
    treatment: Treatment, use: str, *, relative: bool = False, own_readings: bool = False
) -> None:
    """Stop unless the temperatures can bear `use`, such as "a map in MPa".

    Soil that warms the canopy evenly harms no `relative` use. A fit to the flight's
    `own_readings` takes that warming in, and the readings show that there is a crop.
    """
    if treatment.whole_surface and not own_readings:
        raise EvidenceError(
            "The mosaic shows no rows or crowns, and temperature alone cannot tell a closed crop "
            f"from bare ground. For {use}, show that it is crop: give --reference, a --boundary "
            "that holds only crop, or a few --crop-points."
        )
    if treatment.soil_warming and not (relative or own_readings):
        raise EvidenceError(
            f"The plants are too narrow for these pixels: soil warms them by up to "
            f"{treatment.soil_warming:.1f} °C, too much for {use}. Give --reference to run or clip "
            "in place of a mask, to unmix the pixels; fit this flight's own --readings; or fly "
            "lower. A relative CWSI is not harmed."
        )
