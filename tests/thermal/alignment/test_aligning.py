import subprocess
import sys
from dataclasses import replace

import geopandas as gpd
import numpy as np
import pytest
import rasterio
import rioxarray
from affine import Affine
from PIL import Image
from rasterio.enums import ColorInterp, Resampling

import geolwp
from geolwp.simulation.field import Field
from geolwp.simulation.flight import CORNER, Flight, in_plot, pixel_centres
from geolwp.thermal.alignment.aligning import align_mosaic
from geolwp.thermal.mosaic import open_mosaic

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning"),
]


def whole(mosaic):
    return mosaic.temperature.read(mosaic.grid.window)


@pytest.mark.parametrize(
    "field",
    [
        Field(502, 26, 18, row_angle=0, shadow_length=0.2, margin=2),
        Field(503, 26, 18, row_angle=125, canopy_width=0.25, margin=0),
        Field(504, 26, 18, row_angle=90, canopy_width=0.6, margin=2),
    ],
)
def test_a_warped_row_crop_is_placed_within_a_tenth_of_a_pixel(flown, field):
    case = flown(field)
    alignment = case.align()
    assert case.error(alignment) < 0.1
    assert alignment.facts.model == "warp"
    assert alignment.facts.ssim_after > alignment.facts.ssim_before + 0.2


def test_a_field_without_margins_at_the_limits_is_not_a_row_off(flown):
    case = flown(Field(505, 50, 45, margin=0), shift=(-7, 7), rotation=-5, scale=0.935)
    assert case.error(case.align()) < 0.12


def test_a_shift_of_exactly_one_row_is_undone_by_a_plain_model(flown):
    field = Field(506, 26, 18, row_angle=0, margin=0)
    case = flown(field, shift=(0.76, 0), rotation=0, scale=1, warp=0)
    facts = case.align().facts
    assert facts.model != "warp"
    assert (facts.shift_east, facts.shift_north) == pytest.approx((-0.76, 0), abs=0.004)


def test_the_facts_state_the_correction(flown):
    facts = flown(rotation=-3, scale=0.96, warp=0).align().facts
    assert (facts.shift_east, facts.shift_north) == pytest.approx((-1.3, 0.9), abs=0.005)
    assert facts.rotation == pytest.approx(-3, abs=0.02)
    assert facts.scale == pytest.approx(0.96, abs=0.0005)
    assert facts.residual_m == pytest.approx(0.05 * facts.residual_px)


def test_the_tool_writes_the_temperatures_that_a_well_placed_flight_sees(flown, shell, tmp_path):
    case = flown()
    facts = shell(
        *("align", "--thermal", case.thermal, "--reference", case.rgb, "--json"),
        *("--output", tmp_path / "a.tif", "--ties", tmp_path / "ties.gpkg"),
        *("--overlay", tmp_path / "a.png"),
    ).facts
    aligned, ideal = open_mosaic(tmp_path / "a.tif"), Flight(case.flight.field, noise=0)
    values = whole(aligned)
    col, row = ideal.grid.locate(aligned.grid, *pixel_centres(aligned.grid.window))
    in_crop = ideal.field.inside_plot(*in_plot(ideal.grid, col, row)) > 0
    truth = ideal.thermal().layer.read(ideal.grid.window)
    errors = values[in_crop] - truth[row[in_crop].astype(int), col[in_crop].astype(int)]
    assert np.nanstd(errors) < 0.25  # the camera's noise is 0.15 °C
    assert aligned.grid.pixel_size == pytest.approx((0.05, 0.05))
    assert np.nanmax(values * 256 % 1) == 0
    assert "structure" in aligned.treatment.aligned

    ties = gpd.read_file(tmp_path / "ties.gpkg")
    x, y = case.flight.true_position(
        ties.thermal_x.values - CORNER[0], ties.thermal_y.values - CORNER[1]
    )
    assert len(ties) == facts["tie_points"]
    assert (
        np.median(np.hypot(ties.geometry.x - CORNER[0] - x, ties.geometry.y - CORNER[1] - y)) < 0.01
    )
    assert Image.open(tmp_path / "a.png").size == (1212, 600)


def test_no_data_is_lost_and_gaps_are_not_smeared(flown):
    case = flown()
    thermal = rioxarray.open_rasterio(case.thermal).load()
    thermal[0, 150:210, 200:290] = np.nan
    thermal.values[np.random.default_rng(0).random(thermal.shape) < 0.01] = np.nan
    alignment = case.align(thermal)
    values, grid = whole(alignment.mosaic), alignment.mosaic.grid
    row, col = np.indices(thermal.shape[1:]) + 0.5
    x, y = alignment.place(col, row)
    assert x.min() >= 0 and x.max() <= grid.width and y.min() >= 0 and y.max() <= grid.height
    assert np.isnan(values[y.astype(int), x.astype(int)][152:208, 202:288]).all()
    stretch = np.linalg.det([[np.diff(v, axis=a).mean() for a in (1, 0)] for v in (x, y)])
    assert np.isfinite(values).sum() == pytest.approx(stretch * int(thermal.count()), rel=0.002)
    assert case.error(alignment) < 0.12


def test_the_result_is_the_same_for_any_blocks_and_workers(flown):
    case = flown()
    usual = geolwp.align(case.thermal, case.rgb)
    with geolwp.engine_settings(block_size=97, workers=1):
        np.testing.assert_array_equal(geolwp.align(case.thermal, case.rgb), usual)


