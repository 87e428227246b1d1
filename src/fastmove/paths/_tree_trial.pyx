"""Finds out whether a tree of cuts is slower than no tree.

On open ground with scattered obstacles each corner sees many others, so the cuts are wide, while
jump points cross the map in a few expansions. The trial needs none of the tree's tables.
"""

from libc.stdint cimport int32_t, int64_t

from fastmove.paths._solve cimport solve
from fastmove.paths._work cimport work_with_scans
from fastmove.paths.map._bitgrid cimport is_open
from fastmove.paths.map._cells cimport Cell, Cells, Size
from fastmove.paths.map._regions cimport Regions
from fastmove.paths.search._query cimport FOUND, Answer, Query, set_default_options, set_map
from fastmove.paths.search._searcher cimport Searcher

from random import Random


cdef enum:
    NARROW_CUT = 48  # a leaf's size: with no wider cut, a tree is about as fast as any search
    WORK_PER_CUT_VERTEX = 32  # what each further vertex of the widest cut adds to a search
    SAMPLE_QUERIES = 128  # a few long searches make most of the mean, and fewer would miss them
    MOST_DRAWS = 4096     # of pairs of cells, since many may be walls or have no path


cdef bint is_tree_slower(Hierarchy hierarchy) except -1:
    """Over a fixed sample of queries. It stops once they cost more than the tree could."""
    cdef int32_t node, widest = 0, count = 0
    for node in range(hierarchy.tree.node_count):
        widest = max(widest, hierarchy.tree.nodes[node].cut_count)
    if widest <= NARROW_CUT:
        return False

    cdef Size size = hierarchy.agent_map.terrain.size
    cdef Searcher searcher = Searcher(size.width, size.height)
    cdef Regions regions = hierarchy.agent_map.regions
    cdef int64_t climb_work = WORK_PER_CUT_VERTEX * (widest - NARROW_CUT)
    cdef int64_t with_tree = 0, without = 0
    cdef Cell start, goal
    cdef Query query
    cdef Answer answer
    set_default_options(&query)
    set_map(&query, hierarchy.agent_map)
    regions.refresh(query.planes)
    random = Random(0).random
    for _ in range(MOST_DRAWS):
        start, goal = draw_cell(random, size), draw_cell(random, size)
        if not (is_open(query.planes, start) and is_open(query.planes, goal)):
            continue
        if not regions.joins(start, Cells(&goal, 1)):
            continue
        solve(searcher, &query, start, Cells(&goal, 1), &answer)
        if answer.outcome != FOUND:
            continue
        if answer.work:  # the tree too finds a direct path with no climb
            with_tree += climb_work
        without, count = without + work_with_scans(&answer), count + 1
        if count == SAMPLE_QUERIES or without > SAMPLE_QUERIES * climb_work:
            return without < with_tree
    return False  # the floor is in small parts, and not open ground


cdef inline Cell draw_cell(object random, Size size) except *:
    cdef double across = random(), down = random()
    return Cell(<int32_t>(across * size.width), <int32_t>(down * size.height))
