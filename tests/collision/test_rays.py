"""Rays and tile look-ups, against exact arithmetic on every shape of a scene."""

import math
from fractions import Fraction

import numpy as np
import pytest

import fastmove as fm
from tests.collision.scenes import layer_of, world_of
from tests.signals import interrupted, needs_timer

STEP = Fraction(1, 2**24)
UP, DOWN, LEFT, RIGHT = (0, -1), (0, 1), (-1, 0), (1, 0)
SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]
# Each shape's corners, clockwise in fractions of its rect, and the normal of its only blocking
# face: None if all of them block, and (0, 0) if none does.
POLYGONS = {
    fm.SOLID: (SQUARE, None),
    fm.ONE_WAY: (SQUARE, UP),
    fm.LADDER: (SQUARE, (0, 0)),
    fm.Slope(0, 1): ([(0, 1), (1, 0), (1, 1)], None),
    fm.Slope(1, 0.5): ([(0, 0), (1, 0.5), (1, 1), (0, 1)], None),
    fm.Slope(0, 1, ceiling=True): ([(0, 0), (1, 0), (1, 1)], None),
    fm.Slope(0, 1, one_way=True): ([(0, 1), (1, 0), (1, 1)], UP),
    fm.Block(0.25, 0.5, 0.5, 0.25): ([(0.25, 0.5), (0.75, 0.5), (0.75, 0.75), (0.25, 0.75)], None),
    fm.Block(0, 0, 1, 1, one_way="left"): (SQUARE, LEFT),
}
BOXES = [shape for shape, (corners, _) in POLYGONS.items() if corners is SQUARE]
LAYOUTS = [((16, 16), (0, 0)), ((0.1, 0.3), (-0.7, 0.05)), ((7, 257), (1e6 + 1 / 3, -3e5))]
layouts = pytest.mark.parametrize(("tile", "origin"), LAYOUTS)


def on_lattice(value):
    return round(Fraction(value) / STEP) * STEP


def polygon(rect, shape):
    """(its bounds, a point and an outward normal for each side, its blocking face)."""
    x, y, width, height = rect
    corners, face = POLYGONS[shape]
    corners = [(on_lattice(x + u * width), on_lattice(y + v * height)) for u, v in corners]
    pairs = zip(corners, corners[1:] + corners[:1], strict=True)
    return rect, [(a, (b[1] - a[1], a[0] - b[0])) for a, b in pairs], face


def entry(start, end, sides, face):
    """The (time, normal) at which a segment enters a convex polygon, or None."""
    entries, leaves = [(-math.inf, False, (0, 0))], math.inf
    for (x, y), normal in sides:
        first, last = ((p[0] - x) * normal[0] + (p[1] - y) * normal[1] for p in (start, end))
        if first > last:
            entries.append((first / (first - last), normal[0] == 0, normal))
        elif first < last:
            leaves = min(leaves, first / (first - last))
        elif first >= 0:
            return None
    time, _, normal = max(entries)
    if time > min(leaves, 1) or leaves <= 0:
        return None
    if time < 0:
        return (0, (0, 0)) if face is None else None
    towards = (0, np.sign(normal[1])) if normal[1] else (np.sign(normal[0]), 0)
    return (time, normal) if face in (None, towards) else None


def first_hits(polygons, start, end):
    """The time of the first hit, or infinity, and the normals of all that are hit then."""
    low, high = np.minimum(start, end) - 1e-6, np.maximum(start, end) + 1e-6
    near = [
        shape
        for (x, y, width, height), *shape in polygons
        if x <= high[0] and low[0] <= x + width and y <= high[1] and low[1] <= y + height
    ]
    start, end = [[*map(on_lattice, point)] for point in (start, end)]
    shifts = [STEP / 4 * (first == last) for first, last in zip(start, end, strict=True)]
    results = []
    for side in (1, -1) if any(shifts) else (0,):
        ray = [(x + side * shifts[0], y + side * shifts[1]) for x, y in (start, end)]
        hits = [hit for shape in near if (hit := entry(*ray, *shape))]
        time = min([time for time, _ in hits], default=math.inf)
        results.append((time, [normal for at, normal in hits if at == time]))
    return max(time for time, _ in results), [each for _, normals in results for each in normals]


