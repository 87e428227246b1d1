"""Who is on each cell when, and the quickest trip for one more agent among them.

The search is A* over the gaps between other agents' stays, so waiting costs it nothing.
Phillips and Likhachev, "SIPP: Safe Interval Path Planning for Dynamic Environments", 2011.
"""

cimport cython
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from libc.string cimport memmove

from fastmove._base.open_list cimport INDEX_MASK, heap_pop, heap_push
from fastmove._base.vector cimport free_vector, ints_of, push, reserve
from fastmove.fleet._distances cimport fresh_rise
from fastmove.fleet._graph cimport NOBODY, crossed_cells, is_diagonal, moves_of, next_move


cdef enum:
    NO_VISIT = -1
    # A heap's priority is a total, and under it the distance, so that ties go deep.
    DISTANCE_BITS = 14
    MAX_DISTANCE = (1 << DISTANCE_BITS) - 1
    MAX_TOTAL = (1 << 23) - 1


@cython.final
cdef class Timetable:
    def __cinit__(self, MoveGraph owner not None):
        self.owner, self.graph = owner, &owner.graph
        cdef Py_ssize_t count = self.graph.size.width * self.graph.size.height
        self.timelines = <Timeline*>PyMem_RawCalloc(count, sizeof(Timeline))
        if self.timelines == NULL:
            raise MemoryError
        self.cell_count = count

    def __dealloc__(self):
        cdef Py_ssize_t cell
        for cell in range(self.cell_count):
            if self.timelines[cell].stays.capacity:  # so as not to write to untouched pages
                free_vector(&self.timelines[cell].stays)
        PyMem_RawFree(self.timelines)
        free_vector(&self.visits)
        free_vector(&self.heap)

    cdef int book(self, int32_t agent, const Vector* trip) except -1:
        cdef const int64_t* cells = ints_of(trip)
        cdef int32_t turn, first = 0
        for turn in range(trip.count - 1):
            if cells[turn + 1] != cells[turn]:
                add_stay(&self.timelines[cells[turn]], Stay(first, turn, agent, 0))
                first = turn + 1
        return add_stay(&self.timelines[cells[trip.count - 1]], Stay(first, FOREVER, agent, 0))

    cdef void cancel(self, const Vector* trip) noexcept:
        cdef const int64_t* cells = ints_of(trip)
        cdef int32_t turn
        for turn in range(trip.count):
            if turn == 0 or cells[turn] != cells[turn - 1]:
                remove_stay(&self.timelines[cells[turn]], turn)

    cdef int32_t agent_at(self, int32_t cell, int32_t turn) noexcept:
        cdef const Timeline* timeline = &self.timelines[cell]
        cdef int32_t gap = gap_from(timeline, turn)
        return stays_of(timeline)[gap - 1].agent if gap_start(timeline, gap) > turn else NOBODY

    cdef bint find_trip(
        self, DistanceTable table, int32_t start, int32_t distance, int32_t latest, Vector* trip
    ) except -1:
        """To the table's goal, `distance` away, to stay there from turn `latest` or before."""
        cdef const Timeline* goal = &self.timelines[table.goal]
        cdef int32_t number
        cdef int64_t rise
        cdef Visit visit
        cdef Moves moves
        self.earliest_end, self.latest_end = gap_start(goal, goal.stays.count), latest
        self.visits.count = self.heap.count = 0
        self.offer(Visit(start, 0, 0, distance, NO_VISIT))
        while self.heap.count:
            number = heap_pop(&self.heap) & INDEX_MASK
            visit = visits_of(&self.visits)[number]
            if visit_of(&self.timelines[visit.cell], visit.gap)[0] != number:  # since bettered
                continue
            if visit.cell == table.goal and visit.gap == goal.stays.count:
                self.trace(number, trip)
                return True
            self.work += 1
            moves = moves_of(self.graph, visit.cell, False)
            while next_move(self.graph, &moves):
                rise = fresh_rise(table, visit.cell, moves.cell)
                if visit.turn + 1 + visit.distance + rise <= latest:
                    self.enter_gaps(number, &moves, visit.distance + rise)
        return False

    cdef inline int enter_gaps(self, int32_t parent, const Moves* move, int32_t distance) except -1:
        """Offer each gap of the move's cell that it can reach, by waiting first if need be."""
        cdef const Timeline* timeline = &self.timelines[move.cell]
        cdef const Visit* before = &visits_of(&self.visits)[parent]  # until `offer` moves it
        cdef int32_t earliest = before.turn + 1, turn, last
        cdef int32_t deadline = gap_end(&self.timelines[move.origin], before.gap) + 1
        cdef int32_t latest = min(deadline, self.latest_end - distance)
        cdef int32_t gap = gap_from(timeline, earliest)
        while gap <= timeline.stays.count and gap_start(timeline, gap) <= latest:
            turn = max(gap_start(timeline, gap), earliest)
            last = min(gap_end(timeline, gap), latest)
            while turn <= last and self.meets(move, turn, turn == deadline):
                turn += 1
            if turn <= last:
                self.offer(Visit(move.cell, gap, turn, distance, parent))
            gap += 1
        return 0

    cdef inline bint meets(self, const Moves* move, int32_t turn, bint may_swap) noexcept:
        """Whether a move that ends in a turn would pass through another agent's."""
        cdef int32_t first, second
        if may_swap and self.goes(move.cell, move.origin, turn):
            return True
        if not is_diagonal(move.direction):
            return False
        first, second = crossed_cells(self.graph, move.origin, move.direction)
        return self.goes(first, second, turn) or self.goes(second, first, turn)

    cdef inline bint goes(self, int32_t start, int32_t end, int32_t turn) noexcept:
        cdef int32_t agent = self.agent_at(start, turn - 1)
        return agent != NOBODY and agent == self.agent_at(end, turn)

    cdef inline int offer(self, Visit visit) except -1:
        """A gap's `visit` may be from an earlier search, so it counts only if it points back."""
        cdef int32_t* known = visit_of(&self.timelines[visit.cell], visit.gap)
        cdef int64_t total = max(visit.turn + visit.distance, self.earliest_end)
        cdef const Visit* rival
        if total > self.latest_end or self.visits.count > INDEX_MASK:
            return 0
        if known[0] < self.visits.count:
            rival = &visits_of(&self.visits)[known[0]]
            if rival.cell == visit.cell and rival.gap == visit.gap and rival.turn <= visit.turn:
                return 0
        (<Visit*>push(&self.visits, sizeof(Visit)))[0] = visit
        known[0] = self.visits.count - 1
        total = min(total, MAX_TOTAL) << DISTANCE_BITS | min(visit.distance, MAX_DISTANCE)
        return heap_push(&self.heap, total, known[0])

    cdef int trace(self, int32_t visit, Vector* trip) except -1:
        cdef const Visit* visits = visits_of(&self.visits)
        cdef int32_t turn = visits[visit].turn
        trip.count = 0
        reserve(trip, turn + 1, sizeof(int64_t))
        trip.count = turn + 1
        for turn in reversed(range(trip.count)):
            if turn < visits[visit].turn:
                visit = visits[visit].parent
            ints_of(trip)[turn] = visits[visit].cell
        return 0


