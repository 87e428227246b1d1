import math
import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.paths.oracle import ascii_grid


def finish(walker, dt=1 / 60):
    events = []
    while walker.moving:
        events += walker.update(dt)
    return events


def kinds(events):
    return [(event.kind, event.zone and event.zone.name) for event in events]


@pytest.mark.parametrize("dt", [1 / 144, 1 / 6, 10])
def test_arrives_exactly_and_once(dt):
    walker, events = fm.Walker(None, (0, 0)), []
    walker.walk_to((100, 0))
    for _ in range(math.ceil(100 / 120 / dt - 1e-9)):
        events += walker.update(dt)
        assert walker.position[0] <= 100
    assert events == [("arrived", None, (100, 0))]
    assert (walker.position, walker.moving, walker.update(dt)) == ((100, 0), False, [])


def test_a_step_carries_on_round_a_corner():
    walker = fm.Walker(ascii_grid(".. #.", cell_size=20), (10, 20 - 1e-9 * 30), speed=15)
    walker.walk_to((20, 39))
    walker.update(1)
    assert walker.position == pytest.approx((20, 25), abs=0.02)


def test_clicking_on_every_frame_along_a_slanted_edge():
    y, x = np.mgrid[:90, :160]
    grid = fm.Grid(y > 0.37 * x + 5, cell_size=(8, 8.5))
    walker = fm.Walker(grid, (20, 700), speed=400)
    for frame in range(400):
        walker.walk_to((3 * frame, 0))
        walker.update(1 / 60)
        assert grid.is_walkable(grid.cell_at(walker.position))
    assert walker.position[0] > 900


@pytest.mark.parametrize(("wall", "outcome"), [(4, "arrived"), (5, "stopped_short")])
def test_a_wall_built_across_the_route(wall, outcome):
    grid = ascii_grid("......... " * 5, cell_size=10)
    walker = fm.Walker(grid, (5, 5))
    walker.walk_to((85, 5))
    walker.update(0.1)
    grid.set_walkable([(4, y) for y in range(wall)], False)
    while walker.moving:
        events = walker.update(1 / 60)
        assert grid.is_walkable(grid.cell_at(walker.position))
    assert kinds(events) == [(outcome, None)]
    assert walker.position == pytest.approx((85, 5) if wall == 4 else (40, 5), abs=0.01)


def test_perspective():
    view = fm.Perspective(400, 648, 0.018, 0.065)
    assert [view.scale_at(y) for y in (300, 524, 700)] == pytest.approx([0.018, 0.0415, 0.065])
    assert fm.Walker(None, (0, 524), perspective=view).pose.scale == pytest.approx(0.0415)


@pytest.mark.parametrize("dt", [1 / 144, 0.5])
def test_a_far_walker_is_slower_at_any_step(dt):
    view = fm.Perspective(0, 100, 0.5, 1, scale_speed=True)
    walker = fm.Walker(None, (0, 0), speed=100, perspective=view)
    walker.walk_to((0, 500))
    for _ in range(round(1 / dt)):
        walker.update(dt)
    assert walker.position[1] == pytest.approx(100 * (math.exp(0.5) - 1), rel=0.005)


@pytest.mark.parametrize("dt", [1 / 60, 0.3])
def test_the_gait_swings_within_its_amplitudes_and_fades(dt):
    walker, poses = fm.Walker(None, (0, 0)), []
    walker.walk_to((-1200, 0))
    while walker.moving:
        walker.update(dt)
        poses.append(walker.pose)
    for name, amplitude in ("bob", 15), ("sway", 0.03), ("left_leg", 0.4):
        assert 0.9 * amplitude < max(abs(getattr(pose, name)) for pose in poses) <= amplitude
    assert all(pose.left_leg == -pose.right_leg for pose in poses)
    walker.update(5)
    assert walker.pose == (1, 0.6, True, 0, 0, 0, 0)


def test_a_nearly_vertical_walk_keeps_its_flip():
    walker = fm.Walker(None, (0, 0))
    for point, flip in ((-10, 0), True), ((-5, 100), True), ((20, 0), False):
        walker.walk_to(point)
        finish(walker)
        assert walker.pose.flip == flip


ZONES = [
    fm.Zone("circle", center=(100, 0), radius=40),
    fm.Zone("rect", rect=(60, -5, 80, 10)),
    fm.Zone("polygon", polygon=[(60, 0), (100, -9), (140, 0), (100, 9)]),
]


