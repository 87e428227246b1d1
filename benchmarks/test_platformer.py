"""One `Platformer` against arcade's `PhysicsEnginePlatformer`, and a batch against bare bodies."""

import dataclasses

import numpy as np
import pytest

import fastmove as fm
from benchmarks import stages
from benchmarks.remote import arcade_interpreter
from benchmarks.report import Table, Target, duration, ratio

STEPS = 2000
TUNING = fm.PlatformerTuning().scaled(stages.TILE / 32)
SUBJECT, OURS = "Platformer", "`Platformer.update`"
WALLS = {"arcade, a sprite per tile": stages.wall_tiles, "arcade, merged runs": stages.wall_runs}

HEROES, BATCH_STEPS = 4000, 100
BATCH, BARE, PLAIN = "Heroes in a batch", "`Bodies.move_and_slide`", "`Platformers.update`"
BATCH_TUNINGS = {
    PLAIN: TUNING,
    "The same, with air jumps and wall moves": dataclasses.replace(
        TUNING, air_jumps=1, wall_slide_speed=50, wall_jump=(100, 250), inherit_speed=True
    ),
}


@pytest.fixture(scope="module")
def course():
    """The level, the start, and (move, jump) for each step: a new choice every half second."""
    stage, random = stages.make_stage(1), np.random.default_rng(0)
    moves = random.choice([-1, 0, 1, 1], STEPS // 30 + 1).repeat(30)[:STEPS]
    jumps = np.arange(STEPS) % 64 < 20
    controls = list(zip(moves.tolist(), jumps.tolist(), strict=True))
    return stage.tiles, stage.starts[0].tolist(), controls


def check(tiles, centers, tolerance):
    assert stages.depth_in_walls(tiles, np.array(centers)).max() <= tolerance
    assert (np.ptp(centers, axis=0) > 2 * stages.TILE).all(), "the hero should run and jump"


def test_fastmove(measure, course):
    tiles, start, controls = course
    world = stages.make_world(tiles)

    def play():
        hero, centers = fm.Platformer(world.add_body(start, stages.BODY_SIZE), TUNING), []
        for move, jump in controls:
            hero.update(stages.STEP, move=move, jump_held=jump)
            centers.append(hero.body.position)
        return centers

    check(tiles, measure(SUBJECT, OURS, play, count=STEPS), tolerance=0)


@pytest.mark.parametrize("name", WALLS)
def test_arcade(measure, course, name):
    tiles, start, controls = course
    step = stages.STEP
    tuning = TUNING.walk_speed * step, TUNING.jump_speed * step, TUNING.jump_gravity * step**2
    with arcade_interpreter() as interpreter:
        walls = WALLS[name](tiles)
        hero = interpreter.build("benchmarks.arcade_hero:ArcadeHero", walls, stages.BODY_SIZE)
        centers = measure(SUBJECT, name, lambda: hero.play(start, controls, tuning), count=STEPS)
    check(tiles, centers, tolerance=0.5)


def test_bare_bodies(measure):
    stage = stages.make_stage(HEROES)

    def play(bodies):
        for velocities in stage.velocities:
            bodies.velocities = velocities
            for _ in range(stages.BURST):
                bodies.move_and_slide(stages.STEP, gravity=stages.GRAVITY)
        return bodies.positions

    def setup():
        return stages.make_world(stage.tiles).add_bodies(stage.starts, stages.BODY_SIZE)

    stages.check_clear(stage, measure(BATCH, BARE, play, setup=setup, count=stage.moves))


@pytest.mark.parametrize("name", BATCH_TUNINGS)
def test_batch(measure, name):
    stage, random = stages.make_stage(HEROES), np.random.default_rng(0)
    moves = random.choice([-1.0, 0, 1], (BATCH_STEPS // 20, HEROES)).repeat(20, axis=0)
    jumps = (np.arange(BATCH_STEPS)[:, None] + random.integers(64, size=HEROES)) % 64 < 20
    world = stages.make_world(stage.tiles)

    def play(heroes):
        for move, jump in zip(moves, jumps, strict=True):
            heroes.update(stages.STEP, move=move, jump_held=jump)
        return heroes.bodies.positions

    def setup():
        return fm.Platformers(world.add_bodies(stage.starts, stages.BODY_SIZE), BATCH_TUNINGS[name])

    centers = measure(BATCH, name, play, setup=setup, count=HEROES * BATCH_STEPS)
    stages.check_clear(stage, centers)
    for row in range(0, HEROES, 40):
        body = world.add_body(stage.starts[row], stages.BODY_SIZE)
        hero = fm.Platformer(body, BATCH_TUNINGS[name])
        for move, jump in zip(moves[:, row], jumps[:, row], strict=True):
            hero.update(stages.STEP, move=move, jump_held=jump)
        assert body.position == tuple(centers[row])


def report(figures):
    speedups = {name: figures[SUBJECT, name] / figures[SUBJECT, OURS] for name in WALLS}
    yield Table(
        "Platformer",
        ["Controller", "Time per update", "Ratio"],
        [
            [OURS, duration(figures[SUBJECT, OURS]), ""],
            *([name, duration(figures[SUBJECT, name]), ratio(speedups[name])] for name in WALLS),
        ],
        f"{STEPS:,} steps of the same running and jumping. arcade's walls are in a spatial hash.",
    )
    yield Target(f"{OURS} against arcade, at its faster", [*speedups.values()], at_least=60)
    steps = {name: figures[BATCH, name] / figures[BATCH, BARE] for name in BATCH_TUNINGS}
    yield Table(
        BATCH,
        ["Step", "Time for each", "Over the first row"],
        [
            [BARE, duration(figures[BATCH, BARE]), ""],
            *([name, duration(figures[BATCH, name]), ratio(steps[name])] for name in steps),
        ],
        f"{HEROES:,} heroes, each with random input of its own. Bare bodies fly and fall.",
    )
    yield Target(f"{PLAIN}, in bare steps of as many bodies", [steps[PLAIN]], at_most=4)
