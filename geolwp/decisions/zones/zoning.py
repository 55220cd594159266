"""From a map to numbered zones, places to scout and rates."""

from dataclasses import dataclass, replace

import geopandas as gpd
import numpy as np
from scipy import ndimage

from geolwp.decisions.classes import Scheme
from geolwp.decisions.status import NOT_JUDGED_CODE, OUTSIDE_CODE
from geolwp.decisions.stress_map import StressMap
from geolwp.decisions.totals import (
    HOTTER_AREA,
    MOST_OUT_OF_RANGE,
    SUM,
    VALUED,
    class_of,
    heat_of,
    ratio,
    summary,
)
from geolwp.decisions.units import METRIC, US, Units
from geolwp.decisions.zones.blocks import read_blocks
from geolwp.decisions.zones.cells import Cells
from geolwp.decisions.zones.facts import ZoneFacts
from geolwp.decisions.zones.levelling import without_gradient
from geolwp.decisions.zones.merging import LEAST_DIFFERENCE, zoned
from geolwp.decisions.zones.options import ZoneSettings, check_zone_options
from geolwp.decisions.zones.outlines import cell_patches, zone_outlines
from geolwp.decisions.zones.pivot import find_pivot, pivot_patches
from geolwp.decisions.zones.rates import (
    NOTHING_TO_RANK,
    add_rates,
    has_nothing_to_rank,
    require_fit_for_rates,
)
from geolwp.decisions.zones.scouting import places_to_scout
from geolwp.decisions.zones.survey import Survey, Surveyor
from geolwp.decisions.zones.table import share_of, sums_by, zone_table
from geolwp.engine.shapes import burnt
from geolwp.errors import EvidenceError, RasterError
from geolwp.feedback import listed, note, warn
from geolwp.thermal.treatment import STRIPES_LEFT
from geolwp.tooling.parameters import TableLike
from geolwp.tooling.results import plain

_LEAST_SHARE, _MOST_SHARE = 0.02, 0.1  # of the cropped ground, in the smallest zone
_LEAST_AREA = 100.0  # m²


@dataclass(frozen=True)
class Zoning:
    zones: gpd.GeoDataFrame
    places: gpd.GeoDataFrame
    scheme: Scheme
    facts: ZoneFacts
    units: Units


def find_zones(
    stress: StressMap,
    settings: ZoneSettings,
    boundary: TableLike | None = None,
    exclude: TableLike | None = None,
    *,
    surveyor: Surveyor | None = None,
    insist_on_rates: bool = False,
) -> Zoning:
    """The zones, wettest class first; or the given blocks, in their own order.

    Rates that a relative index cannot support are left out with a warning, or else refused.
    `surveyor` is that of this map and field, if an earlier pass has gathered its sums.
    """
    grid, scheme = stress.values.grid, stress.scheme
    check_zone_options(settings, scheme)
    if grid.is_frame:
        raise RasterError("The map has no place on the ground, so it cannot be zoned.")
    if stress.treatment.stripes == "uneven":
        raise EvidenceError(STRIPES_LEFT["uneven"])
    blocks, names = (None, None) if settings.blocks is None else read_blocks(settings.blocks, grid)
    surveyor = surveyor or Surveyor(stress, settings.cell_size, boundary, exclude)
    survey, removed = surveyor.survey(), 0.0
    if settings.rates is not None:
        require_fit_for_rates(stress, survey.cells.gathered(survey.cells.totals))
    # Any mosaic may have a gradient, but only one that was levelled is known to.
    if stress.treatment.gradient and stress.treatment.levelled_frames:
        level, removed = without_gradient(
            survey.cells, scheme, stress.treatment.gradient, stress.treatment.bowl
        )
        survey = replace(survey, cells=level)
    cells, min_area = survey.cells, _min_area(survey, settings)
    survey = survey.tidied(min_area) if blocks is None else survey
    totals = cells.by_ground(survey.ground)
    outlines, classes = _drawn(survey, totals, scheme, min_area)
    is_uniform = (
        len(outlines) == 1 and classes[0] < OUTSIDE_CODE and _is_even(cells, totals, scheme)
    )

    outlines = outlines if blocks is None else blocks
    numbers = np.arange(1, len(outlines) + 1)
    labels = burnt(outlines, cells.grid, numbers).read(cells.grid.window).astype(np.int32)
    sums = sums_by(labels, totals, len(outlines))
    sums[0] = 0
    whole, heat = sums.sum(axis=0), heat_of(sums, scheme)
    if settings.rates is not None and not whole[VALUED] + whole[HOTTER_AREA]:
        raise EvidenceError(
            "No zone holds crop with a value, so no rates are given. Check that any --blocks and "
            "--boundary lie on the mapped crop."
        )
    usual = _usual_class(whole, scheme, is_uniform)
    if blocks is not None:
        classes = np.where(own := class_of(sums[1:], scheme), own, NOT_JUDGED_CODE)
    is_usual = is_uniform & (classes < OUTSIDE_CODE)
    is_usual &= abs(heat[1:] - heat_of(whole, scheme)) < LEAST_DIFFERENCE
    classes[is_usual] = usual
    rates = settings.rates
    if rates is not None and has_nothing_to_rank(classes, scheme, is_uniform=is_uniform):
        if insist_on_rates:
            raise EvidenceError(NOTHING_TO_RANK)
        warn(NOTHING_TO_RANK)
        rates = None
    zones = zone_table(outlines, classes, labels, totals, cells, scheme)
    if scheme.name == "relative":
        zones.loc[is_usual, "class_name"] = "Uniform"
    if names is not None:
        zones.insert(1, "block", names)
        _warn_of_unseen(zones, sums_by(labels, survey.ground * cells.square**2, len(zones))[1:, 0])
    units = US if settings.us_units else METRIC
    if settings.us_units:
        zones["class_name"] = zones["class_name"].map(units.respelled)
        acres = (zones["hectares"] * US.field.factor).round(6)
        zones.insert(zones.columns.get_loc("hectares") + 1, "acres", acres)

    places = places_to_scout(cells, labels, heat, np.r_[0, classes], scheme)
    facts = ZoneFacts(
        zones=len(zones),
        hectares=float(zones["hectares"].sum()),
        quantity=scheme.quantity.name,
        scheme=scheme.name,
        mean=plain(summary(whole).mean),
        uniform=bool(is_uniform),
        not_judged=float(np.average(zones["not_judged"], weights=zones["hectares"])),
        places_to_scout=len(places),
        cell_size=cells.size,
        min_area=min_area,
        gradient_removed=removed,
        water=None if rates is None else add_rates(zones, rates, usual, units),
        rates_withheld=rates is None and settings.rates is not None,
    )
    _announce(zones, facts, are_blocks=blocks is not None)
    return Zoning(zones, places, scheme, facts, units)


