import json

import numpy as np
import pytest
import shapely
from shapely.geometry import mapping

from adaline_model.errors import InputError
from adaline_model.networks.fixed_point import FixedPoint
from adaline_model.networks.network_file import load_network
from adaline_model.networks.regions.layers import network_of
from adaline_model.networks.regions.reading import from_geojson, load_region, parse_region
from adaline_model.networks.regions.window import Window, grid
from tests.model.networks.polygons import assert_agrees, random_shape
from tests.support import ROOT

WHOLE = FixedPoint(bits=6, fraction_bits=0)
CODES = np.mgrid[-32:32, -32:32].reshape(2, -1).T
X, Y = CODES.T


def checked(region, point=WHOLE, codes=CODES):
    """The network, and where it answers +1, which is also where the region itself says so."""
    network = network_of(region, point)
    verdicts = network.answer(codes).verdicts[:, 0]
    assert (verdicts == np.where(region.contains(codes, point.one), 1, -1)).all()
    return network, verdicts > 0


def agrees_with_shapely(seed):
    shape = random_shape(seed)
    _, inside = checked(from_geojson(mapping(shape)))
    assert_agrees(shape, CODES, np.where(inside, 1, -1))


def test_a_round_outline_is_one_piece_with_every_side_and_reports_progress():
    circle, said = shapely.Point(0, 0).buffer(30, quad_segs=64), []
    network = network_of(from_geojson(mapping(circle)), WHOLE, progress=said.append)
    assert network.shape == (256, 1)
    assert_agrees(circle, CODES, network.answer(CODES).verdicts[:, 0])
    assert said


@pytest.mark.parametrize("seed", range(18))
def test_random_polygons_agree_with_shapely(seed):
    agrees_with_shapely(seed)


@pytest.mark.long
def test_many_random_polygons_agree_with_shapely():
    for seed in range(18, 200):
        agrees_with_shapely(seed)


def test_the_random_polygons_have_holes_and_islands():
    parts = [shapely.get_parts(random_shape(seed)) for seed in range(18)]
    assert sum(len(some) > 1 for some in parts) >= 3
    assert sum(shapely.get_num_interior_rings(some).any() for some in parts) >= 3


@pytest.mark.parametrize("seed", range(8))
def test_no_seam_shows_between_triangles_that_tile_a_shape(seed):
    corners = shapely.multipoints(np.random.default_rng(seed).integers(-6, 7, (12, 2)) * 4)
    tiles = shapely.get_parts(shapely.delaunay_triangles(corners))[seed % 3 :]
    _, inside = checked(parse_region("\n".join(tile.wkt for tile in tiles)))
    assert_agrees(shapely.union_all(tiles), CODES, np.where(inside, 1, -1))


def test_four_squares_meet_with_no_seam_and_share_their_lines():
    text = "\n".join(f"{x} <= x <= {x + 5}, {y} <= y <= {y + 5}" for x in (0, 5) for y in (0, 5))
    network, inside = checked(parse_region(text))
    assert (inside == (X >= 0) & (X <= 10) & (Y >= 0) & (Y <= 10)).all()
    assert network.shape == (6, 4, 1)


def test_a_line_that_is_an_outer_edge_on_both_sides_keeps_both():
    network, inside = checked(parse_region("x >= 0, y >= 1\nx <= 0, y <= -1"))
    assert (inside == (X >= 0) & (Y >= 1) | (X <= 0) & (Y <= -1)).all()
    assert network.shape == (4, 2, 1)


def test_equal_hyperplanes_are_shared_however_they_are_written():
    network, _ = checked(parse_region("x + y <= 1, x >= 0\n2x + 2y <= 2, y > 3\n1/3 < x/3 + y/3"))
    assert network.shape == (3, 3, 1)


def test_a_convex_polygon_takes_two_layers_whatever_its_spare_corners():
    network, _ = checked(parse_region("POLYGON ((0 0, 0 9, 9 9, 9 9, 9 4, 9 0, 0 0))"))
    assert network.shape == (4, 1)


