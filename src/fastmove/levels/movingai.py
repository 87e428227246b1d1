"""The Moving AI Lab's benchmark maps and scenarios: https://movingai.com/benchmarks/formats.html"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from fastmove._base import checks, state
from fastmove._base.checks import show
from fastmove._base.limits import MAX_SIDE
from fastmove._base.types import Cell
from fastmove.levels.ascii_map import decode_rows
from fastmove.levels.errors import LevelError, check_level_size
from fastmove.levels.files import FilePath, Line, file_name, open_lines
from fastmove.paths.grid import Grid

# Ground (. G) and swamp (S) are open; out of bounds (@ O), trees (T) and water (W) are not.
_WALKABLE = dict.fromkeys(".GSgs", True) | dict.fromkeys("@OTWotw", False)

_NO_GAPS = str.maketrans("", "", " \t")
_HEADER_LINE = re.compile(r"type\s+octile|(?P<side>height|width)\s+(?P<cells>[0-9]{1,18})")
_VERSION_LINE = re.compile(r"version\s+1(\.0)?[;,]*")
_MOST_FIELDS = 100  # a line is split no further, which bounds the memory for a huge one


class Scenario(NamedTuple):
    """One query of a Moving AI scenario file, with its answer.

    Attributes:
        bucket: A number shared by queries of about the same cost.
        map_name: The map's file name, as the scenario file gives it.
        map_size: The map's width and height, in cells.
        start: The start cell, `(x, y)`.
        goal: The goal cell, `(x, y)`.
        cost: The cost of an optimal path, under `Grid`'s default rules.
    """

    bucket: int
    map_name: str
    map_size: tuple[int, int]
    start: Cell
    goal: Cell
    cost: float

    def __reduce__(self) -> tuple[Any, ...]:
        attributes = getattr(self, "__dict__", None)  # of a subclass
        return self._restored, (state.stamped(**self._asdict()),), attributes or None

    @classmethod
    def _restored(cls, saved: state.State) -> "Scenario":
        """This method's name is part of the saved format."""
        return cls._make(Scenario(**state.upgraded(tuple.__new__(cls), saved)))


def load_movingai(path: FilePath, **options: Any) -> Grid:
    """Read a Moving AI benchmark map.

    Args:
        path: A `.map` file. Its `.`, `G` and `S` are open, and `@`, `O`, `T` and `W` are walls.
        **options: Passed to `Grid`.

    Returns:
        A new grid, with a cell for each character.

    Raises:
        LevelError: If the file is unreadable, malformed or too large.
        TypeError: If `path` is not a string or a path, or an option has the wrong type.
        ValueError: If `Grid` refuses an option.
    """
    name = file_name(path)
    with open_lines(name) as lines:
        width, height = _read_header(name, lines)
        rows = [(number, line.translate(_NO_GAPS)) for number, line in islice(lines, height)]
        surplus = next(lines, None)
    walkable = decode_rows(name, rows, width, _WALKABLE)
    if len(rows) < height:
        raise LevelError(f"{name} ends after {len(rows)} rows, but its height is {height}")
    if surplus:
        raise LevelError(f"{name}, line {surplus[0]}: a row past the map's height of {height}")
    return Grid(walkable, **options)


def load_scenarios(path: FilePath) -> list[Scenario]:
    """Read the queries of a Moving AI scenario file.

    Args:
        path: A `.scen` file of version 1.

    Returns:
        The queries, in the file's order.

    Raises:
        LevelError: If the file is unreadable or too large, or a line is malformed.
        TypeError: If `path` is not a string or a path.
    """
    return list(scenarios_by_line(path).values())


def scenarios_by_line(path: FilePath) -> dict[int, Scenario]:
    name = file_name(path)
    scenarios = {}
    with open_lines(name) as lines:
        number, line = next(lines, (1, ""))
        if not line:
            raise LevelError(f"{name} is empty; expected 'version 1' and then the queries")
        if not _VERSION_LINE.fullmatch(line.lower()):
            raise LevelError(f"{name}, line {number}: expected 'version 1', not {show(line)}")
        for number, line in lines:
            try:
                scenarios[number] = _parse_scenario(line)
            except ValueError as error:
                raise LevelError(f"{name}, line {number}: {error}") from None
    return scenarios


def _read_header(name: str, lines: Iterator[Line]) -> tuple[int, int]:
    """Consume the lines up to `map`, and return the width and height that they declare."""
    size: dict[str, int] = {}
    number = 0
    for number, line in lines:
        if line.lower() == "map":
            break
        match = _HEADER_LINE.fullmatch(line.lower())
        if not match:
            raise LevelError(
                f"{name}, line {number}: expected 'type octile', 'height N', 'width N' or 'map', "
                f"not {show(line)}"
            )
        if side := match["side"]:
            if side in size:
                raise LevelError(f"{name}, line {number}: the {side} is given twice")
            size[side] = int(match["cells"])
    if not number:
        raise LevelError(f"{name} is empty; expected a header and then the map's rows")
    for side in ("height", "width"):
        if side not in size:
            raise LevelError(f"{name} has no '{side} N' line in its header")
    check_level_size(name, size["width"], size["height"])
    return size["width"], size["height"]


def _parse_scenario(line: str) -> Scenario:
    # Spaces separate the fields only if nothing else does, since a map's name may contain them.
    separator = next((mark for mark in "\t;," if line.count(mark) == 8), None)
    fields = [field.strip() for field in line.split(separator, _MOST_FIELDS)]
    if len(fields) != 9:
        raise ValueError(
            "expected 9 fields with tabs or spaces between them (bucket, map, width, height, "
            f"start x, start y, goal x, goal y, cost), not {len(fields)}"
        )
    width = _whole("the width", fields[2], 1, MAX_SIDE)
    height = _whole("the height", fields[3], 1, MAX_SIDE)

    def cell(name: str, x: str, y: str) -> Cell:
        return _whole(f"{name} x", x, 0, width - 1), _whole(f"{name} y", y, 0, height - 1)

    return Scenario(
        bucket=_whole("the bucket", fields[0], 0),
        map_name=fields[1],
        map_size=(width, height),
        start=cell("start", *fields[4:6]),
        goal=cell("goal", *fields[6:8]),
        cost=_cost(fields[8]),
    )


def _whole(name: str, field: str, *limits: int) -> int:
    if not field.removeprefix("-").isdecimal():
        raise ValueError(f"{name} must be a whole number, not {show(field)}")
    return checks.integer(name, int(field), *limits)


def _cost(field: str) -> float:
    try:
        cost = float(field)
    except ValueError:
        raise ValueError(f"the cost must be a number such as 3.41, not {show(field)}") from None
    return checks.number("the cost", cost, 0)
