"""Moving bodies through a level: a batch against pymunk, and one at a time against pygame-ce."""

import numpy as np
import pytest

from benchmarks.movers import AllRects, Batch, NearbyRects, OneByOne, OneSpace, TenSpaces
from benchmarks.report import Table, Target, measured, number, ratio
from benchmarks.stages import BURST, LEVEL_SIZE, TILE, check_clear, depth_in_walls, make_stage

BATCH_BODIES = 10_000
SINGLE_BODIES = 200
RAMPS = 700
FLAT, RAMPED = f"{BATCH_BODIES:,} bodies", f"{BATCH_BODIES:,} bodies, {RAMPS} ramps"
SINGLE = "One body at a time"
SPACES = [OneSpace, TenSpaces]
RECTS = [AllRects, NearbyRects]


@pytest.mark.parametrize("mover", SPACES)
def test_pymunk(measure, mover):
    stage = make_stage(BATCH_BODIES)
    centers = mover.timed_centers(measure, FLAT, stage)
    # Its contacts are soft, so it is held only to keeping most boxes nearly clear.
    assert np.percentile(depth_in_walls(stage.tiles, centers), 90) < TILE / 4
    # Gravity is vertical: only the velocities, each given to the right body, explain this.
    sideways = (centers - stage.starts)[:, 0]
    assert np.corrcoef(sideways, stage.velocities[..., 0].sum(axis=0))[0, 1] > 0.5


@pytest.mark.parametrize(("subject", "ramps"), [(FLAT, 0), (RAMPED, RAMPS)], ids=["flat", "ramps"])
def test_batch(measure, subject, ramps):
    stage = make_stage(BATCH_BODIES, ramps=ramps)
    centers = Batch.timed_centers(measure, subject, stage)
    check_clear(stage, centers)
    expected = OneByOne(stage.first(SINGLE_BODIES)).play().centers()
    np.testing.assert_array_equal(centers[:SINGLE_BODIES], expected)


@pytest.mark.parametrize("mover", [*RECTS, OneByOne])
def test_single(measure, mover):
    stage = make_stage(SINGLE_BODIES)
    centers = mover.timed_centers(measure, SINGLE, stage)
    check_clear(stage, centers)
    # At these speeds the pygame loop differs only where a body passes an opening or a pit.
    same = (centers == Batch(stage).play().centers()).all(axis=1)
    assert same.all() if mover is OneByOne else same.mean() > 0.95


def report(figures):
    # Our subject and mover, the peer's subject and movers, and the target against the first of
    # those. The second has help that a game would have to write, so it is only a figure.
    contests = [
        (FLAT, Batch, FLAT, SPACES, 43),
        (RAMPED, Batch, FLAT, SPACES, 22),
        (SINGLE, OneByOne, SINGLE, RECTS, 20),
    ]
    rows = []
    for subject, mover, peer_subject, peers, target in contests:
        ours = figures[subject, mover.name]
        times = [figures[peer_subject, peer.name] for peer in peers]
        rows += [
            [subject, number(ours * 1e9), peer.name, number(time * 1e9), ratio(time / ours)]
            for peer, time in zip(peers, times, strict=True)
            if measured([ours, time])
        ]
        yield Target(f"{subject}, against {peers[0].name}", [times[0] / ours], at_least=target)
    yield Table(
        "Moving bodies",
        ["Work", "fastmove", "Peer", "Peer's time", "Ratio"],
        rows,
        "Nanoseconds per body and step, on {}x{} tiles, a fifth of them solid. ".format(*LEVEL_SIZE)
        + f"Bodies fall, do not meet, and get new velocities every {BURST} steps. The peers' "
        "walls are merged into runs, and they have no ramps.",
    )