class Scene:
    """Two layers, and statics, platforms and solid bodies in numbers that vary with the seed."""

    def __init__(self, seed, tile, origin, shapes):
        self.random = random = np.random.default_rng(seed)
        self.tile, self.origin, self.polygons = np.array(tile), np.array(origin), []
        layers = []
        for scale, corner, share in (1, (0, 0), 0.15), (2, (3, -1), 0.05):
            size = 16 // scale, 20 // scale
            ids = np.where(random.random(size) < share, random.integers(len(shapes), size=size), -1)
            layer = fm.TileLayer(
                ids, self.tile * scale, dict(enumerate(shapes)), origin=self.place(corner)
            )
            layers.append(layer)
            for y, x in np.argwhere(ids >= 0).tolist():
                self.polygons.append(polygon(layer.rect_of((x, y)), shapes[ids[y, x]]))
        self.world = world = fm.World(layers, bounded="left" if seed % 2 else False)
        if seed % 2:
            self.polygons.append(polygon((origin[0] - 2**25, -(2**25), 2**25, 2**26), fm.SOLID))
        count = [0, 4, 90][seed % 3]
        for corner in self.place(random.integers(-8, 60, (count, 2)) / 2):
            rect, shape = (*corner, *self.tile / 2), shapes[random.integers(len(shapes))]
            if shape == fm.ONE_WAY:
                world.add_platform(rect, one_way=True)
            else:
                world.add_static(rect, shape)
            self.polygons.append(polygon(rect, shape))
        centers = self.place(random.integers(-8, 60, (count, 2)) / 2)
        self.bodies = world.add_bodies(centers, min(tile) / 2, solid=True)
        self.polygons += [polygon(rect, fm.SOLID) for rect in self.bodies.rects().tolist()]

    def place(self, cells):
        return self.origin + self.tile * cells

    def rays(self, count, *, aligned):
        """Aligned ones join corners and centres. Some have no length, or come from far away."""
        starts = self.random.uniform(-4, 24, (count, 2))
        offsets = self.random.uniform(-12, 12, (count, 2))
        if aligned:
            starts, offsets = np.round(starts * 2) / 2, np.round(offsets / 4) * 3
        offsets[self.random.random((count, 2)) < 0.15] = 0
        ends = starts + offsets
        starts[::10] -= 1024 * offsets[::10]
        return self.place(starts), self.place(ends)


def check_against_oracle(scene, starts, ends):
    hits = scene.world.raycasts(starts, ends)
    assert 0 < hits.hit.sum() < len(starts)
    for start, end, hit, fraction, point, normal in zip(starts, ends, *hits, strict=True):
        time, normals = first_hits(scene.polygons, start, end)
        assert hit == (time <= 1), (start, end)
        if hit:
            assert fraction == pytest.approx(float(time), abs=1e-5), (start, end)
            assert math.dist(point, start + float(time) * (end - start)) < 1e-5
            units = [np.array(each, float) / (math.hypot(*each) or 1) for each in normals]
            assert any(math.dist(normal, unit) < 1e-5 for unit in units), (start, end)


@layouts
@pytest.mark.parametrize("seed", range(6))
def test_rays_hit_the_first_polygon(seed, tile, origin):
    scene = Scene(seed, tile, origin, list(POLYGONS))
    check_against_oracle(scene, *scene.rays(50, aligned=False))


@pytest.mark.parametrize("seed", range(6))
def test_rays_along_edges_and_through_corners(seed):
    scene = Scene(seed, *LAYOUTS[0], BOXES)
    check_against_oracle(scene, *scene.rays(150, aligned=True))


