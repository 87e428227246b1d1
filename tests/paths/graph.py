"""A grid with closed steps, links or hexes as an explicit graph, and random ones under edits."""

import heapq
import math
from collections import defaultdict
from copy import copy
from dataclasses import dataclass, field, fields, replace
from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest

import fastmove as fm
from tests.paths.oracle import FLOOD_PRECISION, FLOOD_RANGE, RULES, STEPS, Model
from tests.paths.worlds import PALETTES, WORD_EDGES, random_cell, random_cells, random_edit

LAYOUTS = ("odd-r", "even-r", "odd-q", "even-q")
SQUARE_SIDES = [(1, 0), (0, 1), (-1, 0), (0, -1)]
HEX_SIDES = [*SQUARE_SIDES, (1, -1), (-1, 1)]  # in axial coordinates
DIAGONAL_COSTS = (math.sqrt(2), math.sqrt(2), 1, 2, 1.5)
LINK_COSTS = (1 / 256, 0.3, 1, 1, 2, 2.5, 7, 10_000)
AMPLE_LIMIT = 10_000  # more cells than any of these graphs has
HOP = "hop"  # the heading of a link, which never continues a run


def open_grid(width, height, solid=(), walls=(), **options):
    """Open but for some cells, and some pairs of cells with a thin wall between them."""
    cells = [[(x, y) not in solid for x in range(width)] for y in range(height)]
    grid = fm.Grid(cells, **options)
    for a, b in walls:
        grid.set_step(a, b, False)
    return grid


def cells_of(mask):
    return {(x, y) for y, x in np.argwhere(mask).tolist()}


def is_in_tenths(number):
    return round(number, 1) == number


def starts_a_run(heading, last):
    return heading == HOP or heading != last


def dijkstra(arcs, seeds):
    known, queue = {}, sorted((value, cell) for cell, value in seeds.items())
    while queue:
        cost, cell = heapq.heappop(queue)
        if cell not in known:
            known[cell] = cost
            for other, price in arcs[cell]:
                heapq.heappush(queue, (cost + price, other))
    return known


