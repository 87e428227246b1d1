"""A map under its lock, with all that is derived from it. Every edit comes through here."""

cimport cython

from fastmove.paths._solve cimport blocks_beat_jumps
from fastmove.paths._tree_trial cimport is_tree_slower
from fastmove.paths.hierarchy._hierarchy cimport Hierarchy, new_hierarchy
from fastmove.paths.map._agent_map cimport eroded_map, whole_map
from fastmove.paths.map._bitgrid cimport BitPlanes
from fastmove.paths.map._cells cimport read_cell
from fastmove.paths.map._costs cimport StepCosts
from fastmove.paths.map._hexes cimport SQUARES
from fastmove.paths.map._journal cimport COST, WALL
from fastmove.paths.map._moves cimport CLEAR
from fastmove.paths.map._terrain cimport Setting
from fastmove.paths.search._landmarks cimport Landmarks, choose_landmarks
from fastmove.paths.search._query cimport set_map, set_units
from fastmove.paths.search._searcher cimport Searcher

from contextlib import suppress

from fastmove.paths.map import _moves


cdef enum:
    MAX_AGENT_MAPS = 16  # each takes a byte or two a cell


@cython.final
cdef class NavMap:
    def __cinit__(self, Terrain terrain not None):
        self.lock, self.size, self.terrain = Lock(), terrain.size, terrain
        self.edit_log, self.agent_maps, self.spare_searchers = EditLog(), {}, []
        self.hierarchies = {}

    @property
    def width(self):
        return self.size.width

    @property
    def height(self):
        return self.size.height

    @property
    def diagonals(self):
        return _moves.RULES[self.terrain.bit_grid.planes.rule]

    cdef bint is_uniform(self) noexcept:
        """Whether every open cell costs 1."""
        return self.terrain.costs.step_costs.cells == NULL

    cdef AgentMap square_agent_map(self, int side):
        """For paths of cells. The agent pays for its top left one."""
        if side > 1:
            return self.agent_map(Size(side, side), self.terrain.bit_grid.planes.rule, Cell(0, 0))
        if self.whole_map is None:
            self.whole_map = whole_map(self.terrain)
        elif self.whole_map.edits_seen != self.terrain.journal.count:
            self.whole_map.catch_up()
        return self.whole_map

    cdef AgentMap box_agent_map(self, Size footprint):
        """For routes and crowds. A box pays for its middle, and never cuts a corner."""
        cdef const BitPlanes* planes = &self.terrain.bit_grid.planes
        if footprint.width == footprint.height == 1 and planes.rule == CLEAR:
            if planes.exits == NULL and planes.links == NULL:
                return self.square_agent_map(1)
        return self.agent_map(
            footprint, CLEAR, Cell((footprint.width - 1) // 2, (footprint.height - 1) // 2)
        )

    cdef AgentMap linked_agent_map(self):
        """As `box_agent_map`, for a box that fits one cell and takes links."""
        cdef const BitPlanes* planes = &self.terrain.bit_grid.planes
        if planes.links == NULL:
            return self.box_agent_map(Size(1, 1))
        if planes.rule == CLEAR and planes.exits == NULL:
            return self.square_agent_map(1)
        return self.agent_map(Size(1, 1), CLEAR, Cell(0, 0), True)

    cdef AgentMap agent_map(
        self, Size footprint, Rule rule, Cell cost_offset, bint keeps_links=False
    ):
        if self.terrain.passages.layout != SQUARES:
            raise ValueError("routes, crowds and an agent_size above 1 need squares, not hexes")
        if footprint.width > self.size.width or footprint.height > self.size.height:
            cost_offset = Cell(0, 0)  # it fits nowhere, and its middle may be off the map
        key = footprint.width, footprint.height, rule, cost_offset.x + cost_offset.y, keeps_links
        cdef AgentMap agent_map = self.agent_maps.pop(key, None)
        if agent_map is None:
            agent_map = eroded_map(self.terrain, footprint, rule, cost_offset, keeps_links)
        elif agent_map.edits_seen != self.terrain.journal.count:
            agent_map.catch_up()
        self.agent_maps[key] = agent_map
        if len(self.agent_maps) > MAX_AGENT_MAPS:
            del self.agent_maps[next(iter(self.agent_maps))]
        return agent_map

    cdef int ask_for_paths(self, Query* query, AgentMap agent_map) except -1:
        """Put a query to a map, with the landmarks if there are any. It lasts until an edit."""
        cdef StepCosts units
        set_map(query, agent_map)
        if self.hierarchies and not (query.ties or query.astar):
            query.tree = self.tree_for(agent_map)
        if query.ties:
            units = self.terrain.costs.units_for(0, True)
            set_units(query, &units)
        table = self.landmark_table()
        if table is not None:
            query.landmarks, query.prefers_blocks = <void*>table, agent_map is self.whole_map
        return 0

    cdef object landmark_table(self):
        """Up to date; or None if searches go without, even where an earlier one has left it."""
        cdef Landmarks landmarks = <Landmarks>self.landmarks
        if landmarks is None or (self.square_agent_map(1).is_regular and not landmarks.beats_jumps):
            return None
        if landmarks.table is None or (
            landmarks.table.edits_seen != landmarks.envelope.journal.count
        ):
            return landmarks.updated_table((<Searcher>self.searcher()).block_search(False))
        return landmarks.table

    cdef const void* tree_for(self, AgentMap agent_map) except? NULL:
        """That of a map with the same costs and no fewer moves, up to date; or NULL."""
        cdef Size footprint = agent_map.footprint
        cdef Hierarchy hierarchy = <Hierarchy>self.hierarchies.get(footprint.width)
        if hierarchy is None or footprint.width != footprint.height or (
            agent_map.rule != hierarchy.agent_map.rule
            or (agent_map.cost_offset.x and not self.is_uniform())
        ):
            return NULL
        if not hierarchy.is_current():
            self.follow_edits()
            return self.tree_for(agent_map)
        if not hierarchy.is_filled:
            hierarchy.fill_tables()
        return &hierarchy.tree

    cdef object searcher(self):
        if self.main_searcher is None:
            self.main_searcher = Searcher(self.size.width, self.size.height)
        return self.main_searcher

    cdef object spare_searcher(self):
        """Another thread's scratch, which it may hand back to `spare_searchers`."""
        if self.spare_searchers:
            return self.spare_searchers.pop()
        return Searcher(self.size.width, self.size.height)

    def cost_at(self, cell):
        return read_at(self, COST, cell)

    def is_walkable(self, cell):
        return not read_at(self, WALL, cell)

    cdef int edit(self, Writes writes, tuple owners) except -1:
        """`owners` keeps alive what `writes` points to."""
        cdef Py_ssize_t number
        cdef Setting setting
        cdef double value
        self.lock.acquire()
        cdef Landmarks landmarks = <Landmarks>self.landmarks
        cdef Terrain envelope = None if landmarks is None else landmarks.envelope
        cdef int64_t edit_count = self.terrain.journal.count
        try:
            self.make_room(writes, envelope)
            for number in range(writes.count << writes.both_ways):
                setting = setting_in(&writes, number)
                value = value_in(&writes, number)
                if envelope is not None and value < envelope.read(setting):
                    envelope.write(setting, value)
                self.terrain.write(setting, value)
        finally:
            try:
                if self.terrain.journal.count != edit_count:
                    self.version += 1
                    self.terrain.finish_writing()
                    if envelope is not None:
                        envelope.finish_writing()
                    if self.hierarchies:
                        with suppress(MemoryError):  # the edit is made: the next search tries again
                            self.follow_edits()
            finally:
                self.lock.release()
        return 0

    cdef int follow_edits(self) except -1:
        """A tree has a trial only when its dissection changes, so most edits pay nothing."""
        cdef Hierarchy hierarchy
        for side, hierarchy in self.hierarchies.items():
            if hierarchy is None:
                continue
            dissection = hierarchy.dissection
            if not hierarchy.follow_edits(False) or (
                hierarchy.dissection is not dissection and is_tree_slower(hierarchy)
            ):
                self.keep_hierarchy(side, None)
        return 0

    cdef int make_room(self, Writes writes, Terrain envelope) except -1:
        """Do what may run out of memory before anything is written."""
        cdef bint is_logged = self.edit_log.begin_edit()
        cdef Py_ssize_t number
        cdef Setting setting
        cdef double value
        if writes.kind == WALL and not is_logged:
            return 0
        for number in range(writes.count << writes.both_ways):
            setting, value = setting_in(&writes, number), value_in(&writes, number)
            if value != self.terrain.read(setting):
                self.terrain.make_room(writes.kind)
                if is_logged:
                    self.edit_log.record(self.terrain, setting, False)
            if envelope is not None and value < envelope.read(setting):
                envelope.make_room(writes.kind)
                if is_logged:
                    self.edit_log.record(envelope, setting, True)
        return 0

    def prepare(self, int side):
        with self.lock:
            hierarchy = new_hierarchy(self.square_agent_map(side), None)
            if hierarchy is not None and is_tree_slower(hierarchy):
                hierarchy = None
            self.keep_hierarchy(side, hierarchy)

    cdef int keep_hierarchy(self, int side, object hierarchy) except -1:
        hierarchies = self.hierarchies | {side: hierarchy}  # a snapshot may hold the old dict
        if hierarchy is None:
            self.landmarks = new_landmarks(self.square_agent_map(1))
        else:
            (<Hierarchy?>hierarchy).fill_tables()
        if None not in hierarchies.values():
            self.landmarks = None
        self.hierarchies = hierarchies
        return 0

    def dissections(self):
        """Of each prepared size; None where the landmarks serve it."""
        return {side: each and each.dissection for side, each in self.hierarchies.items()}

    def restore_preparation(self, Landmarks landmarks, dict dissections not None):
        with self.lock:
            self.landmarks = landmarks
            self.hierarchies = {side: None for side in dissections if landmarks is not None}
            for side, dissection in dissections.items():
                if dissection is not None:
                    hierarchy = new_hierarchy(self.square_agent_map(side), dissection)
                    self.keep_hierarchy(side, hierarchy)
                elif landmarks is None:
                    raise ValueError("the saved grid is damaged: it has no landmarks")
            self.landmark_table()


cdef Landmarks new_landmarks(AgentMap agent_map):
    """Its scratch is not kept: a regular grid may never search by blocks again."""
    cdef Searcher searcher = Searcher(agent_map.terrain.size.width, agent_map.terrain.size.height)
    cdef Landmarks landmarks = choose_landmarks(agent_map, searcher.block_search(False))
    if agent_map.is_regular:
        landmarks.beats_jumps = blocks_beat_jumps(searcher, agent_map, landmarks.table)
        if not landmarks.beats_jumps:
            landmarks.table = None
    return landmarks


cdef double read_at(NavMap nav_map, EditKind kind, object cell) except -1:
    cdef Cell checked = read_cell("cell", cell, nav_map.size)
    nav_map.lock.acquire()
    cdef double value = nav_map.terrain.read(Setting(kind, checked, checked))
    nav_map.lock.release()
    return value


cdef inline double value_in(const Writes* writes, Py_ssize_t number) noexcept:
    return writes.values[(number >> writes.both_ways) * writes.value_stride]


cdef inline Setting setting_in(const Writes* writes, Py_ssize_t number) noexcept:
    """With `both_ways`, each pair has two numbers."""
    cdef Py_ssize_t pair = number >> writes.both_ways
    if number & writes.both_ways:
        return Setting(writes.kind, writes.others[pair], writes.cells[pair])
    return Setting(writes.kind, writes.cells[pair], writes.others[pair])
