"""The line that a platform follows, and where on it the platform is after any distance."""

from bisect import bisect_right
from itertools import accumulate, pairwise

from numpy.typing import ArrayLike

from fastmove._base import checks, state
from fastmove._base.geometry import distance_between, part_way
from fastmove._base.types import Point, PointLike

MAX_SPEED = 1e12  # world units a second, as for characters
MAX_SECONDS = 1e12  # in one update; with that speed, the distance stays finite


class Track:
    """A lead-in from `start` to the first point, and then a lap that repeats. It never changes.

    A place on it is a distance from the first point: negative on the lead-in, and below one lap.
    """

    def __init__(self, start: PointLike, points: ArrayLike, speed: float, loop: bool) -> None:
        self.start = checks.point("the platform's centre", start)
        self.points = tuple((x, y) for x, y in checks.rows("points", points, 2, "(x, y)").tolist())
        if not self.points:
            raise ValueError("points must hold at least one (x, y); move((0, 0)) stops a platform")
        self.speed = checks.number("speed", speed, 0, MAX_SPEED)
        self.loop = checks.flag("loop", loop)
        lap = self.points + (self.points[:1] if self.loop else self.points[-2::-1])
        legs = (distance_between(*leg) for leg in pairwise(lap))
        self.start_distance = -distance_between(self.start, lap[0])
        self._corners = self.start, *lap
        self._distances = self.start_distance, *accumulate(legs, initial=0.0)  # of the corners

    def advance(self, distance: float, dt: float) -> tuple[float, list[Point]]:
        """The distance `dt` later, and the corners passed on the way, ending with the new place.

        Whole laps in between are left out, so the work is bounded at any speed.
        """
        lap, end = self._distances[-1], distance + self.speed * dt
        ahead = bisect_right(self._distances, distance)  # the index of the next corner
        passed: list[Point] = []
        if end >= lap:
            if not lap:
                return 0.0, [self.points[0]]
            passed += self._corners[ahead:]
            ahead, end = bisect_right(self._distances, 0), end % lap
        beyond = bisect_right(self._distances, end)
        passed += self._corners[ahead:beyond]
        near, far = self._distances[beyond - 1 : beyond + 1]
        place = part_way(
            self._corners[beyond - 1], self._corners[beyond], (end - near) / (far - near)
        )
        return end, [*passed, place]

    def saved(self, distance: float) -> state.State:
        fields = {
            "start": self.start,
            "points": self.points,
            "speed": self.speed,
            "loop": self.loop,
        }
        return fields | {"distance": distance}


def load_track(saved: state.State) -> tuple[Track, float]:
    """The track and the distance that `Track.saved` gave."""
    track = Track(saved["start"], saved["points"], saved["speed"], saved["loop"])
    limits = track.start_distance, track._distances[-1]
    return track, checks.number("a platform's saved distance", saved["distance"], *limits)
