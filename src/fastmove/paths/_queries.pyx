"""Single searches: check the arguments, take the lock, and ask the finder."""

from libc.stdint cimport INT64_MAX

from fastmove.paths._atlas cimport Atlas
from fastmove.paths._cells cimport Cell, Cells, read_cell, read_cells
from fastmove.paths._finder cimport Answer
from fastmove.paths._path cimport Path, new_path

from fastmove._base import checks, limits


cdef int read_agent_size(object agent_size) except -1:
    if type(agent_size) is int and agent_size == 1:
        return 1
    return checks.integer("agent_size", agent_size, 1, limits.MAX_SIDE)


cdef Options read_options(CellList blocked, nearest, max_expanded, method) except *:
    cdef Options options = Options(blocked.cells, nearest is True, True, INT64_MAX)
    if nearest is not False and nearest is not True:
        options.nearest = checks.flag("nearest", nearest)
    if max_expanded is not None:
        options.max_expanded = min(checks.integer("max_expanded", max_expanded, 0), INT64_MAX)
    if type(method) is not str or <str>method != "auto":
        options.jump = checks.choice("method", method, ("auto", "astar")) == "auto"
    return options


cdef Path find(Atlas atlas, Cell start, Cells goals, int agent_size, Options options):
    cdef Answer answer
    atlas.lock.acquire()
    try:
        atlas.finder(atlas.square_chart(agent_size)).solve(start, goals, &options, &answer)
        return new_path(answer.outcome, answer.cost, answer.expanded, answer.corners)
    finally:
        atlas.lock.release()


def find_path(
    Atlas atlas not None, start, goal, agent_size, blocked, nearest, max_expanded, method
):
    cdef Cell first = read_cell("start", start, atlas.size)
    cdef Cell last = read_cell("goal", goal, atlas.size)
    cdef CellList closed = read_cells("blocked", blocked, atlas.size)
    cdef Options options = read_options(closed, nearest, max_expanded, method)
    return find(atlas, first, Cells(&last, 1), read_agent_size(agent_size), options)


def find_path_to_any(
    Atlas atlas not None, start, goals, agent_size, blocked, nearest, max_expanded, method
):
    cdef Cell first = read_cell("start", start, atlas.size)
    cdef CellList ends = read_cells("goals", goals, atlas.size)
    cdef CellList closed = read_cells("blocked", blocked, atlas.size)
    cdef Options options = read_options(closed, nearest, max_expanded, method)
    return find(atlas, first, ends.cells, read_agent_size(agent_size), options)
