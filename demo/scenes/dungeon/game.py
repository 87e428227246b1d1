"""Turns on a Grid with thin walls, stairs and mud, and a Fleet of monsters that chase and flee."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import fastmove as fm
from demo.scenes.dungeon import level
from demo.scenes.dungeon.level import COLUMNS, TILE, Cell, Edge
from demo.shell.controls import Controls

HEARTS, POTION_HEARTS = 6, 3
SIGHT = 6.5  # cells
MUD_TURNS = 2  # that a step into mud takes
HEALING_TURNS = 14  # after which a monster that fled has healed enough to come back
BOLDNESS = 1.2  # above 1, a monster runs past the hero to a far exit, and not into a near corner
STEP_SECONDS, REPEAT_SECONDS = 0.13, 0.25  # between the steps of a walk; before a held key repeats
DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


class Species(NamedTuple):
    name: str
    advice: str  # shown when one wakes
    health: int
    flees_at: int = 0  # this much health, or less
    rests_every: int = 0  # so many turns, or never


SPECIES = {
    level.RAT: Species("rat", "A rat! Wait for it to come, then walk into it", 1),
    level.GOBLIN: Species(
        "goblin", "A goblin! It flees when hurt, and comes back later", 3, flees_at=1
    ),
    level.IMP: Species(
        "imp", "The imp! It must rest every third turn", 1, flees_at=1, rests_every=3
    ),
    level.GRAVE: Species(
        "skeleton", "The dead rise! They are slow, and cannot open doors", 2, rests_every=2
    ),
}


@dataclass
class Monster:
    species: Species
    health: int
    cell: Cell
    came_from: Cell  # where it stood before the hero's last action
    awake: bool = False
    stuck_until: int = 0  # the turn in which it gets out of the mud
    heals_at: int = 0  # a turn

    @property
    def fleeing(self) -> bool:
        return self.health <= self.species.flees_at

    def acts_in(self, turn: int) -> bool:
        resting = self.species.rests_every and turn % self.species.rests_every == 0
        return self.awake and not resting and turn >= self.stuck_until


def make_grid(thin_walls: str) -> fm.Grid:
    """Both floors, with the thin walls that have these marks."""
    cost = np.where(level.TILES == level.MUD, MUD_TURNS, 1)
    grid = fm.Grid(
        level.TILES != level.WALL, cost=cost, diagonals="never", cell_size=TILE, origin=level.ORIGIN
    )
    for edge in level.edges(thin_walls):
        grid.set_step(*edge, False)
    grid.set_link(level.cells(level.DOWN), level.cells(level.UP))
    return grid


class Game:
    def __init__(self) -> None:
        self.grid = make_grid(level.FENCES + level.DOOR + level.GATE)  # where anyone can step now
        self.sight = make_grid(level.DOOR)  # fences and the gate stop feet, but not eyes
        self.routes = make_grid(level.FENCES)  # the hero's walks, which open the doors on the way
        self.doors = dict.fromkeys(level.edges(level.DOOR + level.GATE), False)  # whether open
        self.locked = set(level.edges(level.GATE))
        self.stairs = dict(self.grid.links().keys())  # from each end to the other
        loot = level.cells(level.COIN + level.POTION + level.CROWN)
        self.items = {cell: level.mark_at(cell) for cell in loot}

        self.fleet = fm.Fleet(self.grid, capacity=len(level.cells("".join(SPECIES))))
        self.monsters: dict[int, Monster] = {}  # by their ids in the fleet
        for cell in level.cells(level.RAT + level.GOBLIN + level.IMP):
            self._add_monster(cell)

        self.hero = self.came_from = level.cells(level.START)[0]
        self.hearts, self.coins, self.turn, self.facing = HEARTS, 0, 0, 1
        self.has_key = self.has_crown = self.won = False
        self.explored = np.zeros(level.TILES.shape, dtype=bool)
        self.path: list[Cell] = []  # what is left of a walk
        self.pointer: tuple[float, float] | None = None  # none while the keys are in use
        self.blows: list[Edge] = []  # from and to, in the last action
        self._say("Steal the crown from the crypt. Walk into a door to open it")
        self.time, self.acted_at, self._next_step_at = 0.0, -math.inf, 0.0
        self._keys: list[str] = []  # the directions that repeat, with the latest last
        self._last_pointer = Controls().pointer
        self._look()
        self._make_fields()

    @property
    def over(self) -> bool:
        return self.won or self.hearts == 0

    @property
    def floor(self) -> int:
        return self.hero[0] // COLUMNS

    def sees(self, cell: Cell) -> bool:
        return bool(self.visible[cell[1], cell[0]])

    def monster_at(self, cell: Cell) -> int | None:
        return next((agent for agent, each in self.monsters.items() if each.cell == cell), None)

    # Input

    def step(self, dt: float, controls: Controls) -> None:
        self.time += dt
        if self.over:
            return
        if controls.pointer != self._last_pointer:
            self.pointer = self._last_pointer = controls.pointer
        self._keys = list(filter(controls.held, self._keys))
        if key := next(filter(controls.just_pressed, DIRECTIONS), None):
            self.path, self.pointer = [], None
            self._keys.append(key)
            self.act(self._beside(key))
            self._next_step_at = self.time + REPEAT_SECONDS
        elif controls.just_pressed("space"):
            self.path = []
            self.act(self.hero)
        elif controls.just_pressed("x") or controls.just_pressed("right_click"):
            self.path = []
            self.shut_door()
        elif controls.just_pressed("click"):
            self.path = self.path_to(controls.pressed_at)
        elif self.time >= self._next_step_at:
            if self.path:
                self.act(self.path[0])
            elif self._keys:
                self.act(self._beside(self._keys[-1]))

    def _beside(self, key: str) -> Cell:
        across, down = DIRECTIONS[key]
        return self.hero[0] + across, self.hero[1] + down

    def path_to(self, point: tuple[float, float]) -> list[Cell]:
        """The cells to act on, to get as near to a point on the screen as explored cells allow."""
        x, y = self.grid.cell_at(point)
        if not (0 <= x < COLUMNS and 0 <= y < level.ROWS):
            return []
        goal = x + self.floor * COLUMNS, y
        for door, is_open in self.doors.items():  # a click on a shut door means its far side
            middle = np.mean([self.grid.center_of(cell) for cell in door], axis=0)
            middle[0] -= self.floor * COLUMNS * TILE
            if not is_open and math.dist(point, middle) < TILE / 3:
                goal = max(door, key=self.chase.distance_at)
        if goal == self.hero:
            return [goal]
        closed = ~self.explored
        closed[:, np.arange(self.grid.width) // COLUMNS != self.floor] = True
        path = self.routes.find_path(self.hero, goal, blocked=closed, nearest=True, ties="turns")
        return list(path)[1:]

    # The hero's turn

    def act(self, cell: Cell) -> None:
        """Step to, open or strike a cell beside the hero. The hero's own cell waits a turn."""
        if cell == self.hero:
            cell = self.stairs.get(cell, cell)
        door = min(self.hero, cell), max(self.hero, cell)
        if door in self.locked and not self.has_key:
            self.path = []
            self._say("The gate is locked. The imp has the key")
        elif door in self.doors and not self.doors[door]:
            self._begin_turn(cell)
            self.locked.discard(door)
            self._set_door(door, True)
            self._end_turn()
        elif self.grid.is_valid([self.hero, cell]) or cell == self.hero:
            self._begin_turn(cell)
            if (agent := self.monster_at(cell)) is not None:
                self._strike(agent)
                self._end_turn()
            else:
                turns = 1 if cell == self.hero else round(self.grid.cost_at(cell))
                self._enter(cell)
                self._end_turn(turns)

    def shut_door(self) -> None:
        """Shut an open door of the hero's cell. Monsters cannot open it."""
        for door, is_open in self.doors.items():
            if is_open and self.hero in door:
                self._begin_turn(self.hero)
                self._set_door(door, False)
                self._end_turn()
                return
        self._say("Stand by an open door to shut it")

    def _set_door(self, door: Edge, is_open: bool) -> None:
        self.doors[door] = is_open
        self.grid.set_step(*door, is_open)  # the fleet follows the edit by itself
        if door not in level.edges(level.GATE):
            self.sight.set_step(*door, is_open)

    def _enter(self, cell: Cell) -> None:
        if cell in self.stairs and self.hero not in self.stairs:
            self._interrupt()
            if self.monster_at(self.stairs[cell]) is None:
                cell = self.stairs[cell]
            else:
                self._say("A monster blocks the far end of the stairs")
        self.hero, self.path = cell, self.path[1:]
        self.won = self.has_crown and level.mark_at(cell) == level.EXIT
        if level.mark_at(cell) == level.MUD != level.mark_at(self.came_from):
            self._say("A step into mud takes two turns")
        elif level.mark_at(cell) == level.EXIT and not self.won:
            self._say("Not without the crown")
        if self.items.get(cell) == level.POTION and self.hearts == HEARTS:
            self._say("You leave the potion until you need it")
        elif cell in self.items:
            self._take(self.items.pop(cell))

    def _take(self, item: str) -> None:
        if item == level.COIN:
            self.coins += 1
        elif item == level.POTION:
            self.hearts = min(self.hearts + POTION_HEARTS, HEARTS)
            self._say("You drink the potion")
        else:
            self.has_crown = True
            self._say(SPECIES[level.GRAVE].advice)
            self._interrupt()
            for grave in level.cells(level.GRAVE):
                if self.monster_at(grave) is None:
                    self._add_monster(grave).awake = True

    def _strike(self, agent: int) -> None:
        monster = self.monsters[agent]
        monster.health -= 1
        monster.heals_at = self.turn + HEALING_TURNS
        self.blows.append((self.hero, monster.cell))
        self._interrupt()
        name = monster.species.name
        if monster.health:
            self._say(f"The {name} flees" if monster.fleeing else f"You strike the {name}")
            return
        self.fleet.remove(agent)
        del self.monsters[agent]
        self._say(f"You slay the {name}")
        if monster.species == SPECIES[level.IMP]:
            self.has_key = True
            self._say("You take the key from the imp")

    def _begin_turn(self, toward: Cell) -> None:
        self.came_from, self.blows, self.acted_at = self.hero, [], self.time
        if abs(toward[0] - self.hero[0]) == 1:
            self.facing = toward[0] - self.hero[0]
        for monster in self.monsters.values():
            monster.came_from = monster.cell

    def _end_turn(self, turns: int = 1) -> None:
        self._next_step_at = self.time + turns * STEP_SECONDS
        self._look()
        self._make_fields()
        for _ in range(turns):
            if not self.won:
                self._move_monsters()
        for monster in self.monsters.values():  # sight is mutual: what the hero sees, sees the hero
            if not monster.awake and self.sees(monster.cell):
                monster.awake = True
                self._say(monster.species.advice)
                self._interrupt()
            elif monster.cell in self.path[:2] and not monster.fleeing:
                self._interrupt()  # to step up to it would give it the first blow

    def _look(self) -> None:
        self.visible = self.sight.field_of_view(self.hero, SIGHT)
        self.explored |= self.visible

    def _say(self, message: str) -> None:
        self.message, self.said_in = message, self.turn

    def _interrupt(self) -> None:
        """Stop a walk or a held key, so that the player can think."""
        self.path, self._keys = [], []

    # The monsters' turn

    def _add_monster(self, cell: Cell) -> Monster:
        species = SPECIES[level.mark_at(cell)]
        (agent,) = self.fleet.add(cell).tolist()
        self.monsters[agent] = Monster(species, species.health, cell, cell)
        return self.monsters[agent]

    def _make_fields(self) -> None:
        """One field leads every chaser to the hero, and one leads every fleeing monster away."""
        self.chase = self.grid.flow_field(self.hero)
        reached = np.isfinite(self.chase.distance)
        worth = -BOLDNESS * self.chase.distance[reached]
        self.flee = self.grid.flow_field(reached, values=worth, blocked=self.hero)

    def _move_monsters(self) -> None:
        self.turn += 1
        for agent, monster in self.monsters.items():
            if monster.fleeing and self.turn >= monster.heals_at:
                monster.health = min(monster.health + 1, monster.species.health)
            if not monster.acts_in(self.turn):
                self.fleet.hold(agent)
            elif monster.fleeing:
                self.fleet.send(agent, self.flee)
            elif self.chase.next_cell(monster.cell) == self.hero and self.sees(monster.cell):
                self.fleet.hold(agent)
                self._wound_hero(monster)
            else:
                self.fleet.send(agent, self.chase)

        self.fleet.step(blocked=self.hero)

        for agent, monster in self.monsters.items():
            x, y = self.fleet.cells[agent].tolist()
            if (x, y) != monster.cell:
                monster.cell = x, y
                monster.stuck_until = self.turn + round(self.grid.cost_at((x, y)))

    def _wound_hero(self, monster: Monster) -> None:
        self.hearts = max(self.hearts - 1, 0)
        self.blows.append((monster.cell, self.hero))
        self._say(f"The {monster.species.name} wounds you")
        self._interrupt()
