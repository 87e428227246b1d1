"""`Platformer.update` against arcade's `PhysicsEnginePlatformer.update`, on one level."""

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
    yield Target(f"{OURS} against arcade, at its faster", [*speedups.values()], at_least=8)
