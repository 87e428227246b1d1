"""No agent's centre crosses a wall, however it is spawned, pushed or built over."""

import numpy as np
import pytest
from scipy import ndimage

import fastmove as fm
from tests.crowd.scenes import (
    SPEED,
    arrive,
    block,
    check_at_rest,
    in_walls,
    play,
    room,
    scattered,
    sent,
)
from tests.hardening.promises import clear_movers


@pytest.mark.parametrize("y", [4.001, 4.2, 4.5, 4.8, 4.999])
def test_agents_spawned_against_a_wall_stay_in_their_corridor(y, dt):
    crowd = fm.Crowd(room(20, 9, (0, 3, 20, 1), (0, 5, 20, 1)), 5)
    crowd.add([(10.5, y)] * 5, radius=0.4, speed=SPEED)
    for _ in range(round(3 / dt)):
        crowd.update(dt)
        assert (abs(crowd.positions[:, 1] - 4.5) < 0.5).all()
    check_at_rest(crowd, 1, dt)


@pytest.mark.parametrize("seed", range(3))
def test_a_tower_built_on_a_gathering_sends_nobody_through_an_older_wall(seed, dt):
    grid = room(40, 30, (25, 0, 1, 30))
    starts = scattered(np.random.default_rng(seed), block(8, 5, 14, 20), 200)
    crowd = sent(grid, starts, (24.5, 15.5))
    play(crowd, 8, dt)
    assert len(crowd.inside((22, 14, 3, 3))) > 5
    grid.set_walkable(grid.cells_in((22, 14, 3, 3)), False)
    for _ in range(round(6 / dt)):
        crowd.update(dt)
        assert crowd.positions[:200, 0].max() < 25
    assert not in_walls(crowd).any()


def test_an_agent_whose_whole_room_is_filled_in_stays_put(dt):
    grid = room(9, 9, (3, 3, 3, 3))
    grid.set_walkable((4, 4), True)
    crowd = sent(grid, [(4.5, 4.5)], (8, 8))
    play(crowd, 0.5, dt)
    before = crowd.positions[0].copy()
    grid.set_walkable((4, 4), False)
    play(crowd, 3, dt)
    assert (crowd.positions[0] == before).all()
    grid.set_walkable([(4, 4), (5, 4)], True)
    arrive(crowd, 5, dt)


def test_an_agent_spawned_in_a_wall_walks_out(dt):
    crowd = sent(room(20, 9, (8, 0, 5, 9)), [(8.7, 4.5)], (2, 2))
    arrive(crowd, 5, dt)


def sealed_rooms(random, side):
    """Thin walls, straight and diagonal, with some rubble."""
    y, x = np.indices((side, side))
    across, down, diagonal = random.integers(5, side - 5, 3)
    walls = (x == across) | (y == down) | (x + y == 2 * diagonal)
    return ~walls & (random.random((side, side)) > 0.08)


class Referee:
    """Knows, by labelling regions, where each agent may be after a move."""

    def __init__(self, crowd):
        self.crowd = crowd
        # For each agent, the cells that have been open since an update left it clear of walls.
        self.floors = np.ones((crowd.capacity, *crowd.grid.to_array().shape), dtype=bool)

    def cells(self, ids):
        grid = self.crowd.grid
        x, y = np.floor((self.crowd.positions[ids] - grid.origin) / grid.cell_size).astype(int).T
        assert ((x >= 0) & (x < grid.width) & (y >= 0) & (y < grid.height)).all()
        return y, x

    def placed(self, ids):
        """One that is put inside a wall may leave it by any side."""
        walkable = self.crowd.grid.to_array()
        self.floors[ids] = True
        self.floors[ids[walkable[self.cells(ids)]]] = walkable

    def watch(self, move, *arguments):
        ids, walkable = np.flatnonzero(self.crowd.active), self.crowd.grid.to_array()
        before = self.cells(ids)
        self.floors |= walkable
        move(*arguments)
        after, regions = self.cells(ids), ndimage.label(walkable)[0]
        free = walkable[before]
        assert (regions[before] == regions[after])[free].all()
        for index in np.flatnonzero(~free):
            regions = ndimage.label(self.floors[ids[index]])[0]
            assert regions[before][index] == regions[after][index] != 0
        if move == self.crowd.update:
            self.floors[clear_movers(self.crowd)] = walkable


@pytest.mark.parametrize("seed", range(6))
def test_no_centre_ever_crosses_a_wall(seed, dt):
    random, side = np.random.default_rng(seed), 20
    cell_size, origin = np.array([(1, 1), (16, 12)][seed % 2]), np.array([-7.5, 3]) * (seed % 3)
    grid = fm.Grid(sealed_rooms(random, side), cell_size=tuple(cell_size), origin=tuple(origin))
    crowd, unit = fm.Crowd(grid, 150, separation=seed % 8 != 7), cell_size.min()
    referee = Referee(crowd)

    def points(count):
        return origin + random.uniform(0.001, side - 0.001, (count, 2)) * cell_size

    def spawn():
        count = min(random.integers(1, 12), crowd.capacity - len(crowd))
        radii = random.choice([0.05, 0.3, 0.4, 0.5, 0.9], count) * unit
        speeds = random.choice([0, 1, 4, 4, 15], count) * unit
        heap = points(1).repeat(count, axis=0)
        referee.placed(crowd.add(heap, radius=radii, speed=speeds, team=int(random.integers(2))))

    spawn()
    for _ in range(100):
        ids = random.permutation(np.flatnonzero(crowd.active))[:12]
        match random.integers(8):
            case 0:
                spawn()
            case 1:
                crowd.send(ids, points(1)[0], layout=random.choice([None, "box"]))
            case 2:
                crowd.send_each(ids, points(len(ids)))
            case 3:
                reach = random.choice([0.3, 2, 40]) * unit
                referee.watch(crowd.push, ids, random.uniform(-reach, reach, (len(ids), 2)))
            case 4:
                crowd.teleport(ids[:3], points(len(ids[:3])))
                referee.placed(ids[:3])
            case 5:
                tower = (
                    *(crowd.positions[ids[0]] - cell_size),
                    *(random.uniform(1, 2, 2) * cell_size),
                )
                grid.set_walkable(grid.cells_in(tower), False)
            case 6:
                grid.set_walkable(random.integers(side, size=(3, 2)), True)
            case 7:
                crowd.hold(ids[:2])
        for _ in range(random.integers(5)):
            referee.watch(crowd.update, dt)
