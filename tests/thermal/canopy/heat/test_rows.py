"""Row crops from temperature alone: each step, and then the whole against the truth."""

from dataclasses import replace

import numpy as np
import pytest
from rasterio.crs import CRS

import geolwp
from geolwp.engine.layers import from_array
from geolwp.errors import EvidenceError
from geolwp.simulation.farms.kinds import draw_flight
from geolwp.thermal.canopy.finding import PURE, UNJUDGED
from geolwp.thermal.canopy.heat.claims import Band, is_coolest_the_crop
from geolwp.thermal.canopy.heat.clues import Clues, leaf_limits
from geolwp.thermal.canopy.heat.finding import find_by_heat
from geolwp.thermal.canopy.heat.flanks import hides_stress
from geolwp.thermal.canopy.heat.profiles import BINS, fold
from geolwp.thermal.canopy.heat.shapes import COOLEST, CREST, SHOULDER, TROUGH, find_bands
from geolwp.thermal.canopy.pattern.finding import find_pattern
from geolwp.tooling.scope import Placement, scope
from tests.plantings import Plot
from tests.rasters import thermal_of, whole


@pytest.fixture(autouse=True)
def _pictures_go_to_the_tests_folder(tmp_path):
    with scope(Placement(output=tmp_path / "out")):
        yield


def kept(plot, values, **clues):
    return whole(find_by_heat(plot.layer(values), Clues(**clues)).classes) == PURE


def test_the_fold_gives_each_bands_level_and_gaps():
    plot = Plot()
    rows = plot.band(plot.across())
    cover = plot.with_gaps(rows)
    layer = plot.layer(plot.seen(cover, 28 + plot.patches(0.15), 42))
    profiles = fold(layer, find_pattern(layer))
    on_row, alley = np.s_[1:-1, 1:-1, 0], np.s_[1:-1, 1:-1, BINS // 2]
    assert np.median(profiles.level[on_row]) == pytest.approx(28, abs=0.2)
    assert np.median(profiles.level[alley]) == pytest.approx(42, abs=0.2)
    assert np.median(profiles.roughness[on_row]) == pytest.approx(0.85, abs=0.2)
    assert profiles.holes[on_row].mean() == pytest.approx(1 - cover.sum() / rows.sum(), rel=0.4)
    assert profiles.holes[alley].mean() < 0.002


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([(28, 9), (45, 7)], {COOLEST: 4, CREST: 12}),
        ([(28, 13), (45, 3)], {COOLEST: 6}),
        ([(28, 3), (34, 3), (45, 3), (39, 1), (45, 6)], {COOLEST: 1, SHOULDER: 4, TROUGH: 9}),
    ],
)
def test_bands_are_found_in_a_profile(runs, expected):
    profile = np.repeat(*zip(*runs, strict=True)).astype("float32")
    found = find_bands(profile[None, None], crest=4)[:, 0, 0]
    assert {kind: n for kind, n in enumerate(found) if n >= 0} == expected


LEAVES = Band(cells=200, level=29, width=5, holes=0.02, roughness=0.4, variation=1)
SOIL = Band(cells=200, level=36, width=5, holes=0, roughness=0.9, variation=1)
FURROW = replace(SOIL, level=33, holes=0.02, variation=0.6)  # shaded, with flecks of sun
WATER = replace(SOIL, level=26, roughness=0.3, variation=0.2)


@pytest.mark.parametrize(
    ("kind", "cool", "rival", "is_crop"),
    [
        (CREST, LEAVES, SOIL, True),
        (CREST, replace(LEAVES, holes=0), SOIL, True),
        (CREST, WATER, LEAVES, False),
        (CREST, WATER, replace(LEAVES, level=50), True),
        (CREST, replace(WATER, roughness=0.6), replace(LEAVES, holes=0, roughness=0.2), False),
        (CREST, replace(LEAVES, level=8), SOIL, False),
        (CREST, WATER, replace(LEAVES, holes=0), False),
        (CREST, replace(WATER, variation=0.9), replace(LEAVES, holes=0), True),
        (CREST, replace(LEAVES, holes=0, variation=0.1), SOIL, True),
        (CREST, replace(LEAVES, holes=0), replace(SOIL, holes=0.01, width=3, variation=0.3), True),
        (CREST, replace(LEAVES, holes=0, width=6, variation=1.5), FURROW, True),
        (CREST, replace(WATER, width=7), replace(FURROW, holes=0.008, variation=0.9), False),
        (SHOULDER, LEAVES, replace(LEAVES, level=32, width=6, variation=0.1), True),
        (SHOULDER, LEAVES, replace(LEAVES, level=33, width=3), True),
        (SHOULDER, replace(LEAVES, width=3), replace(LEAVES, level=33), False),
        (SHOULDER, replace(LEAVES, variation=0.2), replace(LEAVES, level=33, width=3), False),
        (TROUGH, LEAVES, LEAVES, True),
        (TROUGH, replace(WATER, holes=0.02), replace(LEAVES, holes=0), False),
    ],
)
def test_evidence_decides_between_two_bands(kind, cool, rival, is_crop):
    assert is_coolest_the_crop(kind, cool, rival, Clues()) == is_crop