def test_the_example_gives_the_lectures_network():
    lecture, codes = load_network("two-triangles"), CODES * 4
    region = load_region(ROOT / "examples/regions/two-triangles.txt")
    network, inside = checked(region, lecture.fixed_point, codes)
    assert network.shape == lecture.shape
    assert (inside == (lecture.answer(codes).verdicts[:, 0] > 0)).all()


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("x >= 0", X >= 0),
        ("x > 0", X > 0),
        ("0.1x + 0.2y <= 0.3", X + 2 * Y <= 3),
        ("0.1x + 0.2y < 0.3", X + 2 * Y < 3),
        ("−3 ≤ X₁ < 2.5 AND y ≥ 2·x − 1  # a comment", (X >= -3) & (X < 3) & (Y >= 2 * X - 1)),
        ("x_1 >= 1,\n  x2 >= 1; y <= 4 && x <= 1e1", (X >= 1) & (Y >= 1) & (Y <= 4) & (X <= 10)),
        ("x >= 0\nand y >= 0\n, x <= 3\ny < -9", (X >= 0) & (Y >= 0) & (X <= 3) | (Y < -9)),
        ("0 <= x and y <= 1", (X >= 0) & (Y <= 1)),
        ("0 <= x, x <= 1", (X >= 0) & (X <= 1)),
        ("x < 0\nx > 0", X != 0),
        ("x >= 0, x < 0\ny >= 5", Y >= 5),
        ("x >= 2, x <= 2", X == 2),
        ("polygon (0 0, 4 0, 0 4)", (X >= 0) & (Y >= 0) & (X + Y <= 4)),
    ],
)
def test_inequalities_mean_what_they_say(text, wanted):
    assert (checked(parse_region(text))[1] == wanted).all()


@pytest.mark.parametrize(
    "text",
    [
        "POLYGON ((0 0, 12 0, 12 12, 0 12), (0 6, 6 3, 6 9))",
        "POLYGON ((0 0, 12 0, 12 12, 0 12), (2 2, 6 2, 6 6, 2 6), (6 6, 9 6, 9 9, 6 9))",
        "MULTIPOLYGON (((0 0, 20 0, 20 20, 0 20), (4 4, 16 4, 16 16, 4 16)), ((8 8, 12 8, 9 12)))",
    ],
)
def test_holes_that_touch_and_islands_in_holes(text):
    closed = shapely.from_geojson(json.dumps(geojson_of(parse_region(text))))
    assert_agrees(closed, CODES, np.where(checked(parse_region(text))[1], 1, -1))


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("(0 0, 4 0, 4 4, 0 4), (0 0, 2 0, 2 2, 0 2)", "(2 0, 4 0, 4 4, 0 4, 0 2, 2 2)"),
        ("(0 0, 8 0, 4 0, 4 4, 0 4)", "(0 0, 4 0, 4 4, 0 4)"),
        ("(0 0, 4 0, 4 4, 2 2, 4 4, 0 4)", "(0 0, 4 0, 4 4, 0 4)"),
        (
            "(0 0, 9 0, 9 9, 0 9), (1 1, 7 1, 7 7), (1 1, 7 7, 1 7)",
            "(0 0, 9 0, 9 9, 0 9), (1 1, 7 1, 7 7, 1 7)",
        ),
    ],
    ids=["a notch", "a spike", "a slit", "two holes side by side"],
)
def test_a_stretch_that_two_edges_share_is_no_boundary(text, same):
    inside, wanted = (checked(parse_region(f"POLYGON ({rings})"))[1] for rings in (text, same))
    assert (inside == wanted).all()


def test_the_default_format_resolves_a_small_island_beside_a_large_one():
    region = parse_region("POLYGON (0 0, 999 0, 0 999)\nPOLYGON (-1.3 -1.3, -1.1 -1.3, -1.1 -1.1)")
    point = Window.around(region).input_format(None, None)
    codes = point.quantise([[-1.15, -1.25], [-1.25, -1.15]])[0]
    assert checked(region, point, codes)[1].tolist() == [True, False]


def geojson_of(region):
    rings = [[np.array([*r, r[0]], float).tolist() for r in part.rings] for part in region.parts]
    return {"type": "MultiPolygon", "coordinates": rings}


def test_three_dimensions():
    codes = np.mgrid[-6:7, -6:7, -6:7].reshape(3, -1).T
    x, y, z = codes.T
    _, inside = checked(parse_region("x >= 0, y >= 0, z >= 0, x + y + z <= 4\nz < -2"), codes=codes)
    assert (inside == (x >= 0) & (y >= 0) & (z >= 0) & (x + y + z <= 4) | (z < -2)).all()


