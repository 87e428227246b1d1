"""The colours that the editors write, as red, green, blue and alpha from 0 to 255."""

import re
from typing import TypeAlias

Rgba: TypeAlias = tuple[int, int, int, int]

_HEXADECIMAL = re.compile(r"#?((?:[0-9a-fA-F]{2}){3,4})")


def parsed_color(text: object) -> Rgba | None:
    """`#RRGGBB` or `#AARRGGBB`, where the `#` is optional. As in Tiled, a bad colour is none."""
    if not (isinstance(text, str) and (found := _HEXADECIMAL.fullmatch(text))):
        return None
    alpha, red, green, blue = bytes.fromhex(found[1].rjust(8, "f"))
    return red, green, blue, alpha
