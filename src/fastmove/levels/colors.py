"""The colours that the editors write, as red, green, blue and alpha from 0 to 255."""

import re
from typing import TypeAlias

Rgba: TypeAlias = tuple[int, int, int, int]

WHITE: Rgba = 255, 255, 255, 255

_HEXADECIMAL = re.compile(r"#?((?:[0-9a-fA-F]{2}){3,4})")


def parsed_color(text: object) -> Rgba | None:
    """`#RRGGBB` or `#AARRGGBB`, where the `#` is optional. As in Tiled, a bad colour is none."""
    if not (isinstance(text, str) and (found := _HEXADECIMAL.fullmatch(text))):
        return None
    alpha, red, green, blue = bytes.fromhex(found[1].rjust(8, "f"))
    return red, green, blue, alpha


def multiplied(first: Rgba | None, second: Rgba | None) -> Rgba | None:
    """Two tints as one."""
    if first is None or second is None:
        return first or second
    red, green, blue, alpha = (round(a * b / 255) for a, b in zip(first, second, strict=True))
    return red, green, blue, alpha