def test_a_multispectral_reference_in_degrees_with_alpha(flown, tmp_path):
    case = flown()
    rgb = rioxarray.open_rasterio(case.rgb).astype("float32").rio.write_nodata(np.nan)
    rgb = rgb.rio.reproject(4326, resampling=Resampling.cubic)
    red, green, blue = np.nan_to_num(rgb.values) * 100
    bands = np.array([blue, green, red, green + red, 3 * green - red, 0 * red + 65535])
    bands[:, :, :150] = np.random.default_rng(0).uniform(0, 20000, bands[:, :, :150].shape)
    bands[-1, :, :150] = 0
    layout = {"count": 6, "height": red.shape[0], "width": red.shape[1], "dtype": "uint16"}
    with rasterio.open(
        tmp_path / "ms.tif", "w", crs=4326, transform=rgb.rio.transform(), **layout
    ) as file:
        file.colorinterp = [ColorInterp.gray] + [ColorInterp.undefined] * 4 + [ColorInterp.alpha]
        file.write(bands.clip(0, 65535).astype("uint16"))
    alignment = case.align(reference=tmp_path / "ms.tif")
    assert case.error(alignment) < 0.2
    assert alignment.tie_points().geometry.x.min() > CORNER[0] + 1
    assert alignment.overlay()[1].shape == (600, 600, 3)


def test_a_reference_coarser_than_the_thermal_mosaic(flown):
    case = flown(rgb_pixel=0.12)
    assert case.error(case.align()) < 1  # 0.4 of the reference's pixels


def test_sift_alone_finds_a_simulated_field_roughly(flown):
    case = flown()
    alignment = case.align(align_method="sift")
    assert alignment.facts.method == "sift"
    assert case.error(alignment) < 2


def test_two_frames_are_aligned_in_the_pictures_pixels(flown, tmp_path):
    case = flown(warp=0)
    with rasterio.open(case.thermal) as thermal, rasterio.open(case.rgb) as rgb:
        Image.fromarray(thermal.read(1)[60:360, 100:500]).save(tmp_path / "frame.tif")
        Image.fromarray(np.dstack(rgb.read())).save(tmp_path / "picture.png")
    alignment = case.align(tmp_path / "frame.tif", tmp_path / "picture.png")
    col, row = np.array([20.0, 380]), np.array([30.0, 270])
    x, y = case.flight.true_position(*in_plot(case.flight.grid, col + 100, row + 60))
    truth = case.flight.grid_of(0.025).to_pixels(x + CORNER[0], y + CORNER[1])
    placed = alignment.mosaic.grid.to_world(*alignment.place(col, row))
    np.testing.assert_allclose(placed, truth, atol=0.4)
    assert alignment.mosaic.grid.pixel_size[0] == pytest.approx(2 * 1.02, abs=0.005)
    assert alignment.facts.rotation == pytest.approx(1.5, abs=0.05)


def test_the_overlay_shows_outlines_on_the_edges_of_plants_only_afterwards(flown):
    def on_edges(picture):
        outline = (picture == (255, 0, 255)).all(axis=-1)
        plant = picture[..., 1] > picture[..., 0]
        beside = outline[:, 6:-6] & ~outline[:, :-12] & ~outline[:, 12:]
        return (plant[:, :-12] != plant[:, 12:])[beside].mean()

    before, after = flown(shift=(0.2, 0), rotation=0, scale=1, warp=0).align().overlay()
    assert on_edges(after) > 0.6 > 0.4 > on_edges(before)


@pytest.mark.parametrize(
    ("name", "scale"), [("100004893104", 0.95), ("100004943109", 0.95), ("FLIR0530_T_SH_3_2", 0.78)]
)
def test_real_frames(data, name, scale):
    thermal, rgb = (data / "pairs" / f"{name}_{end}" for end in ("degC.tif", "rgb.jpg"))
    facts = align_mosaic(open_mosaic(thermal), rgb).facts
    assert facts.scale == pytest.approx(scale, abs=0.03)
    assert facts.residual_px < 3  # the hand-held pair has parallax


@pytest.mark.parametrize(("east", "north", "angle"), [(3.1, -2.2, 2), (-6.5, 7, -4.5)])
def test_a_known_move_of_the_real_orchard_is_recovered(data, east, north, angle):
    folder = data / "thermal" / "orchard"
    reference = folder / "20180714_drone_ms4c_p.tif"
    mosaic = open_mosaic(folder / "thermal.tif")
    grid = mosaic.grid
    centre = grid.transform @ (grid.width / 2, grid.height / 2)
    move = Affine.translation(east, north) @ Affine.rotation(angle, centre)
    layer = open_mosaic(folder / "thermal.tif").temperature
    layer.grid = replace(grid, transform=move @ grid.transform)
    row, col = np.nonzero(np.isfinite(whole(mosaic)))
    first, second = (align_mosaic(each, reference) for each in (mosaic, mosaic.after(layer)))
    here, there = (np.array(a.mosaic.grid.to_world(*a.place(col, row))) for a in (first, second))
    assert np.sqrt(((here - there) ** 2).sum(axis=0).mean()) / grid.pixel_size[0] < 0.3


def test_the_options_are_cheap_to_import():
    code = "import sys, geolwp.thermal.alignment.options; print({'cv2', 'scipy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
