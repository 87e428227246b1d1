"""Opening level files: only regular files within the size limit, and every failure names one."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from typing import Any, BinaryIO, TextIO, TypeAlias

from fastmove._base.checks import show
from fastmove._base.limits import MAX_LEVEL_BYTES
from fastmove.levels.errors import LevelError

FilePath: TypeAlias = str | os.PathLike[str]
Line: TypeAlias = tuple[int, str]  # its number, from 1, and its text


def file_name(path: Any) -> str:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a str or a pathlib.Path, not {show(path)}")
    return os.fsdecode(path)


@contextmanager
def open_bytes(name: str) -> Iterator[BinaryIO]:
    if "\0" in name:
        raise LevelError(f"{name!r} cannot be read: it is not a file name")
    try:
        status = os.stat(name)  # before opening, since opening a pipe waits for a writer
        if not stat.S_ISREG(status.st_mode):
            raise LevelError(f"{name} is not a regular file")
        if status.st_size > MAX_LEVEL_BYTES:
            raise LevelError(
                f"{name} is {status.st_size:,} bytes; the limit is {MAX_LEVEL_BYTES:,}"
            )
        with open(name, "rb") as file:
            yield file
    except OSError as error:
        raise LevelError(f"{name} cannot be read: {error.strerror or error}") from error


@contextmanager
def open_text(name: str) -> Iterator[TextIO]:
    with open_bytes(name) as file, TextIOWrapper(file, encoding="utf-8-sig") as text:
        try:
            yield text
        except UnicodeDecodeError:
            raise LevelError(f"{name} is not UTF-8 text; save it as UTF-8") from None


@contextmanager
def open_lines(name: str) -> Iterator[Iterator[Line]]:
    """The lines that are not blank, stripped, and read only as they are asked for."""
    with open_text(name) as text:
        yield ((number, line) for number, line in enumerate(map(str.strip, text), 1) if line)
