"""Agents and solid bodies keep out of each other. Heroes are 32 wide, and agents of radius 12."""

import copy
import gc
import math
import pickle

import numpy as np
import pytest

import fastmove as fm

CELL, HERO, RADIUS = 32, 32, 12
GRAZE = 1 / 512  # of a radius
each_rate = pytest.mark.parametrize("rate", [30, 60, 144])


class Room:
    def __init__(self, columns=40, rows=30, walls=(), capacity=300, **options):
        self.tiles = np.pad(np.zeros((rows - 2, columns - 2), int), 1, constant_values=1)
        for where in walls:
            self.tiles[where] = 1
        self.world = fm.World(fm.TileLayer(self.tiles, CELL, {1: fm.SOLID}))
        self.crowd = fm.Crowd(self.world.grid(), capacity, world=self.world, **options)

    def hero(self, position, size=HERO, **options):
        return self.world.add_body(position, size, solid=True, floating=True, **options)

    def add(self, points, **options):
        return self.crowd.add(points, **{"radius": RADIUS, "speed": 120} | options)

    def scatter(self, count, away_from, random):
        spots = (np.argwhere(self.tiles == 0)[:, ::-1] + 0.5) * CELL
        return random.permutation(spots[np.hypot(*(spots - away_from).T) > 70])[:count]

    def gaps(self, center, size):
        """From each agent's centre to a box, in its radii: 1 is touching."""
        live = self.crowd.active
        beyond = np.maximum(abs(self.crowd.positions[live] - center) - np.divide(size, 2), 0)
        return np.hypot(*beyond.T) / self.crowd.radii[live]

    def gap_to(self, body):
        return self.gaps(body.position, body.size).min()

    def gap_to_walls(self):
        live = self.crowd.active
        walls = (np.argwhere(self.tiles)[:, None, ::-1] + 0.5) * CELL
        beyond = np.maximum(abs(self.crowd.positions[live] - walls) - CELL / 2, 0)
        return (np.hypot(beyond[..., 0], beyond[..., 1]) / self.crowd.radii[live]).min()


def move(body, velocity, dt):
    body.velocity = velocity
    body.move_and_slide(dt)


def heading(degrees):
    return np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])


@each_rate
@pytest.mark.parametrize("place", [(640, 480), (48, 48)], ids=["open", "corner"])
def test_a_horde_leaves_a_standing_hero_exactly_still(rate, place):
    room = Room()
    hero, ids = room.hero(place), room.add(room.scatter(300, place, np.random.default_rng(0)))
    for _ in range(5 * rate):
        move(hero, (0, 0), 1 / rate)
        room.crowd.send(ids, hero.position)
        room.crowd.update(1 / rate)
        assert room.gap_to(hero) >= 1 - GRAZE
    assert hero.position == place
    assert room.gap_to(hero) < 1.06
    assert room.gap_to_walls() > 1 - 1e-6
    assert room.crowd.arrived.sum() >= 3


@each_rate
@pytest.mark.parametrize("miss", [0, 0.001, -5, 11, -20, 26])
def test_a_hero_passes_one_held_agent(rate, miss):
    for degrees in (0, 5, 14, 15, 30, 45, 90, 200):
        room, ahead = Room(capacity=1), heading(degrees)
        room.crowd.hold(room.add((640, 480)))
        hero, steps = room.hero((640, 480) - 100 * ahead + miss * heading(degrees + 90)), 0
        while (hero.position - room.crowd.positions[0]) @ ahead < 100 and steps < 3 * rate:
            move(hero, 240 * ahead, 1 / rate)
            steps += 1
            assert room.gap_to(hero) >= 1 - GRAZE
        assert (steps - 1) / rate <= 200 / 240 + 0.13


