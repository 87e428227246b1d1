"""Checks a fleet's turns and plans. It shares no code with the fleet, and reads only `Grid`.

Cells are (x, y), with a row for each agent. (-1, -1) is a row with no agent, or no goal.
A fault raises `AssertionError`.
"""

import numpy as np

import fastmove as fm

OPEN_SIDES_NEEDED = {"clear": 2, "graze": 1, "always": 0, "never": 3}


class Rules:
    """The moves that a grid allows now."""

    def __init__(self, grid):
        self.width, self.height = grid.width, grid.height
        self.hex, self.diagonals = grid.hex, grid.diagonals
        self.open = grid.to_array().ravel()
        self.closed = self._pairs(grid.closed_steps())
        self.links = self._pairs(list(grid.links()))

    def index(self, cells):
        return cells[..., 1] * self.width + cells[..., 0]

    def _pair(self, a, b):
        return self.index(a) * len(self.open) + self.index(b)

    def _pairs(self, listed):
        ends = np.array(listed, np.int64).reshape(-1, 2, 2)
        return self._pair(ends[:, 0], ends[:, 1])

    def _among(self, pairs, a, b):
        return np.isin(self._pair(a, b), pairs) if len(pairs) else np.zeros(len(a), bool)

    def is_step(self, a, b):
        """A step may start in a wall, as it does for an agent that has been built over."""
        legal = self.open[self.index(b)] & ~self._among(self.closed, a, b)
        if self.hex:
            q, r = self._axial(b) - self._axial(a)
            return legal & (abs(q) + abs(r) + abs(q + r) == 2)
        dx, dy = abs(b - a).T
        diagonal, open_sides = (dx == 1) & (dy == 1), 0
        for via in np.column_stack([a[:, 0], b[:, 1]]), np.column_stack([b[:, 0], a[:, 1]]):
            diagonal &= ~self._among(self.closed, a, via) & ~self._among(self.closed, via, b)
            open_sides = open_sides + self.open[self.index(via)]
        diagonal &= open_sides >= OPEN_SIDES_NEEDED[self.diagonals]
        return legal & ((dx + dy == 1) | diagonal)

    def is_link(self, a, b):
        return self._among(self.links, a, b) & self.open[self.index(a)] & self.open[self.index(b)]

    def _axial(self, cells):
        along, line = cells.T if self.hex.endswith("r") else cells.T[::-1]
        return np.array([along - (line + self.hex.startswith("even")) // 2, line])

    def check_turn(self, before, after):
        before, after = (np.array(each, np.int64).reshape(-1, 2) for each in (before, after))
        _require(before.shape == after.shape, "the number of agents changed")
        absent = (before[:, 0] == -1) & (before[:, 1] == -1)
        _require((after[absent] == -1).all(), "an agent came from nowhere")
        before, after = before[~absent], after[~absent]
        for cells in before, after:
            inside = (cells >= 0) & (cells < (self.width, self.height))
            _require(inside.all(), "an agent is off the grid")
            _refuse(_repeated(self.index(cells)), cells, cells, "two agents share a cell")
        moved = self.index(before) != self.index(after)
        a, b = before[moved], after[moved]
        is_step = self.is_step(a, b)
        _refuse(~(is_step | self.is_link(a, b)), a, b, "an illegal move")
        swaps = _repeated(np.minimum(self._pair(a, b), self._pair(b, a)))
        _refuse(swaps, a, b, "two agents swap cells")
        if not self.hex:
            diagonal = is_step & (a[:, 0] != b[:, 0]) & (a[:, 1] != b[:, 1])
            a, b = a[diagonal], b[diagonal]
            _refuse(_repeated(self.index(np.minimum(a, b))), a, b, "two diagonals cross")


def check_turn(grid, before, after):
    """Every agent waits or makes a legal move, and no two collide."""
    Rules(grid).check_turn(before, after)


def check_plan(grid, starts, goals, plan, *, held=()):
    """The plan is found and legal, and has the right cost and lower bound.

    `held` lists the ids that may not move. Ways round them can only raise the lower bound.
    """
    _require(plan.status is fm.Status.FOUND, f"the status is {plan.status.name}")
    starts, goals = (np.array(each, np.int64).reshape(-1, 2) for each in (starts, goals))
    cells, rules, held = plan.cells[:, : len(starts)], Rules(grid), list(held)
    _require((plan.cells[:, len(starts) :] == -1).all(), "an agent came from nowhere")
    _require(np.array_equal(cells[0], starts), "it does not begin at the starts")
    _require((cells[:, held] == starts[held]).all(), "a held agent moves")
    last_arrivals = np.zeros(len(starts), np.int64)
    for turn in range(len(cells)):
        rules.check_turn(cells[max(turn - 1, 0)], cells[turn])
        last_arrivals[(cells[turn, :, 0] != goals[:, 0]) | (cells[turn, :, 1] != goals[:, 1])] = (
            turn + 1
        )
    sent = goals[:, 0] >= 0
    _require(np.array_equal(cells[-1, sent], goals[sent]), "it does not end at the goals")
    cost, bound = last_arrivals[sent].sum(), lower_bound(grid, starts[sent], goals[sent])
    _require(plan.cost == cost, f"its cost is {cost}, not {plan.cost}")
    _require(
        bound <= plan.lower_bound <= (cost if held else bound),
        f"its lower bound is {bound}, not {plan.lower_bound}",
    )


def lower_bound(grid, starts, goals):
    """The fewest moves from each start to its goal, summed."""
    moves = {"hex": grid.hex} if grid.hex else {"diagonals": grid.diagonals, "diagonal_cost": 1}
    in_turns = fm.Grid(grid.to_array(), **moves)
    closed = grid.closed_steps()
    in_turns.set_step(closed[:, 0], closed[:, 1], False, both_ways=False)
    for a, b in grid.links():
        in_turns.set_link(a, b, 1, both_ways=False)
    if len(starts) > 100:
        in_turns.prepare()
    return sum(path.cost for path in in_turns.find_paths(starts, goals, workers=1))


def _repeated(values):
    """Which values equal an earlier one."""
    order = np.argsort(values)
    repeated = np.zeros(len(values), bool)
    repeated[order[1:]] = np.diff(values[order]) == 0
    return repeated


def _refuse(faulty, before, after, fault):
    if faulty.any():
        row = faulty.argmax()
        raise AssertionError(f"{fault}: {before[row].tolist()} to {after[row].tolist()}")


def _require(condition, fault):
    if not condition:
        raise AssertionError(fault)