cdef inline Visit* visits_of(const Vector* vector) noexcept nogil:
    return <Visit*>vector.items


cdef inline Stay* stays_of(const Timeline* timeline) noexcept nogil:
    return <Stay*>timeline.stays.items


cdef inline int32_t gap_from(const Timeline* timeline, int32_t turn) noexcept:
    """The first gap that ends in a turn or after it: as many as the stays that have begun."""
    cdef int32_t low = 0, count = timeline.stays.count, half
    if not count:
        return 0
    while count > 1:
        half = count >> 1
        low += half if stays_of(timeline)[low + half].first <= turn else 0
        count -= half
    return low + (stays_of(timeline)[low].first <= turn)


cdef inline int32_t gap_start(const Timeline* timeline, int32_t gap) noexcept:
    return stays_of(timeline)[gap - 1].last + 1 if gap else 0


cdef inline int32_t gap_end(const Timeline* timeline, int32_t gap) noexcept:
    return stays_of(timeline)[gap].first - 1 if gap < timeline.stays.count else FOREVER


cdef inline int32_t* visit_of(Timeline* timeline, int32_t gap) noexcept:
    return &stays_of(timeline)[gap].visit if gap < timeline.stays.count else &timeline.visit


cdef int add_stay(Timeline* timeline, Stay stay) except -1:
    cdef int32_t place = gap_from(timeline, stay.first)
    reserve(&timeline.stays, 1, sizeof(Stay))
    cdef Stay* later = stays_of(timeline) + place
    memmove(later + 1, later, (timeline.stays.count - place) * sizeof(Stay))
    later[0] = stay
    timeline.stays.count += 1
    return 0


cdef void remove_stay(Timeline* timeline, int32_t first) noexcept:
    cdef int32_t end = gap_from(timeline, first)
    cdef Stay* later = stays_of(timeline) + end
    memmove(later - 1, later, (timeline.stays.count - end) * sizeof(Stay))
    timeline.stays.count -= 1
