"""Snapshots of worlds and heroes: play, restore and play again gives the same bits."""

import copy
import gc
import pickle
import tracemalloc
import weakref
from random import Random

import numpy as np
import pytest

import fastmove as fm
from tests.characters.heroes import ART, EVERY_MOVE, playground, random_input, random_spot, seen
from tests.collision.scenes import DT, SHAPES, layer_of, stand, world_of
from tests.saves.write import chase

TILE_IDS = [ord(mark) for mark in "....##-H/Lab"]


class Game:
    """A world in random play. It keeps every handle that it was ever given."""

    def __init__(self, random):
        ids = layer_of(ART).to_array()
        flips = [[random.choice([0, 0, 1, 4]) for _ in row] for row in ids]
        shapes = {ord(mark): shape for mark, shape in SHAPES.items()}
        shapes |= {(ord(mark), 4): fm.Slope(0.75, 0.25) for mark in "#/Lab"}
        self.layer = fm.TileLayer(ids, 32, shapes, flips=flips)
        self.world = fm.World(self.layer, bounded=True)
        self.world.grid()
        self.colliders = [self.world.add_platform((200, 130, 90, 8))]
        self.bodies = [stand(self.world, 240, 130, (20, 30))]
        self.batches = [self.world.add_bodies([random_spot(random) for _ in range(3)], (20, 30))]
        self.hero = fm.Platformer(self.bodies[0], EVERY_MOVE)
        self.heroes = fm.Platformers(self.batches[0], EVERY_MOVE)
        zones = [fm.Zone("pool", center=random_spot(random), radius=90) for _ in range(3)]
        self.sensor = fm.Sensor(zones, self.batches[0])
        self.shots = fm.Projectiles(self.world, 8, targets=self.batches[0], bounces=1)

    def snapshot(self):
        return fm.snapshot(self.hero, self.heroes, self.sensor, self.shots)

    def every_body(self):
        return live(self.bodies) + [body for batch in live(self.batches) for body in live(batch)]

    def edit(self, random):
        world, spot = self.world, random_spot(random)
        # Statics lie on a coarse grid, so that they often tie for a contact.
        rect = spot[0] // 32 * 32, spot[1] // 32 * 32, random.choice([32, 96]), 8
        options = random.choice([{}, {"solid": True}, {"pushable": True}])
        match random.randrange(16):
            case 0 | 1:
                cell = random.randrange(16), random.randrange(9)
                self.layer.set_tile(cell, random.choice(TILE_IDS))
            case 2:
                self.colliders.append(world.add_static(rect, random.choice([*SHAPES.values()])))
            case 3:
                self.colliders.append(world.add_platform(rect, one_way=random.random() < 0.5))
            case 4:
                self.bodies.append(world.add_body(spot, random.choice([6, 20, 40]), **options))
            case 5:
                spots = [random_spot(random) for _ in range(random.choice([1, 2, 9]))]
                self.batches.append(world.add_bodies(spots, 10, **options))
            case 6 | 7:
                others = live(self.colliders), live(self.bodies[1:]), live(self.batches[1:])
                if kind := random.choice(others):
                    random.choice(kind).remove()
            case 8:
                body = random.choice(self.every_body())
                body.solid = not body.solid
            case 9:
                random.choice(self.every_body()).teleport(spot)
            case 10 if batches := live(self.batches[1:]):
                batch = random.choice(batches)
                batch.active[0] ^= True
                if rows := live(batch)[1:]:
                    rows[-1].remove()
            case 11:
                hero = random.choice([self.hero, *self.heroes])
                hero.dash((random.uniform(-600, 600), -100), 0.11)
                hero.tuning = EVERY_MOVE.scaled(random.choice([0.5, 1]))
            case 12 if colliders := live(self.colliders):
                random.choice(colliders).collision_layer ^= 1
            case 13 if platforms := world.platforms:
                random.choice(platforms).follow([spot, random_spot(random)], speed=90)
            case 14:
                random.choice([self.hero, *self.heroes]).knock_back((300, -100), 0.11)
                self.sensor.enabled[0] ^= True
            case 15:
                block = [random.choices(TILE_IDS, k=3) for _ in range(2)]
                self.layer.set_tiles((random.randrange(14), random.randrange(8)), block)

    def play(self, seed, steps):
        """All that can be seen after each step."""
        random, trace = Random(seed), []
        for _ in range(steps):
            for platform in self.world.platforms:
                platform.update(DT)
                if random.random() < 0.8:
                    platform.move((random.uniform(-3, 3), random.uniform(-2, 2)))
            self.hero.update(DT, **random_input(random))
            self.heroes.update(2 * DT, **random_input(random))
            for body in live(self.bodies[1:]):
                body.velocity = random.uniform(-300, 300), 400
                body.move_and_slide(DT)
            for batch in live(self.batches[1:]):
                batch.move_and_slide(DT, gravity=9000)
            self.edit(random)
            self.shots.fire(random_spot(random), (random.uniform(-900, 900), 600), seconds=0.1)
            events = *self.sensor.update(), *self.shots.update(DT)
            trace.append(self.seen() | {"events": [array.tolist() for array in events]})
        return trace

    def seen(self):
        """Colliders are named by their place among the live ones, so that twins compare equal."""
        colliders, bodies = live(self.colliders), self.every_body()
        assert self.world.statics + self.world.platforms == sorted(
            colliders, key=lambda each: isinstance(each, fm.Platform)
        )
        names = {each: number for number, each in enumerate([self.layer, *colliders, *bodies])}
        rays = [self.world.raycast((x, 1), (x + 40, 287)) for x in range(40, 440, 50)]
        return {
            "tiles": self.layer.to_array().tobytes(),
            "walls": self.world.grid().to_array().tobytes(),
            "rays": [hit and (names[hit.collider], *hit[1:]) for hit in rays],
            "colliders": [(each.rect, each.collision_layer) for each in colliders],
            "sensor": (self.sensor.inside.tolist(), self.sensor.enabled.tolist()),
            "shots": (self.shots.positions.tolist(), self.shots.active.tolist()),
            "platforms": [each.interpolated(0.5) for each in self.world.platforms],
            "heroes": [(seen(hero), hero.tuning) for hero in (self.hero, *self.heroes)],
            "motion": [(body.rect, body.velocity, body.previous_position) for body in bodies],
            "flags": [
                (body.on_floor, body.on_wall, body.on_ladder, body.embedded, body.crushed)
                for body in bodies
            ],
            "solids": [(body.solid, names.get(body.touched)) for body in bodies],
            "contacts": [
                [(names.get(contact.collider), *contact[1:]) for contact in body.contacts]
                for body in bodies
            ],
        }


