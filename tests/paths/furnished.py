"""Maps of up to several blocks, with fences, links and mud from none to everywhere, under edits."""

from itertools import compress
from typing import NamedTuple

import numpy as np

import fastmove as fm
from tests.paths.graph import (
    DIAGONAL_COSTS,
    FixedGraph,
    edit_graph,
    random_floor,
    random_steps,
    set_links,
    set_steps,
)
from tests.paths.worlds import PALETTES, random_block

# The least and greatest side. An edit of a whole large map has more than 4,096 cells.
SIDES = {"tiny": (1, 6), "small": (14, 20), "medium": (30, 36), "large": (65, 70)}
JUMP_SHARE = 0.04  # of irregular cells, below which jump point search runs
# Rough shares of irregular cells: none, few, either side of JUMP_SHARE, and everywhere.
SHARES = (0, 0.005, 0.02, 0.03, 0.06, 1)
CELLS_PER_FEATURE = 12  # about as many as a fence, a link or some mud makes irregular
MANY_LINKS = 70  # more than the bits of a word
# None leaves the length of a diagonal to `diagonal_cost`.
STEP_SIZES = (None, None, (1, 2), (30, 20), (3, 4), (0.25, 0.25), (92.6, 71.3), (1, 10_000))
EXTREME_STEP_SIZES = ((1e-9, 3e-9), (1e7, 1e3))


def random_prices(random):
    """The costs of cells and of links: whole, in tenths or arbitrary."""
    arbitrary = [random.uniform(0.2, 9) for _ in range(6)]
    return random.choice(
        [
            ((1, 2, 3), (1, 2, 7, 40)),
            ((2, 5, 255), (1, 3, 10_000)),
            ((0.1, 0.5, 1, 1.3, 2.5), (0.1, 0.3, 2.5, 11.7)),
            ((1.1, 1.5, 3), (0.5, 4, 20.2)),
            (arbitrary, arbitrary),
            (random.choice(PALETTES), (1 / 256, *arbitrary, 9999.99)),
        ]
    )


def any_prices(random):
    """The same from the whole range: free, tiny, huge, or all of those together."""
    spread = [10 ** random.uniform(-2, 6) for _ in range(12)]
    return random.choice(
        [
            ((1, 2, 9), (1, 2, 7, 40)),
            ((100, 300, 9999), (1, 300, 1e6)),
            ((0, 1, 3), (0, 2)),
            ((0, 0, 0, 0.3), (0, 0.1, 5)),
            ((0,), (0, 1)),
            ((1e-7, 3.3e-7, 2e-6), (1e-7, 1)),
            ((3e11, 7.7e11, 1e12), (1, 1e12)),
            ((0.01, 1, 37.5, 1000, 1e6), (0.01, 50, 1e6)),
            (spread, spread),
            ((0, *spread), (0, *spread)),
            ((0.01, 0.013, 1e12), (0.01, 1e12)),
            ((0, 0.01, 1, 1e6, 1e12), (0, 0.01, 1e12)),
        ]
    )


def choose_rules(random, graph):
    """Give a graph a rule for costs and, unless it has hexes, perhaps a step size."""
    graph.cost_rule = random.choice(["enter", "mean", "mean"])
    if not graph.hex:
        graph.step_size = random.choice(STEP_SIZES + EXTREME_STEP_SIZES)


class Batch(NamedTuple):
    """Some scenes of one size. With `any_costs`, they have any rule, step size and prices."""

    size: str
    count: int
    any_costs: bool = False

    def __str__(self):
        return f"{self.size}, any costs" if self.any_costs else self.size

    def scenes(self, random, times=1, **options):
        for _ in range(times * self.count):
            yield Scene(random, self.size, any_costs=self.any_costs, **options)


