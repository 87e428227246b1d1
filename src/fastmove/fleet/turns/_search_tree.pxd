cimport cython
from libc.stdint cimport int32_t, int64_t

from fastmove._base.open_list cimport INDEX_MASK, heap_pop, heap_push
from fastmove._base.vector cimport Vector, push
from fastmove.paths.map._moves cimport NOWHERE


cdef enum:
    START = 0  # the place of the start
    NO_PLACE = -1


cdef struct Reached:  # a cell that a search has come to
    int32_t cell
    int32_t direction  # of the move into it
    int32_t parent     # the place that the move is from
    int32_t steps
    int64_t cost
    double rise        # how much farther it is from the goal than the start


@cython.final
cdef class SearchTree:
    cdef Vector reached   # of Reached; an index into it is a *place*
    cdef Vector heap      # of int64_t: keys
    cdef list memory
    cdef int32_t* places  # by cell: its latest place, if that points back


cdef inline const Reached* reached_at(SearchTree tree, int32_t place) noexcept:
    return <Reached*>tree.reached.items + place


cdef inline int begin_search(SearchTree tree, int32_t cell) except -1:
    tree.reached.count = tree.heap.count = 0
    return reach(tree, Reached(cell, NOWHERE, START, 0, 0, 0), 0)


cdef inline bint is_improvement(SearchTree tree, int32_t cell, int64_t cost) noexcept:
    """Whether a cell has not yet been reached so cheaply."""
    cdef int32_t place = tree.places[cell]
    if place >= tree.reached.count:
        return True
    return (reached_at(tree, place).cell != cell) | (reached_at(tree, place).cost > cost)


cdef inline bint has_reached(SearchTree tree, int32_t cell) noexcept:
    cdef int32_t place = tree.places[cell]
    return place < tree.reached.count and reached_at(tree, place).cell == cell


cdef inline int reach(SearchTree tree, Reached step, int64_t priority) except -1:
    """Queue a cell, in place of any earlier step to it."""
    (<Reached*>push(&tree.reached, sizeof(Reached)))[0] = step
    tree.places[step.cell] = tree.reached.count - 1
    return heap_push(&tree.heap, priority, tree.reached.count - 1)


cdef inline int32_t take_place(SearchTree tree) noexcept:
    """The queued place with the least priority, or NO_PLACE."""
    cdef int32_t place
    while tree.heap.count:
        place = heap_pop(&tree.heap) & INDEX_MASK
        if tree.places[reached_at(tree, place).cell] == place:
            return place
    return NO_PLACE
