"""A move that is longer than its body keeps to its straight line, up to the first thing on it."""

import math
from fractions import Fraction

import numpy as np
import pytest

import fastmove as fm
from tests.collision.oracle import FACES, SOLIDS, Level, ray_entry, snapped
from tests.collision.scenes import rates

SIDE = 640  # of a world
KINDS = ["body", "static", "platform"]


def empty_world(tile):
    if tile is None:
        return fm.World()
    return fm.World(fm.TileLayer(np.zeros((SIDE // tile,) * 2, int), tile, {1: fm.SOLID}))


def add_target(world, kind, rect, face=None):
    if kind == "body":
        return world.add_body(rect[:2], rect[2:], anchor="topleft", solid=True)
    if kind == "platform":
        return world.add_platform(rect)
    return world.add_static(rect, fm.Block(0, 0, 1, 1, one_way=face or False))


def first_hit(start, offset, size, targets):
    """The (fraction, normal, name) at which a box first enters a target, or None."""
    end = [Fraction(at) + Fraction(by) for at, by in zip(start, offset, strict=True)]
    hits = [
        (*entry, name)
        for name, ((x, y, width, height), face) in targets.items()
        for grown in [(x - size[0] / 2, y - size[1] / 2, width + size[0], height + size[1])]
        if (entry := ray_entry(start, end, grown, face))
    ]
    return min(hits, key=lambda hit: hit[0], default=None)


def long_offset(random, least):
    """An offset on the lattice that is longer than `least` along some axis."""
    angle = random.uniform(0, math.tau)
    way = np.array([math.cos(angle), math.sin(angle)])
    scale = random.choice([1.01, 2, 5, 20]) / max(abs(way) / least)
    return tuple(float(snapped(each)) for each in way * scale)


@rates
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("tile", [None, 16, 32])
def test_every_aimed_shot_hits_a_small_target(random, hz, kind, tile):
    world = empty_world(tile)
    target = add_target(world, kind, (316, 316, 8, 8))
    for _ in range(100):
        angle = random.uniform(0, math.tau)
        way = np.array([math.cos(angle), math.sin(angle)])
        shot = world.add_body(320 - way * random.uniform(20, 200), 2, floating=True)
        shot.velocity = way * random.choice([400, 900, 3000])
        for _ in range(hz):
            shot.move_and_slide(1 / hz)
            if shot.contacts:
                break
        assert [contact.collider for contact in shot.contacts] == [target]


@pytest.mark.parametrize("tile", [None, 16, 64])
@pytest.mark.parametrize("floating", [False, True])
@pytest.mark.parametrize("solid", [False, True])
@pytest.mark.parametrize("with_tiles", [False, True])
def test_a_long_move_hits_the_first_thing_on_its_line(random, tile, floating, solid, with_tiles):
    world, targets, hits = empty_world(tile), {}, 0
    for _ in range(40):
        kind = random.choice(KINDS)
        rect = [random.randrange(200, 440) for _ in "xy"] + [random.randint(1, 12) for _ in "xy"]
        face = random.choice([None, None, *FACES]) if kind == "static" else None
        targets[add_target(world, kind, rect, face)] = rect, face
    for _ in range(160 // tile if tile and with_tiles else 0):
        cell = tuple(random.randrange(192 // tile, 448 // tile) for _ in "xy")
        world.layers[0].set_tile(cell, 1)
        targets[cell] = (cell[0] * tile, cell[1] * tile, tile, tile), None
    for _ in range(150):
        size = random.choice([1, 4, 10]), random.choice([1, 4, 10])
        place = random.uniform(200, 440), random.uniform(200, 440)
        offset = long_offset(random, tile if tile and with_tiles else size)
        shot = world.add_body(place, size, floating=floating, solid=solid)
        start, hit = shot.position, first_hit(shot.position, offset, size, targets)
        if hit is None or hit[1] != (0, 0):
            assert shot.would_collide(offset) == (hit is not None)
            shot.velocity = offset
            shot.move_and_slide(1)
            if hit is None:
                assert (shot.position, shot.contacts) == (tuple(np.add(start, offset)), [])
            else:
                hits += 1
                _, normal, name = hit
                names = {(each.cell or each.collider, each.normal) for each in shot.contacts}
                assert (name, normal) in names
                assert shot.touched == name or not isinstance(name, fm.Body)
        shot.remove()
    assert hits > 5


@pytest.mark.parametrize("seed", range(4))
def test_a_long_move_among_slopes_is_free_only_if_its_line_is(random, seed):
    for _ in range(5):
        level = Level.random(random, SOLIDS)
        world = level.world()
        for _ in range(10):
            shot = level.clear_body(random, world, floating=True)
            (x, y, *size), start = shot.rect, shot.position
            shot.velocity = dx, dy = long_offset(random, np.maximum(size, level.tile))
            shot.move_and_slide(1)
            assert not level.overlaps(shot.rect)
            if not shot.contacts:
                assert shot.position == (start[0] + dx, start[1] + dy)
                for share in np.linspace(0, 1, 40):
                    assert not level.overlaps((x + share * dx, y + share * dy, *size))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("mirror", [(1, 1), (1, -1), (-1, 1), (-1, -1)])
def test_a_line_into_a_corner_hits_and_one_that_touches_it_does_not(kind, mirror):
    world = empty_world(32)
    add_target(world, kind, (316, 316, 8, 8))
    for start, hits in ((-15, -15), True), ((-5, -15), False), ((-15, -5), False):
        shot = world.add_body(320 + np.multiply(start, mirror), 2, floating=True)
        assert shot.shift(np.multiply(30, mirror)) != hits


def test_a_batch_of_shots_flies_as_single_ones_do(random):
    world = Level.random(random, statics=12).world()
    (left, top), tile = world.layers[0].origin, world.tile_size[0]
    places = [
        (left + random.uniform(1, 11) * tile, top + random.uniform(1, 9) * tile) for _ in range(210)
    ]
    world.add_bodies(places[200:], tile / 4, solid=True)
    batch = world.add_bodies(places[:200], tile / 8, floating=True)
    singles = [world.add_body(place, tile / 8, floating=True) for place in places[:200]]
    for _ in range(5):
        for row, single in zip(batch, singles, strict=True):
            row.velocity = single.velocity = long_offset(random, tile / 8)
            single.move_and_slide(1)
        batch.move_and_slide(1)
        for row, single in zip(batch, singles, strict=True):
            for name in "position", "velocity", "contacts", "touched":
                assert getattr(row, name) == getattr(single, name)


def test_a_fast_body_takes_its_rider_along():
    world = empty_world(16)
    carrier = world.add_body((100, 100), 8, solid=True, floating=True)
    rider = world.add_body((100, 92), 8, solid=True)
    rider.vy = 1
    rider.move_and_slide(1)
    assert carrier.shift((80, -40))
    assert (carrier.position, rider.position) == ((180, 60), (180, 52))
