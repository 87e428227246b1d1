from libc.stdint cimport int32_t, uint8_t


cdef enum:
    # Straight directions turn clockwise; diagonal 4 + n lies between straights n and n + 1.
    EAST, SOUTH, WEST, NORTH
    SOUTH_EAST, SOUTH_WEST, NORTH_WEST, NORTH_EAST
    NOWHERE, BY_LINK  # how else a search arrives at a cell: at its start, or by a link
    ARRIVALS


cdef enum Rule:
    CLEAR, GRAZE, ALWAYS, NEVER


# A neighbourhood is the 3 x 3 cells round a cell: bit 3 (dy + 1) + (dx + 1) is set if that one is
# open. For a direction of arrival and a neighbourhood, a table has a bit per direction to go on in.
cdef struct Moves:
    uint8_t canonical[ARRIVALS][512]  # for uniform costs: of the equal paths, just one
    uint8_t onward[ARRIVALS][512]     # for any costs; onward[NOWHERE] is every legal move


cdef const Moves* moves_for(Rule rule) noexcept nogil


# Each table holds two bits per direction, one above the step; NOWHERE's step is (0, 0).
cdef inline int32_t step_x(int direction) noexcept nogil:
    return (0b01_10_00_00_10_01_00_01_10 >> 2 * direction & 3) - 1


cdef inline int32_t step_y(int direction) noexcept nogil:
    return (0b01_00_00_10_10_00_01_10_01 >> 2 * direction & 3) - 1


cdef inline int opposite(int direction) noexcept nogil:
    return direction ^ 2


cdef inline int direction_of(int32_t dx, int32_t dy) noexcept nogil:
    """The direction of a step of -1, 0 or 1 on each axis, from a hex digit for each."""
    return <unsigned long long>0x415_082_736 >> 4 * (3 * dy + dx + 4) & 15
