"""Simulated fields whose bands are all their own, as growers and soils make them."""

from dataclasses import dataclass, replace

import numpy as np

from tests.thermal.destriping.scenes import Scene, bands, distances


@dataclass
class Draw:
    """A field, and the means to lay a pattern on it."""

    scene: Scene
    random: np.random.Generator
    soil: float  # how far the soil moves for each degree of the leaves

    def across(self, turn=0.0):
        return distances(self.scene.grid, self.scene.row_angle + turn)

    def share(self, turn):
        """From 0 to 1 over the mosaic."""
        across = self.across(turn)
        return (across - across.min()) / np.ptp(across)

    def width(self):
        return self.random.uniform(max(7, 2 * self.scene.spacing), self.scene.size[0] / 4)

    def bands(self, shapes, turn):
        angle, shape = self.scene.row_angle + turn, self.random.choice(shapes)
        return bands(self.scene.grid, shape, angle, self.width(), self.scene.seed)

    def levels(self, numbers):
        """A level of its own for each numbered part, and never that of the last."""
        numbers = (numbers - numbers.min()).astype(int)
        return (self.random.integers(1, 3, numbers.max() + 1).cumsum() % 3 - 1.0)[numbers]

    def from_pivot(self):
        x, y = (distances(self.scene.grid, angle) for angle in (0, 90))
        centre = self.random.uniform(-0.6, 0.7, 2) * self.scene.size
        return x - centre[1] + 1j * (y - centre[0])

    def seen(self, pattern, **planting):
        pattern = pattern * self.random.uniform(0.8, 2)
        return self.scene.temperatures(pattern, self.soil * pattern, **planting)


def slanted_border(d):
    turn = d.random.uniform(3, 20) * d.random.choice([-1, 1])
    return d.seen(np.sign(d.share(turn) - d.random.uniform(0.3, 0.7)))


def slanted_valve_blocks(d):
    count = d.random.integers(3, 6)
    return d.seen(d.levels(d.share(d.random.uniform(3, 87)) * (count - 0.001)))


def strip_trial(d):
    rows = round(d.width() / d.scene.spacing)
    return d.seen(d.levels(d.across() // (rows * d.scene.spacing)))


def strips_across_rows(d):
    return d.seen(d.bands(["square", "random", "blended"], 90))


def flood_borders(d):
    return d.seen(d.bands(["square", "random", "blended"], 0))


def sprinkler_lanes(d):
    return d.seen(d.bands(["sine", "blended"], d.random.choice([0, 90])))


def soil_bands(d):
    """They wander, and take no notice of the field's edge."""
    turn, width = d.random.uniform(0, 180), d.width()
    bends = d.random.uniform(2, 6) * np.sin(d.across(turn + 90) / d.random.uniform(8, 25))
    place = (d.across(turn) + bends) / width
    pattern = (np.sin(np.pi * place) + np.sin(1.9 * place + 1)) * d.random.uniform(0.6, 1.3)
    return d.scene.temperatures((1 - d.soil) * pattern) + d.soil * pattern


def terraces(d):
    """Rows and terraces follow the contours, and each is drier at its outer edge."""
    across = d.across() + d.random.uniform(0, 3) * np.sin(d.across(90) / 30)
    return d.seen(2 * (across / d.width() % 1) - 1, across=across)


def tramlines(d):
    apart = np.abs(d.across() % d.random.choice([12, 18, 24]) - 3)
    return d.seen(1.0 * (apart < 2), planted=np.abs(apart - 0.9) > 0.3)


def alternate_rows(d):
    return d.seen(d.across() // (d.random.integers(1, 5) * d.scene.spacing) % 2 * 2 - 1)


def pivot_rings(d):
    radius = np.abs(d.from_pivot())
    return d.seen(d.levels(radius // d.width()), across=radius if d.random.integers(2) else None)


def pivot_sectors(d):
    place = d.from_pivot()
    sectors = d.levels(np.angle(place) // d.random.uniform(0.15, 0.8))
    return d.seen(sectors, across=np.abs(place) if d.random.integers(2) else None)


def two_blocks(d):
    is_second = d.share(d.random.choice([0, 90, 12, 40])) > d.random.uniform(0.35, 0.65)
    across = np.where(is_second, d.across(d.random.uniform(20, 90)), d.across())
    return d.seen(2.0 * is_second - 1, across=across)


def crooked_trees(d):
    spacing = d.random.uniform(5, 11)
    d.scene = replace(d.scene, spacing=spacing, cover=0.6, contrast=d.random.uniform(2, 7))
    rows = np.arange(-60, 60) * spacing
    across = d.across() + d.random.uniform(0, 1.2) * np.sin(d.across(90) / 14 + d.across() / 20)
    across = np.interp(across, rows + d.random.normal(0, 0.1 * spacing, len(rows)), rows)
    return d.seen(0.0, across=across, planted=d.across(90) % 5 < d.random.uniform(3.5, 6))


def slanted_drains(d):
    """Straight, even and at a slant to the rows, just as flight lines may be."""
    return d.seen(d.bands(["sine", "blended"], d.random.uniform(20, 70)))


def bands_of_vigour(d):
    """The plants grow wider and narrower, and no leaf or soil is any warmer."""
    d.scene = replace(d.scene, cover=d.random.uniform(0.4, 0.6))
    wave = d.bands(["sine", "blended"], d.random.uniform(0, 180))
    return d.seen(0.0, growth=1 + d.random.uniform(0.1, 0.3) * wave)


PATTERNS = {
    each.__name__.replace("_", " "): each
    for each in (
        slanted_border,
        slanted_valve_blocks,
        strip_trial,
        strips_across_rows,
        flood_borders,
        sprinkler_lanes,
        soil_bands,
        terraces,
        tramlines,
        alternate_rows,
        pivot_rings,
        pivot_sectors,
        two_blocks,
        crooked_trees,
        slanted_drains,
        bands_of_vigour,
    )
}


def draw_scene(random, seed, *, margin, is_closed=False):
    side, spacing = random.choice([50, 70, 90]), random.choice([0.76, 1, 1.5, 3, 5])
    return Scene(
        size=(side, 1.3 * side),
        pixel=min(0.25, spacing / 4),
        spacing=spacing,
        row_angle=random.uniform(0, 180),
        cover=1 if is_closed else random.uniform(0.3, 0.75),
        margin=margin,
        contrast=random.uniform(8, 15),
        seed=seed,
    )


def draw_field(pattern, seed):
    """Temperatures and their grid. Of six seeds in a row, three have a margin, and in four the
    soil moves just as the leaves do, which is the hardest case.
    """
    random = np.random.default_rng([seed, *pattern.encode()])
    scene = draw_scene(random, seed, margin=5 * (seed % 2), is_closed=random.random() < 0.15)
    draw = Draw(scene, random, soil=1 if seed % 3 else random.uniform(0.3, 2.5))
    return PATTERNS[pattern](draw).astype(np.float32), scene.grid
