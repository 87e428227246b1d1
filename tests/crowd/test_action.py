"""Kinds, links and slow ground together with bodies, knock-backs, sensors and shots."""

import pickle

import numpy as np
import pytest

import fastmove as fm

CELL, HERO, RADIUS = 32, 30, 12
GRAZE = 1 / 512  # of a radius
WALL_FACE = 7 * CELL  # the x of the west face of the wall, and of its door
DOOR_Y = 4.5 * CELL
FOOT, HEAD = (4, 2), (10, 2)  # of the stairs
ENTRY, EXIT = (np.add(cell, 0.5) * CELL for cell in (FOOT, HEAD))
EAST = 13.5 * CELL, 2.5 * CELL
VIEWS = "positions", "velocities", "arrived", "stuck", "remaining", "on_link"


class Keep:
    """Two rooms, joined by stairs and by a door that is shut to one of two kinds of agent."""

    def __init__(self, key_holder=0, **options):
        tiles = np.pad(np.zeros((7, 13), int), 1, constant_values=1)
        tiles[:, 7], tiles[4, 7] = 1, 0
        self.world = fm.World(fm.TileLayer(tiles, CELL, {1: fm.SOLID}))
        grids = [fm.Grid(tiles == 0, cell_size=CELL) for _ in range(2)]
        grids[1 - key_holder].set_walkable((7, 4), False)
        for grid in grids:
            grid.set_link(FOOT, HEAD, 2)
        self.crowd = fm.Crowd(grids, 24, world=self.world, links=True, **options)
        self.bodies = []

    def add(self, points, **options):
        return self.crowd.add(points, **{"radius": RADIUS, "speed": 120} | options)

    def add_body(self, position, **options):
        self.bodies.append(self.world.add_body(position, HERO, solid=True, **options))
        return self.bodies[-1]

    def climb(self, dt):
        """Send one agent to the stairs, and play until it is on them."""
        self.crowd.send(self.add(ENTRY - (40, 0), kind=1, pushable=True), EAST)
        for _ in range(round(1 / dt)):
            self.crowd.update(dt)
            if self.crowd.on_link[0]:
                return
        raise AssertionError("the agent has not entered the link")

    def gaps(self, ids, centers, size):
        """From some agents to the closest of some boxes, in their radii: 1 is touching."""
        beyond = np.maximum(abs(self.crowd.positions[ids, None] - centers) - size / 2, 0)
        return np.hypot(beyond[..., 0], beyond[..., 1]).min(axis=1) / self.crowd.radii[ids]

    def check(self):
        """No agent on the map is in a body, or in a wall of its own kind."""
        crowd = self.crowd
        on_map = crowd.active & ~crowd.on_link
        for kind, grid in enumerate(crowd.grids):
            walls = (np.argwhere(~grid.to_array().T) + 0.5) * CELL
            assert (self.gaps(on_map & (crowd.kinds == kind), walls, CELL) >= 1 - 1e-6).all()
        if self.bodies:
            centers = [body.position for body in self.bodies]
            assert (self.gaps(on_map, centers, HERO) >= 1 - GRAZE).all()

    def seen(self):
        views = [getattr(self.crowd, name).tolist() for name in VIEWS]
        return views, [body.position for body in self.bodies]


def play(keep, seconds, dt, direct=lambda keep, frame: None):
    """Play on, and then again from a snapshot and from a pickle, which must end alike."""
    moment, twin = fm.snapshot(keep.crowd), pickle.loads(pickle.dumps(keep))
    ends = []
    for each in twin, keep, keep:
        moment.restore()
        for frame in range(round(seconds / dt)):
            direct(each, frame)
            each.crowd.update(dt)
            if each is twin:
                each.check()
        ends.append(each.seen())
    assert ends[0] == ends[1] == ends[2]


def walk(body, velocity, dt):
    body.velocity = velocity
    body.move_and_slide(dt)