def live(handles):
    return [handle for handle in handles if not handle.removed]


def test_a_replay_from_a_moving_platform_in_mid_jump_buffer(random):
    game = Game(random)
    hero, [lift] = game.hero, game.colliders
    game.layer.set_tile((7, 2), 0)
    hero.reset((260, 128))
    hero.tuning = fm.PlatformerTuning(inherit_speed=True)
    while not hero.body.on_floor:
        lift.move((1, 0))
        hero.update(DT, jump_held=True)
    assert not hero.jumped
    views = game.heroes.states, game.batches[0].positions, game.batches[0].on_floor
    moment, before = game.snapshot(), [view.tolist() for view in views]
    first, after = game.play(1, 100), [view.tolist() for view in views]
    assert first[0]["heroes"][0][0][0][:3:2] == ("jump", True)
    moment.restore()
    assert [view.tolist() for view in views] == before != after
    assert game.play(1, 100) == first
    assert [view.tolist() for view in views] == after


@pytest.mark.parametrize("seed", range(12))
def test_snapshots_restored_in_any_order_play_as_a_pickled_twin_does(random, seed):
    game, kept = Game(random), []
    for turn in range(14):
        game.play(random.random(), random.choice([0, 1, 5, 15]))
        handles = game.colliders, game.bodies, game.batches
        kept.append((game.snapshot(), pickle.dumps(game), [live(kind) for kind in handles]))
        game.play(random.random(), random.choice([0, 8]))
        if turn % 3 == 2:
            del kept[random.randrange(len(kept))]
        if random.random() < 0.6:
            moment, save, were_live = random.choice(kept)
            moment.restore()
            twin = pickle.loads(save)
            assert [live(kind) for kind in handles] == were_live
            assert game.seen() == twin.seen()
            assert game.play(turn, 6) == twin.play(turn, 6)


def test_pilots_bring_their_heroes_map_and_world():
    pilots, jumps, _ = chase().values()

    def play():
        for _ in range(40):
            pilots.heroes.update(jumps.dt, **pilots.inputs())
            yield [seen(hero) for hero in pilots.heroes], pilots.arrived.tolist()

    moment, moves, first = fm.snapshot(pilots), jumps.moves, [*play()]
    jumps.world.layers[0].set_tile((2, 1), 1)
    jumps.can_reach((8, 16), (72, 16), thorough=True)
    pilots.stop([0, 1])
    assert [*play()] != first
    moment.restore()
    assert ([*play()], jumps.thorough) == (first, False)
    assert np.array_equal(jumps.moves, moves)


def test_taking_a_snapshot_changes_nothing():
    game, twin = Game(Random(1)), Game(Random(1))
    moments = []
    for seed in range(30):
        moments.append(game.snapshot())
        assert game.play(seed, 2) == twin.play(seed, 2)


