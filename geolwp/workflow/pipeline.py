"""The steps of `run`, fused into as few passes as they allow."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geolwp.decisions.classes import index_scheme
from geolwp.decisions.quantities import stress_index
from geolwp.decisions.stress_map import StressMap, map_of_index
from geolwp.decisions.zones.facts import ZoneFacts
from geolwp.decisions.zones.options import check_zone_options
from geolwp.engine.passes import Accumulator, Product, reread, run_pass
from geolwp.engine.previews import Preview
from geolwp.engine.statistics import Histogram
from geolwp.meteo.conditions import Conditions, conditions_of, constants_in, refuse_unknown
from geolwp.thermal.alignment.facts import AlignmentFacts
from geolwp.thermal.calibration.correction import CalibrationFacts
from geolwp.thermal.canopy.mask import CanopyMask, temperature_histogram
from geolwp.thermal.canopy.polygons import check_polygon_options, plant_patches, writing_polygons
from geolwp.thermal.cwsi.references import References
from geolwp.thermal.cwsi.stress import Stress
from geolwp.thermal.destriping.removal import StripeFacts
from geolwp.thermal.mosaic import mosaic_of
from geolwp.thermal.preparation import Flight, prepare_flight
from geolwp.tooling.parameters import PathLike, RasterLike
from geolwp.tooling.results import Result
from geolwp.water.mapping.applied_model import FlightModel
from geolwp.water.mapping.lwp_map import MapFacts
from geolwp.water.visit.facts import ReadingsFacts
from geolwp.workflow.options import RunSettings
from geolwp.workflow.overlaps import decode_reference, importing_later_steps

if TYPE_CHECKING:
    import geopandas as gpd

    from geolwp.decisions.zones.zoning import Zoning
    from geolwp.water.visit.flight import Visit

_FIGURES = ["canopy_cover", "canopy_temp", "cwsi", "lwp", "out_of_range", "hotter", "not_judged"]


@dataclass(kw_only=True)
class RunResult(References, Result):
    output: Path
    files: list[str] = field(default_factory=list)
    report: Path | None = None
    encoding: str
    weather: dict[str, float]
    stripes: StripeFacts | None
    alignment: AlignmentFacts | None
    calibration: CalibrationFacts | None
    calibrated: str
    soil_removal: str
    canopy_share: float  # of the pixels with data, that are pure canopy
    canopy_area: float  # m²
    canopy_temp: float  # mean, °C
    mean_cwsi: float
    lwp: MapFacts | None
    readings: ReadingsFacts | None = None
    zones: ZoneFacts | None = None


@dataclass(frozen=True, kw_only=True)
class ProcessedFlight:
    """What the steps leave for the report and the record."""

    result: RunResult
    flight: Flight
    model: "FlightModel | Visit | None"
    all_pixels: Histogram
    canopy_pixels: Histogram
    previews: dict[str, Preview]
    stress: StressMap  # water potential if there is a model, and else CWSI
    zoning: "Zoning | None"
    plots: "gpd.GeoDataFrame | None"

    @property
    def figures(self) -> list[dict[str, Any]]:
        """Of each plot or else of the whole field, for the record that `season` reads."""
        if self.plots is None and self.stress.treatment.stripes == "uneven":
            return [{"plot": _whole_field(self.result)["plot"]}]
        if self.plots is None:
            return [_whole_field(self.result)]
        figures = self.plots[self.plots.attrs["measured"]].filter(_FIGURES)
        return figures.assign(plot=self.plots.attrs["names"])[["plot", *figures]].to_dict("records")


@contextmanager
def processed_flight(
    thermal: RasterLike,
    model_file: PathLike | None,
    flight_name: str | None,
    settings: RunSettings,
    folder: Path,
) -> Iterator[ProcessedFlight]:
    """The canopy's polygons are still being written during the block, and all else is there."""
    with ExitStack() as unfinished:
        yield _process(thermal, model_file, flight_name, settings, folder, unfinished)


