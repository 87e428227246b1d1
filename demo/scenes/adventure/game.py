"""A Walker over two walk masks, with Zones for the exits and for things to use."""

from pathlib import Path

import fastmove as fm
from demo.shell.controls import HEIGHT, WIDTH, Controls

FOLDER = Path(__file__).parent
BOX = 24, 6  # round the feet: what is kept clear of walls
PERSPECTIVE = fm.Perspective(far_y=216, near_y=350, far_scale=0.5, near_scale=1, scale_speed=True)
GAIT = fm.Gait(squash=0.8, bob=2, rate=11, sway=0.05, leg_swing=0.6)

# A zone covers its thing's picture as well as the floor by it, so a click on either leads there.
ZONES = {
    "shore": (
        fm.Zone("door", rect=(468, 150, 44, 76)),
        fm.Zone("edge", rect=(592, 226, 48, 134)),
        fm.Zone("beacon", center=(130, 240), radius=52),
    ),
    "hall": (
        fm.Zone("door", rect=(138, 150, 44, 76)),
        fm.Zone("edge", rect=(0, 226, 48, 134)),
        fm.Zone("lantern", center=(500, 246), radius=52),
    ),
}
# A click on the beacon leads to its side, from where the keeper does not cover it.
BEACON, BESIDE_BEACON = fm.Zone("picture", rect=(106, 176, 50, 86)), (174, 256)
EXITS = {  # from a room and a zone, to a room and a place in it
    ("shore", "door"): ("hall", (160, 234)),
    ("shore", "edge"): ("hall", (60, 316)),
    ("hall", "door"): ("shore", (490, 234)),
    ("hall", "edge"): ("shore", (580, 316)),
}


class Game:
    def __init__(self) -> None:
        # The masks are 160 by 90: `world_size` stretches them over the screen.
        self.masks = {
            room: fm.load_mask(FOLDER / f"{room}-mask.png", world_size=(WIDTH, HEIGHT))
            for room in ZONES
        }
        self.room = "shore"
        self.walker = fm.Walker(
            self.masks[self.room],
            (230, 330),
            speed=190,
            box=BOX,
            perspective=PERSPECTIVE,
            gait=GAIT,
            zones=ZONES[self.room],
        )
        self.has_lantern = self.won = False
        self.pointer = 0.0, 0.0
        self.remark = ""  # what the keeper is saying
        self.time = 0.0
        self.entered_at = -1.0  # the time of the last change of room

    def step(self, dt: float, controls: Controls) -> None:
        self.time += dt
        self.pointer = controls.pointer
        if controls.just_pressed("click"):
            on_beacon = self.room == "shore" and BEACON.contains(controls.pressed_at)
            self.walker.walk_to(BESIDE_BEACON if on_beacon else controls.pressed_at)
            self.remark = ""
        for event in self.walker.update(dt):
            if event.kind == "stopped_short":
                self.remark = self.remark or "This is as close as I can get."
            elif event.kind == "entered" and event.zone:
                if (self.room, event.zone.name) in EXITS:
                    self._enter(*EXITS[self.room, event.zone.name])
                    break  # any other events belong to the room that was left
                self._use(event.zone.name)

    def _enter(self, room: str, place: tuple[float, float]) -> None:
        self.room, self.entered_at, self.remark = room, self.time, ""
        self.walker.teleport(place, grid=self.masks[room], zones=ZONES[room])

    def _use(self, thing: str) -> None:
        if thing == "lantern" and not self.has_lantern:
            self.has_lantern, self.remark = True, "Still burning!"
        elif thing == "beacon" and not self.won:
            self.won = self.has_lantern
            self.remark = "Safe home, all." if self.won else "I need a flame."
