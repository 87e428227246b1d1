# A map's links, as the kernels read them.

from libc.stdint cimport int32_t, int64_t, uint8_t

from fastmove.paths.map._cells cimport Cell


cdef struct Link:  # LINK in _passages.pyx is the same layout for numpy
    int32_t index  # of the cell that it is listed under
    int32_t other_index
    Cell cell
    Cell other
    double cost
    int64_t units  # that cost, at EXACT_UNIT


cdef struct Links:  # each pair of fields is for a search forwards, then backwards
    Py_ssize_t count
    const Link* lists[2]  # sorted by index: under the cell where each starts, or where it ends
    const uint8_t* ends   # by index: a bit for each of those lists that has the cell


cdef enum:
    COST_FRACTION = 1200  # makes hundredths, sixteenths and thirds whole, so that equal sums tie
    EXACT_UNIT = 223_696 * COST_FRACTION  # units in a cost of 1: just under 2^28


cdef struct LinkRange:
    const Link* first
    const Link* end


cdef inline LinkRange links_at(const Links* links, int32_t index, bint backward) noexcept nogil:
    """Those that leave a cell or, for a search backwards, that enter it. `links` may be NULL."""
    if links == NULL or not links.ends[index] >> backward & 1:
        return LinkRange(NULL, NULL)
    cdef const Link* listed = links.lists[backward]
    cdef Py_ssize_t low = 0, high = links.count, middle
    while low < high:
        middle = (low + high) >> 1
        if listed[middle].index < index:
            low = middle + 1
        else:
            high = middle
    while high < links.count and listed[high].index == index:
        high += 1
    return LinkRange(listed + low, listed + high)


cdef inline const Link* link_between(const Links* links, int32_t start, int32_t end) noexcept nogil:
    """NULL if there is none."""
    cdef LinkRange found = links_at(links, start, False)
    cdef const Link* link
    for link in found.first[:found.end - found.first]:
        if link.other_index == end:
            return link
    return NULL
