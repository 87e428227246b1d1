"""Fleets on drawn maps and on random ones, and checked turns."""

import numpy as np

import fastmove as fm
from tests.fleet.checker import Rules
from tests.paths.graph import edit_graph, random_graph
from tests.paths.worlds import random_cell

NO_GOAL = (-1, -1)


def sent(grid, starts, goals, *, held=(), spare=0, seed=0):
    fleet = fm.Fleet(grid, len(starts) + spare, seed=seed)
    ids, goals = fleet.add(starts), np.reshape(goals, (-1, 2))
    fleet.send(ids[goals[:, 0] >= 0], goals[goals[:, 0] >= 0])
    fleet.hold(list(held))
    return fleet


def drawn(art, *, seed=0, **options):
    """A fleet, its starts and its goals. Each letter is an agent, and its capital is its goal."""
    rows = art.split()
    places = {mark: (x, y) for y, row in enumerate(rows) for x, mark in enumerate(row)}
    names = sorted(mark for mark in places if mark.islower())
    starts, goals = [places[n] for n in names], [places.get(n.upper(), NO_GOAL) for n in names]
    walkable = [[mark != "#" for mark in row] for row in rows]
    grid = fm.Grid(walkable, **options or {"diagonals": "never"})
    return sent(grid, starts, goals, seed=seed), starts, goals


def scattered(side, count, seed=0):
    """Starts and goals among pillars, on a four-way map whose open cells are all connected."""
    walkable = np.ones((side, side), bool)
    walkable[1::3, 1::3] = False
    cells, random = np.argwhere(walkable), np.random.default_rng(seed)
    starts, goals = (random.permutation(cells)[:count] for _ in range(2))
    return sent(fm.Grid(walkable, diagonals="never"), starts, goals, spare=1), starts, goals


def play(fleet, turns=1, blocked=()):
    """Step, and hold each turn to all that `step` promises."""
    rules = Rules(fleet.grid)
    for _ in range(turns):
        before = fleet.cells.copy()
        fleet.step(blocked=blocked)
        rules.check_turn(before, fleet.cells)
        moved = (before != fleet.cells).any(axis=1)
        assert not (moved & fleet.held).any()
        assert not set(map(tuple, fleet.cells[moved].tolist())) & set(blocked)


def arrives(fleet, ids, turns, blocked=()):
    """Whether some agents are all on their goals at once, within so many turns."""
    for _ in range(turns):
        play(fleet, 1, blocked)
        if fleet.arrived[ids].all():
            return True
    return False


def history(fleet, turns):
    cells = []
    for _ in range(turns):
        fleet.step()
        cells.append(fleet.cells.tolist())
    return cells


def deliveries(walkable, count, turns, *, station=None, seed=0):
    """Who finishes a task, indexed [turn, id]. Each goes to random cells, by way of any station."""
    cells, random = np.argwhere(walkable.T), np.random.default_rng(seed)
    starts, goals = random.permutation(cells)[:count], random.choice(cells, count)
    fleet = sent(fm.Grid(walkable, diagonals="never"), starts, goals, seed=seed)
    rules, is_loaded, tasks = Rules(fleet.grid), np.zeros(count, bool), []
    for _ in range(turns):
        before = fleet.cells.copy()
        fleet.step()
        rules.check_turn(before, fleet.cells)
        tasks.append(done := fleet.arrived.copy())
        is_loaded ^= done
        goals = random.choice(cells, done.sum())
        if station is not None:
            goals[is_loaded[done]] = station
        fleet.send(done, goals)
    return np.array(tasks)


def random_fleet(random):
    graph = random_graph(random, largest=9)
    capacity = random.choice([3, 12, 60])
    fleet = fm.Fleet(graph.grid(), capacity, seed=random.getrandbits(64))
    ids = fleet.add(random.sample(sorted(graph.open), min(capacity - 1, len(graph.open))))
    fleet.send(ids, [random_cell(random, graph) for _ in ids])
    return graph, fleet


def disturb(random, graph, fleet):
    """Make a random edit or give a random order, and choose the next turn's blocked cells."""
    living = np.flatnonzero(fleet.active).tolist()
    ids = random.sample(living, min(len(living), random.choice([1, 2, 9])))
    free = sorted(graph.open - set(map(tuple, fleet.cells.tolist())))
    match random.randrange(12):
        case 0 | 1 | 2:
            edit_graph(random, graph, fleet.grid)
        case 3:
            fleet.add(random.sample(free, min(len(free), fleet.capacity - len(fleet), 3)))
        case 4:
            fleet.remove(ids[:2])
        case 5:
            random.choice([fleet.hold, fleet.stop])(ids[:2])
        case 6:
            fleet.send(ids, [random_cell(random, graph) for _ in ids])
        case 7:
            fleet.send(ids, random_cell(random, graph))
        case 8:
            fleet.send(ids, fleet.grid.flow_field(random_cell(random, graph)))
    return [random_cell(random, graph) for _ in range(random.choice([0, 0, 1, 5]))]
