"""Compiles every .pyx under src/. The metadata is in pyproject.toml.

FASTMOVE_CHECKED=1 selects the checked build, which docs/platforms.md describes.
"""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCE = Path("src")
HEADERS = sorted(SOURCE.rglob("*.h"))
JOBS = os.cpu_count() or 1
CHECKED = os.environ.get("FASTMOVE_CHECKED") == "1"
# A change of directives or flags rebuilds nothing, so the two builds share no files.
BUILD = "build/checked" if CHECKED else "build"
# Cython's memoryview code, compiled once instead of into every module.
SHARED = "fastmove._base._cython"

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
        if self.compiler.compiler_type == "msvc":
            if CHECKED:
                raise SystemExit("FASTMOVE_CHECKED=1 needs GCC or clang")
            flags = ["/O2", "/fp:precise"]
        elif CHECKED:
            flags = ["-O1", "-g1", *ARITHMETIC, *QUIET, *SANITIZERS]
        else:
            flags = ["-O3", "-g0", *ARITHMETIC, *QUIET]
        for extension in self.extensions:
            extension.extra_compile_args = flags
            extension.extra_link_args = SANITIZERS if CHECKED else []
        super().build_extensions()


def kernel(source: Path) -> Extension:
    name = ".".join(source.relative_to(SOURCE).with_suffix("").parts)
    return Extension(
        name,
        [source.as_posix()],
        include_dirs=sorted({header.parent.as_posix() for header in HEADERS}),
        depends=[header.as_posix() for header in HEADERS],
    )


kernels = [kernel(source) for source in sorted(SOURCE.rglob("*.pyx"))]
shared = Extension(SHARED, [])

setup(
    cmdclass={"build_ext": BuildKernels},
    options={"build": {"build_base": BUILD}},
    ext_modules=cythonize(
        [shared, *kernels],
        build_dir=f"{BUILD}/cython",
        include_path=[str(SOURCE)],
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=SHARED,
    ),
)
