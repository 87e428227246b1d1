"""Prepared maps with many corners and few other features, under edits that keep them so."""

import math
from itertools import product

import numpy as np

from tests.paths.furnished import JUMP_SHARE, Scene, any_prices, choose_rules, random_prices
from tests.paths.graph import Graph, random_steps, set_links, set_steps
from tests.paths.worlds import random_block

SIDES = {"tiny": (2, 7), "small": (16, 26), "medium": (40, 50), "large": (90, 100)}
MOVES = {
    "clear": ("clear", math.sqrt(2)),
    "never": ("never", math.sqrt(2)),
    "graze": ("graze", math.sqrt(2)),
    "always": ("always", math.sqrt(2)),
    "diagonals of 1": ("clear", 1),
    "diagonals of 2": ("clear", 2),
}


def scattered(random, width, height):
    density = random.choice([0.04, 0.1, 0.25])
    return np.array([[random.random() >= density for _ in range(width)] for _ in range(height)])


def lattice(random, width, height, pitch, door, spare_doors):
    """Square rooms. Each has a door to the north or the west, and some have both."""
    walkable = np.ones((height, width), bool)
    walkable[pitch - 1 :: pitch] = walkable[:, pitch - 1 :: pitch] = False
    for x, y in product(range(0, width, pitch), range(0, height, pitch)):
        walls = [(walkable, y, x)] * (y > 0) + [(walkable.T, x, y)] * (x > 0)
        if len(walls) == 2 and random.random() >= spare_doors:
            walls = [random.choice(walls)]
        for view, wall, first in walls:
            length = min(pitch - 1, view.shape[1] - first)
            opening = first + random.randint(0, max(0, length - door))
            view[wall - 1, opening : opening + door] = True
    return walkable


def rooms(random, width, height):
    return lattice(random, width, height, random.randint(6, 9), random.randint(2, 3), 0.6)


def maze(random, width, height):
    pitch = random.choice([2, 3, 4])
    return lattice(random, width, height, pitch, pitch - 1, 0.05)


def blank(random, width, height):
    return np.ones((height, width), bool)


FLOORS = {floor.__name__: floor for floor in (scattered, rooms, maze)}


class PreparedScene(Scene):
    def __init__(
        self,
        random,
        size,
        floor,
        moves="clear",
        *,
        furnished=None,
        agent_sizes=(1,),
        any_costs=False,
    ):
        self.random, self.prepares = random, False
        width, height = (random.randint(*SIDES[size]) for _ in range(2))
        walkable = floor(random, width, height)
        self.graph = Graph(width, height, set(), {}, *MOVES[moves])
        self.cells = self.graph.cells()
        self.graph.open = {(x, y) for x, y in self.cells if walkable[y, x]}
        if any_costs:
            choose_rules(random, self.graph)
        self.grid = self.graph.grid()
        self.palette, self.link_costs = (any_prices if any_costs else random_prices)(random)
        self.is_furnished = random.random() < 0.6 if furnished is None else furnished
        if self.is_furnished:
            self.furnish(random.choice([0.1, 0.5]) * JUMP_SHARE)
        self.grid = self.graph.grid()
        for agent_size in agent_sizes:
            self.grid.prepare(**{"agent_size": agent_size} if agent_size > 1 else {})
        self.take_snapshot()

    def set_walkable(self, cells, value):
        (self.graph.open.update if value else self.graph.open.difference_update)(cells)
        self.grid.set_walkable(cells, value)

    def edit(self):
        random, graph = self.random, self.graph
        kinds = ["cell"] * 4 + ["block", "block", "many", "undo"]
        if self.is_furnished:
            kinds += ["feature", "feature", "step", "unfence", "unlink", "reprice", "dry"]
        match random.choice(kinds):
            case "cell":
                cell = random.choice(self.cells)
                self.set_walkable([cell], cell not in graph.open)
            case "block":
                self.set_walkable(random_block(random, graph), random.random() < 0.5)
            case "many":
                cells = random.sample(self.cells, 1 + len(self.cells) // 40)
                self.set_walkable(cells, random.random() < 0.6)
            case "undo":
                self.restore()
            case "feature":
                self.add_feature()
            case "step":
                set_steps(graph, self.grid, random_steps(random, graph, 1), False, False)
            case "unfence":
                set_steps(graph, self.grid, sorted(graph.closed)[::3], True, False)
            case "unlink":
                set_links(graph, self.grid, sorted(graph.links)[::3], None, False)
            case "reprice":
                self.price_links(sorted(graph.links)[::3])
            case "dry":
                cells = sorted(graph.costs)[:: random.choice([1, 3])]
                self.set_costs(cells, [1] * len(cells))
        if random.random() < 0.15:
            self.take_snapshot()
