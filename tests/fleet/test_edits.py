"""A fleet takes in an edit by patching its graph, which old tables and snapshots must not see."""

import pickle
from random import Random

import numpy as np
import pytest

import fastmove as fm
from fastmove.fleet._map_reader import graph_of
from tests.fleet.scenes import sent
from tests.memory import peak_bytes
from tests.paths.graph import edit_graph, open_grid, random_graph

SIDE = 256
EDITS = {
    "wall": lambda grid, undo: grid.set_walkable((5, 5), undo),
    "cost": lambda grid, undo: grid.set_cost((5, 5), 1 if undo else 3),
    "step": lambda grid, undo: grid.set_step((5, 5), (5, 6), undo),
    "link": lambda grid, undo: grid.set_link((5, 5), (9, 1), None if undo else 1),
}
edits = pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)


def contents(graph):
    costs = None if graph.costs is None else graph.costs.tolist()
    kind = graph.has_diagonals, graph.has_one_way_moves, graph.is_uniform
    return graph.planes.tolist(), graph.links.tolist(), costs, kind


def muddy_grid(side):
    grid = open_grid(side, side)
    grid.set_cost((0, 1), 2)
    return grid


@pytest.mark.parametrize("seed", range(8))
def test_a_patched_graph_equals_a_fresh_one_and_old_ones_stay_as_they_were(seed):
    random = Random(seed)
    for _ in range(20):
        model = random_graph(random, largest=9)
        grid = model.grid()
        fleet, kept, snapshots = fm.Fleet(grid, 1), [], []
        fleet.step()
        for _ in range(30):
            guides = fleet._store.guides
            before, epoch = contents(guides.graph), guides.epoch
            if random.random() < 0.3:
                kept.append((guides.graph, before))
            for _ in range(random.choice([1, 1, 4])):
                edit_graph(random, model, grid, prepares=False)
            fleet.step()
            fresh = contents(graph_of(grid._nav_map))
            assert contents(guides.graph) == fresh
            assert guides.epoch == epoch + (fresh != before)
            match random.randrange(12):
                case 0:
                    snapshots.append((fm.snapshot(fleet), model.copy()))
                case 1 if snapshots:
                    snapshot, earlier = random.choice(snapshots)
                    snapshot.restore()
                    model = earlier.copy()
                case 2:
                    fleet, snapshots = pickle.loads(pickle.dumps(fleet)), []
                    grid = fleet.grid
        for graph, before in kept:
            assert contents(graph) == before


def test_more_edits_than_the_journal_keeps_are_all_taken_in():
    fleet = fm.Fleet(open_grid(SIDE, SIDE), 1)
    fleet.step()
    fleet.grid.set_walkable(fleet.grid.cells_in((0, 0, 70, 70)), False)
    fleet.step()
    assert fleet._store.guides.graph.is_same_as(graph_of(fleet.grid._nav_map))


@edits
def test_an_edit_copies_nothing_that_only_the_fleet_reads(edit):
    fleet = fm.Fleet(muddy_grid(SIDE), 1)
    fleet.step()
    edit(fleet.grid, False)
    assert peak_bytes(fleet.step) < SIDE * SIDE
    assert fleet._store.guides.graph.is_same_as(graph_of(fleet.grid._nav_map))


@pytest.mark.parametrize("name", EDITS)
def test_an_old_table_keeps_its_map_and_shares_what_did_not_change(name):
    fleet = sent(muddy_grid(12), [(0, 0)], [(11, 11)])
    fleet.step()
    old = fleet._store.guides.sources[0]
    before = contents(old.owner)
    EDITS[name](fleet.grid, False)
    fleet.step()
    new = fleet._store.guides.graph
    assert contents(old.owner) == before != contents(new)
    assert (new.planes is old.owner.planes) == (name == "cost")
    assert (new.costs is old.owner.costs) == (name != "cost")


@edits
def test_an_edit_that_is_undone_keeps_the_plan(edit):
    fleet = sent(open_grid(12, 12), [(0, 0)], [(11, 0)])
    fleet.follow(fleet.plan())
    edit(fleet.grid, False)
    edit(fleet.grid, True)
    fleet.step()
    assert fleet.following
    edit(fleet.grid, False)
    fleet.step()
    assert not fleet.following


def test_a_new_least_cost_changes_the_units_of_every_cell():
    fleet = fm.Fleet(muddy_grid(12), 1)
    fleet.step()
    before = fleet._store.guides.graph.costs.copy()
    fleet.grid.set_cost((11, 11), 0.5)
    fleet.step()
    assert np.array_equal(fleet._store.guides.graph.costs[:11], 2 * before[:11])