@each_rate
@pytest.mark.parametrize(("count", "speed"), [(20, 240), (12, 240), (20, 6000)])
def test_a_hero_comes_to_rest_inside_a_closed_ring(rate, count, speed):
    room = Room(capacity=count)
    ring = [(640, 480) + 80 * heading(360 * number / count) for number in range(count)]
    room.crowd.hold(room.add(ring))
    hero = room.hero((640, 480))
    for degrees in range(0, 360, 15):
        hero.teleport((640, 480))
        for _ in range(int(1.5 * rate)):
            before = hero.position
            move(hero, speed * heading(degrees), 1 / rate)
        assert math.dist(hero.position, (640, 480)) < 80
        assert math.dist(before, hero.position) < 0.01
        assert hero.on_wall


@each_rate
def test_agents_leave_a_body_that_is_put_on_them(rate):
    room = Room()
    room.add([(46, 300), (64, 318), (64, 284)])
    hero = room.hero((50, 300))
    assert (room.gaps(hero.position, hero.size) < 0.5).all()
    for _ in range(math.ceil(0.25 * rate)):
        room.crowd.update(1 / rate)
    assert room.gap_to(hero) >= 1 - GRAZE
    assert room.gap_to_walls() > 1 - 1e-6


def test_a_body_ignores_an_agent_that_it_is_on():
    room = Room()
    room.crowd.hold(room.add((205, 200)))
    hero = room.hero((200, 200))
    move(hero, (100, 0), 1)
    assert hero.position == (300, 200)
    assert not hero.on_wall


