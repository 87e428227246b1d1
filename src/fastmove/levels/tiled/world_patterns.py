"""Finds the maps of a Tiled world whose file names match its regular expressions.

`re` backtracks, and cannot be stopped. So the steps that a match could take are bounded before it
is tried, which needs an expression that repeats only single characters.
"""

import os
import re
import time
from collections.abc import Iterator

from fastmove._base.checks import show
from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.types import Point
from fastmove.levels import fields
from fastmove.levels.errors import Within
from fastmove.levels.fields import Record

_MAP_SUFFIXES = (".tmx", ".tmj", ".json", ".xml")  # so that backups and pictures do not match
_MAX_LENGTH = 500  # of an expression
_MAX_STEPS = 2**24  # of one match at worst, which takes up to about a second
_MAX_SECONDS = 2  # of all matches together; a thousand ordinary ones take a few milliseconds

_TOKEN = re.compile(
    r"""
    (?P<refused> \\[0-9xuUN] | \[\^?\[: | \(\?(?! : | i\) | P?<\w ) | \)(?: [*+] | \{[\d,] ) )
    | (?P<opening> \( (?: \?: | \?i\) | \?P?<\w+> )? )
    | (?P<choice> \| | \)\? )
    | (?P<single> \\. | \[ \^?+ \]?+ (?: \\. | [^]\\] )*+ \] | . )
      (?P<repeat> (?: [*+?] | \{ (?: \d+,?\d* | ,\d* ) \} ) [?+]? )?
    """,
    re.VERBOSE | re.DOTALL,
)


def matching_maps(patterns: list[Record], folder: str) -> Iterator[tuple[str, Point]]:
    """The name and the position of each match, by pattern and then by name."""
    with os.scandir(folder) as entries:
        names = [each.name for each in entries if _is_map(each)]
    names.sort(key=lambda name: (name.lower(), name))
    deadline = time.thread_time() + _MAX_SECONDS
    for index, record in enumerate(patterns):
        with Within(f"patterns[{index}]"):
            expression = _Expression(fields.text(record, "regexp"))
            scale = [_multiplier(record, f"multiplier{axis}") for axis in "XY"]
            left, top = (fields.number(record, f"offset{axis}", 0) for axis in "XY")
            for name in names:
                if time.thread_time() > deadline:
                    raise ValueError(f"the patterns take over {_MAX_SECONDS} seconds to match")
                with Within(name):
                    cell = expression.numbers_in(name)
                if cell:
                    yield name, (cell[0] * scale[0] + left, cell[1] * scale[1] + top)


def _is_map(entry: os.DirEntry[str]) -> bool:
    name = entry.name.lower()
    return name.endswith(_MAP_SUFFIXES) and not name.startswith(".") and entry.is_file()


def _multiplier(record: Record, key: str) -> float:
    if not (value := fields.number(record, key, 1)):
        raise ValueError(f"{key} must not be 0")
    return value


class _Expression:
    """A regular expression that captures two numbers."""

    def __init__(self, text: str) -> None:
        if len(text) > _MAX_LENGTH:
            raise ValueError(f"regexp has {len(text):,} characters; the limit is {_MAX_LENGTH}")
        tokens = list(_TOKEN.finditer(text))
        if refused := [each["refused"] for each in tokens if each["refused"]]:
            raise ValueError(
                f"regexp {show(text)} has {refused[0]!r}; repeated groups, lookarounds, back "
                "references, character codes and POSIX classes are not read"
            )
        # Tiled writes a named group without Python's P.
        parts = [each[0].replace("(?<", "(?P<") if each["opening"] else each[0] for each in tokens]
        try:
            self._whole = re.compile("".join(parts), re.ASCII)
            self._runs = [
                re.compile(each["single"] + "+", self._whole.flags)
                for each in tokens
                if each["repeat"]
            ]
        except (re.error, OverflowError) as error:
            raise ValueError(f"regexp {show(text)} is not valid: {error}") from None
        if self._whole.groups != 2:
            raise ValueError(
                f"regexp {show(text)} must capture 2 groups, x and y, not {self._whole.groups}"
            )
        self._choices = sum(bool(each["choice"]) for each in tokens)

    def numbers_in(self, name: str) -> list[int] | None:
        # A match may start anywhere, take either side of a choice, and end a repeat anywhere.
        steps = len(name) << self._choices
        for run in self._runs:
            steps *= 1 + max(map(len, run.findall(name)), default=0)
        if steps > _MAX_STEPS:
            raise ValueError("regexp could take too long to match it; use fewer repeats such as .*")
        if not (match := self._whole.search(name)):
            return None
        captured = dict(zip("xy", match.groups("0"), strict=True))
        return [fields.whole(captured, axis, None, -MAX_COORDINATE) for axis in "xy"]
