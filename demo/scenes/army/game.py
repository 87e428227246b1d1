"""A Crowd of two teams over a Grid: selecting, giving orders, editing walls and fighting."""

import math
from typing import NamedTuple

import numpy as np

import fastmove as fm
from demo.scenes.army.layouts import layout_for
from demo.shell.controls import HEIGHT, WIDTH, Controls


class Kind(NamedTuple):
    team: int
    radius: float
    speed: float
    reach: float  # of its blows, from centre to centre
    health: int  # the blows that it takes to fall


PLAYER, ENEMY = 0, 1
KINDS = (
    Kind(PLAYER, radius=1.6, speed=36, reach=6, health=6),
    Kind(PLAYER, radius=1.6, speed=42, reach=20, health=3),
    Kind(PLAYER, radius=3.4, speed=48, reach=9, health=20),
    Kind(ENEMY, radius=1.6, speed=36, reach=7, health=6),
)
PIKE, ARCHER, KNIGHT, GUARD = range(len(KINDS))
BLOCKS = (  # a kind, its top left unit, and its columns and rows
    *((ARCHER, (30, 36 + 108 * row), (19, 20)) for row in range(3)),
    *((PIKE, (140, 36 + 108 * row), (20, 20)) for row in range(3)),
    (KNIGHT, (256, 142), (5, 12)),
    (GUARD, (486, 156), (10, 15)),
    (GUARD, (520, 50), (10, 10)),
    (GUARD, (520, 280), (10, 10)),
    (GUARD, (566, 166), (5, 10)),
)

CELL = 8
BRIDGE = 392, 176, 64, 24
RAMPARTS = (552, 136, 88, 8), (552, 144, 8, 24), (552, 208, 8, 24), (552, 232, 88, 8)
BANNER, BANNER_RADIUS = (608, 188), 20
CAPTORS = 12  # the units that it takes to win the banner, with no guard among them

LAYOUTS = {"1": "box", "2": "wedge", "3": "ring", "4": "line", "5": "column", "6": None}
SPACING = 2.5  # between slots, in radii
CLICK_RADIUS = 6  # a shorter drag is a click, which picks a unit this close
SIGHT = 44  # how close the player's units come before a guard leaves its post
ROUND_SECONDS = 0.3  # between blows


