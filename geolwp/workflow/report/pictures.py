"""The maps of a flight's report."""

from functools import cached_property

import geopandas as gpd
import numpy as np
import shapely

from geolwp.decisions.status import HOTTER_CODE, NOT_JUDGED
from geolwp.decisions.units import Units
from geolwp.decisions.zones.exports import label_points
from geolwp.decisions.zones.zoning import Zoning
from geolwp.io.geotiff import Category
from geolwp.io.grid import Window
from geolwp.report.document import Picture
from geolwp.report.maps import SIDE, STRESS_RAMP, Map, around, as_bytes, coloured
from geolwp.workflow.pipeline import ProcessedFlight
from geolwp.workflow.report.aerial import Photograph, stretched

_SHOWS_FROM = 0.2  # share of a map's cell; a majority vote would hide scattered hot plants
_PATCH = 2.0  # metres
_HALF_PAGE = 4.4  # inches
_INK = "#101010"


class Pictures:
    def __init__(self, processed: ProcessedFlight, units: Units) -> None:
        self._previews, self._units = processed.previews, units
        self._reference = processed.flight.reference
        self._scheme = processed.stress.scheme
        self._counts = self._previews[f"{self._scheme.quantity.key}_class"].totals
        self._grid = self._previews[self._scheme.quantity.key].cells
        self._pixels = np.einsum("ijk->ij", self._counts)  # much faster than a sum on that axis
        self._shown = around(self._pixels > 0)

    @property
    def is_photograph(self) -> bool:
        return self._reference is not None

    def zones(self, zoning: Zoning, places: gpd.GeoDataFrame) -> Picture:
        zones = zoning.zones
        drawn = self._map(self._aerial, self._around(zones))
        is_known = (zones["class"] <= zoning.scheme.count) | (zones["class"] == HOTTER_CODE)
        for some, hatch in ((zones[is_known], None), (zones[~is_known], "///")):
            if len(some):
                fills = [f"{colour}99" for colour in some["colour"]]
                drawn.add_shapes(
                    some.geometry, facecolor=fills, edgecolor=_INK, lw=1.3, hatch=hatch
                )
        drawn.add_picture(self._unmapped([NOT_JUDGED]))
        for number, point in zip(zones["zone"], label_points(zones), strict=True):
            drawn.add_number(point, number)
        for letter, point in zip(places["place"], places.geometry, strict=True):
            drawn.add_pin(point, letter)
        return Picture.of(drawn.figure, "The numbered zones, over a picture of the field")

    def plots(self, plots: gpd.GeoDataFrame, colours: list[str], ranked: list[int]) -> Picture:
        """The rows in `ranked` are numbered."""
        faded = self._aerial >> np.array([0, 0, 0, 1], np.uint8)  # small plots would be lost in it
        drawn = self._map(faded, self._around(plots), _HALF_PAGE)
        line = 0.8 if len(plots) < 100 else 0.12
        drawn.add_shapes(plots.geometry, facecolor=colours, edgecolor=_INK, lw=line)
        drawn.add_picture(self._unmapped([NOT_JUDGED]))
        for rank, row in enumerate(ranked, 1):
            drawn.add_pin(shapely.point_on_surface(plots.geometry[row]), str(rank))
        self._add_legend(drawn)
        return Picture.of(drawn.figure, "Each plot or plant, from blue for wet to red for dry")

    def values(self) -> Picture:
        scheme = self._scheme
        means = self._previews[scheme.quantity.key].means()
        drawn = self._map(coloured(means, STRESS_RAMP, scheme.ramp))
        drawn.add_picture(self._unmapped(list(scheme.categories[scheme.count :])))
        self._add_legend(drawn)
        return Picture.of(drawn.figure, f"Map of the {scheme.quantity.name.lower()}")

    def ground_shares(self) -> list[tuple[Category, float]]:
        """Of the classes that occur. Each patch of ground counts alike, however thin its crop."""
        side, counts = max(1, round(_PATCH / max(self._grid.pixel_size))), self._counts
        for _ in range(2):  # rows, and then columns
            counts = np.array(
                [counts[n : n + side].sum(axis=0) for n in range(0, len(counts), side)]
            )
            counts = counts.swapaxes(0, 1)
        cropped = counts[counts.any(axis=2)].astype(float)
        shares = (cropped / cropped.sum(axis=1, keepdims=True)).mean(axis=0).tolist()
        return [pair for pair in zip(self._scheme.categories, shares, strict=True) if pair[1]]

    @cached_property
    def _aerial(self) -> np.ndarray:
        if self._reference is not None:
            return Photograph.of(self._reference).on(self._grid)
        celsius = self._previews["thermal"].means()
        # A road must not take the crop's share of the greys.
        hottest = np.nanpercentile(celsius[self._pixels > 0][::7], 98)
        return stretched(np.minimum(celsius, hottest)[None])

    def _around(self, shapes: gpd.GeoDataFrame) -> Window:
        """The part of the picture that they lie in. Some may lie far off the mosaic."""
        shown = Window.around(*self._grid.to_pixels(*shapely.get_coordinates(shapes.geometry).T))
        near = self._grid.window.grown(max(self._grid.window.shape) // 10)
        return shown.grown(max(shown.shape) // 16).overlap(near) or self._shown

    def _map(self, picture: np.ndarray, shown: Window | None = None, side: float = SIDE) -> Map:
        length = self._units.length
        drawn = Map(self._grid, shown or self._shown, (length.name, length.factor), side)
        drawn.add_picture(picture)
        return drawn

    def _unmapped(self, reasons: list[Category]) -> np.ndarray:
        rgba = np.zeros((*self._pixels.shape, 4), np.uint8)
        for reason in reasons:
            counts = self._counts[..., self._scheme.categories.index(reason)]
            rgba[counts > _SHOWS_FROM * self._pixels] = as_bytes([reason.colour])
        return rgba

    def _add_legend(self, drawn: Map) -> None:
        scheme = self._scheme
        ends, quantity, unit = scheme.ramp, scheme.quantity, self._units.of(scheme.quantity)
        if quantity.is_relative and ends[0] < 0:  # the index ends at 0 and 1, but the ramp does not
            degrees = self._units.degrees
            reach = [(end - 0.5) / quantity.degree * degrees.factor for end in ends]
            drawn.add_legend(STRESS_RAMP, reach, f"Above the middle of the range ({degrees.name})")
        else:
            label = quantity.name + f" ({unit.name})" * bool(unit.name)
            drawn.add_legend(STRESS_RAMP, [end * unit.factor for end in ends], label)