def test_the_weather_limits_leaves():
    # Air at 30 °C and 40% has a wet bulb of 20.0 °C in psychrometric tables.
    assert leaf_limits(30, 2.546) == pytest.approx((20, 38), abs=0.3)
    plot = Plot()
    values = plot.seen(plot.band(plot.across()), 33, 17)
    assert kept(plot, values).any()
    with pytest.raises(EvidenceError, match="warm band"):
        clues = Clues().in_weather({"air_temp": 30.0, "vpd": 2.546}, calibrated=True)
        find_by_heat(plot.layer(values), clues)


@pytest.mark.parametrize("curved", [False, True])
def test_a_dry_block_is_kept_as_fully_as_the_rest(curved):
    plot = Plot()
    across = np.hypot(plot.x - 9, plot.y + 6) if curved else plot.across(70)
    cover, dry = plot.with_gaps(plot.band(across)), plot.x + 0.3 * plot.y > 21
    leaves = 28 + 10 * dry
    values = plot.seen(cover, leaves, 41 + 3 * dry + 0.8 * plot.patches(0.4))
    pure = kept(plot, values)
    shares = [pure[(cover == 1) & part].mean() for part in (dry, ~dry)]
    assert min(shares) > 0.55
    assert shares[0] == pytest.approx(shares[1], abs=0.1)
    assert abs((values - leaves)[pure].mean()) < 0.2


def test_uneven_leaves_do_not_bias_the_canopy_cool():
    plot = Plot()
    cover, leaves = plot.with_gaps(plot.band(plot.across())), 30 + 1.8 * plot.patches(0.2)
    values = plot.seen(cover, leaves, 42 + plot.patches(0.4))
    found = find_by_heat(plot.layer(values), Clues())
    assert values[whole(found.classes) == PURE].mean() == pytest.approx(30, abs=0.15)
    assert found.leaf_spread == pytest.approx(1.6, abs=0.3)


def test_the_crop_is_followed_into_a_flooded_part():
    plot = Plot(40)
    cover, flooded = plot.with_gaps(plot.band(plot.across())), plot.x > 26
    pure = kept(plot, plot.seen(cover, 34, np.where(flooded, 27, 43)))
    assert cover[pure].mean() > 0.97
    assert pure[(cover == 1) & flooded].mean() > 0.45


def hard_field(name):
    plot = Plot(45, 36, 0.1, seed=3)
    across = plot.across(40)
    cover = plot.with_gaps(plot.band(across, 2.4, 1.0), 1.2)
    cool = {
        "flooded": 1,
        "wet strip": plot.band(across, 2.4, 0.6, offset=0.7),
        "shade": np.roll(cover, 8, axis=1),
        "grass": plot.band(across, 2.4, 0.8, offset=1.2),
        "mulch": plot.band(across, 2.4, 1.8),
    }[name]
    leaves = 32 + plot.x / 9
    return plot, cover, leaves, plot.seen(cover, leaves, 49 - 21 * cool + plot.patches(0.4) / 2)