def river_cells() -> np.ndarray:
    y, x = (np.mgrid[: HEIGHT // CELL, : WIDTH // CELL] + 0.5) * CELL
    return np.asarray(abs(x - 424 - 14 * np.sin((y - 188) / 44)) < 22)


def ranks(kind: int, corner: tuple[int, int], shape: tuple[int, int]) -> np.ndarray:
    return np.asarray(np.argwhere(np.ones(shape)) * SPACING * KINDS[kind].radius + corner)


class Game:
    def __init__(self) -> None:
        self.water = river_cells()
        columns, rows = fm.Grid(self.water, cell_size=CELL).cells_in(BRIDGE).T
        self.water[rows, columns] = False
        self.grid = fm.Grid(~self.water, cell_size=CELL)
        for rect in RAMPARTS:
            self.grid.set_walkable(self.grid.cells_in(rect), False)

        # A unit's id is its row in these arrays, as in the crowd's own.
        self.posts = np.vstack([ranks(*block) for block in BLOCKS])
        self.kinds = np.concatenate([np.full(math.prod(shape), kind) for kind, _, shape in BLOCKS])
        team, radius, speed, _, self.health = np.array(KINDS)[self.kinds].T
        self.crowd = fm.Crowd(self.grid, len(self.kinds))
        self.crowd.add(self.posts, radius=radius, speed=speed, team=team.astype(int))

        self.selected = np.zeros(0, dtype=np.int64)
        self.layout = LAYOUTS["1"]
        self.drag: tuple[float, float, float, float] | None = None
        self.flag: tuple[float, float] | None = None  # where the last order was to
        self.blows = np.zeros((0, 2), dtype=np.int64)  # of the last round: attacker and target
        self.since_round = 0.0
        self.won = False
        self._brush: tuple[float, float] | None = None  # where a stroke has got to
        self._building = False  # whether it builds walls, or razes them

    def units(self, team: int) -> np.ndarray:
        return np.flatnonzero(self.crowd.active & (self.crowd.teams == team))

    def step(self, dt: float, controls: Controls) -> None:
        self.take_orders(controls)
        self.crowd.update(dt)
        self.since_round += dt
        if self.since_round >= ROUND_SECONDS:
            self.since_round -= ROUND_SECONDS
            self._fight()
            self._defend()
            teams = self.crowd.teams[self.crowd.near(BANNER, BANNER_RADIUS)]
            self.won |= len(teams) >= CAPTORS and ENEMY not in teams

    def take_orders(self, controls: Controls) -> None:
        """All of the player's input. The shell calls this while the game is paused, too."""
        for name, layout in LAYOUTS.items():
            if controls.just_pressed(name):
                self.layout = layout
        if controls.just_pressed("space"):
            self.selected = self.units(PLAYER)
        self._use_left_button(controls)
        if controls.just_pressed("right_click") and len(self.selected):
            self._send(controls.pressed_at)

    def _use_left_button(self, controls: Controls) -> None:
        """The keys that are down when a drag starts decide whether it paints or selects."""
        if controls.just_pressed("click"):
            painting = controls.held("shift") or controls.held("x")
            self._brush = controls.pressed_at if painting else None
            self._building = controls.held("shift")
        if controls.held("click") or controls.just_released("click"):
            if self._brush:
                self._paint(self._brush, controls.dragged_to)
            else:
                self._select(controls.pressed_at, controls.dragged_to)
        if not controls.held("click"):
            self.drag = self._brush = None

    def _select(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        (x, y), (other_x, other_y) = start, end
        self.drag = min(x, other_x), min(y, other_y), abs(x - other_x), abs(y - other_y)
        is_click = math.dist(start, end) < CLICK_RADIUS
        ids = self.crowd.near(start, CLICK_RADIUS) if is_click else self.crowd.inside(self.drag)
        own = ids[self.crowd.teams[ids] == PLAYER]
        self.selected = own[:1] if is_click else own  # `near` gives the closest first

    def _paint(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        """A fast stroke skips cells, so fill in from where the brush last was."""
        stroke = np.linspace(start, end, 2 + int(math.dist(start, end)))
        cells = {self.grid.cell_at(each) for each in stroke}
        on_land = [(x, y) for x, y in cells if (x, y) in self.grid and not self.water[y, x]]
        self.grid.set_walkable(on_land, not self._building)
        self._brush = end

    def _send(self, goal: tuple[float, float]) -> None:
        self.flag = goal
        if self.layout is None:
            self.crowd.send(self.selected, goal)
            return
        x, y = goal - self.crowd.positions[self.selected].mean(axis=0)
        self.crowd.stop(self.selected)  # which frees the slots that they hold
        # Slots are spaced for a squad's largest unit, so each size is a squad of its own.
        radii = self.crowd.radii[self.selected]
        for radius in np.unique(radii)[::-1]:
            squad, spacing = self.selected[radii == radius], SPACING * radius
            layout = layout_for(self.layout, len(squad), spacing)
            self.crowd.send(squad, goal, layout=layout, spacing=spacing, facing=math.atan2(y, x))

    def _fight(self) -> None:
        """Each unit strikes the nearest foe in its reach."""
        blows = []
        for number, kind in enumerate(KINDS):
            ids = np.flatnonzero(self.crowd.active & (self.kinds == number))
            foes = self.units(ENEMY if kind.team == PLAYER else PLAYER)
            targets = self.crowd.nearest(ids, foes, within=kind.reach)
            blows.append(np.column_stack([ids, targets])[targets >= 0])
        blows_struck = np.vstack(blows)
        np.subtract.at(self.health, blows_struck[:, 1], 1)
        self.crowd.remove(self.crowd.active & (self.health <= 0))
        self.blows = blows_struck[self.crowd.active[blows_struck].all(axis=1)]
        self.selected = self.selected[self.crowd.active[self.selected]]

    def _defend(self) -> None:
        """Each guard goes for the nearest unit in sight, or else back to its post."""
        guards = self.units(ENEMY)
        targets = self.crowd.nearest(guards, self.units(PLAYER), within=SIGHT)
        goals = self.posts[guards]
        goals[targets >= 0] = self.crowd.positions[targets[targets >= 0]]
        self.crowd.send_each(guards, goals)