@each_rate
@pytest.mark.parametrize("crates", [1, 5])
def test_agents_get_round_crates(rate, crates):
    for y in (460, 470, 480, 496):
        room = Room(capacity=1)
        for number in range(crates):
            room.hero((656, 496 + CELL * (number - crates // 2)))
        room.crowd.send(room.add((500, y)), (800, y))
        for _ in range(6 * rate):
            room.crowd.update(1 / rate)
        assert room.crowd.arrived[0]
        assert math.dist(room.crowd.positions[0], (800, y)) < RADIUS


@each_rate
def test_a_hero_pushes_agents_down_a_dead_end(rate):
    room = Room(walls=[np.s_[9, 10:20], np.s_[11, 10:20], np.s_[10, 19]])
    hero = room.hero((380, 336))
    room.add([(440 + 30 * number, 336) for number in range(3)], pushable=True)
    for _ in range(4 * rate):
        before = room.crowd.positions[:3].copy()
        move(hero, (240, 0), 1 / rate)
        assert (np.hypot(*(room.crowd.positions[:3] - before).T) <= 120 / rate + 1e-9).all()
        room.crowd.update(1 / rate)
    assert 608 - 3 * 24 - 4 < hero.x + HERO / 2 < 608 - 24 - 2 * 17
    assert room.gap_to_walls() > 1 - 1e-6


def test_only_pushable_agents_give_way():
    room = Room(walls=[np.s_[9, 10:20], np.s_[11, 10:20]])
    hero, ids = room.hero((380, 336)), room.add((440, 336))
    move(hero, (100, 0), 1)
    assert hero.x == pytest.approx(412)
    assert hero.on_wall
    assert hero.vx == pytest.approx(0)
    room.crowd.pushable[ids] = True
    move(hero, (100, 0), 0.1)
    assert hero.x == pytest.approx(422)


def test_shifts_and_trial_moves_stop_at_agents():
    room = Room()
    hero = room.hero((200, 200))
    room.add((260, 200), pushable=True)
    assert hero.would_collide((40, 0))
    assert not hero.would_collide((30, 0))
    assert not hero.shift((100, 0))
    assert hero.position == pytest.approx((232, 200))
    assert room.crowd.positions[0].tolist() == [260, 200]


@pytest.mark.parametrize("ahead", [(1, 0), (0, -1)])
def test_a_pushed_crate_stops_at_an_agent(ahead):
    room, start = Room(), np.array([400, 400])
    hero, crate = room.hero(start), room.hero(start + 40 * np.array(ahead), pushable=True)
    room.add(start + 200 * np.array(ahead))
    for _ in range(60):
        move(hero, 240 * np.array(ahead), 1 / 60)
    assert math.dist(crate.position, start) == pytest.approx(200 - RADIUS - HERO / 2)


@pytest.mark.parametrize(
    "options", [{"solid": False}, {"floating": False}, {"collision_mask": 1}], ids=str
)
def test_other_bodies_pass_through_agents(options):
    room = Room(collision_layer=4)
    room.add((260, 200))
    body = room.world.add_body((200, 200), HERO, **{"solid": True, "floating": True} | options)
    move(body, (120, 0), 1)
    assert body.position == (320, 200)


def test_agents_pass_through_a_body_whose_mask_lacks_their_layer():
    room = Room(collision_layer=4)
    room.hero((260, 200), collision_mask=1)
    room.crowd.send(room.add((200, 200)), (260, 200))
    room.crowd.update(1)
    assert room.gaps((260, 200), HERO)[0] == 0


def test_a_crowd_that_the_game_has_dropped_blocks_nothing():
    room = Room()
    hero = room.hero((200, 200))
    room.add((260, 200))
    gc.disable()
    try:
        del room.crowd
        assert not hero.would_collide((100, 0))
    finally:
        gc.enable()


def two_doors():
    return Room(20, 12, walls=[np.s_[:2, 10], np.s_[3:9, 10], np.s_[10:, 10]])


@each_rate
@pytest.mark.parametrize("rect", [(320, 64, 32, 32), (319, 64, 2, 32), (320, 64, 0, 32)])
def test_agents_go_round_a_shut_platform_by_another_door(rate, rect):
    room = two_doors()
    room.world.add_platform(rect)
    room.crowd.send(room.add((250, 80)), (450, 80))
    for _ in range(8 * rate):
        room.crowd.update(1 / rate)
        assert room.gaps((rect[0] + rect[2] / 2, 80), rect[2:]).min() >= 1 - GRAZE
    assert room.crowd.positions[0] == pytest.approx((450, 80), abs=RADIUS)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_platform_stops_the_kinds_whose_masks_have_its_layer_until_it_opens(duplicate):
    world = Room(20, 5, walls=[np.s_[1, 10], np.s_[3, 10]]).world
    world.add_platform((320, 64, 32, 32), collision_layer=2)
    world.add_platform((200, 32, 32, 96), one_way=True)
    crowd = fm.Crowd([world.grid(), world.grid(collision_mask=1)], 2, world=world, separation=False)
    crowd.send(crowd.add([(100, 80)] * 2, radius=RADIUS, speed=120, kind=[0, 1]), (500, 80))
    crowd.update(1)
    crowd = duplicate(crowd)
    crowd.update(4)
    crowd.push(0, (100, 0))
    assert 250 < crowd.positions[0, 0] < 320
    assert crowd.arrived.tolist() == [False, True]
    crowd.world.platforms[0].collision_layer = 0
    crowd.update(4)
    assert crowd.arrived.all()


def test_agents_give_way_to_a_moving_platform():
    room = Room()
    room.add((300, 300))
    wall = room.world.add_platform((200, 200, 32, 200))
    for _ in range(120):
        wall.move((1, 0))
        room.crowd.update(1 / 60)
    assert room.crowd.positions[0] == pytest.approx((352 + RADIUS, 300), abs=1)


def test_a_body_of_layer_0_and_agents_pass_through_each_other():
    room = two_doors()
    hero = room.hero((336, 80))
    hero.collision_layer = 0
    room.crowd.send(room.add((250, 80)), (450, 80))
    room.crowd.update(2)
    assert room.crowd.positions[0] == pytest.approx((450, 80), abs=RADIUS)
    move(hero, (200, 0), 1)
    assert hero.position == (536, 80)


@each_rate
@pytest.mark.parametrize("offsets", [(-24, 0, 24), (-16, 16), (-26, 26), range(-96, 97, 24)])
def test_a_walk_goes_round_agents_that_block_it(rate, offsets):
    room = Room()
    room.add([(400, 400 + offset) for offset in offsets])
    hero = fm.TopDown(room.hero((200, 400)), 200)
    hero.walk_to((600, 400))
    for _ in range(4 * rate):
        hero.update(1 / rate)
        room.crowd.update(1 / rate)
    assert hero.body.position == (600, 400)


def test_errors_give_the_grids_extent_and_a_kind_as_it_was_given():
    with pytest.raises(ValueError, match=r"from .0.0, 0.0. to .1280.0, 960.0. with a cell_size"):
        Room().add((2000, 0))
    with pytest.raises(ValueError, match=r"not 3$"):
        Room().add((99, 99), kind=3)


def test_a_walk_that_agents_block_ends_stuck():
    room = Room(walls=[np.s_[:10, 10], np.s_[11:, 10]])
    room.crowd.hold(room.add((336, 336)))
    hero = fm.TopDown(room.hero((200, 336), 24), 200)
    hero.walk_to((500, 336))
    for _ in range(240):
        hero.update(1 / 60)
    assert hero.stuck
    assert hero.body.x < 336


def brawl(room, heroes, ids, random, rate, seconds):
    """The heroes dash about, and the agents chase the first. Yields after each change."""
    for _ in range(2 * seconds):
        dashes = [heading(random.integers(16) * 22.5) * random.choice([240, 900]) for _ in heroes]
        room.crowd.knock_back(ids[:20], random.normal(0, 400, (20, 2)), 0.3)
        for _ in range(rate // 2):
            for hero, dash in zip(heroes, dashes, strict=True):
                move(hero, dash, 1 / rate)
            yield
            room.crowd.send(ids, heroes[0].position)
            room.crowd.update(1 / rate)
            yield


def pillared_room(random, hero_count):
    room = Room(30, 24, [tuple(cell) for cell in random.integers((2, 2), (10, 28), (25, 2))])
    heroes = [room.hero((60 + 42 * number, 700), (32, 20)) for number in range(hero_count)]
    spots = room.scatter(400, (60, 700), random)
    ids = room.add(
        spots[spots[:, 1] < 660][:150],
        radius=random.uniform(6, 15, 150),
        speed=random.uniform(60, 160, 150),
        pushable=random.random(150) < 0.7,
    )
    return room, heroes, ids


@pytest.mark.parametrize(("rate", "hero_count"), [(30, 1), (30, 20), (60, 3), (144, 1)])
def test_no_agent_enters_a_wall_or_a_body(rate, hero_count):
    random = np.random.default_rng(rate + hero_count)
    room, heroes, ids = pillared_room(random, hero_count)
    closest = math.inf
    for step, _ in enumerate(brawl(room, heroes, ids, random, rate, 5)):
        closest = min(closest, *map(room.gap_to, heroes))
        assert step % 10 or room.gap_to_walls() > 1 - 1e-6
        assert not any(hero.embedded for hero in heroes)
    assert 1 - GRAZE <= closest < 1.001


@pytest.mark.parametrize("way", ["pickle", "deepcopy", "snapshot"])
def test_a_brawl_plays_on_alike(way):
    room, heroes, ids = pillared_room(np.random.default_rng(1), 20)
    room.hero((480, 660))  # one that stands
    list(brawl(room, heroes, ids, np.random.default_rng(2), 30, 2))
    room.crowd.knock_back(ids[50:60], (300, 0), 1)

    def play(room, heroes):
        list(brawl(room, heroes, ids, np.random.default_rng(3), 30, 2))
        return room.crowd.positions.tolist(), [hero.position for hero in heroes]

    snapshot = fm.snapshot(room.crowd)
    twin = pickle.loads(pickle.dumps((room, heroes))) if way == "pickle" else (room, heroes)
    twin = copy.deepcopy(twin) if way == "deepcopy" else twin
    expected = play(room, heroes)
    snapshot.restore()
    assert play(*twin) == expected


@each_rate
def test_a_knock_back_covers_half_its_velocity_times_its_seconds(rate):
    room = Room()
    ids = room.add([(200, 200), (200, 300)])
    room.crowd.knock_back(ids, [(400, 0), (0, 100)], [0.3, 0.5])
    room.crowd.update(1 / rate)
    assert room.crowd.velocities[0, 0] == pytest.approx(400 * (1 - 1 / rate / 0.6))
    for _ in range(rate):
        room.crowd.update(1 / rate)
    np.testing.assert_allclose(room.crowd.positions[ids], [(260, 200), (200, 325)])


@pytest.mark.parametrize("obstacle", ["wall", "body", "held agent", "other team"])
@pytest.mark.parametrize("call", ["knock_back", "push"])
def test_a_thrown_agent_stops_at(obstacle, call):
    room = Room(walls=[np.s_[:, 10]] if obstacle == "wall" else ())
    ids = room.add((200, 200))
    if obstacle == "body":
        room.hero((336, 200))
    elif obstacle == "held agent":
        room.crowd.hold(room.add((332, 200)))
    elif obstacle == "other team":
        room.add((332, 200), team=1)
    if call == "push":
        room.crowd.push(ids, (600, 0))
    else:
        room.crowd.knock_back(ids, (4000, 0), 0.3)
        room.crowd.update(1)
    assert room.crowd.positions[0] == pytest.approx((308, 200))


def test_a_reused_id_has_no_knock_back():
    room = Room()
    room.crowd.knock_back(room.add((200, 200)), (400, 0), 1)
    room.crowd.remove(0)
    room.add((300, 300))
    room.crowd.update(1)
    assert room.crowd.positions[0].tolist() == [300, 300]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda crowd: crowd.knock_back(0, (1, 0), -1), ValueError, "seconds"),
        (lambda crowd: crowd.knock_back(0, (math.nan, 0), 1), ValueError, "velocities"),
        (lambda crowd: crowd.knock_back([0, 1], (1, 0), 1), ValueError, "no agent with id 1"),
        (lambda crowd: crowd.add((99, 99), radius=1, speed=1, pushable=1), TypeError, "pushable"),
        (lambda crowd: fm.Crowd(crowd.grid, 1, world=crowd.grid), TypeError, "world"),
        (lambda crowd: fm.Crowd(crowd.grid, 1, collision_layer=2**32), ValueError, "collision_lay"),
    ],
)
def test_bad_input_changes_nothing(call, error, message):
    room = Room()
    room.add((200, 200))
    with pytest.raises(error, match=message):
        call(room.crowd)
    room.crowd.update(1)
    assert len(room.crowd) == 1
    assert room.crowd.positions[0].tolist() == [200, 200]


def test_a_shallow_copy_of_a_crowd_blocks_no_body_of_the_original_world():
    world = fm.World(fm.TileLayer([[0] * 10], 32, {1: fm.SOLID}), bounded=True)
    hero = world.add_body((16, 16), 32, solid=True, floating=True)
    crowd = fm.Crowd(world.grid(), 1, world=world)
    crowd.add((100, 16), radius=12, speed=90)
    twin = copy.copy(crowd)
    crowd.remove(0)
    hero.vx = 100
    hero.move_and_slide(2)
    assert hero.x == 216
    assert twin.world is not world
    assert twin.positions[0].tolist() == [100, 16]


@pytest.mark.parametrize("masks", [(1, 3), (3, 1)], ids=str)
def test_only_the_kinds_that_a_still_platform_stops_plan_round_it(masks):
    world = fm.World(fm.TileLayer(np.zeros((20, 20), int), 16, {1: fm.SOLID}))
    world.add_platform((144, 0, 16, 272), collision_layer=2)
    grids = [world.grid(collision_mask=mask) for mask in masks]
    crowd = fm.Crowd(grids, 2, world=world, separation=False)
    ids = crowd.add([(40, 40), (40, 40)], radius=5, speed=60, kind=[0, 1])
    crowd.update(1)
    crowd.send(ids, (280, 40))
    crowd.update(0.1)
    assert crowd.remaining[masks.index(1)] < 240
    assert crowd.remaining[masks.index(3)] > 500
    twin = pickle.loads(pickle.dumps(crowd))
    for each in crowd, twin:
        each.update(12)
    assert crowd.arrived.all()
    assert np.array_equal(crowd.positions, twin.positions)