@layouts
@pytest.mark.parametrize("seed", range(6))
def test_a_batch_gives_the_bits_of_single_rays(seed, tile, origin):
    scene = Scene(seed, tile, origin, list(POLYGONS))
    starts, ends = np.hstack([scene.rays(200, aligned=aligned) for aligned in (False, True)])
    singles = [
        (True, hit.fraction, *hit.point, *hit.normal) if hit else (False, 1, *end, 0, 0)
        for end, hit in zip(ends, map(scene.world.raycast, starts, ends), strict=True)
    ]
    for shape in (-1, 2), (-1, 2, 2), (-1, 16, 2), (-1, 100, 2):
        hits = scene.world.raycasts(starts.reshape(shape), ends.reshape(shape))
        batch = np.hstack([each.reshape(len(starts), -1) for each in hits])
        assert batch.tobytes() == np.array(singles).tobytes()


@pytest.mark.parametrize("art", ["#. ..", ".# ..", ".. #.", ".. .#"])
def test_a_diagonal_hits_every_tile_at_a_corner_that_it_crosses(art):
    starts = np.array([(8, 8), (24, 8), (8, 24), (24, 24)])
    assert world_of(art).raycasts(starts, 32 - starts).hit.all()


@pytest.mark.parametrize(
    ("start_shape", "end_shape", "shape"),
    [
        ((3,), (3,), (3,)),
        ((), (3,), (3,)),
        ((), (3, 4), (3, 4)),
        ((3,), (3, 3), (3, 3)),
        ((3, 1), (3, 4), (3, 4)),
        ((3,), (1, 4), (3, 4)),
        ((), (), (1,)),
        ((), (0,), (0,)),
        ((3,), (3, 0), (3, 0)),
    ],
)
def test_starts_and_ends_broadcast_by_row(start_shape, end_shape, shape):
    world, random = world_of("#... ..#. .... ./.#"), np.random.default_rng(0)
    given = [random.uniform(0, 64, (*each, 2)) for each in (start_shape, end_shape)]
    for arrays in given, given[::-1]:
        hits = world.raycasts(*arrays)
        assert [each.shape for each in hits] == [shape, shape, (*shape, 2), (*shape, 2)]
        for index in np.ndindex(shape):
            start, end = (each[tuple(map(np.mod, index, each.shape[:-1]))] for each in arrays)
            hit = world.raycast(start, end)
            assert tuple(hits.points[index]) == (hit.point if hit else tuple(end))


@pytest.mark.parametrize("rays_each", [1, 3, 16, 70])
def test_fans_from_bodies_match_single_rays(rays_each):
    scene = Scene(2, *LAYOUTS[0], list(POLYGONS))
    world, bodies = scene.world, scene.bodies
    ends = bodies.positions[:, None] + scene.random.integers(-8, 9, (rays_each, 2)) * 8
    points = world.raycasts(bodies.positions, ends, ignore=bodies).points
    for row, column in np.ndindex(ends.shape[:2]):
        hit = world.raycast(bodies[row].position, ends[row, column], ignore=bodies[row])
        assert tuple(points[row, column]) == tuple(hit.point if hit else ends[row, column])


def test_each_row_ignores_its_own_body():
    world = fm.World()
    bodies = world.add_bodies([(0, 0), (20, 0), (40, 0)], 8, solid=True, collision_layer=2)
    ends = bodies.positions[:, None] + [(32, 0), (-32, 0)]

    def fractions(**options):
        return world.raycasts(bodies.positions, ends, **options).fractions.tolist()

    assert fractions() == [[0, 0]] * 3
    assert fractions(ignore=bodies) == [[0.5, 1], [0.5, 0.5], [1, 0.5]]
    assert fractions(ignore=bodies[1]) == [[0, 0], [0.5, 0.5], [0, 0]]
    assert fractions(collision_mask=1) == [[1, 1]] * 3
    assert world.raycasts(bodies.positions, ends[:, 0], ignore=bodies).hit.tolist() == [1, 1, 0]
    bodies.active[1] = False
    assert fractions(ignore=bodies) == [[1, 1], [0.5, 0.5], [1, 1]]


