import numpy as np
import pytest
import shapely

from geolwp.engine.coverage import Coverage
from geolwp.io.grid import Window

WINDOW = Window(3, 5, 20, 24)


def shares_of(shapes):
    shapes = np.array(shapes, object)
    planes = np.zeros((len(shapes), WINDOW.height * WINDOW.width))
    covered = Coverage(shapes).within(WINDOW, np.arange(len(shapes)))
    for plane, (pixels, shares) in zip(planes, covered, strict=True):
        plane[pixels] = shares
    return planes


def overlaps(shape):
    rows, cols = (each.ravel() for each in np.mgrid[WINDOW.slices()])
    return shapely.area(shapely.intersection(shape, shapely.box(cols, rows, cols + 1, rows + 1)))


@pytest.mark.parametrize("on_pixel_edges", [False, True])
def test_shares_are_the_areas_of_overlap(on_pixel_edges):
    """With holes, several parts, either direction, and corners beyond the window."""
    random, shapes = np.random.default_rng(3), []
    for n in range(40):
        corners = random.uniform(-10, 40, (3, 4, 2))
        corners = corners.round() if on_pixel_edges else corners
        a, b, c = shapely.convex_hull(shapely.multipoints(corners))
        shape = (a | b) - c.buffer(-2) - shapely.Point(15, 12).buffer(2.5)
        shapes.append(shape.reverse() if n % 2 else shape)
    found, expected = shares_of(shapes), np.array([overlaps(each) for each in shapes])
    assert np.allclose(found, expected, atol=1e-6)
    assert not found[expected == 0].any()


def test_shapes_far_larger_or_smaller_than_a_pixel_or_beside_the_window():
    shapes = [
        shapely.Polygon([(-1e7, -1e7), (1e7, -1e7 + 1), (0.5, 1e7)]),
        shapely.box(7.2, 8.2, 7.3, 8.3),
        shapely.box(0, 0, 5, 30),
        shapely.box(29, 23, 40, 40),
    ]
    whole, speck, left, corner = shares_of(shapes)
    assert (whole == 1).all()
    assert np.count_nonzero(speck) == 1 and speck.sum() == pytest.approx(0.01)
    assert not left.any() and not corner.any()