def test_a_rider_lifted_by_another_platform_is_carried_after_a_restore_or_a_load():
    world = fm.World()
    cart, lift = world.add_platform((0, 0, 40, 4)), world.add_platform((0, 1, 40, 4), one_way=True)
    rider = stand(world, 20, 0, 8)
    rider.vy = 60
    rider.move_and_slide(DT)
    lift.move((0, -5))
    moment, twins = fm.snapshot(world), pickle.loads(pickle.dumps((cart, rider)))
    for platform, body in (cart, rider), (cart, rider), twins:
        platform.move((3, 0))
        assert body.feet == (23, -4)
        moment.restore()


def test_a_stacked_body_stops_being_crushed_whether_or_not_it_was_saved():
    world = fm.World()
    world.add_static((40, -20, 8, 20))
    stand(world, 30, 8, (20, 8), solid=True)
    crate, wedge = stand(world, 35, 0, 10, pushable=True), stand(world, 25, 0, 10, pushable=True)
    ram = world.add_platform((10, -8, 10, 4))
    ram.move((2, 0)), ram.move((-9, 0))

    def crushed_after_a_step(body):
        body.vy = 60
        body.move_and_slide(DT)
        return body.crushed

    assert (crushed_after_a_step(crate), wedge.crushed) == (True, True)
    twin = pickle.loads(pickle.dumps(crate))
    assert [crushed_after_a_step(body) for body in (twin, crate)] == [False, False]


def test_a_flipped_tile_comes_back_flipped():
    layer = fm.TileLayer([[1, 1]], 16, {1: fm.Slope(0, 1), (1, 4): fm.Slope(1, 0)}, flips=[[0, 4]])
    world = fm.World(layer)

    def surface():
        return [world.raycast((x, y), (x, 8 - y * 9)).point for x in (4, 20) for y in (-9, 25)]

    before, moment = surface(), fm.snapshot(layer)
    layer.set_tile((1, 0), 1)
    assert surface() != before
    moment.restore()
    assert surface() == before


ADDERS = {
    "static": lambda world: world.add_static((40, 40, 8, 8)),
    "platform": lambda world: world.add_platform((40, 40, 8, 8)),
    "body": lambda world: world.add_body((44, 44), 8, solid=True),
    "batch": lambda world: world.add_bodies([(44, 44)], 8, solid=True),
}


@pytest.mark.parametrize("add", ADDERS.values(), ids=ADDERS)
def test_handles_go_and_come_back(add):
    world = fm.World()
    empty, first = fm.snapshot(world), add(world)
    with_first = fm.snapshot(first)
    empty.restore()
    second = add(world)  # which may take the first one's place in memory
    with_second = fm.snapshot(world)
    for moment, present in (empty, []), (with_first, [first]), (with_second, [second]), (empty, []):
        for _ in range(2):
            moment.restore()
            assert live([first, second]) == present
            assert (world.raycast((0, 44), (99, 44)) is not None) == bool(present)
            for handle in present:
                handle.remove()
    with pytest.raises(ValueError, match="removed"):
        first.remove()


def test_a_removed_batch_comes_back_under_its_views_and_heroes():
    world, _ = playground()
    heroes = fm.Platformers(bodies := world.add_bodies([(48, 48), (80, 48)], 8))
    positions, velocities, moment = bodies.positions, bodies.velocities, fm.snapshot(heroes)
    bodies.remove()
    row = heroes[1]
    assert row.body.removed
    moment.restore()
    velocities[:] = 600, 0
    bodies.move_and_slide(DT)
    assert positions.tolist() == [[58, 48], [90, 48]]
    assert row.body == bodies[1]


def test_a_snapshot_outlasts_the_growth_of_the_world():
    world, _ = playground()
    wall, ball = world.add_body((100, 40), 8, solid=True), world.add_body((60, 40), 8)
    moment = fm.snapshot(world)
    added = [world.add_body((x / 4, 40), 2, solid=True) for x in range(2000)]
    moment.restore()
    ball.vx = 600
    ball.move_and_slide(1)
    assert (ball.x, ball.touched, live(added)) == (92, wall, [])


@pytest.mark.parametrize("kind", ["single", "row", "row alone"])
def test_a_state_of_the_games_own_comes_back(kind):
    bodies = fm.World().add_bodies([(0, 0)], 8)
    heroes = fm.Platformers(bodies)
    hero = fm.Platformer(bodies[0]) if kind == "single" else heroes[0]
    hero.state, hero.lives = "hurt", 3
    moment = fm.snapshot(heroes if kind == "row" else hero)
    hero.state, hero.lives = "dead", 2
    moment.restore()
    assert (hero.state, hero.lives) == ("hurt", 2)


