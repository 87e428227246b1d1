"""Snapshots of walkers, top-down characters, clocks and buttons."""

from random import Random
from unittest import mock

import numpy as np
import pytest

import fastmove as fm
from tests.collision.scenes import DT, world_of


def random_walls(random):
    return np.array([[random.random() < 0.15 for _ in range(12)] for _ in range(12)])


def random_point(random):
    return random.uniform(0, 192), random.uniform(0, 192)


def random_cell(random):
    return random.randrange(12), random.randrange(12)


def top_down_game(random):
    layer = fm.TileLayer(random_walls(random).astype(int), 16, {1: fm.SOLID})
    world = fm.World(layer, bounded=True)
    others = world.add_bodies([random_point(random) for _ in range(12)], 10, solid=True)
    hero = fm.TopDown(world.add_body(random_point(random), 9.3, solid=True), 170)

    def play(random):
        match random.randrange(12):
            case 0 | 1 | 2:
                hero.walk_to(random_point(random))
            case 3:
                hero.knock_back((random.uniform(-300, 300), 99), random.random() / 3)
            case 4:
                hero.speed = random.uniform(50, 400)
            case 5:
                others[random.randrange(12)].teleport(random_point(random))
            case 6:
                hero.update(DT, (random.uniform(-1, 1), 1))
        for _ in range(random.randrange(8)):
            hero.update(DT)
        if random.random() < 0.4:  # last, so that some snapshots take a stale route
            layer.set_tile(random_cell(random), int(random.random() < 0.3))
        return hero.body.position, hero.body.velocity, hero.facing, hero.waypoints, hero.stuck

    return [hero], play


def walker_game(random):
    rooms = [fm.Grid(~random_walls(random), cell_size=16) for _ in range(2)]
    walker = fm.Walker(rooms[0], random_point(random), box=(7, 3))

    def play(random):
        match random.randrange(12):
            case 0 | 1 | 2:
                walker.walk_to(random_point(random))
            case 3:
                zones = [fm.Zone("pool", center=random_point(random), radius=60)]
                walker.teleport(
                    random_point(random), grid=random.choice([*rooms, None]), zones=zones
                )
            case 4:
                walker.speed, walker.gait = random.uniform(50, 400), fm.Gait(bob=random.random())
            case 5:
                walker.perspective = fm.Perspective(0, 192, random.uniform(0.3, 1), 1)
        events = [walker.update(0.03) for _ in range(random.randrange(5))]
        if random.random() < 0.4:
            random.choice(rooms).set_walkable(random_cell(random), random.random() < 0.7)
        return events, walker.interpolated(0.5), walker.pose, walker.waypoints

    return [walker, *rooms], play


def clock_game(random):
    buttons = fm.Buttons({"jump": "w", "run": ["w", "x"]})
    clock, names = fm.FixedStep(buttons=buttons), ("jump", "run", "x")

    def play(random):
        for _ in range(random.randrange(4)):
            random.choice([buttons.press, buttons.release])(random.choice("wxy"))
        clock.paused = random.random() < 0.1
        seen = [
            (buttons.held(name), buttons.just_pressed(name), buttons.just_released(name))
            for _ in clock.steps(random.uniform(0, 0.04))
            for name in names
        ]
        return seen, clock.time, clock.alpha

    return [clock], play


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("game", [top_down_game, walker_game, clock_game])
def test_a_replay_from_any_snapshot_in_any_order_gives_the_same_bits(game, seed):
    _, play = game(Random(seed))
    expected = [play(Random(f"{seed} {turn}")) for turn in range(50)]
    (things, play), snapshots = game(Random(seed)), []
    for turn in range(40):
        snapshots.append(fm.snapshot(*things))
        assert play(Random(f"{seed} {turn}")) == expected[turn]
    for first in Random(seed).choices(range(40), k=25):
        snapshots[first].restore()
        for turn in range(first, first + 10):
            assert play(Random(f"{seed} {turn}")) == expected[turn]
        play(Random(first))  # a future that never was


@pytest.mark.parametrize("stale", [False, True])
@pytest.mark.parametrize("kind", [fm.TopDown, fm.Walker])
def test_a_restored_route_is_planned_again_only_if_it_was_stale(kind, stale):
    world = world_of("..... .....")
    layer, grid = world.layers[0], world.grid()
    hero = kind(grid, (8, 8)) if kind is fm.Walker else kind(world.add_body((8, 8), 8), 60)
    hero.walk_to((72, 8))
    hero.update(DT)
    if stale:
        layer.set_tile((0, 1), ord("#"))
    before = fm.snapshot(hero)
    layer.set_tile((4, 1), ord("#"))
    hero.update(DT)
    before.restore()
    with mock.patch.object(grid, "find_route", wraps=grid.find_route) as find_route:
        hero.update(DT)
    assert find_route.call_count == stale


def test_a_walker_brings_the_grid_that_it_was_on():
    hall = fm.Grid(np.ones((1, 9), bool))
    walker = fm.Walker(hall, (0.5, 0.5))
    walker.walk_to((8.5, 0.5))
    before = fm.snapshot(walker)
    hall.set_walkable((4, 0), False)
    walker.teleport((0, 0), grid=None)
    before.restore()
    assert walker.grid is hall
    assert walker.update(1) == [("arrived", None, (8.5, 0.5))]


def test_a_clock_restored_in_its_loop_runs_the_steps_that_the_loop_has_left():
    clock, seen = fm.FixedStep(8), []
    clock.buttons.press("fire")
    before = fm.snapshot(clock)
    for _ in clock.steps(0.5):
        seen.append((clock.time, clock.buttons.just_pressed("fire")))
        if len(seen) == 2:
            before.restore()
    assert seen == [(0.125, True), (0.25, False)] * 2


def test_a_loop_that_restores_in_every_step_ends_and_closes_its_step():
    clock, first_step, seen = fm.FixedStep(8), None, []
    clock.buttons.press("fire")
    for _ in clock.steps(0.5):
        first_step = first_step or fm.snapshot(clock)
        first_step.restore()
        seen.append((clock.time, clock.buttons.just_pressed("fire")))
    assert seen == [(0.125, True)] * 4
    assert not clock.buttons.just_pressed("fire")
