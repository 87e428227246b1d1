from libc.stdint cimport int32_t, int64_t, uint8_t


cdef struct MarchAxis:
    int32_t lines  # how many: columns from the left, or rows from the top
    double origin  # the centre of line 0 before any move
    double pitch
    double stride  # of one move: the step, or the drop
    double size  # of a member

cdef struct IndexRange:
    int32_t start
    int32_t stop  # exclusive

cdef struct MoveCounts:
    int64_t steps  # to the right, less those to the left
    int64_t drops

# Saved by field name, so the names are part of the format.
cdef struct Progress:
    int64_t ticks
    int64_t passes  # finished
    MoveCounts move_counts  # of the finished passes
    int32_t cursor  # who moves next; the sentinel only once the march has stopped
    int32_t direction  # -1 or 1; reverses when a drop ends
    bint dropping  # this pass is a drop
    bint turning  # a member has reached the edge in this pass, so the next is a drop
    bint invaded


cdef class March:
    cdef readonly object position_array, alive_array
    cdef readonly int32_t count  # of the living
    cdef object link_array, lowest_array
    cdef double* positions  # x and y of each member
    cdef uint8_t* alive
    cdef int32_t* following
    cdef int32_t* preceding
    cdef int32_t* lowest  # of each column, its lowest living member, or NO_MEMBER
    cdef int32_t sentinel
    cdef int32_t leftmost, rightmost  # the outer columns in which anyone lives
    cdef MarchAxis across, down
    cdef double left, right, floor
    cdef bint ripple
    cdef Progress now

    cdef tuple changing_arrays(self)
    cdef Progress planned(self, Progress now, int64_t last_tick) except *
    cdef bint stopped(self, const Progress* now) noexcept
    cdef bint can_skip(self, const Progress* now, int64_t last_tick) noexcept
    cdef bint invades(self, const Progress* now) noexcept
    cdef bint at_edge(self, int32_t column, int64_t steps, int32_t direction) noexcept
    cdef void tick(self, Progress* now) noexcept
    cdef void skip_passes(self, Progress* now, int64_t most, int64_t pass_ticks) noexcept
    cdef int64_t passes_to_edge(self, const Progress* now, int32_t column, int64_t most) noexcept
    cdef void finish_pass(self, Progress* now) noexcept
    cdef int32_t flipped(self, int32_t row) noexcept
    cdef void link(self, int32_t member, int32_t successor) noexcept
    cdef void write_positions(self, int32_t member, int32_t count) noexcept
    cdef void remove_member(self, int32_t member) noexcept
    cdef int32_t first_in(
        self, IndexRange members, MoveCounts moves, double left, double top, double right,
        double bottom,
    ) noexcept


cdef inline MoveCounts after_pass(const Progress* now) noexcept:
    """The moves of a member that has had its turn in this pass."""
    if now.dropping:
        return MoveCounts(now.move_counts.steps, now.move_counts.drops + 1)
    return MoveCounts(now.move_counts.steps + now.direction, now.move_counts.drops)