def _process(
    thermal: RasterLike,
    model_file: PathLike | None,
    flight_name: str | None,
    settings: RunSettings,
    folder: Path,
    unfinished: ExitStack,
) -> ProcessedFlight:
    polygons, shaping = folder / "canopy.gpkg", settings.outlines
    check_polygon_options(polygons, shaping.min_plant_area, shaping.simplify)
    conditions = conditions_of(settings.weather)
    mosaic = mosaic_of(thermal, settings.flight.encoding, conditions)
    model = _model_for(thermal, model_file, flight_name, settings, conditions)
    classes, count = settings.mapping.classes, settings.zones.rate_count
    any_index = stress_index(None, is_relative=False)
    check_zone_options(
        settings.zones, model.scheme if model else index_scheme(any_index, classes, count)
    )
    decode = partial(decode_reference, report=settings.report)
    flight = prepare_flight(
        mosaic, settings.flight, settings.stress.reference_areas, conditions, decode
    )
    stress = Stress(flight.cover, model.stress if model else settings.stress, conditions)
    all_pixels = temperature_histogram(flight.cover.judged())
    with importing_later_steps(report=settings.report):
        cover = _save_canopy(flight.cover, [all_pixels, *stress.accumulators], folder)
    from geolwp.workflow.decision_files import early_surveyor, save_plots, save_zones

    canopy = cover.clipped()
    index = stress.index(canopy)
    products: dict[str, Product] = {"cwsi": index.product}
    patches = plant_patches(cover.plants, canopy.temperature, shaping.min_plant_area)
    accumulators: list[Accumulator] = [index.values, *([patches] if settings.polygons else [])]
    if mapped := model and model.on(canopy, index):
        products["lwp"] = lwp = mapped.product(cover)
        assert lwp.status is not None
        shown = StressMap(lwp.layer, lwp.status, mapped.scheme, mapped.treatment)
        accumulators.append(mapped)
    else:
        shown = map_of_index(index, cover, classes, count)
    products[f"{shown.quantity.key}_class"] = shown.classes()
    if surveyor := early_surveyor(shown, settings):
        accumulators.append(surveyor.sums)
    previews = {
        name: Preview(product.layer, tuple(each.value for each in product.metadata.categories))
        for name, product in products.items()
        if settings.report and name.startswith(shown.quantity.key)
    }
    if settings.report and settings.flight.evidence.reference is None:
        previews["thermal"] = Preview(cover.mosaic.temperature)  # to draw the zones over
    outputs = [(product, folder / f"{name}.tif") for name, product in products.items()]
    saved = dict(
        zip(
            products, run_pass("Mapping", outputs, [*accumulators, *previews.values()]), strict=True
        )
    )
    result = RunResult(
        output=folder,
        encoding=mosaic.encoding,
        weather=constants_in(conditions),
        stripes=flight.stripes,
        alignment=flight.alignment.facts if flight.alignment else None,
        calibration=flight.calibration,
        calibrated=canopy.treatment.calibration,
        soil_removal=cover.soil_removal,
        mean_cwsi=index.mean(),
        canopy_share=stress.temperatures.total / all_pixels.total,
        canopy_area=stress.temperatures.total * canopy.grid.pixel_area,
        canopy_temp=stress.temperatures.mean(),
        lwp=mapped.facts() if mapped else None,
        **vars(index.references),
    )

    if model and not isinstance(model, FlightModel):
        result.readings = model.facts
        model.write_samples(folder / "samples.csv")
    if settings.polygons:
        whole_surface = bool(cover.treatment.whole_surface)
        unfinished.enter_context(
            writing_polygons(patches, polygons, shaping.simplify, whole_surface)
        )
    if mapped:
        shown = replace(shown, values=reread(saved["lwp"]), status=reread(saved["lwp"], band=2))
    if zoning := save_zones(shown, surveyor, settings, folder):
        result.zones = zoning.facts
    plots = None
    if settings.plots is not None:
        plots = save_plots(
            settings.plots, cover, reread(saved["cwsi"]), shown if mapped else None, folder
        )
    return ProcessedFlight(
        result=result,
        flight=flight,
        model=model,
        all_pixels=all_pixels,
        canopy_pixels=stress.temperatures,
        previews=previews,
        stress=shown,
        zoning=zoning,
        plots=plots,
    )


def _model_for(
    thermal: RasterLike,
    file: PathLike | None,
    flight: str | None,
    settings: RunSettings,
    conditions: Conditions,
) -> "FlightModel | Visit | None":
    model = None
    if file is None:
        refuse_unknown(conditions)
    else:
        model = FlightModel(file, settings.mapping, settings.stress, conditions)
    if settings.readings is None:
        return model
    from geolwp.water.visit.flight import Visit  # spares pandas' and SciPy's import

    return Visit(
        settings.readings,
        thermal,
        flight,
        model,
        sampling=settings.sampling,
        mapping=settings.mapping,
        stress=settings.stress,
        conditions=conditions,
    )


def _save_canopy(cover: CanopyMask, accumulators: list[Accumulator], folder: Path) -> CanopyMask:
    """The first pass. Later ones read its files rather than warp and filter the mosaic again."""
    outputs = [
        (cover.mosaic.product(), folder / "thermal.tif"),
        (cover.product(), folder / "canopy.tif"),
    ]
    cover, (temperature, _) = cover.saved(outputs, accumulators)
    return replace(cover, mosaic=cover.mosaic.after(reread(temperature)))


def _whole_field(result: RunResult) -> dict[str, Any]:
    row = {"plot": "Whole field", "canopy_temp": result.canopy_temp, "cwsi": result.mean_cwsi}
    if lwp := result.lwp:
        row |= {"lwp": lwp.mean_lwp, "out_of_range": lwp.out_of_range, "hotter": lwp.hotter}
    return row
