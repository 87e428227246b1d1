"""The time of a platform's move, as its riders grow in number and as distant bodies do."""

import math

import numpy as np
import pytest

import fastmove as fm
from benchmarks.report import Table, Target, duration, ratio
from benchmarks.stages import GRAVITY, STEP

SIZE, PITCH = 16, 32  # of the bodies, and between their centres
KINDS = {"solid": True, "non-solid": False}
# Each case is (riders, distant bodies). The first is what the others are compared with.
CASES = FIRST, MORE_DISTANT, MORE_RIDERS = (10, 1_000), (10, 100_000), (1_000, 1_000)
OFFSET = 2, -1
GROWTH = 1.5  # allowed in the time per rider


def label(kind, case):
    riders, distant = case
    return f"{riders:,} riders and {distant:,} distant bodies, {kind}"


@pytest.mark.parametrize("case", CASES, ids=str)
@pytest.mark.parametrize("kind", KINDS)
def test_move(measure, kind, case):
    riders, distant = case
    world = fm.World()
    lift = world.add_platform((0, 0, riders * PITCH, 8))
    on_top = np.column_stack([(np.arange(riders) + 0.5) * PITCH, np.full(riders, -SIZE / 2)])
    below = (np.column_stack(np.divmod(np.arange(distant), math.isqrt(distant))) + 8) * PITCH
    bodies = world.add_bodies(np.vstack([on_top, below]), SIZE, solid=KINDS[kind])
    bodies.move_and_slide(STEP, gravity=GRAVITY)
    expected = bodies.positions.copy()
    back = -OFFSET[0], -OFFSET[1]

    def there_and_back():
        lift.move(OFFSET)
        lift.move(back)

    measure(label(kind, case), "move", there_and_back, count=2)
    lift.move(OFFSET)
    expected[:riders] += OFFSET
    np.testing.assert_array_equal(bodies.positions, expected)


def report(figures):
    def time(kind, case):
        return figures[label(kind, case), "move"]

    def growth(kind, case):
        return time(kind, case) / case[0] / (time(kind, FIRST) / FIRST[0])

    yield Table(
        "A platform's move",
        ["Work", "Time", "Per rider, against the first"],
        [
            [label(kind, case), duration(time(kind, case)), ratio(growth(kind, case))]
            for kind in KINDS
            for case in CASES
        ],
    )
    for kind in KINDS:
        for case, what in (MORE_DISTANT, "distant bodies"), (MORE_RIDERS, "riders"):
            name = f"Growth of a platform's time per rider, with 100 times the {what}, {kind}"
            yield Target(name, [growth(kind, case)], at_most=GROWTH)
