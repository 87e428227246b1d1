"""The error for a mask that `walkable="auto"` cannot read, with the rule most likely meant."""

from fastmove.levels.errors import LevelError
from fastmove.levels.mask import tones
from fastmove.levels.mask.auto_rule import INVISIBLE, NOISE
from fastmove.levels.mask.images import Color

LISTED_TONES = 6


def for_opaque(name: str, found: list[Color]) -> LevelError:
    """`found` starts with the two main tones."""
    if len(found) == 1:
        advice = "walkable='dark' to open every cell"
    else:
        advice = f"{_floor_advice(found)}, or set it to the floor's colour if that is another"
    return _error(name, list(map(_hex, found)), advice)


def for_transparent(name: str, found: list[Color], least: int, most: int) -> LevelError:
    """`least` and `most` are the image's range of alpha."""
    # If even the clearest pixel shows, the default threshold would not part it from the paint.
    cut = f", threshold={(least + most) / 510:.3f}" if INVISIBLE < least < most else ""
    advice = (
        f"walkable='alpha'{cut} if all that is painted is floor, "
        f"or walkable='transparent'{cut} if it is walls"
    )
    if not found:
        advice = "walkable='transparent' to open every cell"
    elif len(found) > 1:
        advice = f"{_floor_advice(found)}, or {advice}"
    return _error(name, ["transparency", *map(_hex, found)], advice)


def _floor_advice(found: list[Color]) -> str:
    floor = _likely_floor(found)
    others = [tone for tone in found if tone != floor]
    next_lightest = max(map(max, others))
    gap = min(tones.difference(floor, tone) for tone in others)
    # Brightness is the better rule where it can tell, since compression keeps it sharp.
    if tones.is_grey(floor) and min(floor) > next_lightest:
        rule = f"walkable='light', threshold={round((min(floor) + next_lightest) / 510, 3)}"
    elif gap <= 2 * NOISE:
        rule = f"walkable='{_hex(floor)}', threshold={gap / 510:.3f}"
    else:
        rule = f"walkable='{_hex(floor)}'"
    return f"{rule} to open only {_hex(floor)}"


def _likely_floor(found: list[Color]) -> Color:
    """A main tone that is green, or else the commonest that is not black.

    A grey gives way to the lightest grey: in a robot's map, most pixels are unexplored mid grey.
    """
    greens = [tone for tone in found[:2] if tones.is_green(tone)]
    floor = (greens or [tone for tone in found if not tones.is_black(tone)] or found)[0]
    return max(filter(tones.is_grey, found), key=sum) if tones.is_grey(floor) else floor


def _hex(tone: Color) -> str:
    return f"#{bytes(tone).hex()}"


def _error(name: str, listed: list[str], advice: str) -> LevelError:
    if len(listed) > LISTED_TONES:
        listed[LISTED_TONES:] = ["and more"]
    return LevelError(
        f"{name}: cannot tell what is walkable from its colours ({', '.join(listed)}); set {advice}"
    )
