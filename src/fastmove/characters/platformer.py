"""`Platformer`: one side-view character. Its moves are in _hero.pyx."""

from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastmove._base import checks
from fastmove._base.state import State
from fastmove._base.types import FloatArray, PointLike
from fastmove.characters import migrations
from fastmove.characters._hero_store import HeroStore
from fastmove.characters.controller import Controller
from fastmove.characters.tuning import PlatformerTuning
from fastmove.collision._body import Body, checked_size, row_of

PlatformerState: TypeAlias = Literal[
    "idle", "walk", "run", "skid", "jump", "fall", "crouch", "climb", "wall_slide", "dash"
]

DEFAULT_TUNING = PlatformerTuning()
MAX_MOVE_SECONDS = 1e9  # of a dash or a knock-back


class Platformer(Controller):
    """A side-view character that runs, jumps, crouches, climbs and dashes.

    Args:
        body: The body to drive. Its present size is the standing size, and it stops floating.
        tuning: The speeds, accelerations and timings.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If the body has been removed.

    Example:
        >>> world = fm.World(fm.TileLayer([[0] * 8, [0] * 8, [1] * 8], 32, {1: fm.SOLID}))
        >>> hero = fm.Platformer(world.add_body((16, 64), (20, 30), anchor="feet"))
        >>> hero.update(1 / 60, move=1, jump_held=True)
        >>> hero.state
        'jump'
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_body", "_store", "_number"})
    _MIGRATIONS = (migrations.platformer_from_1,)

    def __init__(self, body: Body, tuning: PlatformerTuning = DEFAULT_TUNING) -> None:
        if checks.instance("body", body, Body).removed:
            raise ValueError("this Body has been removed from its world")
        self._body, self._store, self._number = body, HeroStore(*row_of(body), 1, tuning), 0
        self._store.take_bodies()

    @property
    def tuning(self) -> PlatformerTuning:
        """The speeds, accelerations and timings. It can be replaced at any time."""
        return self._store.tuning_of(self._number)

    @tuning.setter
    def tuning(self, value: PlatformerTuning) -> None:
        self._store.set_tuning([self._number], value)

    @property
    def state(self) -> PlatformerState:
        """What to animate. A state of your own can be set, and lasts until the next update.

        It is "idle", "walk", "run", "skid", "jump", "fall", "crouch", "climb", "wall_slide" or
        "dash".
        """
        state: PlatformerState = self._store.columns["state"].item(self._number)
        return state or self._store.own_states.get(self._number, "idle")

    @state.setter
    def state(self, value: Any) -> None:
        self._store.own_states[self._number] = value
        self._write("state", "")

    @property
    def facing(self) -> int:
        """1 for right, or -1 for left. Writable."""
        return int(self._store.columns["facing"].item(self._number))

    @facing.setter
    def facing(self, value: float) -> None:
        self._write("facing", np.sign(checks.number("facing", value)))

    @property
    def jumped(self) -> bool:
        """Whether it jumped in the last update. Writable."""
        return bool(self._store.columns["jumped"].item(self._number))

    @jumped.setter
    def jumped(self, value: bool) -> None:
        self._write("jumped", bool(value))

    @property
    def landed(self) -> bool:
        """Whether it landed in the last update. Writable."""
        return bool(self._store.columns["landed"].item(self._number))

    @landed.setter
    def landed(self, value: bool) -> None:
        self._write("landed", bool(value))

    def _as_rows(self) -> NDArray[np.int64]:
        return checks.indices("row", self._number, self._store.count)

    def _write(self, field: str, value: Any) -> None:
        self._store.progress_array[field][self._number] = value

    @property
    def can_jump(self) -> bool:
        """Whether a press of jump would work now: from a floor, a ladder, a wall or the air."""
        return self._store.can_jump(self._number)

    @property
    def wall_side(self) -> int:
        """-1 if it touches a wall on its left, 1 if on its right, or else 0."""
        return self._store.wall_side(self._number)

    @property
    def animation_rate(self) -> float:
        """How fast to play the walk cycle: 1 at rest."""
        return 1 + abs(self._body.vx) / self.tuning.animation_speed

    def bounce(self, height: float) -> None:
        """Spring up, as off an enemy, whether or not jump is held.

        Args:
            height: How far to rise, in world units.

        Raises:
            TypeError: If `height` is not a number.
            ValueError: If it is not from 0 to 1e9, the tuning's `gravity` is 0, or the body has
                been removed.
        """
        height = checks.number("height", height, 0, 1e9)
        if not self.tuning.gravity:
            raise ValueError("with a gravity of 0 no bounce has a height; set body.vy instead")
        self._store.bounce(self._number, height)

    def dash(self, velocity: PointLike, seconds: float) -> None:
        """Move at a fixed velocity for a time, with no gravity, steering or jumping.

        It then keeps only the sideways speed that `move` asks for, and no upward speed. Setting the
        body's velocity, a bounce or a knock-back ends it early.

        Args:
            velocity: The (vx, vy), in world units a second.
            seconds: How long it lasts. With 0, nothing happens.

        Raises:
            TypeError: If an argument is of the wrong type.
            ValueError: If the velocity is beyond 2^24, `seconds` is not from 0 to 1e9, or the body
                has been removed.
        """
        velocities = _one_point("velocity", velocity)
        seconds = checks.number("seconds", seconds, 0, MAX_MOVE_SECONDS)
        self._store.dash(self._as_rows(), velocities, seconds)

    def knock_back(self, velocity: PointLike, seconds: float) -> None:
        """Throw the hero, as when it is hit. It cannot steer until the sideways speed has faded.

        That speed fades evenly, and so covers `vx * seconds / 2`. Gravity acts on `vy` as usual.
        It replaces a dash or an earlier knock-back. Setting the body's velocity, a bounce, a dash
        or a wall jump ends it early.

        Args:
            velocity: The (vx, vy) that replaces the body's, in world units a second.
            seconds: How long `vx` takes to fade. 0 only cancels an earlier knock-back.

        Raises:
            TypeError: If an argument is of the wrong type.
            ValueError: If the velocity is beyond 2^24, `seconds` is not from 0 to 1e9, or the body
                has been removed.
        """
        velocities = _one_point("velocity", velocity)
        seconds = checks.number("seconds", seconds, 0, MAX_MOVE_SECONDS)
        self._store.knock_back(self._as_rows(), velocities, seconds)

    def reset(self, feet: PointLike) -> None:
        """Respawn as a new hero: upright, at rest and facing right, with no timer running.

        Args:
            feet: Where to put the middle of the body's bottom edge, as (x, y).

        Raises:
            TypeError: If `feet` is not a pair of numbers.
            ValueError: If it is out of range, or the body has been removed.
        """
        place = _one_point("feet", feet)
        self._store.respawn(self._as_rows(), place)

    def resize(self, size: float | PointLike) -> None:
        """Set the standing size. Growing under a low roof squeezes the body out of the gap.

        Args:
            size: The (width, height), or one number for both.

        Raises:
            TypeError: If `size` is not a number or a pair of them.
            ValueError: If no body can have that size, or the body has been removed.
        """
        self._store.resize(self._number, *checked_size(size))

    def update(
        self,
        dt: float,
        *,
        move: float = 0,
        jump_held: int = False,
        run: int = False,
        crouch: int = False,
        climb: float = 0,
    ) -> None:
        """Apply one step's input, and move the body.

        Jumping while `crouch` or down is held drops through a one-way floor. The three flags take
        any whole number, such as `modifiers & KMOD_SHIFT`.

        Args:
            dt: Seconds to advance. With 0, nothing happens.
            move: From -1 (left) to 1 (right).
            jump_held: Whether the jump button is down. Holding it longer jumps higher.
            run: Whether to use the running speed and acceleration.
            crouch: Whether the crouch button is down.
            climb: From -1 (up) to 1 (down), for ladders. Less than 0.3 either way counts as 0.

        Raises:
            TypeError: If an argument is of the wrong type.
            ValueError: If a number or the body's velocity is out of range, or the body has been
                removed.
        """
        self._store.update_one(self._number, dt, move, jump_held, run, crouch, climb)

    def _capture(self) -> tuple[HeroStore, Any]:
        return self._store, self._store.capture()

    def _restore(self, captured: tuple[HeroStore, Any]) -> None:
        store, progress = captured
        store.restore(progress)

    def _fields(self) -> State:
        return {"body": self._body, **self._store.saved()}

    def _load(self, fields: State) -> None:
        body = checks.instance("the saved body", fields["body"], Body)
        store = HeroStore(*row_of(body), 1, DEFAULT_TUNING)
        store.load(fields)
        self._body, self._store, self._number = body, store, 0

    def __copy__(self) -> Self:
        twin = super().__copy__()
        twin._load(self._fields() | {"body": twin._body})
        return twin


def _one_point(name: str, value: PointLike) -> FloatArray:
    return checks.points_for(name, checks.point(name, value), 1)
