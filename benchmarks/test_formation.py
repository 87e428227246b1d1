"""A long `Formation.advance`, against the plain model and against numpy a pass at a time."""

import numpy as np
import pytest

import fastmove as fm
from benchmarks.report import Table, Target, duration, ratio
from tests.formation.march_model import MarchModel, summary

# The arcade's field, widened: it turns as often, and the floor is out of reach.
LARGE = {"columns": 400, "rows": 250, "right": 452 + (400 - 8) * 48, "floor": 20_000}
FULL = "100,000, full"
# Settings, the share that is dead, and passes. The small ones stop just short of invading.
SCENES = {
    "40, full": ({}, 0, 166),
    "40, 90% dead": ({}, 0.9, 166),
    FULL: (LARGE, 0, 24),
    "100,000, 90% dead": (LARGE, 0.9, 24),
}


def lined_up(kind, subject):
    settings, dead_share, _ = SCENES[subject]
    wave = kind(**settings)
    members = len(wave.alive)
    wave.kill(np.random.default_rng(0).permutation(members)[: int(members * dead_share)].tolist())
    return wave


def marched(wave, subject):
    wave.advance(SCENES[subject][2] * wave.count)
    return wave


def march_by_passes(model, x, y, passes):
    """With nobody dead there is no mask to apply, so this is numpy at its quickest."""
    direction, dropping = model.direction, False
    for _ in range(passes):
        if dropping:
            y += model.drop
            direction, dropping = -direction, False
            if y.max() >= model.floor:
                break
        else:
            x += direction * model.step
            dropping = x.min() <= model.left if direction < 0 else x.max() >= model.right
    return x, y


@pytest.mark.parametrize("subject", SCENES)
@pytest.mark.parametrize(
    ("name", "kind", "checker"),
    [("advance", fm.Formation, MarchModel), ("model", MarchModel, fm.Formation)],
    ids=["advance", "model"],
)
def test_advance(measure, figures, subject, name, kind, checker):
    wave = measure(
        subject, name, lambda wave: marched(wave, subject), setup=lambda: lined_up(kind, subject)
    )
    assert wave.passes == SCENES[subject][2]
    assert summary(wave) == summary(marched(lined_up(checker, subject), subject))
    figures[subject, "ticks"] = wave.ticks


def test_numpy(measure):
    model, wave = lined_up(MarchModel, FULL), lined_up(fm.Formation, FULL)
    x, y = measure(
        FULL,
        "numpy",
        lambda axes: march_by_passes(model, *axes, SCENES[FULL][2]),
        setup=wave.positions.T.copy,
    )
    assert np.array_equal(np.column_stack([x, y]), marched(wave, FULL).positions)


def report(figures):
    def speedup(subject, peer):
        return figures[subject, peer] / figures[subject, "advance"]

    def row(subject):
        times = [duration(figures[subject, name]) for name in ("advance", "model", "numpy")]
        ratios = [ratio(speedup(subject, peer)) for peer in ("model", "numpy")]
        return [subject, f"{figures[subject, 'ticks']:,}", *times, *ratios]

    yield Table(
        "Formations",
        ["Members", "Ticks", "`advance`", "Python", "numpy", "Against Python", "Against numpy"],
        [*map(row, figures.subjects("ticks"))],
        "Python moves one member at a time, and numpy a whole pass. `advance` writes each position "
        "once however many passes it makes, so its lead grows with their number.",
    )
    against_model = [speedup(subject, "model") for subject in SCENES]
    yield Target("`Formation.advance` against plain Python", against_model, at_least=50)
    yield Target("`Formation.advance` against numpy", [speedup(FULL, "numpy")], at_least=1)