class Scene:
    """A graph and its grid, which every edit changes alike."""

    def __init__(self, random, size, *, hexes=None, prepares=True, share=None, any_costs=False):
        self.random, self.prepares = random, prepares
        sides = [
            random.randint(*SIDES[size]),
            random.randint(max(2, SIDES[size][0]), SIDES[size][1]),
        ]
        hexes = random.random() < 0.2 if hexes is None else hexes
        self.graph = random_floor(random, sides, hexes, [*DIAGONAL_COSTS, random.uniform(1, 2)])
        for _ in range(random.randint(0, min(sides) // 4)):
            self.graph.open -= set(random_block(random, self.graph))
        if any_costs:
            choose_rules(random, self.graph)
        self.cells, self.grid = self.graph.cells(), self.graph.grid()
        self.palette, self.link_costs = (any_prices if any_costs else random_prices)(random)
        self.furnish(random.choice(SHARES) if share is None else share)
        if any_costs and share is None and random.random() < 0.4:
            self.set_costs(self.cells, random.choices(self.palette, k=len(self.cells)))
        if share is None and random.random() < 0.25:
            self.add_links(MANY_LINKS, random.choice([None, 16]))
        self.grid = self.graph.grid()  # one that has not seen the furnishing as edits
        if prepares and random.random() < 0.4:
            self.grid.prepare()
        self.take_snapshot()

    def set_costs(self, cells, costs):
        self.graph.costs.update(zip(cells, costs, strict=True))
        self.grid.set_cost(cells, costs)

    def add_links(self, count, end_count=None):
        """With `end_count`, they share so few ends that they make few cells irregular."""
        ends = self.cells
        if end_count:
            ends = self.random.sample(ends, min(end_count, len(ends)))
        self.price_links([tuple(self.random.sample(ends, 2)) for _ in range(count)])

    def price_links(self, links):
        for link in links:
            cost, both_ways = self.random.choice(self.link_costs), self.random.random() < 0.5
            set_links(self.graph, self.grid, [link], cost, both_ways)

    def add_feature(self):
        """A short fence or cliff, a link, or a little mud."""
        random, graph = self.random, self.graph
        corner = random.choice(self.cells)
        match random.choice(["fence", "fence", "mud", "mud", "link"]):
            case "fence":
                (dx, dy), length = random.choice([(1, 0), (0, 1)]), random.randint(1, 4)
                row = [(corner[0] + dx * along, corner[1] + dy * along) for along in range(length)]
                side = random.choice([-1, 1])
                steps = [((x, y), (x + dy * side, y + dx * side)) for x, y in row]
                inside = [(a, b) for a, b in steps if a in self.grid and b in self.grid]
                set_steps(graph, self.grid, inside, False, random.random() < 0.5)
            case "mud":
                patch = graph.window(corner, random.randint(1, 2), random.randint(1, 2))
                cells = sorted(cell for cell in patch if cell in self.grid)
                self.set_costs(cells, [random.choice(self.palette)] * len(cells))
            case "link":
                self.add_links(1)

    def furnish(self, share):
        """Make about this share of the cells irregular, as well as those that are."""
        random = self.random
        if share == 1:
            steps = random_steps(random, self.graph, len(self.cells) // 5)
            set_steps(self.graph, self.grid, steps[::2], False, True)
            set_steps(self.graph, self.grid, steps[1::2], False, False)
            self.add_links(random.choice([0, 3]))
            if random.random() < 0.7:
                self.set_costs(self.cells, random.choices(self.palette, k=len(self.cells)))
        elif share:
            for _ in range(max(1, round(share * len(self.cells) / CELLS_PER_FEATURE))):
                self.add_feature()

    def clear(self):
        """Remove every feature, and leave the walls."""
        set_steps(self.graph, self.grid, sorted(self.graph.closed), True, False)
        set_links(self.graph, self.grid, sorted(self.graph.links), None, False)
        self.set_costs(sorted(self.graph.costs), [1] * len(self.graph.costs))

    def take_snapshot(self):
        self.snapshot = self.graph.copy(), fm.snapshot(self.grid)

    def restore(self):
        graph, snapshot = self.snapshot
        self.graph = graph.copy()
        snapshot.restore()

    def edit(self):
        random, graph = self.random, self.graph
        match random.choice(
            ["any"] * 5 + ["feature", "furnish", "clear", "reprice", "bulk", "undo"]
        ):
            case "any":
                prices = {"palettes": [self.palette], "link_costs": self.link_costs}
                edit_graph(random, graph, self.grid, prepares=self.prepares, **prices)
            case "feature":
                self.add_feature()
            case "furnish":
                self.furnish(random.choice(SHARES))
            case "clear":
                self.clear()
                self.furnish(random.choice(SHARES[:3]))
            case "reprice":
                self.price_links(sorted(graph.links)[:: random.choice([1, 9])])
            case "bulk":
                self.edit_every_cell()
            case "undo":
                self.restore()
        if random.random() < 0.15:
            self.take_snapshot()

    def edit_every_cell(self):
        """Change every cell in one call, and then change most of them back in another."""
        random, cells = self.random, self.cells
        if random.random() < 0.5:
            self.grid.set_walkable(cells, ~self.grid.to_array().ravel())
            values = [(cell in self.graph.open) != (random.random() < 0.02) for cell in cells]
            self.graph.open = set(compress(cells, values))
            self.grid.set_walkable(cells, values)
        else:
            costs = [self.graph.costs.get(cell, 1) for cell in cells]
            self.set_costs(cells, [random.choice(self.palette)] * len(cells))
            if random.random() < 0.7:
                self.set_costs(cells, costs)

    def states(self, count):
        """The graph as it is, and then after each few edits."""
        yield self.graph.copy(FixedGraph)
        for _ in range(count - 1):
            for _ in range(self.random.choice([1, 1, 2, 4])):
                self.edit()
            yield self.graph.copy(FixedGraph)

    def pick(self, graph, count):
        """Cells, most of which are open in `graph`."""
        choices = self.random.choices
        floor = choices(sorted(graph.open) or self.cells, k=count)
        return [cell if self.random.random() < 0.9 else choices(self.cells)[0] for cell in floor]

    def pick_blocked(self):
        count = self.random.choice([1, 1 + len(self.cells) // 50, 1 + len(self.cells) // 8])
        return set(self.random.choices(self.cells, k=count))

    def in_any_form(self, cells):
        """As a list, an array, or a mask in one of several memory layouts."""
        listed = sorted(cells)
        array = np.reshape(listed, (-1, 2)).astype(self.random.choice([np.int32, np.int64]))
        mask = np.zeros((self.graph.height, self.graph.width), bool)
        mask[array[:, 1], array[:, 0]] = True
        strided = np.stack([mask, ~mask], axis=2)[:, :, 0]
        backwards = mask[::-1, ::-1].copy()[::-1, ::-1]
        return self.random.choice(
            [listed, array, mask, np.asfortranarray(mask), strided, backwards]
        )
