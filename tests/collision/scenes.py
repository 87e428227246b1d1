"""Small levels drawn as text, and a body to drop into them."""

import copy
import pickle

import pytest

import fastmove as fm

DT = 1 / 60
HERO = 22, 30
rates = pytest.mark.parametrize("hz", [30, 60, 240])
duplicates = pytest.mark.parametrize(
    "duplicate",
    [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))],
    ids=["deepcopy", "pickle"],
)
SHAPES = {
    "#": fm.SOLID,
    "-": fm.ONE_WAY,
    "H": fm.LADDER,
    "/": fm.Slope(0, 1),
    "L": fm.Slope(1, 0),
    "a": fm.Slope(0, 0.5),
    "b": fm.Slope(0.5, 1),
    "c": fm.Slope(1, 0.5),
    "d": fm.Slope(0.5, 0),
    "u": fm.Slope(0, 1, one_way=True),
    "v": fm.Slope(0, 1, ceiling=True),
    "k": fm.Block(0, 0.875, 1, 0.125),
}


def layer_of(art, tile=16, **options):
    tiles = [[ord(mark) for mark in row] for row in art.split()]
    return fm.TileLayer(
        tiles, tile, {ord(mark): shape for mark, shape in SHAPES.items()}, **options
    )


def world_of(art, tile=16, *, bounded=False, **options):
    return fm.World(layer_of(art, tile, **options), bounded=bounded)


def stand(world, x, feet, size=(12, 16), **options):
    return world.add_body((x, feet), size, anchor="feet", **options)


def steps(body, count, vx=0, gravity=1200):
    """Yields after each step."""
    for _ in range(count):
        body.velocity = vx, body.vy + gravity * DT
        body.move_and_slide(DT)
        yield body


def run(body, count, vx=0, gravity=1200):
    """Whether the body stayed on the floor and met no wall."""
    return all([body.on_floor and not body.on_wall for _ in steps(body, count, vx, gravity)])  # noqa: C419


def world_with(*statics):
    """A world with no tiles. Each static is a rect, or a rect and a shape."""
    world = fm.World()
    for static in statics:
        world.add_static(*static) if len(static) == 2 else world.add_static(static)
    return world


def near(*values):
    """Equal but for the rounding of each step to the lattice."""
    return pytest.approx(values if len(values) > 1 else values[0], abs=1e-3)
