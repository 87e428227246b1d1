"""Turn by turn: nobody ever collides, and in sparse scenes everyone gets there."""

import numpy as np
import pytest

import fastmove as fm
from tests.fleet.scenes import NO_GOAL, arrives, disturb, drawn, play, random_fleet, scattered, sent
from tests.paths.graph import open_grid, random_graph

seeds = pytest.mark.parametrize("seed", range(3))
RING = "a.b..A " + ".####. " * 12 + "......"


def test_no_conflict_whatever_happens(random):
    moves = 0
    for _ in range(50):
        graph, fleet = random_fleet(random)
        for _ in range(40):
            blocked, before = disturb(random, graph, fleet), fleet.cells.copy()
            play(fleet, blocked=blocked)
            moves += (before != fleet.cells).any(axis=1).sum()
            assert len(fleet) == fleet.active.sum() == (fleet.cells[:, 0] >= 0).sum()
            assert not ((fleet.arrived | fleet.held) & ~fleet.active).any()
    assert moves > 2000


@pytest.mark.parametrize("by_field", [False, True])
def test_a_lone_agent_goes_round_held_ones_on_every_kind_of_map(random, by_field):
    for _ in range(120):
        graph = random_graph(random, largest=8)
        if len(graph.open) > 4:
            start, goal, *others = random.sample(sorted(graph.open), 5)
            if start in graph.field({goal: 0}, blocked=others):
                grid = graph.grid()
                fleet = sent(grid, [start, *others], [goal] + [NO_GOAL] * 3, held=[1, 2, 3])
                if by_field:
                    fleet.send(0, grid.flow_field(goal, blocked=others))
                if not arrives(fleet, [0], 2 * len(graph.open)):
                    # It learns of held agents only when it meets them, perhaps past a one-way step.
                    assert tuple(fleet.cells[0]) not in graph.field({goal: 0}, blocked=others)


@seeds
def test_diagonals_do_not_cross(seed):
    fleet, *_ = drawn("ab BA", diagonals="always", seed=seed)
    assert arrives(fleet, [0, 1], 3)


@seeds
@pytest.mark.parametrize(
    "art",
    [
        "a..#... ...b..A ...#...",
        "a..###... ...bcd..A ...###...",
        "a.....Ab ..######",
        "a..b...A ..######",
        "a....b.A c.######",
        "aB.....Ab ####.####",
        "Ba....bA ##.#####",
        ".A....#..... B####.#....b .####....... ......#....a",
    ],
)
def test_agents_make_way_in_doorways_corridors_and_dead_ends(art, seed):
    fleet, _, goals = drawn(art, seed=seed)
    assert arrives(fleet, [id for id, goal in enumerate(goals) if goal != NO_GOAL], 80)


@pytest.mark.parametrize("diagonals", ["never", "clear"])
@pytest.mark.parametrize(
    "art", ["... .#. ...", ".... .##. .##. ....", "....#.. .##.... ....#..", "..... .#.#. ....."]
)
def test_any_two_agents_get_past_each_other_in_a_loop(random, art, diagonals):
    walkable = np.array([[mark == "." for mark in row] for row in art.split()])
    grid, cells = fm.Grid(walkable, diagonals=diagonals), np.argwhere(walkable.T).tolist()
    for seed in range(60):
        fleet = sent(grid, random.sample(cells, 2), random.sample(cells, 2), seed=seed)
        assert arrives(fleet, [0, 1], 60)


@seeds
def test_the_one_that_has_travelled_longer_goes_first(seed):
    fleet, *_ = drawn("##b## a...A ##B##", seed=seed)
    fleet.stop(1)
    play(fleet)
    fleet.send(1, (2, 2))
    play(fleet)
    assert fleet.cells.tolist() == [[2, 1], [2, 0]]


def test_the_seed_decides_between_equal_moves():
    fleets = [drawn("a. .A", seed=seed)[0] for seed in range(12)]
    for fleet in fleets:
        play(fleet)
    assert {tuple(fleet.cells[0]) for fleet in fleets} == {(1, 0), (0, 1)}


@pytest.mark.parametrize("wall", [(2, 0), (4, 0)], ids=["cut off", "a wall"])
def test_an_agent_waits_for_a_way_to_its_goal(wall):
    fleet, starts, _ = drawn("a...A")
    fleet.grid.set_walkable(wall, False)
    play(fleet, 5)
    assert np.array_equal(fleet.cells, starts)
    fleet.grid.set_walkable(wall, True)
    assert arrives(fleet, [0], 4)


def test_an_edit_replaces_the_tables_over_32_turns():
    fleet, *_ = scattered(130, 320)
    fleet.step()
    guides, outdated = fleet._store.guides, []
    fleet.grid.set_walkable((1, 1), True)
    for _ in range(32):
        fleet.step()
        outdated.append(sum(table.owner is not guides.graph for table in guides.sources[:320]))
    assert outdated[0] >= 300
    assert outdated[-1] == 0


@seeds
def test_a_held_agent_is_gone_round_by_a_long_way(seed):
    fleet, *_ = drawn(RING, seed=seed)
    fleet.hold(1)
    assert arrives(fleet, [0], 36)


