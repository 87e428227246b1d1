# A body's neighbourhood: a box a little larger than the body, and a list of the bodies whose own
# such boxes meet it (a Verlet list). It is only a cache, so no save or snapshot holds it.

from libc.stdint cimport int32_t, uint64_t

from fastmove.collision.scene._fixed_point cimport Box


cdef enum:
    MAX_NEIGHBOURS = 20  # with which a neighbourhood fills two cache lines


cdef enum:  # in place of a neighbourhood's count
    UNLISTED = -1  # its neighbours are to be listed when they are next wanted
    TOO_MANY = -2


cdef struct Neighbourhood:
    Box box           # holds the body, and so reaches at most two margins beyond it
    uint64_t version  # of the scene when `is_open` was found, or 0
    bint is_open      # whether the box is clear of tiles, statics and bounded edges
    int32_t count
    int32_t neighbours[MAX_NEIGHBOURS]  # entries; some may have left, or been removed


cdef inline bint encloses(const Box* outer, Box inner) noexcept nogil:
    return (
        (inner.left - outer.left) | (inner.top - outer.top)
        | (outer.right - inner.right) | (outer.bottom - inner.bottom)
    ) >= 0


cdef inline bint reaches(const Neighbourhood* neighbourhood, const Box* box) noexcept nogil:
    """Whether it overlaps a box. That is unpredictable, so unlike `meets` this has no branch."""
    cdef const Box* own = &neighbourhood.box
    return (
        (own.left - box.right) & (box.left - own.right)
        & (own.top - box.bottom) & (box.top - own.bottom)
    ) < 0


cdef inline void add_neighbour(Neighbourhood* neighbourhood, int32_t number) noexcept nogil:
    """A full list is dropped, since some of those in it have probably left."""
    cdef int32_t listed
    cdef bint is_new = True
    if neighbourhood.count < 0:
        return
    for listed in neighbourhood.neighbours[:neighbourhood.count]:
        is_new &= listed != number
    if neighbourhood.count < MAX_NEIGHBOURS:
        neighbourhood.neighbours[neighbourhood.count] = number
        neighbourhood.count += is_new
    elif is_new:
        neighbourhood.count = UNLISTED