@pytest.mark.parametrize("name", ["flooded", "wet strip", "shade", "grass", "mulch"])
def test_cool_ground_stops_the_tool_until_points_settle_it(name, tmp_path):
    plot, cover, leaves, values = hard_field(name)
    with pytest.raises(EvidenceError, match=r"--crop-points.*out_doubt\.png"):
        kept(plot, values)
    assert (tmp_path / "out_doubt.png").stat().st_size > 10_000
    middles = np.argwhere((cover == 1) & (plot.band(plot.across(40), 2.4, 0.4) == 1))
    pure = kept(plot, values, points=middles[:: len(middles) // 3 + 1, ::-1] + 0.5)
    assert pure[cover == 1].mean() > 0.35
    assert abs((values - leaves)[pure].mean()) < 0.4


@pytest.mark.parametrize(
    ("leaves", "shade", "hides"),
    [((28, 33.5), (31, 31), True), ((26, 31), (31, 31), False), ((30, 35), (28, 33), False)],
    ids=["cooler than thirsty leaves", "warmer than all", "a shaded flank of leaves"],
)
def test_shade_hides_stress_only_where_it_is_steady_and_the_cooler(leaves, shade, hides):
    bands = [np.linspace(*each, 40) for each in (leaves, shade, (45, 45))]
    level = np.roll(np.repeat(np.transpose(bands), [5, 4, 7], axis=1), -3, axis=1)
    assert hides_stress(level, level - level.mean(1, keepdims=True)) == hides


@pytest.mark.parametrize("poleward", [True, False])
def test_a_warmer_band_is_the_rows_shade_only_on_their_poleward_side(poleward):
    plot = Plot(45, 36, 0.1)
    cover = plot.with_gaps(plot.band(plot.y, 2.8, 0.6), 1.2)
    beside = sum(np.roll(cover, -n if poleward else n, axis=0) for n in (5, 9)).clip(0, 1)
    values = plot.seen(
        cover, 30 + 0.3 * plot.patches(0.3), 50 - 16 * beside + plot.patches(0.3) / 2
    )
    if poleward:
        assert values[kept(plot, values)].mean() == pytest.approx(30, abs=0.6)
    else:
        with pytest.raises(EvidenceError, match="may as well be the crop"):
            kept(plot, values)


def test_flooded_furrows_between_rows_without_gaps_stop_the_tool():
    plot = Plot()
    leaves = 31 + plot.x / 8 + 0.4 * plot.patches(0.2)
    with pytest.raises(EvidenceError, match="warm band"):
        kept(plot, plot.seen(plot.band(plot.across()), leaves, 26.5))


def weedy_field(*middles):
    plot = Plot(40, 30)
    weeds = sum(np.hypot(plot.x - x, plot.y - y) < 3.2 for x, y in middles) > 0
    return plot, plot.seen(plot.band(plot.across()), 33, np.where(weeds, 28, 43))


def test_a_patch_of_weeds_is_not_taken_for_the_rows():
    plot, values = weedy_field((12, 14))
    classes = whole(find_by_heat(plot.layer(values), Clues()).classes)
    in_its_cell = (abs(plot.x - 12) < 4) & (abs(plot.y - 14) < 4)
    assert values[in_its_cell & (classes == PURE)].mean() == pytest.approx(33, abs=0.7)
    assert 0 < (classes == UNJUDGED).mean() < 0.05


@pytest.mark.parametrize(
    ("more", "seed"), [((), 20003), (("weeds",), 20010)], ids=["whole", "weedy"]
)
def test_shade_that_only_some_cells_show_stops_the_tool(tmp_path, more, seed):
    flight = draw_flight("vines", "shade", *more, seed=seed)
    with pytest.raises(EvidenceError, match="shade"):
        geolwp.canopy(thermal_of(flight, tmp_path / "thermal.tif"))


def test_many_patches_of_weeds_stop_the_tool():
    plot, values = weedy_field(*((x, y) for x in (7, 19, 32) for y in (7, 15, 24)))
    with pytest.raises(EvidenceError, match="weeds"):
        kept(plot, values)


def test_wet_and_dry_plots_are_neither_weeds_nor_the_rows():
    plot = Plot(40, 30)
    cover, wet = plot.band(plot.across()), (plot.across() + 0.5) % 8 < 4
    leaves = 34 - 6 * wet
    values = plot.seen(plot.with_gaps(cover), leaves, 46 - 12 * wet + 0.7 * plot.patches(0.3))
    pure = kept(plot, values)
    assert min(pure[(cover == 1) & part].mean() for part in (wet, ~wet)) > 0.45
    assert abs((values - leaves)[pure].mean()) < 0.3


@pytest.mark.parametrize("every", [3, 5])
def test_skipped_rows_are_no_second_crop(every):
    plot = Plot()
    cover = plot.with_gaps(plot.band(plot.across())) * (np.rint(plot.across()) % every > 0)
    pure = kept(plot, plot.seen(cover, 29 + plot.x / 10, 44 + 0.7 * plot.patches(0.4)))
    assert cover[pure].mean() > 0.97
    assert pure[cover == 1].mean() > 0.25


def test_a_strip_of_rows_beyond_a_road_is_kept():
    plot = Plot(50, 45, 0.12)
    road = abs(plot.x - 15) < 4
    cover = plot.band(plot.across(90), 2.6, 1) * ~road
    pure = kept(plot, plot.seen(cover, 30, 42 + 8 * road + 0.7 * plot.patches(0.6)))
    assert pure[(cover == 1) & (plot.x < 10)].mean() > 0.4


def test_points_on_narrow_vines_do_not_slip_onto_their_broader_shade():
    plot = Plot(50, 40, 0.12)
    cover, shade = plot.band(plot.y, 2.4, 0.5), plot.band(plot.y, 2.4, 0.75, offset=0.6)
    values = plot.seen(cover, 29 + 0.4 * plot.patches(0.3), 50 - 17 * shade, blur=0.9)
    pure = kept(plot, values, points=np.array([[10, 12], [30, 24]]) / plot.pixel)
    assert cover[pure].mean() > 0.9


def test_tramlines_in_a_closed_crop_are_not_its_rows():
    plot = Plot(100, 80, 0.2)
    tracks = plot.band(plot.across(88), 24, 0.4) + plot.band(plot.across(88), 24, 0.4, offset=1.8)
    values = plot.seen(1 - tracks, 30 + 0.2 * plot.patches(0.4), 36, blur=0.9)
    assert find_by_heat(plot.layer(values), Clues()).whole_surface


def test_points_on_both_bands_are_refused():
    plot = Plot()
    with pytest.raises(EvidenceError, match="different bands"):
        values = plot.seen(plot.band(plot.x), 28, 40)
        kept(plot, values, points=np.array([[10, 9], [10.5, 9]]) / plot.pixel)


@pytest.mark.parametrize(("pixel", "blur"), [(0.06, 0.8), (0.14, 0.9), (0.2, 0.7)])
def test_the_warming_of_narrow_rows_is_not_understated(pixel, blur):
    plot = Plot(pixel=pixel)
    values = plot.seen(plot.band(plot.across(), 1, 0.42), 29, 50, blur)
    found = find_by_heat(plot.layer(values), Clues())
    warming = values[whole(found.classes) == PURE].mean() - 29
    assert (found.soil_warming > 1) == (warming > 1)
    assert 0.6 * warming - 0.3 < found.soil_warming < 2.5 * warming + 0.3


def test_narrow_rows_on_unevenly_warm_soil_stop():
    plot = Plot(pixel=0.2)
    with pytest.raises(EvidenceError, match="in some places"):
        kept(plot, plot.seen(plot.band(plot.across(), 1, 0.42), 29, 33 + plot.x * 0.8, 0.8))


def test_a_block_of_another_spacing_is_found_too():
    plot = Plot(50, 30)
    west = plot.x < 26
    cover = np.where(west, plot.band(plot.across()), plot.band(plot.across(110), 2.6, 1.3))
    pure = kept(plot, plot.seen(cover, 30, 43))
    assert cover[pure].mean() > 0.98
    assert min(pure[(cover == 1) & part].mean() for part in (west, ~west)) > 0.5


def test_a_verge_is_not_judged_and_a_meadow_stops_the_tool():
    plot = Plot(40)

    def classes(edge):
        cover = np.where(plot.x < edge, plot.band(plot.across()), 1)
        values = plot.seen(cover, 28 + plot.patches(0.5) / 3, 42)
        return whole(find_by_heat(plot.layer(values), Clues()).classes)

    found = classes(32)
    assert (found[plot.x > 37] == UNJUDGED).all()
    assert (found[plot.x > 33] == PURE).mean() < 0.01
    with pytest.raises(EvidenceError, match="does not show its rows"):
        classes(15)


def test_rows_that_close_are_followed_into_a_part_that_dries():
    plot = Plot(40)
    cover, leaves = plot.band(plot.across(), 1, 0.6 + plot.x / 45), 27 + plot.x / 4
    values = plot.seen(cover, leaves, leaves + 9)
    pure = kept(plot, values)
    assert pure[plot.x > 30].mean() > 0.55
    assert abs((values - leaves)[pure].mean()) < 0.2


@pytest.mark.parametrize(
    ("kind", "seed"),
    [("cotton+pivot+dry block+uneven leaves", 118), ("vines+pivot", 103)],
    ids=["as closed rows", "as warm rows"],
)
def test_the_headland_is_not_taken_for_crop(kind, seed):
    flight = draw_flight(*kind.split("+"), seed=seed)
    pure = whole(find_by_heat(flight.thermal().layer, Clues()).classes) == PURE
    assert (whole(flight.truth(flight.field.inside_plot))[pure] < -1).mean() < 0.005


def test_a_ragged_fringe_of_film_is_not_the_crop():
    film = replace(WATER, width=2, roughness=2.5)
    assert not is_coolest_the_crop(SHOULDER, film, replace(LEAVES, roughness=3), Clues())


@pytest.mark.parametrize("seed", [102, 109])
def test_film_on_both_sides_of_the_vines_is_no_pair_of_rows(seed):
    with pytest.raises(EvidenceError, match="band"):
        find_by_heat(draw_flight("vines", "mulch", seed=seed).thermal().layer, Clues())


def test_both_rows_of_a_pair_are_kept():
    plot = Plot(40, 30, 0.06)
    north, south = (plot.band(plot.across(), 2.2, 0.45, offset) for offset in (0, 0.7))
    pure = kept(
        plot, plot.seen(plot.with_gaps(north + south), 29 + 0.5 * south + plot.patches(6), 45)
    )
    assert min(pure[row == 1].mean() for row in (north, south)) > 0.35


def sunlit_rows(plot, sun, leaves=31, shade=31):
    """Rows that run east and west, under a sun to the south (1) or north (−1)."""
    flank = sun * ((plot.y + 1.4) % 2.8 - 1.4)
    vines = plot.with_gaps(plot.band(plot.y, 2.8, 0.9))
    ground = 46 + (shade - 46) * plot.band(plot.y, 2.8, 0.7, -0.6 * sun) + 0.5 * plot.patches(1)
    return vines, plot.seen(vines, leaves + 2.2 * flank, ground)


@pytest.mark.parametrize(("sun", "epsg"), [(1, 32610), (-1, 32710)], ids=["north", "south"])
def test_the_sunlit_flank_is_kept_and_the_shade_is_not(sun, epsg):
    plot = Plot(45, 40, 0.1)
    vines, values = sunlit_rows(plot, sun, shade=30.3)
    layer = from_array(replace(plot.grid, crs=CRS.from_epsg(epsg)), values)
    pure = whole(find_by_heat(layer, Clues()).classes) == PURE
    assert vines[pure].mean() > 0.75
    assert values[pure].mean() == pytest.approx(31, abs=0.3)


def test_a_flank_that_follows_the_stress_is_no_rival():
    flank = replace(LEAVES, level=30.2, width=6, variation=1.05)
    assert is_coolest_the_crop(SHOULDER, LEAVES, flank, Clues())
    assert not is_coolest_the_crop(SHOULDER, LEAVES, replace(flank, variation=2), Clues())


def test_broad_shade_that_stress_does_not_move_is_no_rival():
    vines = replace(LEAVES, width=2, variation=1.7)
    shade = replace(vines, level=34, width=4, variation=0.3)
    assert is_coolest_the_crop(SHOULDER, vines, shade, Clues())


def test_ragged_grass_is_known_by_being_far_steadier_than_the_vines():
    grass = replace(LEAVES, holes=0.012, variation=0.12)
    vines = replace(LEAVES, level=34.5, holes=0.004, variation=0.7)
    assert not is_coolest_the_crop(TROUGH, grass, vines, Clues())


def test_a_narrow_dry_block_beside_the_headland_is_not_taken_for_it():
    plot = Plot(66, 60, 0.16)
    inside = (abs(plot.x - 33) < 27) & (abs(plot.y - 30) < 24)
    cover, dry = plot.band(plot.across(75), 3, 1.2) * inside, plot.y > 44
    ground = np.where(inside & ~dry, 33, 38) + 0.7 * plot.patches(0.8)
    pure = kept(plot, plot.seen(cover, 29 + 6 * dry, ground))
    assert pure[(cover == 1) & dry].mean() > 0.5
    assert pure[~inside].mean() < 0.01