@pytest.mark.parametrize(
    "text",
    [
        "POLYGON ((0 0, 1 0, 0 1))",
        "POLYGON ((14.4201 50.0875, 14.4219 50.0871, 14.4208 50.0889))",
        "POLYGON ((500000 5400000, 510000 5400000, 500000 5420000))",
        "0 <= x <= 1e-9, 0 <= y <= 2e-9",
        "0 <= x <= 5000, 0 <= y <= 0.5",
        "y >= x - 1000, y >= 1000 - x",
        "x >= 0",
    ],
)
def test_the_default_format_shows_a_region_of_any_size(text):
    region = parse_region(text)
    window = Window.around(region)
    point = window.input_format(None, None)
    axes, codes = grid(point, window.padded, 100)
    assert all(50 <= len(axis) <= 100 for axis in axes)
    assert 0.1 < checked(region, point, codes)[1].mean() < 0.7


def test_the_lectures_misprinted_triangle_is_named_empty():
    assert Window.around(parse_region("x >= 0, y >= 0, -1 - x - y >= 0")).empty == ("line 1",)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "r.txt").write_bytes("# für\r\n\r\n\tx >= 1 \r\n".encode(encoding))
    assert (checked(load_region(tmp_path / "r.txt"))[1] == (X >= 1)).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no polygon and no inequality"),
        ("\nx >= 0,5", 'line 2: "5" is neither an inequality'),
        ("0 <= x, y <= 1", "line 1: .* may bound both coordinates"),
        ("x = 1", "line 1: .* neither an inequality"),
        ("x*y <= 1", r'line 1: cannot read "x\*y"'),
        ("x^2 <= 1", "line 1: cannot read"),
        ("x <= 1 000", "line 1: cannot read"),
        ("x <= ", "line 1: cannot read"),
        ("x >= 0 or y >= 0", "line 1: cannot read"),
        ("x - x <= 1", "line 1: every inequality must depend on a coordinate"),
        ("x0 <= 1", "x1 to x64"),
        ("x <= 1e99", "outside the range"),
        ("x <= 1e20", "past the widest inputs"),
        ("x >= 0,", "line 1 is not finished"),
        ("POLYGON ((0 0, 1 0, 1 1)", "line 1 is not finished"),
        ("POLYGON ((0 0, 1 0))", "line 1, the outline needs .* three or more corners"),
        ("POLYGON ((0 0, 1,5 0, 1 1))", "line 1, the outline, corner 2 must be an x and a y"),
        ("POLYGON ((0 0, 1 0, 1 one))", "corner 3: y must be a number"),
        ("POLYGON ((0 0, 1 1, 2 2))", "the outline has no area"),
        ("POLYGON ((0 0, 4 4, 4 0, 0 3))", r"line 1: the edges \(.* cross"),
        ("POLYGON ((0 0, 2 2, 5 5, 5 -1, 2 2, 0 4))", "crosses itself"),
        ("POLYGON ((0 0, 4 0, 0 4), (5 5, 6 5, 5 6))", "a hole lies outside"),
        ("POLYGON ((0 0, 4 0, 0 4), (0 0, 4 0, 0 4))", "the holes leave nothing"),
        ("POLYGON ((0 0, 4 0, 0 4))\nz >= 0", "line 1: a polygon is flat"),
        ("x >= 0\n" * 2049, "past the limit of 2,048"),
        ('{"type": "Point", "coordinates": [0, 0]}', "the geometry is not a GeoJSON Polygon"),
        (
            '{"type": "FeatureCollection", "features": [{"type": "Feature", "geometry": 5}]}',
            r"features\[0\].geometry is not",
        ),
        ('{"type": "Polygon", "coordinates": [[0, 0], [1, 0], [0, 1]]}', "three or more corners"),
        ('{"type": "Polygon", ', "not JSON"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_region_gets_a_located_error(tmp_path, text, message):
    (tmp_path / "r.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        region = load_region(tmp_path / "r.txt")
        network_of(region, Window.around(region).input_format(None, None))


def test_a_feature_with_no_geometry_is_passed_over():
    triangle = {"type": "Polygon", "coordinates": [[[0, 0], [4, 0], [0, 4]]]}
    features = [{"type": "Feature", "geometry": geometry} for geometry in (None, triangle)]
    [part] = from_geojson({"type": "FeatureCollection", "features": features}).parts
    assert part.sides == 3
