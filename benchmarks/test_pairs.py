"""`overlapping_pairs` against scipy's k-d tree, and on boxes of very different sizes."""

import numpy as np
import pytest

import fastmove as fm
from benchmarks.peers import require
from benchmarks.report import Table, Target, duration, ratio
from benchmarks.stages import LEVEL_SIZE, TILE

BOXES = 10_000
SIDE = 12  # pixels; squares, for which overlap is a distance that a k-d tree can search by
MIXED_SIDES = (4, 20)  # pixels, with the same mean
HUGE_BOXES, HUGE_SIDE = 10, 400
GRAIN = 1 / 64  # pixels; sums of its multiples are exact, so boxes that only touch are no pair
EQUAL, MIXED = "Equal boxes", f"Mixed sizes, {HUGE_BOXES} huge"
UNROUNDED = "Equal boxes, at coordinates that are not round"


def scatter(subject):
    random = np.random.default_rng(0)
    corners = random.random((BOXES, 2)) * LEVEL_SIZE * TILE
    sizes = np.full((BOXES, 2), SIDE)
    if subject == MIXED:
        sizes = random.uniform(*MIXED_SIDES, (BOXES, 2))
        sizes[random.choice(BOXES, HUGE_BOXES, replace=False)] = HUGE_SIDE
    rects = np.hstack([corners, sizes])
    return rects if subject == UNROUNDED else np.round(rects / GRAIN) * GRAIN


def pairs_by_brute_force(rects):
    left, top, width, height = rects.T.copy()
    right, bottom = left + width, top + height
    pairs = []
    for box in range(len(rects)):
        across = (left < right[box]) & (right > left[box])
        down = (top < bottom[box]) & (bottom > top[box])
        pairs += [[box, other] for other in np.flatnonzero(across & down).tolist() if other > box]
    return pairs


@pytest.mark.parametrize("subject", [EQUAL, UNROUNDED], ids=["equal", "unrounded"])
def test_scipy(measure, subject):
    tree = require("scipy.spatial").cKDTree
    rects = scatter(subject)
    corners = rects[:, :2].copy()

    def find_pairs():
        # The boxes move every frame, so the tree is rebuilt, with the options that build fastest.
        quick_tree = tree(corners, balanced_tree=False, compact_nodes=False)
        return quick_tree.query_pairs(np.nextafter(SIDE, 0), p=np.inf, output_type="ndarray")

    assert sorted(measure(subject, "scipy", find_pairs).tolist()) == pairs_by_brute_force(rects)


@pytest.mark.parametrize("subject", [EQUAL, UNROUNDED, MIXED], ids=["equal", "unrounded", "mixed"])
def test_pairs(measure, figures, subject):
    rects = scatter(subject)
    pairs = measure(subject, "overlapping_pairs", lambda: fm.overlapping_pairs(rects))
    assert pairs.tolist() == pairs_by_brute_force(rects)
    figures[subject, "pairs"] = len(pairs)


def report(figures):
    def ours(subject):
        return figures[subject, "overlapping_pairs"]

    def speedup(subject):
        return figures[subject, "scipy"] / ours(subject)

    def row(subject):
        times = duration(ours(subject)), duration(figures[subject, "scipy"])
        return [subject, f"{figures[subject, 'pairs']:,}", *times, ratio(speedup(subject))]

    yield Table(
        "Overlapping pairs",
        [f"{BOXES:,} boxes", "Pairs", "`overlapping_pairs`", "scipy `cKDTree`", "Ratio"],
        [*map(row, figures.subjects("pairs"))],
        "scipy's time covers building its tree and `query_pairs`, but not sorting the pairs.",
    )
    yield Target("`overlapping_pairs` against scipy", [speedup(EQUAL)], at_least=4)
    yield Target(
        "Pairs at unrounded coordinates, against scipy", [speedup(UNROUNDED)], at_least=4.2
    )
    yield Target("Pairs of mixed sizes, against equal", [ours(MIXED) / ours(EQUAL)], at_most=2.5)
