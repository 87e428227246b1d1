"""Taking a snapshot of two heroes and their world and restoring it, against `copy.deepcopy`."""

import copy

import pytest

import fastmove as fm
from benchmarks import stages
from benchmarks.report import Table, Target, duration, ratio

SMALL, LARGE = 64, 1024  # tiles a side
OURS, PEER = "Snapshot and restore", "`copy.deepcopy`"


def subject(side):
    return f"{side}x{side} tiles"


def make_game(side):
    stage = stages.make_stage(2, level_size=(side, side))
    world = stages.make_world(stage.tiles)
    tuning = fm.PlatformerTuning().scaled(stages.TILE / 32)
    heroes = [fm.Platformer(world.add_body(at, stages.BODY_SIZE), tuning) for at in stage.starts]
    play(world, *heroes)
    return world, *heroes


def play(world, *heroes):
    """Run and jump for a second, and give each place on the way."""
    places = []
    for step in range(64):
        for hero in heroes:
            hero.update(stages.STEP, move=1 if step < 40 else -1, jump_held=step % 32 > 10)
            places.append(hero.body.position)
    return places


@pytest.mark.parametrize("side", [SMALL, LARGE])
def test_snapshot(measure, side):
    game = make_game(side)

    def take_and_restore():
        snapshot = fm.snapshot(*game)
        snapshot.restore()
        return snapshot

    snapshot = measure(subject(side), OURS, take_and_restore)
    first = play(*game)
    snapshot.restore()
    assert play(*game) == first == play(*make_game(side))


@pytest.mark.parametrize("side", [SMALL, LARGE])
def test_deepcopy(measure, side):
    game = make_game(side)
    assert play(*measure(subject(side), PEER, lambda: copy.deepcopy(game))) == play(*game)


def report(figures):
    times = {
        side: [figures[subject(side), name] for name in (OURS, PEER)] for side in (SMALL, LARGE)
    }
    yield Table(
        "Snapshots",
        ["World", OURS, PEER, "Ratio"],
        [
            [subject(side), duration(ours), duration(peer), ratio(peer / ours)]
            for side, (ours, peer) in times.items()
        ],
        "Two heroes and their world.",
    )
    ours, peer = times[LARGE]
    yield Target(f"{OURS} on {subject(LARGE)}, against {PEER}", [peer / ours], at_least=1000)
    yield Target(
        f"The same, over its time on {subject(SMALL)}", [ours / times[SMALL][0]], at_most=1.5
    )
