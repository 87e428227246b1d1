"""A Crowd over a Grid: selecting, giving orders and editing walls."""

import math

import numpy as np

import fastmove as fm
from demo.shell.controls import HEIGHT, WIDTH, Controls

CELL = 8
LAYOUTS = {"1": "box", "2": "wedge", "3": "ring", "4": "line", "5": "column", "6": None}
KINDS = (1.6, 34), (1.6, 42), (3.4, 28)  # the radius and speed of pikes, archers and knights
LAKES = (330, 322, 74, 30), (590, 36, 44, 24)  # ellipses: the centre, and the two radii
RAMPARTS = (264, 0, 8, 64), (264, 104, 8, 96), (264, 240, 8, 64), (424, 72, 40, 8)


def lake_cells() -> np.ndarray:
    y, x = (np.mgrid[: HEIGHT // CELL, : WIDTH // CELL] + 0.5) * CELL
    lakes = [np.hypot((x - left) / wide, (y - top) / high) < 1 for left, top, wide, high in LAKES]
    return np.asarray(np.any(lakes, axis=0))


def ranks(left: float, top: float, columns: int, rows: int, pitch: float) -> np.ndarray:
    return np.asarray(np.argwhere(np.ones((columns, rows))) * pitch + (left, top))


class Game:
    def __init__(self) -> None:
        self.water = lake_cells()
        self.grid = fm.Grid(~self.water, cell_size=CELL)
        for rect in RAMPARTS:
            self.grid.set_walkable(self.grid.cells_in(rect), False)

        blocks = [(0, ranks(130, 30 + 110 * row, 20, 20, 4.6)) for row in range(3)]
        blocks += [(1, ranks(22, 30 + 110 * row, 19, 20, 4.6)) for row in range(3)]
        blocks += [(2, ranks(232, 110, 3, 9, 10)), (2, ranks(232, 250, 3, 11, 10))]
        self.kinds = np.concatenate([np.full(len(places), kind) for kind, places in blocks])
        radius, speed = np.array(KINDS)[self.kinds].T
        self.crowd = fm.Crowd(self.grid, len(self.kinds))
        self.crowd.add(np.vstack([places for _, places in blocks]), radius=radius, speed=speed)

        self.selected = np.zeros(0, dtype=np.int64)
        self.layout = LAYOUTS["1"]
        self.drag: tuple[float, float, float, float] | None = None
        self.flag: tuple[float, float] | None = None  # where the last order was to
        self.squad = self.selected  # and whom it was for
        self._brush: tuple[float, float] | None = None

    @property
    def won(self) -> bool:
        """Whether the last squad that was ordered has formed up."""
        return len(self.squad) > 0 and bool(self.crowd.arrived[self.squad].all())

    def step(self, dt: float, controls: Controls) -> None:
        for name, layout in LAYOUTS.items():
            if controls.just_pressed(name):
                self.layout = layout
        if controls.held("click") and (controls.held("shift") or controls.held("x")):
            self._paint(controls.pointer, wall=controls.held("shift"))
        else:
            self._brush = None
            self._select(controls)
        if controls.just_pressed("right_click") and len(self.selected):
            self.flag, self.squad = controls.pressed_at, self.selected
            self.crowd.send(self.squad, self.flag, layout=self.layout)
        self.crowd.update(dt)

    def _select(self, controls: Controls) -> None:
        (x, y), (other_x, other_y) = controls.pressed_at, controls.pointer
        self.drag = None
        if controls.held("click"):
            self.drag = min(x, other_x), min(y, other_y), abs(x - other_x), abs(y - other_y)
            self.selected = self.crowd.inside(self.drag)
        if controls.just_pressed("space"):
            self.selected = np.flatnonzero(self.crowd.active)

    def _paint(self, point: tuple[float, float], *, wall: bool) -> None:
        """A fast stroke skips cells, so fill in from where the brush last was."""
        start, self._brush, self.drag = self._brush or point, point, None
        stroke = np.linspace(start, point, 2 + int(math.dist(start, point)))
        cells = {self.grid.cell_at(each) for each in stroke}
        on_land = [(x, y) for x, y in cells if (x, y) in self.grid and not self.water[y, x]]
        self.grid.set_walkable(on_land, not wall)