@pytest.mark.parametrize("key_holder", [0, 1])
@pytest.mark.parametrize("kind", [0, 1])
@pytest.mark.parametrize("force", ["hero", "knock-back"])
def test_only_the_kind_with_the_key_is_forced_through_the_door(any_dt, force, kind, key_holder):
    keep = Keep(key_holder)
    keep.add((WALL_FACE - 30, DOOR_Y), kind=kind, pushable=True)
    keep.add_body((WALL_FACE - 60, DOOR_Y), floating=True)
    if force == "knock-back":
        keep.crowd.knock_back(0, (400, 0), 0.5)
    speed = 100 if force == "hero" else 0
    for _ in range(2):
        play(keep, 0.4, any_dt, lambda keep, _: walk(keep.bodies[0], (speed, 0), any_dt))
    if kind == key_holder:
        assert keep.crowd.positions[0, 0] > WALL_FACE + CELL
    else:
        assert keep.crowd.positions[0, 0] == pytest.approx(WALL_FACE - RADIUS, abs=0.1)


@pytest.mark.parametrize("key_holder", [0, 1])
def test_an_agent_does_not_leave_a_body_through_a_door_that_is_shut_to_it(dt, key_holder):
    keep = Keep(key_holder)
    keep.add((WALL_FACE - RADIUS - 1, DOOR_Y), kind=1 - key_holder)
    keep.add_body((WALL_FACE - 20, DOOR_Y))
    keep.crowd.update(0.5)
    play(keep, 0.1, dt)
    assert keep.crowd.positions[0, 0] < WALL_FACE


def test_nothing_meets_an_agent_on_a_link_or_between_its_ends(any_dt):
    keep = Keep()
    keep.climb(any_dt)
    crowd, world, entered_at = keep.crowd, keep.world, keep.crowd.positions[0].copy()
    spots = entered_at, (6.5 * CELL, ENTRY[1]), (8.5 * CELL, ENTRY[1]), EXIT
    sensor = fm.Sensor([fm.Zone("spot", center=spot, radius=4) for spot in spots], crowd)
    mines = fm.Projectiles(world, 4, radius=4, targets=crowd)
    mines.fire(spots, (0, 0))
    moment, twins = fm.snapshot(sensor, mines), pickle.loads(pickle.dumps((sensor, mines)))
    for each_sensor, each_pool in twins, (sensor, mines), (sensor, mines):
        moment.restore()
        crowd, world = each_sensor.target, each_pool.world
        while crowd.on_link[0]:
            assert world.raycast(entered_at - (30, 0), entered_at, targets=crowd) is None
            assert not world.raycasts(entered_at - (30, 0), [entered_at], targets=crowd).hit.any()
            assert (len(each_sensor.update()[0]), len(each_pool.update(any_dt).shots)) == (0, 0)
            crowd.update(any_dt)
        assert each_sensor.update()[0].tolist() == [[0, 3]]
        assert each_pool.update(any_dt).shots.tolist() == [3]


def test_a_crossing_within_one_update_is_not_swept():
    keep = Keep()
    keep.crowd.send(keep.add(ENTRY), EXIT)
    between = 8.5 * CELL, ENTRY[1]
    zones = [fm.Zone("spot", center=spot, radius=4) for spot in (ENTRY, between, EXIT)]
    sensor, mine = fm.Sensor(zones, keep.crowd), fm.Projectiles(keep.world, 1, targets=keep.crowd)
    mine.fire(between, (0, 0))
    sensor.update(), mine.update(0.01)
    keep.crowd.update(1)
    assert [events.tolist() for events in sensor.update()] == [[[0, 2]], [[0, 0]]]
    assert len(mine.update(1).shots) == 0


def test_a_hero_walks_through_where_an_agent_entered_a_link(dt):
    keep = Keep()
    keep.climb(dt)
    x, y = keep.crowd.positions[0]
    hero = keep.add_body((x - 40, y), floating=True)
    for _ in range(8):
        walk(hero, (600, 0), 1 / 60)
    assert hero.position == pytest.approx((x + 40, y), abs=0.01)
    assert keep.crowd.positions[0].tolist() == [x, y]