@pytest.mark.parametrize(
    ("error", "message", "arguments"),
    [
        (ValueError, r"\(3, 2\) and \(4, 2\)", {"ends": np.ones((4, 2))}),
        (ValueError, r"\(n, k, 2\)", {"ends": np.ones((3, 1, 1, 2))}),
        (ValueError, "last axis", {"ends": np.ones((3, 3))}),
        (ValueError, "last axis", {"starts": 1}),
        (ValueError, r"ends\[1, 0\] is nan", {"ends": [(0, 0), (math.nan, 0), (0, 0)]}),
        (ValueError, "16,777,216", {"starts": (0, 1e9)}),
        (TypeError, "starts must hold numbers", {"starts": "here"}),
        (ValueError, "collision_mask", {"collision_mask": 2**32}),
        (TypeError, "ignore", {"ignore": [0, 1, 2]}),
        (ValueError, "this world", {"ignore": fm.World().add_bodies(np.ones((3, 2)), 1)}),
    ],
)
def test_bad_batches_are_refused(error, message, arguments):
    with pytest.raises(error, match=message):
        fm.World().raycasts(**{"starts": np.zeros((3, 2)), "ends": np.ones((3, 2)), **arguments})


def test_an_ignored_batch_needs_a_body_for_each_row():
    world = fm.World()
    with pytest.raises(ValueError, match="each of the 3 rows of rays, not 2"):
        world.raycasts((0, 0), np.ones((3, 2)), ignore=world.add_bodies(np.ones((2, 2)), 1))


@needs_timer
def test_ctrl_c_stops_a_long_batch():
    world = fm.World(fm.TileLayer(np.zeros((1, 30_000), int), 1, {1: fm.SOLID}))
    starts, ends = np.full((3000, 2), 0.5), np.full((1, 3000, 2), (30_000, 0.75))  # many minutes
    with interrupted(0.05):
        world.raycasts(starts, ends)


@layouts
def test_a_cell_holds_its_left_and_top_edges(tile, origin):
    ids = np.arange(40 * 30).reshape(30, 40)
    layer = fm.TileLayer(ids, tile, {}, origin=origin)
    cells = np.stack(np.meshgrid(range(-2, 42), range(-2, 32)), axis=-1)
    padded = np.pad(ids, 3, constant_values=-7)
    for nudge, back in (0, 0), (min(tile) / 2, 0), (-float(STEP), 1):
        points = origin + cells * tile + nudge
        expected = padded[1 - back : -1 - back, 1 - back : -1 - back]
        assert np.array_equal(layer.tiles_at(points, outside=-7), expected)
        assert np.array_equal([[*map(layer.cell_at, row)] for row in points], cells - back)


def test_cells_far_outside_a_layer_are_exact():
    layer = layer_of("#", 0.75, origin=(-3, 6))
    for x, y in np.random.default_rng(0).integers(-(2**24), 2**24, (200, 2)).tolist():
        assert layer.cell_at((x, y)) == ((x + 3) * 4 // 3, (y - 6) * 4 // 3)


def test_tiles_at_takes_any_shape_and_follows_edits():
    layer = fm.TileLayer([[5, 6]], 8, {})
    layer.set_tile((1, 0), 2**40)
    assert layer.tiles_at((9, 1)).tolist() == 2**40
    assert layer.tiles_at([[[(1, 1), (16, 1)]]]).tolist() == [[[5, -1]]]
    assert layer.tiles_at(np.array([[1, 9], [1, 1]], np.float32).T).tolist() == [5, 2**40]
    assert layer.tiles_at([]).shape == (0,)
    with pytest.raises(ValueError, match=r"points\[0, 1\] is inf"):
        layer.tiles_at([(0, math.inf)])
    with pytest.raises(TypeError, match="outside"):
        layer.tiles_at((0, 0), outside=0.5)