def _min_area(survey: Survey, settings: ZoneSettings) -> float:
    area = float(survey.ground.sum()) * survey.cells.square**2
    usual = min(max(_LEAST_SHARE * area, _LEAST_AREA), _MOST_SHARE * area)
    return usual if settings.min_area is None else settings.min_area


def _drawn(
    survey: Survey, totals: np.ndarray, scheme: Scheme, least: float
) -> tuple[np.ndarray, np.ndarray]:
    """Outlines and their classes, wettest and then largest first."""
    cells, ground, fewest = survey.cells, survey.ground, least / survey.cells.size**2
    if pivot := find_pivot(ground, cells.squares):
        patches, classes = pivot_patches(pivot, totals, ground, cells.squares, scheme, fewest)
    else:
        share = cells.gathered(ground) / cells.squares**2
        of_cells = zoned(cells.gathered(totals), share, scheme, fewest, survey.is_straight)
        patches, classes = cell_patches(of_cells, survey)
    found = zone_outlines(patches, survey, least)
    order = sorted(found, key=lambda n: (classes[n], -found[n].area))
    return np.array([found[n] for n in order]), classes[order].astype(int)


def _usual_class(whole: np.ndarray, scheme: Scheme, is_uniform: bool) -> int:
    """That of the field's mean. Where a relative index puts a uniform field is chance."""
    if is_uniform and scheme.name == "relative":
        return (scheme.count + 1) // 2
    hotter = whole[HOTTER_AREA, None]  # has no value, but is at least as dry as the last limit
    mean = ratio(whole[SUM] + hotter * scheme.limits[-1], whole[VALUED] + hotter)
    return int(np.fmin(scheme.classify(mean)[0], scheme.count))


def _is_even(cells: Cells, totals: np.ndarray, scheme: Scheme) -> bool:
    """One class can be wider than the least difference, and hide parts that do differ."""
    whole = cells.gathered(totals)
    heat = heat_of(ndimage.uniform_filter(whole, (5, 5, 0)), scheme)[whole[..., VALUED] > 0]
    return bool(np.ptp(np.percentile(heat, [5, 95])) < 2 * LEAST_DIFFERENCE)


def _warn_of_unseen(zones: gpd.GeoDataFrame, seen: np.ndarray) -> None:
    if (thin := seen < zones["hectares"] * 10_000 / 2).any():
        warn(
            f"Over half of block(s) {listed(zones['block'][thin])} lies off the map or bears no "
            "crop. Their figures are of the rest.",
            share_of(zones, thin),
        )


def _announce(zones: gpd.GeoDataFrame, facts: ZoneFacts, *, are_blocks: bool) -> None:
    if not are_blocks:
        note(
            f"Zones are made of {facts.cell_size:.3g} m cells, and merged below "
            f"{facts.min_area:,.0f} m²."
        )
    if facts.uniform:
        note("The field is uniform: no large part differs by more than noise and camera error.")
    if facts.gradient_removed >= 0.1:
        note(
            f"A slope or curve of {facts.gradient_removed:.1f} °C across the field may be the "
            "camera's. It is left out of the zones and their means."
        )
    if facts.places_to_scout:
        note(f"{facts.places_to_scout} stressed place(s) are too small for a zone. Scout them.")
    if facts.water is None and (unknown := zones["class"] >= OUTSIDE_CODE).any():
        warn(
            f"Zone(s) {listed(zones['zone'][unknown])} have no mean: they are not judged, or over "
            f"{MOST_OUT_OF_RANGE:.0%} outside the model's range. Check those plants in the field.",
            share_of(zones, unknown),
        )
