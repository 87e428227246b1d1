"""The march of a formation.

Member `column + row * columns` has row 0 at the bottom. A pass moves each living member once, in
order of index, by a step sideways or by a drop. So a few counts say where all of the living are:
those from the cursor on have made the moves of the finished passes, and those before it one more.
Positions are worked out from these counts, never summed, so ticks can be taken in any batches.

The living form a doubly linked ring, closed by a sentinel whose index is the number of members.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint32_t, uint8_t

from fastmove._base._points cimport Point
from fastmove._base.arrays cimport address
from fastmove.collision.scene._movers cimport MoverRow, Movers

import numpy as np

MAX_MEMBERS = 2**24  # at 25 bytes each
MAX_TICKS = 2**62  # the march ends here, so that no count can overflow

cdef enum:
    NO_MEMBER = -1
    SIGNAL_PERIOD = 1 << 16  # rounds of planning between checks for Ctrl-C: a few milliseconds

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


cdef inline MoveCounts after_pass(const Progress* now) noexcept:
    """The moves of a member that has had its turn in this pass."""
    if now.dropping:
        return MoveCounts(now.move_counts.steps, now.move_counts.drops + 1)
    return MoveCounts(now.move_counts.steps + now.direction, now.move_counts.drops)


cdef inline double line_center(const MarchAxis* axis, int32_t line, int64_t moves) noexcept:
    """Never falls as `line` or `moves` rises, even after rounding: the bisections rely on it."""
    return axis.origin + line * axis.pitch + moves * axis.stride


cdef IndexRange overlapped_lines(
    const MarchAxis* axis, int64_t moves, double low, double high
) noexcept:
    """The lines that reach into the interval from `low` to `high`."""
    cdef double half = axis.size / 2
    cdef int32_t start = 0, stop = axis.lines, middle
    while start < stop:
        middle = (start + stop) // 2
        if line_center(axis, middle, moves) + half > low:
            stop = middle
        else:
            start = middle + 1
    while stop < axis.lines and line_center(axis, stop, moves) - half < high:
        stop += 1
    return IndexRange(start, stop)


@cython.final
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

    def __cinit__(
        self, MarchAxis across, MarchAxis down, double left, double right, double floor,
        int direction, bint ripple,
    ):
        cdef int64_t members = <int64_t>across.lines * down.lines
        if across.lines < 1 or not 1 <= members <= MAX_MEMBERS:
            raise ValueError(
                f"columns * rows must be from 1 to {MAX_MEMBERS:,}, not {members:,}"
            )
        self.across, self.down, self.ripple = across, down, ripple
        self.left, self.right, self.floor = left, right, floor
        self.count = self.sentinel = <int32_t>members
        self.leftmost, self.rightmost = 0, across.lines - 1
        self.now.direction = direction

        self.position_array = np.empty((members, 2))
        self.alive_array = np.ones(members, dtype=np.bool_)
        self.link_array = np.empty((2, members + 1), dtype=np.int32)
        self.lowest_array = np.arange(across.lines, dtype=np.int32)
        self.positions = <double*>address(self.position_array)
        self.alive = <uint8_t*>address(self.alive_array)
        self.following = <int32_t*>address(self.link_array[0])
        self.preceding = <int32_t*>address(self.link_array[1])
        self.lowest = <int32_t*>address(self.lowest_array)

        cdef int32_t member
        for member in range(self.sentinel):
            self.link(member, member + 1)
        self.link(self.sentinel, 0)
        self.write_positions(0, self.count)

    @property
    def ticks(self):
        return self.now.ticks

    @property
    def passes(self):
        return self.now.passes

    @property
    def invaded(self):
        return self.now.invaded

    def advance(self, ticks):
        """Run up to `ticks` ticks, and return how many ran."""
        cdef int64_t wanted = min(ticks, MAX_TICKS - self.now.ticks)
        cdef Progress before = self.now
        self.now = self.planned(before, before.ticks + max(wanted, 0))
        cdef int64_t ran = self.now.ticks - before.ticks
        if ran:
            self.write_positions(
                before.cursor, <int32_t>min(ran, self.count) if self.ripple else self.count
            )
        return ran

    def kill(self, const int64_t[::1] members not None):
        cdef Py_ssize_t entry
        for entry in range(members.shape[0]):
            if 0 <= members[entry] < self.sentinel and self.alive[members[entry]]:
                self.remove_member(<int32_t>members[entry])
        if self.now.cursor == self.sentinel and not self.stopped(&self.now):
            self.finish_pass(&self.now)

    def hit(self, double x, double y, double width, double height):
        """The lowest index among the living that overlap a rect, or None."""
        if width <= 0 or height <= 0:
            return None
        cdef double right = x + width, bottom = y + height
        cdef IndexRange moved = IndexRange(0, self.now.cursor)
        cdef IndexRange waiting = IndexRange(self.now.cursor, self.sentinel)
        cdef int32_t member = self.first_in(moved, after_pass(&self.now), x, y, right, bottom)
        if member == NO_MEMBER:
            member = self.first_in(waiting, self.now.move_counts, x, y, right, bottom)
        return None if member == NO_MEMBER else member

    def shooters(self):
        return self.lowest_array[self.lowest_array != NO_MEMBER]

    def progress(self):
        return self.now

    def resume(self, Progress saved):
        """Take up a saved `progress()`, once the same members have been killed."""
        cdef bint counts_agree = (
            0 <= saved.move_counts.drops <= saved.passes <= saved.ticks <= MAX_TICKS
            and -saved.passes <= saved.move_counts.steps <= saved.passes
        )
        cdef bint cursor_agrees = (
            self.alive[saved.cursor] if 0 <= saved.cursor < self.sentinel
            else saved.cursor == self.sentinel and self.stopped(&saved)
        )
        if not (counts_agree and cursor_agrees and saved.direction in (-1, 1)):
            raise ValueError(f"this Formation was saved with impossible progress: {saved}")
        self.now = saved
        self.write_positions(self.following[self.sentinel], self.count)

    def capture(self):
        copies = [array.copy() for array in self.changing_arrays()]
        return copies, self.count, self.leftmost, self.rightmost, self.now

    def restore(self, tuple captured not None):
        """Go back to what this march's `capture` gave."""
        copies, self.count, self.leftmost, self.rightmost, self.now = captured
        for array, copy in zip(self.changing_arrays(), copies):
            array[...] = copy

    cdef tuple changing_arrays(self):
        return self.position_array, self.alive_array, self.link_array, self.lowest_array

    # Planning works on a copy of the progress, so an interrupted call changes nothing.

    cdef Progress planned(self, Progress now, int64_t last_tick) except *:
        cdef int64_t pass_ticks = self.count if self.ripple else 1
        cdef int64_t rounds = 0
        while now.ticks < last_tick and not self.stopped(&now):
            if not self.ripple or self.can_skip(&now, last_tick):
                self.skip_passes(&now, (last_tick - now.ticks) // pass_ticks, pass_ticks)
            else:
                self.tick(&now)
            rounds += 1
            if rounds % SIGNAL_PERIOD == 0:
                PyErr_CheckSignals()
        return now

    cdef inline bint stopped(self, const Progress* now) noexcept:
        return now.invaded or self.count == 0

    cdef inline bint can_skip(self, const Progress* now, int64_t last_tick) noexcept:
        """Whether a whole rippling pass lies ahead, with the ticks for it and no invasion."""
        return (
            now.cursor == self.following[self.sentinel]
            and last_tick - now.ticks >= self.count
            and not self.invades(now)
        )

    cdef inline bint invades(self, const Progress* now) noexcept:
        """Whether this pass leaves the first of the living, who is the lowest, at the floor."""
        cdef int32_t row = self.following[self.sentinel] // self.across.lines
        return line_center(&self.down, self.flipped(row), after_pass(now).drops) >= self.floor

    cdef inline bint at_edge(self, int32_t column, int64_t steps, int32_t direction) noexcept:
        cdef double x = line_center(&self.across, column, steps)
        return x <= self.left if direction < 0 else x >= self.right

    cdef inline void tick(self, Progress* now) noexcept:
        """Move the member under the cursor."""
        if now.cursor == self.following[self.sentinel]:
            now.invaded = self.invades(now)
        if not now.dropping:
            now.turning |= self.at_edge(
                now.cursor % self.across.lines, after_pass(now).steps, now.direction
            )
        now.ticks += 1
        now.cursor = self.following[now.cursor]
        if now.cursor == self.sentinel:
            self.finish_pass(now)

    cdef void skip_passes(self, Progress* now, int64_t most, int64_t pass_ticks) noexcept:
        """Make one drop, or step up to the edge in at most `most` passes."""
        cdef int32_t leader = self.leftmost if now.direction < 0 else self.rightmost
        cdef int64_t passes = 1
        now.invaded = self.invades(now)
        if not now.dropping:
            if not (now.turning or now.invaded):
                passes = self.passes_to_edge(now, leader, most)
            now.passes += passes - 1
            now.move_counts.steps += (passes - 1) * now.direction
            now.turning |= self.at_edge(leader, after_pass(now).steps, now.direction)
        now.ticks += passes * pass_ticks
        self.finish_pass(now)

    cdef int64_t passes_to_edge(self, const Progress* now, int32_t column, int64_t most) noexcept:
        """From 1 to `most`. A division could round the other way from `at_edge`, so bisect."""
        cdef int64_t fewest = 1, middle
        while fewest < most:
            middle = fewest + (most - fewest) // 2
            if self.at_edge(column, now.move_counts.steps + middle * now.direction, now.direction):
                most = middle
            else:
                fewest = middle + 1
        return fewest

    cdef inline void finish_pass(self, Progress* now) noexcept:
        now.move_counts = after_pass(now)
        now.passes += 1
        now.cursor = self.following[self.sentinel]
        if now.dropping:
            now.direction = -now.direction
        now.dropping, now.turning = now.turning, False

    # Members

    cdef inline int32_t flipped(self, int32_t row) noexcept:
        """Rows count from the bottom and lines from the top; this converts either to the other."""
        return self.down.lines - 1 - row

    cdef inline void link(self, int32_t member, int32_t successor) noexcept:
        self.following[member], self.preceding[successor] = successor, member

    cdef void write_positions(self, int32_t member, int32_t count) noexcept:
        """Write the positions of `count` of the living, round the ring from `member`."""
        cdef MoveCounts moved = after_pass(&self.now), moves
        cdef int32_t row, column
        for _ in range(count):
            if member == self.sentinel:
                member = self.following[member]
            moves = moved if member < self.now.cursor else self.now.move_counts
            row, column = member // self.across.lines, member % self.across.lines
            self.positions[2 * member] = line_center(&self.across, column, moves.steps)
            self.positions[2 * member + 1] = line_center(&self.down, self.flipped(row), moves.drops)
            member = self.following[member]

    cdef void remove_member(self, int32_t member) noexcept:
        """Unlink a member. The scans never go back, so all calls together take linear time."""
        self.alive[member] = False
        self.count -= 1
        self.link(self.preceding[member], self.following[member])
        if self.now.cursor == member:
            self.now.cursor = self.following[member]

        cdef int32_t column = member % self.across.lines
        cdef int32_t lowest = self.lowest[column]
        while lowest < self.sentinel and not self.alive[lowest]:
            lowest += self.across.lines
        self.lowest[column] = lowest if lowest < self.sentinel else NO_MEMBER
        while self.leftmost < self.rightmost and self.lowest[self.leftmost] == NO_MEMBER:
            self.leftmost += 1
        while self.leftmost < self.rightmost and self.lowest[self.rightmost] == NO_MEMBER:
            self.rightmost -= 1

    cdef int32_t first_in(
        self, IndexRange members, MoveCounts moves, double left, double top, double right,
        double bottom,
    ) noexcept:
        """The first living one in a rect, of some members that have all made the same moves."""
        cdef IndexRange columns = overlapped_lines(&self.across, moves.steps, left, right)
        cdef IndexRange lines = overlapped_lines(&self.down, moves.drops, top, bottom)
        cdef int32_t line, row_start, member
        for line in reversed(range(lines.start, lines.stop)):
            row_start = self.flipped(line) * self.across.lines
            for member in range(
                max(row_start + columns.start, members.start),
                min(row_start + columns.stop, members.stop),
            ):
                if self.alive[member]:
                    return member
        return NO_MEMBER


@cython.final
cdef class MemberMovers(Movers):
    """Between two drops a member steps one way along one line, so that is swept.

    A drop turns a corner, and counts as a teleport.
    """

    cdef March march

    def __cinit__(self, March march not None):
        self.march = march

    cdef Py_ssize_t count(self) noexcept:
        return self.march.sentinel

    cdef void read(self, Py_ssize_t row, MoverRow* mover) noexcept:
        cdef March march = self.march
        cdef MoveCounts moves = march.now.move_counts
        if row < march.now.cursor:
            moves = after_pass(&march.now)
        mover.center = (<Point*>march.positions)[row]
        mover.half, mover.radius = Point(march.across.size / 2, march.down.size / 2), 0
        mover.teleports, mover.active = <uint32_t>moves.drops, march.alive[row]
