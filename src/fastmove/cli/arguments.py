"""The arguments of the `fastmove` command."""

import argparse
import errno
import io
import os
import pathlib
import re
import sys
import warnings
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from typing import NoReturn

from PIL import Image

from fastmove._base.checks import show
from fastmove._base.types import Cell
from fastmove.cli import info, path, plan
from fastmove.cli.output import escaped
from fastmove.levels.errors import lines_of

_BAD_INPUT, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141  # exit codes
_CLOSED_PIPE_ERRORS = (errno.EPIPE, errno.EINVAL) if os.name == "nt" else (errno.EPIPE,)
_COUNT = re.compile(r"\d+(_\d+)*|\d{1,3}(,\d{3})+|\d+(\.\d+)?[eE]\+?\d{1,2}")
_MAX_COUNT = 10**18


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit code."""
    words = sys.argv[1:] if argv is None else argv
    # Without the space, argparse takes the cell -1,0 for an option and reports a missing value.
    words = [f" {word}" if re.match(r"-\d+,", word) else word for word in words]
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a letter of a layer's name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            # Pillow warns of an image that is about to be refused, which would be a second message.
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            arguments = _parser().parse_args(words)
            code = int(arguments.run(arguments))
        sys.stdout.flush()
        return code
    except ValueError as error:
        print("fastmove:", *(escaped(line).strip() for line in lines_of(error)), file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt:
        print("fastmove: interrupted", file=sys.stderr)
        return _INTERRUPTED
    except OSError as error:
        if error.errno not in _CLOSED_PIPE_ERRORS:
            raise
        # The reader has gone, as after `| head`. Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def _parser() -> _Parser:
    parser = _Parser(prog="fastmove", description="Movement for 2D games and simulations.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    about = commands.add_parser("info", help="say what a map holds, and what its walls would be")
    about.set_defaults(run=info.run)
    _add_map_arguments(about)

    search = commands.add_parser(
        "path",
        help="find the shortest path across a map",
        description="Find the shortest path across a map. Cell 0,0 is at the top left.",
        epilog="Exits with 0 if there is a path, 1 if there is none, and 2 for bad input.",
    )
    search.set_defaults(run=path.run)
    _add_map_arguments(search)
    add = search.add_argument
    add("--from", dest="start", metavar="X,Y", type=_cell, required=True, help="the start cell")
    add("--to", dest="goal", metavar="X,Y", type=_cell, required=True, help="the goal cell")
    add("--nearest", action="store_true", help="if the goal is out of reach, get close to it")
    add("--smooth", action="store_true", help="pull the path taut, into straight segments")
    add("--draw", metavar="OUT.png", type=pathlib.Path, help="save a picture of the result")
    add("--json", action="store_true", help="print the result as JSON, with every cell or point")

    trips = commands.add_parser(
        "plan",
        help="take many agents to their goals, with no two colliding",
        description="Solve the first N rows of a Moving AI scenario together. In a turn, each "
        "agent moves one cell up, down, left or right, or waits.",
        epilog="Exits with 0 if a plan is found, 1 if none is, and 2 for bad input.",
    )
    trips.set_defaults(run=plan.run)
    _add_map_arguments(trips)
    add = trips.add_argument
    add("scenario", metavar="SCENARIO", type=pathlib.Path, help="a .scen file, a row to an agent")
    add(
        "--agents", metavar="N", type=partial(_count, 1), required=True, help="how many rows to use"
    )
    add(
        "--refine",
        metavar="WORK",
        type=partial(_count, 0),
        default=0,
        help="the work to spend on shortening the trips, such as 1e7",
    )
    add("--draw", metavar="OUT.gif", type=pathlib.Path, help="save an animation of the result")
    add("--json", action="store_true", help="print the result as JSON, with every turn's cells")
    return parser


def _add_map_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "map",
        metavar="MAP",
        type=pathlib.Path,
        help="a walk mask image, or a .map, .tmx, .tmj, .json, .world, .ldtk, .csv or .txt file",
    )
    add(
        "--walkable",
        metavar="RULE",
        type=_rule,
        default="auto",
        help="a mask's open pixels: auto (the default), alpha, transparent, green, light, dark, "
        "or a colour as a name, '#rrggbb' or R,G,B",
    )
    add("--threshold", metavar="LEVEL", type=float, help="the rule's cut-off, from 0 to 1")
    add(
        "--solid",
        metavar="WALLS",
        action="append",
        help="a level's walls: LAYER, LAYER:IDS or IDS, with ids such as 1,4-9; for a .csv, IDS; "
        "for a .txt, its wall characters. '' is none, for a level or a .txt. May be repeated",
    )
    add("--level", metavar="NAME", help="which level of an .ldtk project or a .world")


def _cell(text: str) -> Cell:
    match = re.fullmatch(r"[\s(\[]*(-?\d+)\s*[,\s]\s*(-?\d+)[\s)\]]*", text)
    if not match:
        raise argparse.ArgumentTypeError(f"expected whole numbers such as 12,40, not {show(text)}")
    return int(match[1]), int(match[2])


def _count(least: int, text: str) -> int:
    number = Decimal(text.replace(",", "")) if _COUNT.fullmatch(text.strip()) else None
    if number is None or not least <= number <= _MAX_COUNT or number % 1:
        raise argparse.ArgumentTypeError(
            f"expected a whole number from {least} to 1e18, such as 5000, 5_000 or 5e3, "
            f"not {show(text.strip())}"
        )
    return int(number)


def _rule(text: str) -> str:
    return f"rgb({text.strip()})" if re.fullmatch(r"\s*\d+(\s*,\s*\d+){2}\s*", text) else text
