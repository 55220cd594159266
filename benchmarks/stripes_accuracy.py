"""`destripe` on stripes put on a real vineyard, and on simulated fields with known bands."""

from itertools import product
from typing import NamedTuple

import numpy as np

import geolwp
from benchmarks.crop_accuracy import KINDS
from geolwp.feedback import quietly
from geolwp.io.grid import Grid
from geolwp.simulation.farms.kinds import draw_flight
from geolwp.thermal.mosaic import open_mosaic
from tests.real_data import DATA
from tests.thermal.destriping.patterns import PATTERNS, draw_field, draw_scene
from tests.thermal.destriping.scenes import SHAPES, as_array, bands

SEED, TRIALS = 47200, 20
REMOVED, UNCHANGED = 0.35, 0.15  # °C SD of error: with stripes, and without
VINE_ROWS = 88  # the angle of their normal
# Whether the crop is closed, and how far a band moves leaves, the field's soil, and the camera.
FIELDS = {
    "rows, camera's stripes": (False, 0, 0, 1),
    "rows, no bands": (False, 0, 0, 0),
    "rows, strips that move leaves": (False, 1, 0, 0),
    "rows, strips with some soil": (False, 1, 0.4, 0),
    "rows, strips with wet soil": (False, 1, 2.5, 0),
    "closed, camera's stripes": (True, 0, 0, 1),
    "closed, strips": (True, 1, 0, 0),
    "closed, no bands": (True, 0, 0, 0),
}


def main() -> None:
    with quietly():
        if DATA.is_dir():
            vineyard()
        simulated()
        patterns()
        farms()


class Outcome(NamedTuple):
    before: float  # °C SD of error
    after: float
    is_held: bool  # whether rates wait for the user's word


def outcome(truth: np.ndarray, stripes: np.ndarray, grid: Grid) -> Outcome:
    result = geolwp.destripe(as_array(truth + stripes, grid))
    errors = (float(np.nanstd(each - truth)) for each in (truth + stripes, result.to_numpy()))
    return Outcome(*errors, "stripes" in result.attrs)


def show(name: str, outcomes: list[Outcome]) -> None:
    before, after, is_held = np.array(outcomes).T
    is_free, is_off = is_held == 0, after > np.where(before > 0, REMOVED, UNCHANGED)
    print(
        f"  {name:46} median {np.median(after):.2f}; of {len(after)}: "
        f"{(is_free & ~is_off).sum()} right, {(~is_free).sum()} held, "
        f"{(is_free & is_off).sum()} off (worst {after[is_free].max(initial=0):.2f}); "
        f"{(after > before + UNCHANGED).sum()} made worse",
        flush=True,
    )


def vineyard() -> None:
    mosaic = open_mosaic(DATA / "thermal/vineyard/Demo_Input_TIR.tif")
    grid, random = mosaic.grid, np.random.default_rng(SEED)
    truth = mosaic.temperature.read(grid.window)
    print("Real vineyard with stripes of ±1 °C, 8 to 30 m wide: °C SD that is left")
    for shape in SHAPES:
        for name, turns in (("across the rows", (10, 170)), ("within 10° of them", (-10, 10))):
            drawn = [
                bands(
                    grid, shape, VINE_ROWS + random.uniform(*turns), random.uniform(8, 30), SEED + n
                )
                for n in range(TRIALS)
            ]
            show(f"{shape}, {name}", [outcome(truth, each, grid) for each in drawn])
    show("as it is", [outcome(truth, 0 * truth, grid)])


def simulated() -> None:
    print("Simulated fields with bands of ±0.8 to 2 °C: °C SD of error")
    random = np.random.default_rng(SEED)
    for name, (is_closed, leaves, soil, camera) in FIELDS.items():
        for margin in (0, 5):
            outcomes = []
            for n in range(TRIALS // 2):
                scene = draw_scene(random, SEED + n, margin=margin, is_closed=is_closed)
                angle = scene.row_angle + random.choice([0, 90, random.uniform(0, 180)])
                width = random.uniform(max(7, 2 * scene.spacing), scene.size[0] / 4)
                drawn = bands(scene.grid, random.choice(SHAPES[:4]), angle, width, SEED + n)
                drawn *= random.uniform(0.8, 2)
                truth = scene.temperatures(leaves * drawn, soil * drawn)
                outcomes.append(outcome(truth, camera * drawn, scene.grid))
            show(f"{name}, {'with a' if margin else 'no'} margin", outcomes)


def patterns() -> None:
    print("Simulated fields without stripes, whose own patterns mostly move soil and crop alike")
    for name in PATTERNS:
        fields = (draw_field(name, SEED + n) for n in range(24))
        show(name, [outcome(truth, 0 * truth, grid) for truth, grid in fields])


def farms() -> None:
    print("Simulated farms of every kind")
    random, outcomes = np.random.default_rng(SEED), {}
    for kind, n in product(KINDS, range(TRIALS // 2)):
        layer = draw_flight(*kind.split("+"), seed=SEED + n).thermal().layer
        grid, truth = layer.grid, layer.read(layer.grid.window)
        name = "under a cloud's edge" if "cloud" in kind else "without stripes"
        outcomes.setdefault(name, []).append(outcome(truth, 0 * truth, grid))
        if n < TRIALS // 4:
            shape, angle = random.choice(SHAPES), random.uniform(0, 180)
            drawn = bands(grid, shape, angle, random.uniform(8, 14), SEED + n)
            outcomes.setdefault("with stripes of ±1 °C", []).append(outcome(truth, drawn, grid))
    for name, found in outcomes.items():
        show(name, found)
