"""Gathers the rows of all areas, and finds the public names that have none."""

import functools

from benchmarks.calls import characters, collision, groups, levels, paths
from benchmarks.calls.table import GLOBALS, SMALL, plain_calls, public_names

AREAS = {
    "paths": paths,
    "collision": collision,
    "characters": characters,
    "groups": groups,
    "levels": levels,
}


@functools.cache
def shared_scene(area, **size):
    return AREAS[area].scene(**size)


def variables(area, call, size):
    return GLOBALS | (shared_scene(area, **size) if call.reads_only else AREAS[area].scene(**size))


def rows():
    """Each (area, call). Of rows with one title, a written one counts, or else the first."""
    found = {call.title: (area, call) for area in AREAS for call in AREAS[area].CALLS}
    for area in AREAS:
        for call in plain_calls(shared_scene(area, **SMALL)):
            found.setdefault(call.title, (area, call))
    return [*found.values()]


def check_names():
    timed = {name for _, call in rows() for name in call.names}
    public = set(public_names())
    assert not public - timed, f"benchmarks/calls has no row for {sorted(public - timed)}"
    assert not timed - public, f"benchmarks/calls has rows for unknown {sorted(timed - public)}"
