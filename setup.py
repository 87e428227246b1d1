"""Compiles every .pyx under src/. The metadata is in pyproject.toml.

FASTMOVE_CHECKED=1 selects the checked build, which docs/contributing.md describes.
"""

import gc
import os
import re
from functools import cache
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCE = Path("src")
HEADERS = {header.name: header for header in SOURCE.rglob("*.h")}
JOBS = min(os.cpu_count() or 1, 61)  # Windows allows no larger pool of processes
CHECKED = os.environ.get("FASTMOVE_CHECKED") == "1"
# A change of directives or flags rebuilds nothing, so the two builds share no files.
BUILD = "build/checked" if CHECKED else "build"
# Cython's memoryview code, compiled once instead of into every module.
SHARED = "fastmove._base._cython"
# Cython's syntax trees are large and long-lived, so at the usual threshold of 700 allocations the
# garbage collector spends much of the build scanning them.
COLLECTOR_THRESHOLD = 1_000_000

# These are built at -O2, which compiles sooner. A module belongs here only if none of its loops,
# inlined ones included, runs over cells, shapes, bodies or agents in each step or search,
# and games do not call it many times a frame: -O2 also inlines less.
COLD = {
    SHARED,
    "fastmove.collision.motion._body_store",
    "fastmove.collision.motion._body_table",
    "fastmove.collision.motion._snapshots",
    "fastmove.collision.scene._scene",
    "fastmove.crowd._agents",
    "fastmove.paths.map._moves",
}

CIMPORT = re.compile(r"^from (fastmove\S*) cimport", re.MULTILINE)
INCLUDE = re.compile(r'"(\w+\.h)"')

DIRECTIVES = {
    "language_level": 3,
    # Arguments are checked once at the boundary; the kernels trust them.
    "boundscheck": CHECKED,
    "wraparound": False,
    "initializedcheck": CHECKED,
    "cdivision": True,
    # Saved state is written by hand, as plain data.
    "auto_pickle": False,
    "autotestdict": False,
    # Worlds and crowds have no locks, and rely on the GIL.
    "freethreading_compatible": False,
}

# Fused multiply-adds round differently, and would make ARM and x86 disagree.
ARITHMETIC = ["-ffp-contract=off", "-fno-math-errno"]
# Cython emits every inline function and constant of a .pxd into each module that cimports it.
QUIET = ["-Wno-unused-function", "-Wno-unused-variable"]
SANITIZERS = [
    "-fsanitize=address,undefined,float-cast-overflow",
    "-fno-sanitize-recover=all",
    "-fno-wrapv",  # Python's own -fwrapv would hide signed overflow
]


class BuildKernels(build_ext):
    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or JOBS

    def build_extensions(self) -> None:
        if CHECKED and self.compiler.compiler_type == "msvc":
            raise SystemExit("FASTMOVE_CHECKED=1 needs GCC or clang")
        self.generate_c()
        for extension in self.extensions:
            extension.extra_compile_args = self.flags_for(extension)
            extension.extra_link_args = SANITIZERS if CHECKED else []
        super().build_extensions()

    def generate_c(self) -> None:
        """Swap each .pyx for its C. Commands that compile nothing, such as sdist, skip this."""
        thresholds = gc.get_threshold()
        gc.set_threshold(COLLECTOR_THRESHOLD)  # workers inherit it only where they are forked
        try:
            generated = cythonize(
                self.extensions,
                nthreads=JOBS if JOBS > 1 else 0,
                force=self.force,
                build_dir=f"{BUILD}/cython",
                include_path=[str(SOURCE)],
                compiler_directives=DIRECTIVES,
                shared_utility_qualified_name=SHARED,
            )
        finally:
            gc.set_threshold(*thresholds)
        sources = {extension.name: extension.sources for extension in generated}
        for extension in self.extensions:
            extension.sources = sources[extension.name]

    def flags_for(self, extension: Extension) -> list[str]:
        if self.compiler.compiler_type == "msvc":
            return ["/O2", "/fp:precise"]
        if CHECKED:
            return ["-O1", "-g1", *ARITHMETIC, *QUIET, *SANITIZERS]
        return ["-O2" if extension.name in COLD else "-O3", "-g0", *ARITHMETIC, *QUIET]


@cache
def files_named_in(file: Path) -> list[Path]:
    """The project's .pxd files and headers that a file cimports or includes."""
    text = file.read_text(encoding="utf-8")
    cimported = [SOURCE / f"{module.replace('.', '/')}.pxd" for module in CIMPORT.findall(text)]
    return cimported + [HEADERS[name] for name in INCLUDE.findall(text) if name in HEADERS]


def headers_of(source: Path) -> list[Path]:
    """Those that a .pyx includes, itself or through other files. Cython misses some of them."""
    seen, pending = set(), [source, source.with_suffix(".pxd")]
    while pending:
        file = pending.pop()
        if file not in seen and file.exists():
            seen.add(file)
            pending += files_named_in(file)
    return sorted(file for file in seen if file.suffix == ".h")


def kernel(source: Path) -> Extension:
    headers = headers_of(source)
    return Extension(
        ".".join(source.relative_to(SOURCE).with_suffix("").parts),
        [source.as_posix()],
        include_dirs=[*sorted({each.parent.as_posix() for each in headers}), numpy.get_include()],
        depends=[header.as_posix() for header in headers],
    )


# Where Cython's workers are spawned, as on Windows and macOS, each imports this file.
if __name__ == "__main__":
    setup(
        cmdclass={"build_ext": BuildKernels},
        options={"build": {"build_base": BUILD}},
        ext_modules=[Extension(SHARED, []), *map(kernel, sorted(SOURCE.rglob("*.pyx")))],
    )
