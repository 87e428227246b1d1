"""A slow, plain model of a grid. It shares no code with fastmove."""

import heapq
import math
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import pytest

import fastmove as fm

RULES = ("clear", "graze", "always", "never")
OPEN_SIDES_NEEDED = {"clear": 2, "graze": 1, "always": 0, "never": 3}
STEPS = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
FLOOD_PRECISION = 1e-5  # of the distances in fields and ranges
FLOOD_RANGE = 1e12  # they keep it while the greatest is at most so many cheapest steps


def close_to(cost, precision=1e-6):
    """The documented precision: by default, that of whole costs."""
    return pytest.approx(cost, rel=precision, abs=0)


def ascii_grid(art, **options):
    return fm.Grid([[mark != "#" for mark in row] for row in art.split()], **options)


@dataclass
class Model:
    width: int
    height: int
    open: set
    costs: dict = field(default_factory=dict)
    diagonals: str = "clear"
    diagonal_cost: float = math.sqrt(2)
    cost_rule: str = "enter"
    step_size: tuple | None = None  # in place of `diagonal_cost`

    def prices(self):
        return self.costs.values()

    @property
    def precision(self):
        are_whole = all(cost % 1 == 0 and 1 <= cost <= 10_000 for cost in self.prices())
        return 1e-6 if are_whole and not self.step_size else 1e-5

    def cells(self):
        return [(x, y) for y in range(self.height) for x in range(self.width)]

    def grid(self, **options):
        shape = self.height, self.width
        if self.step_size:
            options["step_size"] = self.step_size
        else:
            options["diagonal_cost"] = self.diagonal_cost
        grid = fm.Grid(
            np.reshape([cell in self.open for cell in self.cells()], shape),
            cost=np.reshape([self.costs.get(cell, 1) for cell in self.cells()], shape),
            diagonals=self.diagonals,
            cost_rule=self.cost_rule,
            **options,
        )
        # The constructor stores a wall's 0 as 1, and the wall may be opened later.
        grid.set_cost([cell for cell, cost in self.costs.items() if cost == 0], 0)
        return grid

    def cost_per_length(self, cell, neighbour):
        entered = self.costs.get(neighbour, 1)
        return (self.costs.get(cell, 1) + entered) / 2 if self.cost_rule == "mean" else entered

    def step_cost(self, cell, neighbour):
        """None for an illegal step."""
        (x, y), (next_x, next_y) = cell, neighbour
        if neighbour not in self.open or (next_x - x, next_y - y) not in STEPS:
            return None
        along_x, along_y = self.step_size or (1, 1)
        if x == next_x or y == next_y:
            return (along_y if x == next_x else along_x) * self.cost_per_length(cell, neighbour)
        open_sides = ((x, next_y) in self.open) + ((next_x, y) in self.open)
        if open_sides < OPEN_SIDES_NEEDED[self.diagonals]:
            return None
        length = math.hypot(along_x, along_y) if self.step_size else self.diagonal_cost
        return length * self.cost_per_length(cell, neighbour)

    def distances(self, *seeds, backward=False):
        """Dijkstra's algorithm: costs from the seeds or, backward, to them."""
        known = {}
        queue = [(0, seed) for seed in sorted(seeds) if seed in self.open]
        while queue:
            cost, cell = heapq.heappop(queue)
            if cell in known:
                continue
            known[cell] = cost
            for dx, dy in STEPS:
                other = cell[0] + dx, cell[1] + dy
                if other in self.open and other not in known:
                    step = self.step_cost(*((other, cell) if backward else (cell, other)))
                    if step is not None:
                        heapq.heappush(queue, (cost + step, other))
        return known

    def seen_by(self, size, blocked=(), spared=()):
        """The map for a square agent; blocked cells under it at `spared` stay open."""

        def under(x, y):
            return {(x + dx, y + dy) for dx in range(size) for dy in range(size)}

        free = self.open - set(blocked).difference(*(under(*cell) for cell in spared))
        return replace(self, open={cell for cell in free if under(*cell) <= free})

    def gap(self, a, b):
        """In a straight line."""
        return math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2)

    def check_steps(self, path, start):
        steps = [self.step_cost(*pair) for pair in pairwise(path)]
        assert path[0] == start
        assert None not in steps
        assert path.cost == pytest.approx(sum(steps), rel=1e-12)

    def check(self, path, start, goals, *, nearest=False):
        """Hold a path to everything that the documentation promises."""
        known = self.distances(start)
        ends, status = [goal for goal in goals if goal in known], fm.Status.FOUND
        if not ends and nearest and known and goals:
            gaps = {cell: min(self.gap(cell, goal) for goal in goals) for cell in known}
            least = min(gaps.values())
            ends, status = [cell for cell in known if gaps[cell] == least], fm.Status.NEAREST
        if not ends:
            assert (path.status, len(path), path.cost) == (fm.Status.UNREACHABLE, 0, math.inf)
            return
        assert path.status == status
        assert path[-1] in ends
        assert path.cost == close_to(min(known[end] for end in ends), self.precision)
        self.check_steps(path, start)
