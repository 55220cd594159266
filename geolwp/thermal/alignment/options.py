"""Options that `align` and `run` share."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from geolwp.tooling.parameters import Metres, Option, Settings, Table

MAX_SHIFT, MAX_ROTATION, MAX_SCALE = 10.0, 5.0, 0.07

Method: TypeAlias = Literal["auto", "sift"]
AlignMethod: TypeAlias = Annotated[
    Method,
    Option(
        help="How tie points are found: auto matches structure and falls back on SIFT; sift is "
        "SIFT and RANSAC alone, which seldom succeeds between heat and colour.",
        advanced=True,
    ),
]
ControlPoints: TypeAlias = Annotated[
    Table | None,
    Option(
        help="Three or more features seen in both mosaics, for when no match is found: lines "
        "drawn from the thermal position to the true one, or a table of thermal_x, thermal_y, "
        "reference_x and reference_y.",
        advanced=True,
    ),
]
MaxShift: TypeAlias = Annotated[
    Metres, Option(help="Largest shift to search for, in metres.", advanced=True)
]
MaxRotation: TypeAlias = Annotated[
    float, Option(help="Largest rotation to search for, in degrees.", advanced=True)
]
MaxScale: TypeAlias = Annotated[
    float, Option(help="Largest difference of scale to search for: 0.07 is 7%.", advanced=True)
]


@dataclass(frozen=True, kw_only=True)
class AlignSettings(Settings):
    align_method: AlignMethod = "auto"
    control_points: ControlPoints = None
    max_shift: MaxShift = MAX_SHIFT
    max_rotation: MaxRotation = MAX_ROTATION
    max_scale: MaxScale = MAX_SCALE
