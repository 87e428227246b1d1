"""Compiles every .pyx under src/. The metadata is in pyproject.toml.

FASTMOVE_CHECKED=1 selects the checked build, which docs/contributing.md describes.
"""

import gc
import os
import re
from functools import cache, partial
from multiprocessing import Pool
from pathlib import Path

import Cython
import numpy
from Cython.Build import cythonize
from Cython.Build.Dependencies import cythonize_one
from Cython.Compiler.Options import CompilationOptions
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.modified import newer_group

SOURCE = Path("src")
HEADERS = {header.name: header for header in SOURCE.rglob("*.h")}
JOBS = min(os.cpu_count() or 1, 61)  # Windows allows no larger pool of processes
CHECKED = os.environ.get("FASTMOVE_CHECKED") == "1"
# A change of directives or flags rebuilds nothing, so the two builds share no files.
BUILD = "build/checked" if CHECKED else "build"
GENERATED = Path(BUILD, "cython")
# Cython's memoryview code, compiled once instead of into every module.
SHARED = "fastmove._base._cython"
# Cython keeps about 25 MB of each module that it has translated, and the garbage collector would
# only scan that. So its workers run without the collector, and are replaced after this many.
MODULES_PER_WORKER = 12

# These are built at -O2, which compiles sooner. They handle Python objects and call other
# modules, which -O3 does not speed up. No module with a kernel's inner loop belongs here.
COLD = {
    SHARED,
    "fastmove._base._lock",
    "fastmove._base.checks",
    "fastmove.characters.navigation._mutation",
    "fastmove.characters.navigation._pilot_store",
    "fastmove.characters.navigation._questions",
    "fastmove.collision._edits",
    "fastmove.collision._shots",
    "fastmove.collision._wall_updater",
    "fastmove.collision.motion._body_store",
    "fastmove.collision.motion._body_table",
    "fastmove.collision.motion._snapshots",
    "fastmove.collision.scene._queries",
    "fastmove.collision.scene._scene",
    "fastmove.collision.scene._zone_table",
    "fastmove.crowd._agents",
    "fastmove.crowd._kinds",
    "fastmove.crowd.planning._exits",
    "fastmove.crowd.planning._map_tracker",
    "fastmove.crowd.planning._places",
    "fastmove.fleet.plans._trips",
    "fastmove.formation._march",
    "fastmove.paths._batch",
    "fastmove.paths._edits",
    "fastmove.paths._navmap",
    "fastmove.paths._queries",
    "fastmove.paths._tree_trial",
    "fastmove.paths.fields._goal_index",
    "fastmove.paths.hierarchy._dissection",
    "fastmove.paths.history._edit_log",
    "fastmove.paths.history._snapshots",
    "fastmove.paths.map._cells",
    "fastmove.paths.map._moves",
    "fastmove.paths.map._terrain",
    "fastmove.paths.routes._router",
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
    # Plain built-in functions compile, load and are called sooner. They keep their signatures.
    "binding": False,
    "embedsignature": True,
    "embedsignature.format": "clinic",
    "autotestdict": False,
    # Worlds and crowds have no locks, and rely on the GIL.
    "freethreading_compatible": False,
}

CYTHON_OPTIONS = {
    "include_path": [str(SOURCE)],
    "compiler_directives": DIRECTIVES,
    "shared_utility_qualified_name": SHARED,
}

# Fused multiply-adds round differently, and would make ARM and x86 disagree.
ARITHMETIC = ["-ffp-contract=off", "-fno-math-errno"]
# Cython emits every inline function and constant of a .pxd into each module that cimports it.
QUIET = ["-Wno-unused-function", "-Wno-unused-variable"]
# This check reads the source again, which takes a fifth of GCC's time on generated C.
QUIET += ["-Wno-misleading-indentation"]
# A module's set-up runs once, so GCC need not spend long on it. clang ignores the attribute.
SET_UP = ['-DCYTHON_SMALL_CODE=__attribute__((cold,optimize("O1")))', "-Wno-attributes"]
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
        # The vector kernels take longest, so they go first, and no core waits for them at the end.
        self.extensions.sort(key=lambda extension: -sum(map(os.path.getsize, extension.depends)))
        super().build_extensions()

    def generate_c(self) -> None:
        """Swap each .pyx for its C. Commands that compile nothing, such as sdist, skip this.

        `cythonize` would do this too, but first spends five seconds on one core to find the .pxd
        files, so it only makes the shared module.
        """
        shared, *kernels = self.extensions
        shared.sources = cythonize(
            shared, force=self.force, build_dir=str(GENERATED), **CYTHON_OPTIONS
        )[0].sources
        outdated = []
        for extension in kernels:
            source = Path(extension.sources[0])
            target = GENERATED / source.with_suffix(".c")
            extension.sources = [str(target)]
            if self.force or newer_group([*files_read_by(source), Cython.__file__], target):
                target.parent.mkdir(parents=True, exist_ok=True)
                outdated.append((str(source), str(target)))
        translate = partial(cythonize_one, options=CompilationOptions(**CYTHON_OPTIONS))
        with Pool(JOBS, gc.disable, maxtasksperchild=MODULES_PER_WORKER) as pool:
            pool.starmap(translate, outdated, chunksize=1)

    def flags_for(self, extension: Extension) -> list[str]:
        if self.compiler.compiler_type == "msvc":
            return ["/O2", "/fp:precise"]
        if CHECKED:
            return ["-O1", "-g1", *ARITHMETIC, *QUIET, *SANITIZERS]
        level = "-O2" if extension.name in COLD else "-O3"
        return [level, "-g0", *ARITHMETIC, *QUIET, *SET_UP]


@cache
def files_named_in(file: Path) -> list[Path]:
    """The project's .pxd files and headers that a file cimports or includes."""
    text = file.read_text(encoding="utf-8")
    cimported = [SOURCE / f"{module.replace('.', '/')}.pxd" for module in CIMPORT.findall(text)]
    return cimported + [HEADERS[name] for name in INCLUDE.findall(text) if name in HEADERS]


def files_read_by(source: Path) -> list[Path]:
    """A .pyx, with the .pxd files and headers that it names, itself or through other files."""
    seen, pending = set(), [source, source.with_suffix(".pxd")]
    while pending:
        file = pending.pop()
        if file not in seen and file.exists():
            seen.add(file)
            pending += files_named_in(file)
    return sorted(seen)


def kernel(source: Path) -> Extension:
    headers = [file for file in files_read_by(source) if file.suffix == ".h"]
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