@pytest.mark.parametrize("zone", ZONES, ids=lambda zone: zone.name)
@pytest.mark.parametrize("dt", [1 / 60, 10])
def test_a_zone_is_entered_and_exited_at_any_step(zone, dt):
    walker = fm.Walker(None, (0, 0), zones=[zone])
    walker.walk_to((200, 0))
    events = finish(walker, dt)
    assert kinds(events) == [("entered", zone.name), ("exited", zone.name), ("arrived", None)]
    assert [event.position[0] for event in events] == pytest.approx([60, 140, 200])


def test_teleporting_into_a_zone_is_not_entering_it():
    walker = fm.Walker(None, (0, 0))
    walker.walk_to((5, 5))
    walker.teleport((100, 1), grid=ascii_grid("..", cell_size=100), zones=ZONES[::-1])
    assert walker.update(1) == []
    walker.walk_to((500, 1))
    exits = [("exited", zone.name) for zone in ZONES[::-1]]
    assert kinds(walker.update(10)) == [*exits, ("stopped_short", None)]


@pytest.mark.parametrize("seed", range(10))
def test_a_walker_keeps_to_walkable_ground_and_replays(random, seed):
    walkable = np.random.default_rng(seed).random((20, 20)) > 0.25
    grid, box = fm.Grid(walkable, cell_size=(7.3, 5)), random.choice([(0, 0), (7.3, 5), (9, 2)])
    walker = fm.Walker(grid, (70, 50), box=box, zones=ZONES)
    walker.walk_to((0, 0))
    for step in range(300):
        if step % 50 == 0:
            twin = pickle.loads(pickle.dumps(walker))
        click, dt = (
            (random.uniform(-9, 160), random.uniform(-9, 110)),
            random.choice([0, 0.01, 0.3]),
        )
        cell, chance = (random.randrange(20), random.randrange(20)), random.random()
        for each in walker, twin:
            if chance < 0.2:
                each.walk_to(click)
            if chance > 0.9 and each.moving and dt:
                each.grid.set_walkable(cell, chance > 0.95)
        assert walker.update(dt) == twin.update(dt)
        assert (walker.position, walker.pose) == (twin.position, twin.pose)
        assert grid.is_valid([walker.position], box=box)
        assert grid.is_walkable(grid.cell_at(walker.position))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fm.Zone("door", center=(0, 0)), "given center"),
        (lambda: fm.Zone("door", polygon=[(0, 0), (1, 1)]), "3 corners"),
        (lambda: fm.Gait(squash=2), "squash"),
        (lambda: fm.Perspective(5, 5, 1, 2), "must differ"),
        (lambda: fm.Walker("mask.png", (0, 0)), "grid must be a Grid"),
        (lambda: fm.Walker(None, (0, 0), speed=-1), "speed"),
    ],
)
def test_bad_arguments_are_named(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


def test_a_hex_grid_is_refused():
    hexes = fm.Grid([[True, True]], hex="odd-r")
    with pytest.raises(ValueError, match="need square cells, not hex='odd-r'"):
        fm.Walker(hexes, (0.5, 0.5))
    walker = fm.Walker(None, (0, 0))
    with pytest.raises(ValueError, match="need square cells"):
        walker.teleport((1, 1), grid=hexes)
    assert (walker.position, walker.grid) == ((0, 0), None)


def test_zones_that_a_step_cannot_reach_are_skipped_without_losing_an_event():
    """Whole coordinates put many of the steps on a zone's very edge."""
    random, crossings = np.random.default_rng(5), 0
    for _ in range(20):
        corners = random.integers(0, 9, (3, 2)).tolist()
        zones = [
            fm.Zone("circle", center=corners[0], radius=2),
            fm.Zone("rect", rect=(*corners[1], 3, 2)),
            fm.Zone("polygon", polygon=corners),
        ]
        walker = fm.Walker(None, (0, 0), zones=zones)
        for end in random.integers(0, 9, (20, 2)).tolist():
            start = walker.position
            walker.walk_to(end)
            found = [(event.zone, event.kind == "entered") for event in walker.update(10)[:-1]]
            assert found == [
                (zone, inside) for zone in zones for inside, _ in zone._crossings(start, end)
            ]
            crossings += len(found)
    assert crossings > 200