@dataclass
class Graph(Model):
    hex: str | None = None
    closed: set = field(default_factory=set)  # of (from, to)
    links: dict = field(default_factory=dict)  # (from, to): cost

    def prices(self):
        return *self.costs.values(), *self.links.values()

    def copy(self, kind=None):
        return (kind or Graph)(
            **{each.name: copy(getattr(self, each.name)) for each in fields(self)}
        )

    def rounding(self, values=(), distances=()):
        """What may add to the error of a field's or a range's distance.

        That is its links, its starting values, and `distances` that span too wide a range.
        """
        count = sum(not is_in_tenths(cost) for cost in self.links.values())
        keeps_tenths = not self.step_size and max(self.prices(), default=1) <= 10_000
        # A way ends at only one of the values.
        count += any(value and not (keeps_tenths and is_in_tenths(value)) for value in values)
        cheapest_cell = min(
            filter(None, (self.costs.get(cell, 1) for cell in self.open)), default=1
        )
        cheapest_step = cheapest_cell * min(self.step_size or [1])
        finest_step = max(map(abs, distances), default=0) / FLOOD_RANGE
        if finest_step > min([cheapest_step / 2, *filter(None, self.links.values())]):
            return FLOOD_PRECISION * max(cheapest_step, finest_step) * (count + len(self.open))
        return FLOOD_PRECISION * cheapest_step * count

    def grid(self, **options):
        grid = super().grid(hex=self.hex, **options)
        if self.closed:
            grid.set_step(
                *map(list, zip(*sorted(self.closed), strict=True)), False, both_ways=False
            )
        for (a, b), cost in self.links.items():
            grid.set_link(a, b, cost, both_ways=False)
        return grid

    def _shift(self, line):
        return (line + self.hex.startswith("even")) // 2

    def axial(self, cell):
        """Coordinates in which equal steps are equal differences."""
        x, y = cell
        if not self.hex:
            return cell
        return (x - self._shift(y), y) if self.hex.endswith("r") else (x, y - self._shift(x))

    def from_axial(self, q, r):
        if not self.hex:
            return q, r
        return (q + self._shift(r), r) if self.hex.endswith("r") else (q, r + self._shift(q))

    def offset(self, a, b):
        (q, r), (next_q, next_r) = self.axial(a), self.axial(b)
        return next_q - q, next_r - r

    def gap(self, a, b):
        """In a straight line or, on hexes, in steps."""
        q, r = self.offset(a, b)
        return max(abs(q), abs(r), abs(q + r)) if self.hex else math.sqrt(q * q + r * r)

    def beside(self, cell):
        """The cells of the grid that share a side with this one."""
        q, r = self.axial(cell)
        sides = HEX_SIDES if self.hex else SQUARE_SIDES
        around = [self.from_axial(q + dq, r + dr) for dq, dr in sides]
        return [(x, y) for x, y in around if 0 <= x < self.width and 0 <= y < self.height]

    def has_wall_among(self, cells):
        """To wide agents, routes and crowds, a step that is closed either way is a wall."""
        sides = (((x, y), other) for x, y in cells for other in [(x + 1, y), (x, y + 1)])
        return any(
            b in cells and ((a, b) in self.closed or (b, a) in self.closed) for a, b in sides
        )

    def step_cost(self, cell, neighbour):
        if neighbour not in self.open or (cell, neighbour) in self.closed:
            return None
        if self.hex:
            return self.cost_per_length(cell, neighbour) if self.gap(cell, neighbour) == 1 else None
        for via in (cell[0], neighbour[1]), (neighbour[0], cell[1]):
            if (cell, via) in self.closed or (via, neighbour) in self.closed:
                return None
        return super().step_cost(cell, neighbour)

    def moves(self, blocked=()):
        """Every (from, to, cost, whether it is a link). A blocked cell is a wall with a way out."""
        walled = replace(self, open=self.open.difference(blocked))
        for (x, y), (dx, dy) in product(self.open, STEPS):
            if (cost := walled.step_cost((x, y), (x + dx, y + dy))) is not None:
                yield (x, y), (x + dx, y + dy), cost, False
        for (a, b), cost in self.links.items():
            if a in self.open and b in walled.open:
                yield a, b, cost, True

    def outward_moves(self, blocked=()):
        """The same for an outward field, in which a blocked cell is a wall with a way in."""
        walled = replace(self, open=self.open.difference(blocked))
        yield from walled.moves()
        for x, y in self.open.intersection(blocked):
            walled.open.add((x, y))
            for cell in walled.open.intersection((x + dx, y + dy) for dx, dy in STEPS):
                if (cost := walled.step_cost(cell, (x, y))) is not None:
                    yield cell, (x, y), cost, False
            walled.open.remove((x, y))
        for (a, b), cost in self.links.items():
            if a in walled.open and b in self.open and b in blocked:
                yield a, b, cost, True

    def distances(self, *seeds, backward=False):
        if backward:
            return self.field(dict.fromkeys(seeds, 0))
        arcs = defaultdict(list)
        for a, b, cost, _ in self.moves():
            arcs[a].append((b, cost))
        return dijkstra(arcs, {seed: 0 for seed in seeds if seed in self.open})

    def field_moves(self, values, blocked, outward):
        """Each (cell, next cell, cost) that a field's directions may take."""
        if not outward:
            return [(a, b, cost) for a, b, cost, _ in self.moves(frozenset(blocked))]
        moves = self.outward_moves(blocked)
        return [(b, a, cost) for a, b, cost, _ in moves]

    def field(self, values, blocked=(), outward=False):
        """For each cell, the least cost to a goal, or from one, plus that goal's value."""
        arcs = defaultdict(list)
        for a, b, cost in self.field_moves(values, blocked, outward):
            arcs[b].append((a, cost))
        goals = self.open.intersection(goal for goal in values if values[goal] < math.inf)
        return dijkstra(arcs, {goal: values[goal] for goal in goals})

    def window(self, cell, width, height):
        return {(cell[0] + dx, cell[1] + dy) for dx in range(width) for dy in range(height)}

    def holds(self, cells):
        """Whether these cells are open, with no thin wall among them."""
        return cells <= self.open and not self.has_wall_among(cells)

    def near_closed_steps(self, reach):
        near = self.around({cell for step in self.closed for cell in step}, reach)
        return near.intersection(self.cells())

    def around(self, cells, reach):
        """These cells, and all within so many columns and rows of one."""
        offsets = range(-reach, reach + 1)
        rows = {(x + dx, y) for x, y in cells for dx in offsets}
        return {(x, y + dy) for x, y in rows for dy in offsets}

    def irregular_share(self):
        """The open cells that end a link, or touch a closed step or a cost other than 1."""
        costly = {cell for cell, cost in self.costs.items() if cost != 1}
        irregular = self.near_closed_steps(1).union(self.around(costly, 1), *self.links)
        return len(irregular & self.open) / max(1, len(self.open))

    def seen_by(self, size, blocked=(), spared=()):
        free = super().seen_by(size, blocked, spared).open
        if size == 1:
            return replace(self, open=free)
        free = {cell for cell in free if self.holds(self.window(cell, size, size))}
        # Even a diagonal that may cut a corner must not take any part of the agent through a wall.
        closed = {
            (cell, other)
            for cell in self.near_closed_steps(size + 1)
            for other in self.beside(cell)
            if self.has_wall_among(self.window(cell, size, size) | self.window(other, size, size))
        }
        return replace(self, open=free, closed=closed, links={})

    def check_steps(self, path, start, slack=0):
        """A search's cost is the exact sum. That of a field or a range is within `slack`."""
        steps = [
            self.links[pair] if index in path.links else self.step_cost(*pair)
            for index, pair in enumerate(pairwise(path))
        ]
        assert path[0] == start
        assert set(path) <= self.open
        assert None not in steps
        assert path.cost == pytest.approx(sum(steps), rel=1e-12, abs=slack)
        assert list(path.links) == sorted(set(path.links) & set(range(len(steps))))
        corners = set(map(tuple, path.corners.tolist()))
        assert all({path[index], path[index + 1]} <= corners for index in path.links)

    def check_limited(self, path, start, goal, limit, *, nearest):
        """Hold a path to what `max_expanded` promises."""
        assert path.expanded <= limit
        if path.status != fm.Status.GAVE_UP:
            self.check(path, start, [goal], nearest=nearest)
            return
        assert (limit < AMPLE_LIMIT, bool(path)) == (True, nearest)
        if nearest:
            self.check_steps(path, start)

    def count_runs(self, path):
        steps = enumerate(pairwise(path))
        headings = [HOP if index in path.links else self.offset(*pair) for index, pair in steps]
        return sum(map(starts_a_run, headings, [None, *headings]))

    def fewest_runs(self, start):
        """To each cell, over all its cheapest paths, by the heading on which they enter a cell."""
        known, runs = self.distances(start), defaultdict(dict, {start: {None: 0}})
        moves = [
            (a, b, is_link)
            for a, b, cost, is_link in self.moves()
            if a in known and known[a] + cost < known[b] + 1e-9
        ]
        for a, b, is_link in sorted(moves, key=lambda move: known[move[0]]):
            heading = HOP if is_link else self.offset(a, b)
            count = min(count + starts_a_run(heading, last) for last, count in runs[a].items())
            runs[b][heading] = min(count, runs[b].get(heading, math.inf))
        return {cell: min(counts.values()) for cell, counts in runs.items()}

    def check_area(self, area, start, budget):
        """No path may cost so nearly the budget that rounding decides whether it is in range."""
        known = {cell: cost for cell, cost in self.distances(start).items() if cost <= budget}
        cells, rounding = list(area), self.rounding(distances=known.values())
        assert sorted(cells) == sorted(known)
        expected = [known[cell] for cell in cells]
        np.testing.assert_allclose(area.costs, expected, rtol=FLOOD_PRECISION, atol=rounding)
        assert area.costs.tolist() == sorted(area.costs)
        assert cells[:1] in ([], [start])
        for cell in cells[:: -max(7, len(cells) // 10)]:
            path = area.path_to(cell)
            self.check_steps(path, start, FLOOD_PRECISION * known[cell] + rounding)
            assert (path[-1], path.cost) == (cell, area.cost_to(cell))

    def check_distances(self, random, found, starts, goals):
        """Hold a few lines of a matrix, along its longer side, to Dijkstra's costs."""
        assert found.shape == (len(starts), len(goals))
        backward = len(goals) < len(starts)
        sources, targets, lines = (goals, starts, found.T) if backward else (starts, goals, found)
        for number in random.sample(range(len(sources)), min(2, len(sources))):
            known = self.distances(sources[number], backward=backward)
            expected = [known.get(target, math.inf) for target in targets]
            rounding = self.rounding(distances=known.values())
            np.testing.assert_allclose(lines[number], expected, rtol=self.precision, atol=rounding)

    def check_field(self, random, field, values, blocked=()):
        """`values` holds each goal's, in order, and `blocked` the cells closed to the agent."""
        known = self.field(values, blocked, field.outward)
        rounding = self.rounding(values.values(), known.values())
        # A negative value cancels part of the steps' sum, but not the error in that sum.
        least = min([0, *values.values()])
        prices = {}
        for a, b, cost in self.field_moves(values, blocked, field.outward):
            prices[a, b] = min(cost, prices.get((a, b), math.inf))

        def slack(cell):
            return FLOOD_PRECISION * max(abs(known[cell]), known[cell] - least) + rounding

        goals, indices = list(values), field.goal_index.tolist()
        numbers = {goal: number for number, goal in enumerate(goals)}
        for cell, distance in zip(self.cells(), field.distance.ravel().tolist(), strict=True):
            step, index = field.next_cell(cell), indices[cell[1]][cell[0]]
            if cell not in known:
                assert (distance, step, index) == (math.inf, None, -1), cell
                continue
            assert index == (indices[step[1]][step[0]] if step else numbers[cell]), cell
            assert abs(distance - known[cell]) <= slack(cell), cell
            taken = values[cell] if step is None else prices[cell, step] + known[step]
            assert abs(taken - known[cell]) <= slack(cell), cell
        for cell in random.sample(sorted(known), min(3, len(known))):
            goal = goals[indices[cell[1]][cell[0]]]
            path = field.path_to(cell) if field.outward else field.path_from(cell)
            start, end = (goal, cell) if field.outward else (cell, goal)
            both_ends = slack(cell) + slack(goal)
            self.check_steps(path, start, both_ends)
            assert path[-1] == end
            assert abs(path.cost + values[goal] - known[cell]) <= both_ends


@dataclass
class FixedGraph(Graph):
    """A graph that is never edited, so it can keep the answers that are slow on a large map."""

    def __post_init__(self):
        moves = super().moves
        self.moves = cache(lambda blocked=(): list(moves(blocked)))
        self.distances = cache(super().distances)


def covering(blocked, size):
    """The cells at which a square agent would cover a blocked one."""
    return {(x - dx, y - dy) for x, y in blocked for dx, dy in product(range(size), repeat=2)}


def random_steps(random, graph, count):
    cells = random.choices(graph.cells(), k=count)
    return [(cell, random.choice(around)) for cell in cells if (around := graph.beside(cell))]


def random_link(random, graph):
    """Its ends are often neighbours, and may be the same cell."""
    a = random_cell(random, graph)
    near = graph.beside(a) if random.random() < 0.25 else []
    return a, random.choice(near or [random_cell(random, graph)])


def directed(pairs, both_ways):
    return [*pairs, *((b, a) for a, b in pairs if both_ways)]


def random_floor(random, sides, hexes=None, diagonal_costs=DIAGONAL_COSTS):
    """Walls and a movement rule, and nothing else."""
    graph = Graph(*random.sample(sides, 2), set())
    if random.random() < 0.3 if hexes is None else hexes:
        graph.hex, graph.diagonals, graph.diagonal_cost = random.choice(LAYOUTS), "always", 1
    else:
        graph.diagonals = random.choice(RULES)
        graph.diagonal_cost = random.choice(diagonal_costs)
    density = random.choice([0, 0.05, 0.2, 0.4])
    graph.open = {cell for cell in graph.cells() if random.random() >= density}
    return graph


def random_graph(random, *, hexes=None, largest=12, palettes=PALETTES, link_costs=LINK_COSTS):
    sides = [random.randint(1, largest), random.randint(2, largest)]
    if random.random() < 0.08:
        sides = [random.choice(WORD_EDGES), random.randint(1, 3)]
    graph = random_floor(random, sides, hexes)
    if random.random() < 0.35:
        palette = random.choice(palettes)
        graph.costs = {cell: random.choice(palette) for cell in graph.cells()}
    two_way = random.choice([0, 0.5, 1])
    count = round(random.choice([0, 0.03, 0.1, 0.4, 1]) * graph.width * graph.height)
    for step in random_steps(random, graph, count):
        graph.closed.update(directed([step], random.random() < two_way))
    for _ in range(random.choice([0, 0, 1, 3, 12, 40])):
        a, b = random_link(random, graph)
        if a != b:
            pairs = directed([(a, b)], random.random() < 0.5)
            graph.links |= dict.fromkeys(pairs, random.choice(link_costs))
    return graph


def set_steps(graph, grid, steps, is_open, both_ways):
    change = graph.closed.difference_update if is_open else graph.closed.update
    change(directed(steps, both_ways))
    grid.set_step([a for a, _ in steps], [b for _, b in steps], is_open, both_ways=both_ways)


def set_links(graph, grid, links, cost, both_ways):
    """A cost of None removes them."""
    for pair in directed(links, both_ways):
        if cost is None:
            graph.links.pop(pair, None)
        else:
            graph.links[pair] = cost
    grid.set_link([a for a, _ in links], [b for _, b in links], cost, both_ways=both_ways)


def edit_graph(random, graph, grid, *, palettes=PALETTES, link_costs=LINK_COSTS, prepares=True):
    both_ways = random.random() < 0.5
    match random.choice(["cells", "cells", "prepare", "close", "open", "link", "unlink"]):
        case "cells":
            random_edit(random, graph, grid, palettes=palettes, prepares=prepares)
        case "prepare" if prepares:
            grid.prepare()
        case "close":
            steps = random_steps(random, graph, random.choice([1, 8]))
            set_steps(graph, grid, steps, False, both_ways)
        case "open":
            for step in sorted(graph.closed)[:: random.choice([1, 2, 9])]:
                set_steps(graph, grid, [step], True, both_ways)
        case "link":
            (a, b), cost = random_link(random, graph), random.choice(link_costs)
            if a != b:
                set_links(graph, grid, [(a, b)], cost, both_ways)
        case "unlink":
            for link in sorted(graph.links)[:: random.choice([1, 2, 9])]:
                set_links(graph, grid, [link], None, both_ways)


def evolving_graphs(random, count, rounds=5, **options):
    """Graphs with their grids, each yielded again after every random edit."""
    for _ in range(count):
        graph = random_graph(random, **options)
        grid = graph.grid()
        if random.random() < 0.3:
            grid.prepare()
        for _ in range(rounds):
            yield graph, grid
            edit_graph(random, graph, grid)


def random_size(random, graph):
    return 1 if graph.hex else random.choice([1, 1, 2, 3])


def random_values(random, graph):
    """Goals, the `values` argument in one of its forms, and the value of each goal."""
    goals = random.choice([sorted(set(random_cells(random, graph, 4))), graph.cells()])
    spread = random.choice([3, 30, 1000])
    table = np.reshape(
        [random.choice([math.inf, 0, random.uniform(-spread, spread)]) for _ in graph.cells()],
        (graph.height, graph.width),
    )
    each = [table[y, x] for x, y in goals]
    argument, listed = random.choice(
        [(None, [0] * len(goals)), (-2.5, [-2.5] * len(goals)), (each, each), (table, each)]
    )
    return goals, argument, dict(zip(goals, listed, strict=True))
