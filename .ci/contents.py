"""Checks a release against its source: contents.py CHECKOUT SDIST WHEEL."""

import re
import sys
import tarfile
import zipfile
from pathlib import Path


def compare(archive: str, found: set[str], expected: set[str]) -> None:
    if found != expected:
        sys.exit(f"{archive} lacks {sorted(expected - found)} and adds {sorted(found - expected)}")


checkout, sdist, wheel = sys.argv[1:]
source = Path(checkout, "src")
files = {file.relative_to(source).as_posix() for file in source.glob("fastmove/**/*.*")}
kernels = {name.removesuffix(".pyx") for name in files if name.endswith(".pyx")}

with tarfile.open(sdist) as archive:
    names = {member.name.partition("/")[2] for member in archive if member.isfile()}
code = {name for name in names if name.startswith("src/fastmove/") or name.endswith(".c")}
compare(sdist, code, {f"src/{name}" for name in files})

with zipfile.ZipFile(wheel) as archive:
    names = {name for name in archive.namelist() if ".dist-info/" not in name and name[-1] != "/"}
compare(
    wheel,
    {re.sub(r"\.[^./]+\.so$", ".so", name) for name in names},
    {name for name in files if name.endswith((".py", ".pyi"))}
    | {f"{kernel}.so" for kernel in kernels}
    | {"fastmove/py.typed", "fastmove/_base/_cython.so"},
)
