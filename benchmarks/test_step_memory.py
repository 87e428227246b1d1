"""Bytes that stepping allocates, even for a moment, as tracemalloc sees them."""

import itertools
import tracemalloc

import numpy as np
import pytest

from benchmarks import solid_scenes
from benchmarks.report import Table, Target
from benchmarks.stages import BODY_SIZE, BURST, GRAVITY, STEP, check_clear, make_stage, make_world

BODIES = 1_000
RAMPS = 700  # so that the general sweep runs as well as the fast one
BATCH, SINGLE = "`Bodies.move_and_slide`", "`Body.move_and_slide`"
SOLID = "`Bodies.move_and_slide`, solid"


def allocated_bytes(function, calls=1):
    """What the calls leave allocated, and the most that they hold at once."""
    repeats = itertools.repeat(None, calls)  # made first: the loop itself must allocate nothing
    tracemalloc.start()
    try:
        for _ in repeats:
            function()
        return tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()


@pytest.fixture
def stage():
    return make_stage(BODIES, ramps=RAMPS)


@pytest.fixture
def trace(figures):
    """Store the worst of several bursts of steps."""

    def trace(call, step):
        for name, size in zip(("kept", "peak"), allocated_bytes(step, BURST), strict=True):
            figures[call, name] = max(size, figures.get((call, name), 0))

    return trace


def test_batch(stage, trace):
    world, made = make_world(stage.tiles), []
    kept, _ = allocated_bytes(lambda: made.append(world.add_bodies(stage.starts, BODY_SIZE)))
    # Memory from a bare malloc is invisible here, and would meet the target.
    assert kept >= stage.starts.nbytes, "the bodies' own storage was not traced"
    [bodies] = made

    def step():
        bodies.move_and_slide(STEP, gravity=GRAVITY)

    step()  # builds whatever is lazy
    for velocities in stage.velocities:
        bodies.velocities[:] = velocities
        trace(BATCH, step)
    check_clear(stage, bodies.positions)


def test_single(stage, trace):
    stage = stage.first(100)
    world = make_world(stage.tiles)
    bodies = [world.add_body(start, BODY_SIZE) for start in stage.starts]

    def step():
        body.vy += GRAVITY * STEP
        body.move_and_slide(STEP)

    for body, velocities in zip(bodies, stage.velocities.swapaxes(0, 1).tolist(), strict=True):
        step()
        for velocity in velocities:
            body.velocity = velocity
            trace(SINGLE, step)
    check_clear(stage, np.array([body.position for body in bodies]))


@pytest.mark.parametrize(
    "make_scene", [solid_scenes.pile, solid_scenes.pile_with_walkers, solid_scenes.milling]
)
def test_solid(make_scene, trace):
    scene = make_scene(BODIES)
    player = solid_scenes.SolidBatch.settled(scene)
    bodies, gravity = player.bodies, scene.gravity

    def step():
        bodies.move_and_slide(STEP, gravity=gravity)

    for speeds in scene.speeds[solid_scenes.SETTLING_BURSTS :]:
        bodies.velocities[scene.steered] = speeds
        trace(SOLID, step)
    solid_scenes.check_played(player)
    assert solid_scenes.deepest_overlap(scene, bodies.positions) == 0


def report(figures):
    yield Table(
        "Memory allocated by stepping",
        ["Call", "Bytes kept", "Bytes at the peak"],
        [
            [call, f"{figures[call, 'kept']:,}", f"{figures[call, 'peak']:,}"]
            for call in figures.subjects("peak")
        ],
        f"The worst run of {BURST} steps, on a level with ramps or, for solid bodies, in "
        "piles and top-down milling.",
    )
    peaks = [figures[call, "peak"] for call in (BATCH, SINGLE, SOLID)]
    yield Target("Allocated by stepping, at the peak", peaks, at_most=0, unit=" bytes")
