"""What a mask's colours mean: green is floor, black is wall, and the lighter grey is floor."""

from fastmove.levels.mask.auto_rule import BLACK, NOISE
from fastmove.levels.mask.images import Color


def is_green(tone: Color) -> bool:
    red, green, blue = tone
    return green - max(red, blue) > NOISE


def is_black(tone: Color) -> bool:
    return max(tone) <= BLACK


def is_grey(tone: Color) -> bool:
    """Whether it has no hue to speak of, as black and white have none."""
    return max(tone) - min(tone) <= NOISE


def is_dark(tone: Color) -> bool:
    """Whether it is black, or a grey nearer to black than to white."""
    return is_black(tone) or (is_grey(tone) and max(tone) < 128)


def difference(one: Color, other: Color) -> int:
    """The largest difference in red, green or blue."""
    return max(abs(a - b) for a, b in zip(one, other, strict=True))


def floor_preference(first: Color, second: Color) -> int:
    """Positive if `first` is the floor, negative if `second` is, and 0 if it is unclear."""
    if preference := _floor_score(first) - _floor_score(second):
        return preference
    if is_grey(first) and is_grey(second) and not is_black(first):
        return sum(first) - sum(second) if abs(sum(first) - sum(second)) > 3 * NOISE else 0
    return 0


def _floor_score(tone: Color) -> int:
    return is_green(tone) - is_black(tone)  # a green as dark as black could be either
