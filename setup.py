"""Compiles every .pyx under src/. The metadata is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCE = Path("src")
HEADER = SOURCE / "fastmove/_base/portable.h"
JOBS = os.cpu_count() or 1

DIRECTIVES = {
    "language_level": 3,
    # Arguments are checked once at the boundary; the kernels trust them.
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    # Saved state is written by hand, as plain data.
    "auto_pickle": False,
    "autotestdict": False,
}


class BuildKernels(build_ext):
    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or JOBS

    def build_extensions(self) -> None:
        # Fused multiply-adds round differently, and would make ARM and x86 disagree.
        if self.compiler.compiler_type == "msvc":
            flags = ["/O2", "/fp:precise"]
        else:
            flags = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno"]
        for extension in self.extensions:
            extension.extra_compile_args = flags
        super().build_extensions()


def kernel(source: Path) -> Extension:
    name = ".".join(source.relative_to(SOURCE).with_suffix("").parts)
    return Extension(
        name,
        [source.as_posix()],
        include_dirs=[HEADER.parent.as_posix()],
        depends=[HEADER.as_posix()],
    )


setup(
    cmdclass={"build_ext": BuildKernels},
    ext_modules=cythonize(
        [kernel(source) for source in sorted(SOURCE.rglob("*.pyx"))],
        build_dir="build/cython",
        include_path=[str(SOURCE)],
        compiler_directives=DIRECTIVES,
    ),
)
