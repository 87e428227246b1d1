"""Crowd scenes, and what happens in them. Cells are 1, radii 0.4 and speeds 4."""

from dataclasses import dataclass, field

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

import fastmove as fm

DT, RADIUS, SPEED = 1 / 60, 0.4, 4
FIRST_PLAN = 2  # as in _agents.pxd


def block(x, y, width, height):
    """The centre of each cell of a rect."""
    return np.argwhere(np.ones((width, height))) + np.array([x + 0.5, y + 0.5])


def room(width, height, *walls):
    grid = fm.Grid(np.ones((height, width), dtype=bool))
    for wall in walls:
        grid.set_walkable(grid.cells_in(wall), False)
    return grid


def scattered(random, cells, count):
    """A point near the centre of each of `count` of these cells, which are given by centre."""
    return random.permutation(cells)[:count] + random.uniform(-0.09, 0.09, (count, 2))


def scattered_walls(random, side, share):
    """A square grid with walls at random, and the centres of the cells of its largest region."""
    walkable = random.random((side, side)) >= share
    regions, _ = ndimage.label(walkable)
    largest = np.bincount(regions[walkable]).argmax()
    return fm.Grid(walkable), np.argwhere(largest == regions.T) + 0.5


def sent(grid, positions, goal, radius=RADIUS, **options):
    """A crowd with one order, and room for 60 more agents."""
    crowd = fm.Crowd(grid, len(positions) + 60)
    crowd.send(crowd.add(positions, radius=radius, speed=SPEED), goal, **options)
    return crowd


def play(crowd, seconds, dt=DT):
    for _ in range(round(seconds / dt)):
        crowd.update(dt)


def unplanned(crowd):
    """Which agents still wait for the first plan of their order."""
    return crowd._arrays["request"] == FIRST_PLAN


def plan(crowd, dt=DT):
    """Update until every order is planned, and give the number of frames."""
    for frames in range(1, 1000):
        crowd.update(dt)
        if not unplanned(crowd).any():
            return frames
    raise AssertionError(f"{unplanned(crowd).sum()} agents are never planned")


def arrive(crowd, seconds, dt=DT, ids=None):
    """Play until these agents, or all, have arrived. They must do so within `seconds`."""
    ids = np.flatnonzero(crowd.active) if ids is None else ids
    for _ in range(round(seconds * 4)):
        play(crowd, 0.25, dt)
        if crowd.arrived[ids].all():
            return
    late = ids[~crowd.arrived[ids]]
    raise AssertionError(f"{len(late)} are late, such as {crowd.positions[late[:4]].tolist()}")


def check_at_rest(crowd, within=1, dt=DT):
    play(crowd, within, dt)
    positions = crowd.positions.copy()
    play(crowd, 1, dt)
    assert (crowd.positions == positions).all()
    assert worst_overlaps(crowd).max() <= 0.03
    assert not in_walls(crowd).any()


def worst_overlaps(crowd):
    """For each agent, its deepest overlap with another, over the sum of their radii."""
    points, radii = crowd.positions[crowd.active], crowd.radii[crowd.active]
    first, second = cKDTree(points).query_pairs(2 * radii.max(), output_type="ndarray").T
    gaps = np.linalg.norm(points[first] - points[second], axis=1)
    worst = np.zeros(len(points))
    for side in first, second:
        np.maximum.at(worst, side, 1 - gaps / (radii[first] + radii[second]))
    return worst


def in_walls(crowd):
    """Which agents overlap a wall of their own kind, or the edge."""
    points, radii = crowd.positions[crowd.active], crowd.radii[crowd.active]
    reach = int(radii.max()) + 1
    walls = [np.pad(~grid.to_array(), reach + 1, constant_values=True) for grid in crowd.grids]
    cells = points.astype(int)[:, None] + np.argwhere(np.ones((2 * reach + 1,) * 2)) - reach
    gaps = np.linalg.norm(np.clip(points[:, None], cells, cells + 1) - points[:, None], axis=2)
    kinds = crowd.kinds[crowd.active, None]
    solid = np.array(walls)[kinds, cells[..., 1] + reach + 1, cells[..., 0] + reach + 1]
    return (solid & (gaps < radii[:, None] - 1e-6)).any(axis=1)


@dataclass
class Scene:
    grid: fm.Grid
    parties: list  # of (positions, goal)
    time: float = 0  # limits: times the longest free walk,
    overlap: float = 1  # and a share of the diameter
    options: dict = field(default_factory=dict)
    new_wall: tuple | None = None  # built at step 120
    pass_after: float | None = 1

    def crowd(self):
        count = sum(len(positions) for positions, _ in self.parties)
        crowd = fm.Crowd(self.grid, count, pass_after=self.pass_after)
        for positions, goal in self.parties:
            crowd.send(crowd.add(positions, radius=RADIUS, speed=SPEED), goal, **self.options)
        return crowd

    def free_walk(self):
        """Seconds."""
        fields = [self.grid.flow_field(self.grid.cell_at(goal)) for _, goal in self.parties]
        return max(
            field.distance[tuple(np.array(positions, dtype=int).T[::-1])].max() / SPEED
            for field, (positions, _) in zip(fields, self.parties, strict=True)
        )

    def steps(self, crowd, seconds):
        """Yields the number of each step, until all have arrived."""
        for step in range(1, int(seconds / DT) + 1):
            if step == 120 and self.new_wall:
                self.grid.set_walkable(self.grid.cells_in(self.new_wall), False)
            crowd.update(DT)
            yield step
            if crowd.arrived.all():
                return


SCENES = {
    "door": lambda: Scene(
        room(60, 30, (30, 0, 1, 14), (30, 16, 1, 14)),
        [(block(10, 5, 10, 20), (48.5, 15.5))],
        3.6,
        0.55,  # the head of the queue may squeeze
    ),
    "head-on": lambda: Scene(
        room(30, 11), [([(4.5, 5.5)], (25.5, 5.5)), ([(25.5, 5.5)], (4.5, 5.5))], 1.1, 0.05
    ),
    "corridor": lambda: Scene(
        room(90, 30, (30, 0, 30, 12), (30, 18, 30, 12)),
        [(block(10, 10, 10, 10), (75.5, 15.5)), (block(70, 10, 10, 10), (14.5, 15.5))],
        3.6,
        0.55,
        pass_after=None,
    ),
    "one point": lambda: Scene(room(96, 64), [(block(4, 20, 20, 25), (64.5, 32.5))], 2, 0.15),
    "built over": lambda: Scene(
        room(60, 30), [(block(10, 10, 10, 10), (50.5, 15.5))], 1.7, 0.15, new_wall=(22, 8, 3, 14)
    ),
    "box": lambda: Scene(
        room(60, 30, (38, 17, 15, 3), (46, 13, 2, 2)),
        [(block(5, 5, 5, 5), (45.5, 15.5))],
        1.25,
        0.10,
        {"layout": "box", "spacing": 1.2},
    ),
}


def city(grid, count=10_000):
    """The cells of least x + y that have a way to the far corner, all sent there."""
    goal = grid.nearest_walkable((grid.width - 11, grid.height - 11))
    cells = np.argwhere(np.isfinite(grid.flow_field(goal).distance.T))
    starts = cells[np.argsort(cells.sum(axis=1), kind="stable")[:count]] + 0.5
    return Scene(grid, [(starts, grid.center_of(goal))], 4, 0.25)
