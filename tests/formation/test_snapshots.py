"""A restored formation goes on exactly as it did the first time."""

import pickle
import random

import numpy as np
import pytest

import fastmove as fm


def play(formation, seed):
    rng, seen = random.Random(seed), []
    for _ in range(12):
        formation.kill(rng.sample(range(40), rng.choice([0, 0, 1, 4])))
        ran = formation.update(rng.uniform(0, 3))
        seen += ran, formation.count, formation.ticks, formation.passes, formation.invaded
        seen += formation.positions.tobytes(), formation.alive.tobytes()
        seen += formation.shooters().tolist(), formation.hit((0, 0, 250, 700))
    return seen


@pytest.mark.parametrize("seed", range(10))
def test_snapshots_replay_in_any_order(seed):
    rng = random.Random(seed)
    formation, moments = fm.Formation(ripple=bool(seed % 2)), []
    positions, alive = formation.positions, formation.alive
    for number in range(12):
        twin = pickle.loads(pickle.dumps(formation))
        moments.append((fm.snapshot(formation), number, positions.copy(), alive.copy()))
        moments[-1] += (play(formation, number),)
        assert play(twin, number) == moments[-1][-1]
        snapshot, script, old_positions, old_alive, seen = rng.choice(moments)
        snapshot.restore()
        assert np.array_equal(positions, old_positions)
        assert np.array_equal(alive, old_alive)
        assert play(formation, script) == seen


def test_a_formation_that_was_made_again_comes_back():
    formation = fm.Formation()
    snapshot = fm.snapshot(formation)
    seen = play(formation, 1)
    formation.__init__(2, 2, interval=1)
    snapshot.restore()
    assert play(formation, 1) == seen
