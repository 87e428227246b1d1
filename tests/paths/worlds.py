"""Random maps and edits, applied to a Grid and its model alike."""

import math

from tests.paths.oracle import RULES, Model

WORD_EDGES = (55, 56, 57, 62, 63, 64, 65, 112, 127, 128, 129)
PALETTES = ((1, 3), (0.1, 0.5, 1, 2.5), (1 / 256, 1, 255), (200, 255), (1 / 256, 1.001 / 256))


def random_model(random, *, weighted=None, largest=None):
    sides = [random.randint(1, 26), random.randint(1, 26)]
    if largest:
        sides = [random.randint(1, largest), random.randint(1, largest)]
    elif random.random() < 0.3:
        sides = random.sample([random.choice(WORD_EDGES), random.randint(1, 7)], 2)
    model = Model(
        *sides,
        set(),
        diagonals=random.choice(RULES),
        diagonal_cost=random.choice([math.sqrt(2), math.sqrt(2), 1, 2, 1.5, random.uniform(1, 2)]),
    )
    density = random.choice([0, 0.02, 0.1, 0.25, 0.4])
    model.open = {cell for cell in model.cells() if random.random() >= density}
    for _ in range(random.randint(0, 4)):
        model.open -= set(random_block(random, model))
    if random.random() < 0.35 if weighted is None else weighted:
        palette = random.choice(PALETTES)
        model.costs = {cell: random.choice(palette) for cell in model.cells()}
    return model


def random_cell(random, model):
    """Usually an open one."""
    if model.open and random.random() < 0.85:
        return random.choice(sorted(model.open))
    return random.randrange(model.width), random.randrange(model.height)


def random_cells(random, model, most):
    return [random_cell(random, model) for _ in range(random.randint(0, most))]


def random_block(random, model):
    left, top = random.randrange(model.width), random.randrange(model.height)
    width, height = random.sample([random.randint(1, 12), random.randint(1, 2)], 2)
    return [
        (x, y)
        for x in range(left, min(model.width, left + width))
        for y in range(top, min(model.height, top + height))
    ]


def random_edit(random, model, grid, *, palettes=PALETTES, prepares=True):
    cells = random_block(random, model)[: random.choice([1, 24])]
    match random.choice(["open", "close", "close", "cost", "reset", "prepare", "prepare"]):
        case "open":
            model.open |= set(cells)
            grid.set_walkable(cells, True)
        case "close":
            model.open -= set(cells)
            grid.set_walkable(cells, False)
        case "cost":
            cost = random.choice(random.choice(palettes))
            model.costs |= dict.fromkeys(cells, cost)
            grid.set_cost(cells, cost)
        case "reset":
            grid.set_cost(list(model.costs), 1)
            model.costs = {}
        case "prepare" if prepares:
            grid.prepare()


def evolving(random, rounds=5, **options):
    """One model and its grid, yielded again after each random edit."""
    model = random_model(random, **options)
    grid = model.grid()
    for _ in range(rounds):
        yield model, grid
        random_edit(random, model, grid)
