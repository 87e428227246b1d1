"""What the commands share in giving results: picture files, wording and progress."""

import os.path
import pathlib
import sys
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fastmove._base.types import Point

_QUIET_START = 0.5  # seconds: a run that is shorter shows no progress
_PROGRESS_INTERVAL = 0.1  # seconds
_PROGRESS_WIDTH = 24  # characters


def check_output(output: pathlib.Path, suffix: str, **inputs: pathlib.Path) -> None:
    """Refuse a bad name for a picture before any work is done."""
    if output.suffix.lower() != suffix:
        raise ValueError(f"--draw {output} must end in {suffix}")
    if not os.path.isdir(output.parent):
        raise ValueError(f"--draw {output} cannot be written: there is no folder {output.parent}")
    if not os.path.exists(output):
        return
    if not output.is_file():
        raise ValueError(f"--draw {output} is not a regular file")
    for role, source in inputs.items():
        if os.path.exists(source) and output.samefile(source):
            raise ValueError(f"--draw {output} would overwrite the {role}; choose another name")


def save(content: bytes, output: pathlib.Path) -> None:
    try:
        output.write_bytes(content)
    except OSError as error:
        raise ValueError(f"--draw {output} cannot be written: {error.strerror or error}") from None


def escaped(text: str) -> str:
    """Text with no control codes or line breaks, which a terminal would act on."""
    return "".join(
        each if each.isprintable() or unicodedata.category(each) == "Zs" else repr(each)[1:-1]
        for each in text
    )


def format_point(point: Point) -> str:
    return f"{round(point[0], 2):.7g},{round(point[1], 2):.7g}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


@contextmanager
def progress_line() -> Iterator[Callable[[str, float], None]]:
    """A function that shows a stage and the part of it done, on a line that is then erased."""
    is_terminal, is_shown = sys.stderr.isatty(), False
    due = time.monotonic() + _QUIET_START

    def report(stage: str, done: float) -> None:
        nonlocal due, is_shown
        if is_terminal and time.monotonic() >= due:
            due, is_shown = time.monotonic() + _PROGRESS_INTERVAL, True
            _overwrite(f"{stage} {int(100 * done)}%")

    try:
        yield report
    finally:
        if is_shown:
            _overwrite("")


def _overwrite(text: str) -> None:
    print(f"\r{text:{_PROGRESS_WIDTH}}\r", end="", file=sys.stderr, flush=True)
