"""Bodies that block and push each other: against pymunk, and as they grow in number."""

import numpy as np
import pytest

from benchmarks import solid_scenes
from benchmarks.report import Table, Target, number, ratio
from benchmarks.solid_scenes import SolidBatch, SolidSpace, check_played, deepest_overlap

PILE, WALKERS, MILLING = "A pile", "A pile, one in ten walking", "Top-down milling"
RUNNING = "Top-down, up to 10 pixels a step"
SCENES = {
    PILE: solid_scenes.pile,
    WALKERS: solid_scenes.pile_with_walkers,
    MILLING: solid_scenes.milling,
    RUNNING: solid_scenes.running,
}
TARGETS = {PILE: 27, WALKERS: 2.6, MILLING: 3, RUNNING: 1.6}  # times as fast as pymunk
COUNTS = FEWEST, COMPARED, MOST = 1_000, 10_000, 100_000
GROWTH = 1.9  # allowed in the time per body, from the fewest bodies

each_scene = pytest.mark.parametrize("name", SCENES, ids=["pile", "walkers", "milling", "running"])


def label(name, count):
    return f"{name}, {count:,} bodies"


@pytest.fixture
def play(measure, figures):
    """Time a library on a settled scene, store its deepest overlap, and return it."""

    def play(library, name, count, *, once):
        scene, subject = SCENES[name](count), label(name, count)
        player = measure(
            subject,
            library.name,
            library.play,
            setup=lambda: library.settled(scene),
            count=scene.moves,
            once=once,
        )
        check_played(player)
        figures[subject, f"{library.name}, overlap"] = deepest_overlap(scene, player.centers())
        return player

    return play


@each_scene
def test_pymunk(play, name):
    play(SolidSpace, name, COMPARED, once=True)


@pytest.mark.parametrize("count", COUNTS)
@each_scene
def test_batch(play, name, count):
    player = play(SolidBatch, name, count, once=count == MOST)
    bodies, centers = player.bodies, player.centers()
    assert deepest_overlap(player.scene, centers) == 0
    assert not (bodies.embedded | bodies.crushed).any()
    if name == PILE:
        assert bodies.on_floor.all()
        np.testing.assert_array_equal(centers, player.settled_centers)
    if name == WALKERS:
        idle = np.delete(centers - player.settled_centers, player.scene.steered[0], axis=0)
        assert (idle[:, 0] != 0).mean() > 0.1, "nothing was pushed or carried"


def report(figures):
    def time(name, count, library=SolidBatch):
        return figures[label(name, count), library.name]

    def lead(name):
        return time(name, COMPARED, SolidSpace) / time(name, COMPARED)

    def growth(name):
        return [time(name, count) / time(name, FEWEST) for count in COUNTS[1:]]

    def contest(name):
        libraries = SolidBatch, SolidSpace
        times = [number(time(name, COMPARED, each) * 1e9) for each in libraries]
        depths = [figures[label(name, COMPARED), f"{each.name}, overlap"] for each in libraries]
        return [name, *times, ratio(lead(name)), *map(number, depths)]

    def scaling(name):
        times = [number(time(name, count) * 1e9) for count in COUNTS]
        return [name, *times, ratio(growth(name)[-1])]

    yield Table(
        f"{COMPARED:,} solid bodies",
        ["Scene", "fastmove", "pymunk", "Ratio", "fastmove's overlap", "pymunk's overlap"],
        [*map(contest, SCENES)],
        "Nanoseconds per body and step, and the deepest overlap at the end in pixels. Boxes are "
        f"{solid_scenes.SMALLEST} to {solid_scenes.LARGEST} a side and all pushable. A pile is "
        f"{solid_scenes.PILE_ROWS} rows deep, and settles before it is timed. pymunk has rotation "
        "locked, a spatial hash and its default solver, and no body sleeps.",
    )
    yield Table(
        "Scaling of solid bodies",
        ["Scene", *(f"{count:,}" for count in COUNTS), "Growth"],
        [*map(scaling, SCENES)],
        "Nanoseconds per body and step, at equal density.",
    )
    for name, target in TARGETS.items():
        yield Target(f"{label(name, COMPARED)}, against pymunk", [lead(name)], at_least=target)
    for name in SCENES:
        title = f"{name}: growth of the time per body, {FEWEST:,} to {MOST:,} bodies"
        yield Target(title, growth(name), at_most=GROWTH)