def test_a_hero_whose_body_was_removed_can_be_snapshotted():
    world, _ = playground()
    hero = fm.Platformer(world.add_body((48, 48), 8))
    alive = fm.snapshot(hero)
    hero.body.remove()
    dead = fm.snapshot(world, hero)
    alive.restore()
    hero.update(DT)
    assert hero.state == "fall"
    dead.restore()
    assert (hero.body.removed, hero.state) == (True, "idle")


@pytest.mark.parametrize("both", [False, True])
def test_a_layer_shared_by_two_worlds(both):
    layer = layer_of("... ###")
    world, other = fm.World(layer), fm.World(layer)
    grid, body = other.grid(), stand(other, 24, 16, 8)
    moment = fm.snapshot(world, other) if both else fm.snapshot(world)
    layer.set_tile((1, 0), ord("#"))
    post = other.add_static((0, 0, 4, 4))
    assert (body.embedded, grid.is_walkable((1, 0))) == (True, False)
    moment.restore()
    assert (body.embedded, grid.is_walkable((1, 0)), post.removed) == (False, True, both)


def test_grids_made_before_and_after_follow_the_restored_world():
    world = world_of("..... ..#.. .....")
    [layer], early = world.layers, world.grid()
    post = world.add_static((16, 0, 0, 16))  # a line, which closes a step
    early.set_cost((0, 2), 3)
    twin, start = copy.deepcopy(world), fm.snapshot(world)
    post.remove(), layer.set_tile((2, 1), 0), world.add_static((48, 0, 8, 40))
    early.set_cost((0, 2), 9)
    late = world.grid(cell_size=8)
    later_twin, later = copy.deepcopy(world), fm.snapshot(world)
    for moment, expected in (start, twin), (later, later_twin), (start, twin):
        moment.restore()
        for grid, size in (early, 16), (late, 8):
            right = expected.grid(cell_size=size)
            assert world.grid(cell_size=size) is grid
            assert np.array_equal(grid.to_array(), right.to_array())
            assert np.array_equal(grid.closed_steps(), right.closed_steps())
            assert np.array_equal(*[each.flow_field((0, 0)).distance for each in (grid, right)])


def test_a_world_has_a_grid_for_each_rule_of_diagonals():
    world = world_of("... ... ...")
    costs = {"clear": 8**0.5, "never": 4}
    assert world.grid() is world.grid(diagonals="clear") is not world.grid(diagonals="never")
    for each in world, pickle.loads(pickle.dumps(world)):
        for rule, cost in costs.items():
            assert each.grid(diagonals=rule).find_path((0, 0), (2, 2)).cost == pytest.approx(cost)
    world.layers[0].set_tile((1, 1), ord("#"))
    assert not any(world.grid(diagonals=rule).is_walkable((1, 1)) for rule in costs)
    with pytest.raises(ValueError, match="diagonals"):
        world.grid(diagonals="sometimes")


def test_the_undo_log_ends_with_the_last_snapshot():
    layer = fm.TileLayer(np.zeros((40, 50), int), 16, {1: fm.SOLID})
    world = fm.World(layer)

    def fill(tile):
        for cell in np.ndindex(50, 40):
            layer.set_tile(cell, tile)
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        moment = fm.snapshot(world)
        logged = fill(1)
        assert fill(0) < 1.5 * logged  # a cell is logged once
        del moment
        gc.collect()  # which also empties Python's free lists
        assert fill(1) < logged / 10
    finally:
        tracemalloc.stop()


def test_a_rolling_window_of_snapshots_lets_go_of_what_was_removed():
    world, window = fm.World(), []
    post = world.add_static((0, 0, 4, 4))
    alive = weakref.ref(post)
    for frame in range(8):
        window = [*window[-3:], fm.snapshot(world)]
        post.remove()
        post = world.add_static((frame, 0, 4, 4))
        assert (alive() is not None) == (frame < 4)


def test_a_long_chain_of_snapshots():
    layer = layer_of(".")
    moments = []
    for tile in range(5000):
        layer.set_tile((0, 0), tile)
        moments.append(fm.snapshot(layer))
    for tile in 0, 4999, 2500:
        moments[tile].restore()
        assert layer.tile((0, 0)) == tile


@pytest.mark.parametrize(
    "thing", [None, 3, "world", [fm.World()], fm.World, EVERY_MOVE, np.zeros(2), fm.snapshot()]
)
def test_other_things_are_refused_by_name(thing):
    with pytest.raises(TypeError, match=f"{type(thing).__name__} cannot be snapshotted"):
        fm.snapshot(fm.World(), thing)
