# Lists of bodies, sorted by place and then by age, so that no result depends on a hash's order.

from libc.stdint cimport int64_t
from libc.stdlib cimport qsort

from fastmove._base.vector cimport Vector, push
from fastmove.collision.scene._body_grid cimport BodyEntry, BodyGrid, entries_of


cdef enum:
    SHORT_LIST = 12  # up to this many are sorted by insertion


cdef struct BodyName:  # how saves and handles know a body
    int64_t serial  # of the body or its batch; NO_SOURCE for none
    int64_t row     # within the batch


cdef struct Ranked:  # a body in a list that is sorted by these fields in turn
    int64_t first_key
    int64_t second_key
    BodyName name
    int64_t entry


cdef inline Ranked* ranked_of(const Vector* vector) noexcept nogil:
    return <Ranked*>vector.items


cdef inline bint precedes(BodyName one, BodyName other) noexcept nogil:
    """Whether a body was added before another."""
    return one.serial < other.serial or (one.serial == other.serial and one.row < other.row)


cdef inline int append_ranked(
    Vector* vector, int64_t first_key, int64_t second_key, BodyGrid grid, int64_t entry
) except -1:
    cdef Ranked* item = <Ranked*>push(vector, sizeof(Ranked))
    cdef const BodyEntry* body = &entries_of(grid)[entry]
    item[0] = Ranked(first_key, second_key, BodyName(body.serial, body.row), entry)
    return 0


cdef inline void sort_ranked(Vector* vector, Py_ssize_t first) noexcept:
    """Sort the items from `first` on."""
    cdef Ranked* items = ranked_of(vector)
    cdef Py_ssize_t number, hole
    cdef Ranked item
    if vector.count - first > SHORT_LIST:
        qsort(items + first, vector.count - first, sizeof(Ranked), compare_ranked)
        return
    for number in range(first + 1, vector.count):
        item, hole = items[number], number
        while hole > first and compare_ranked(&item, &items[hole - 1]) < 0:
            items[hole] = items[hole - 1]
            hole -= 1
        items[hole] = item


cdef inline int compare_ranked(const void* first, const void* second) noexcept nogil:
    cdef const Ranked* one = <const Ranked*>first
    cdef const Ranked* other = <const Ranked*>second
    if one.first_key != other.first_key:
        return -1 if one.first_key < other.first_key else 1
    if one.second_key != other.second_key:
        return -1 if one.second_key < other.second_key else 1
    return precedes(other.name, one.name) - precedes(one.name, other.name)