@pytest.mark.parametrize("when", ["before", "on the link"])
def test_no_knock_back_outlasts_a_link(dt, when):
    keep = Keep()
    keep.crowd.send(keep.add(ENTRY), EXIT)
    if when == "on the link":
        keep.crowd.update(0.2)
        assert keep.crowd.on_link[0]
    keep.crowd.knock_back(0, (0, 30), 5)
    play(keep, 1.5, dt)
    assert keep.crowd.positions[0].tolist() == EXIT.tolist()


@pytest.mark.parametrize("separation", [True, False])
def test_an_agent_waits_on_a_link_while_a_crate_covers_its_exit(any_dt, separation):
    keep = Keep(separation=separation)
    keep.climb(any_dt)
    crate = keep.add_body(EXIT, pushable=True)
    play(keep, 1, any_dt)
    assert keep.crowd.on_link[0]
    crate.shift((0, 28))
    play(keep, 1.2, any_dt)
    assert (keep.crowd.on_link[0], keep.crowd.arrived[0]) == (False, True)


@pytest.mark.parametrize("walled", [False, True])
def test_an_agent_comes_out_beside_a_body_where_its_exit_cell_has_room(dt, walled):
    keep = Keep()
    keep.crowd.grids[1].set_walkable((HEAD[0], HEAD[1] - 1), not walled)
    keep.climb(dt)
    keep.crowd.hold(0)
    keep.add_body(np.add(EXIT, (0, 17)))
    play(keep, 1, dt)
    assert keep.crowd.on_link[0] == walled
    if not walled:
        assert keep.crowd.positions[0].tolist() == (EXIT - (0, 10)).tolist()


def test_a_body_whose_mask_lacks_the_crowds_layer_blocks_no_exit(dt):
    keep = Keep(collision_layer=4)
    keep.climb(dt)
    keep.add_body(EXIT, collision_mask=1)
    keep.crowd.update(2)
    assert keep.crowd.arrived[0]


@pytest.mark.parametrize(("rate", "seed"), [(30, 0), (30, 1), (60, 2), (144, 3)])
def test_no_agent_enters_one_of_its_own_walls_or_a_body(rate, seed):
    random, keep = np.random.default_rng(seed), Keep(seed % 2, costs_slow=True)
    for grid in keep.crowd.grids:
        grid.set_cost(random.integers((1, 1), (7, 8), (8, 2)), 3)
    spots = random.permutation([(x, y) for x in (2, 3, 5, 6, 8, 9, 11) for y in range(1, 8)])
    spots = (spots + 0.5) * CELL
    ids = keep.add(
        spots[:24],
        radius=random.uniform(6, 14, 24),
        kind=random.integers(2, size=24),
        team=random.integers(2, size=24),
        pushable=random.random(24) < 0.7,
    )
    for spot in spots[24:26]:
        keep.add_body(spot, floating=True)
    keep.add_body(spots[26], floating=True, pushable=True)
    crossed = set()
    for _ in range(12):
        sent, thrown = random.choice(ids, (2, 8), replace=False)
        keep.crowd.send(sent, random.choice(spots))
        keep.crowd.knock_back(thrown, random.uniform(-600, 600, (8, 2)), random.uniform(0, 1, 8))
        aims = random.choice([ENTRY, EXIT, (WALL_FACE, DOOR_Y), *spots[:2]], 2)

        def direct(keep, frame, aims=aims):
            for hero, aim in zip(keep.bodies, aims, strict=False):
                walk(hero, 3 * (aim - hero.position), 1 / rate)
            crossed.update(np.flatnonzero(keep.crowd.on_link))

        play(keep, 0.5, 1 / rate, direct)
    assert crossed