def test_a_held_agent_is_gone_round_over_dearer_ground():
    fleet, *_ = drawn("ab. ... ..A")
    fleet.grid.set_cost((0, 1), 3)
    fleet.hold(1)
    assert arrives(fleet, [0], 5)


def test_a_field_leads_round_a_held_agent_on_open_ground():
    fleet, _, goals = drawn("...... a.b..A ......")
    fleet.hold(1)
    fleet.send(0, fleet.grid.flow_field(goals[0]))
    assert arrives(fleet, [0], 40)


@pytest.mark.parametrize("wanderer", [False, True])
def test_a_lasting_blocked_cell_is_gone_round_by_a_long_way(wanderer):
    fleet, *_ = drawn(RING.replace("b", "."))
    for turn in range(36):
        play(fleet, blocked=[(2, 0), (1 + turn % 2 * wanderer, 3)])
    assert fleet.arrived[0]


def test_the_short_way_is_taken_again_once_it_is_free():
    fleet, *_ = drawn(RING.replace("b", "."))
    play(fleet, 3, blocked=[(2, 0)])
    assert arrives(fleet, [0], 8)


def test_a_door_shuts_and_opens():
    fleet, *_ = drawn("a...#...A b.......B c...#...C")
    play(fleet)
    fleet.grid.set_walkable((4, 1), False)
    assert not arrives(fleet, [1], 20)
    fleet.grid.set_walkable((4, 1), True)
    assert arrives(fleet, [0, 1, 2], 25)


def test_many_arrive_after_a_wall_goes_up():
    grid, rows = open_grid(120, 120), range(0, 120, 2)
    fleet = sent(grid, [(50, y) for y in rows], [(70, y) for y in rows])
    play(fleet, 2)
    grid.set_walkable([(60, y) for y in range(110)], False)
    assert arrives(fleet, slice(None), 320)


def test_a_sparse_crowd_arrives():
    fleet, _, goals = scattered(24, 40)
    assert arrives(fleet, slice(40), 120)
    play(fleet, 3)
    assert np.array_equal(fleet.cells[:40], goals)


def test_one_that_is_built_over_leaves_if_it_can():
    fleet, starts, _ = drawn("a.#b#c.C")
    fleet.grid.set_walkable(starts, False)
    play(fleet, 2)
    assert fleet.cells.tolist() == [[1, 0], [3, 0], [7, 0]]


@pytest.mark.parametrize("diagonals", ["never", "clear"])
def test_cheap_ground_is_preferred(diagonals):
    fleet, *_ = drawn("a.....A ....... .......", diagonals=diagonals)
    fleet.grid.set_cost([(x, y) for x in range(1, 6) for y in (0, 1)], 9)
    for _ in range(10):
        play(fleet)
        assert fleet.grid.cost_at(fleet.cells[0]) == 1
    assert fleet.arrived[0]


@seeds
@pytest.mark.parametrize("by_field", [False, True])
def test_chasers_gather_round(by_field, seed):
    grid, player = open_grid(15, 15), (7, 7)
    fleet = fm.Fleet(grid, 8, seed=seed)
    ids = fleet.add([(0, y) for y in range(8)])
    fleet.send(ids, grid.flow_field(player) if by_field else player)
    play(fleet, 30, blocked=[player])
    gaps = abs(fleet.cells - player).max(axis=1)
    assert gaps.max() <= 2
    assert (gaps == 1).sum() >= 5


def test_fleers_flee_and_their_field_follows_edits():
    grid, player = open_grid(21, 5), (3, 2)
    values = -1.2 * grid.flow_field(player).distance
    fleet = fm.Fleet(grid, 3)
    fleet.send(fleet.add([(6, 1), (6, 2), (6, 3)]), grid.flow_field(grid.to_array(), values=values))
    grid.set_walkable([(12, y) for y in range(4)], False)
    play(fleet, 25, blocked=[player])
    assert (fleet.cells[:, 0] >= 18).all()
    assert fleet.arrived.any()


@pytest.mark.parametrize("by_field", [False, True])
def test_a_line_of_four_way_chasers_surrounds_its_prey(by_field):
    grid, player = fm.Grid(np.ones((9, 15), bool), diagonals="never"), (4, 4)
    fleet = fm.Fleet(grid, 6)
    ids = fleet.add([(x, 4) for x in range(8, 14)])
    for _ in range(40):  # as in a game, the order is given anew each turn
        fleet.send(ids, grid.flow_field(player) if by_field else player)
        fleet.step(blocked=player)
    assert sorted(abs(fleet.cells - player).sum(axis=1)) == [1, 1, 1, 1, 2, 2]


@pytest.mark.parametrize("by_field", [False, True])
def test_a_pack_backs_out_of_a_corridor_that_a_sleeper_fills(by_field):
    art = ".........\n.#######.\n.#######.\n........."
    grid, player = fm.Grid(fm.parse_tiles(art, {".": True, "#": False})), (0, 0)
    fleet = fm.Fleet(grid, 4)
    fleet.hold(fleet.add((2, 0)))
    ids = fleet.add([(4, 0), (5, 0), (6, 0)])
    fleet.send(ids, grid.flow_field(player) if by_field else player)
    play(fleet, 100, blocked=[player])
    assert sorted(fleet.cells[ids].tolist()) == [[0, 1], [0, 2], [0, 3]]
