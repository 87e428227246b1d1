"""All the bodies of a world, in chunks (`BodyStore`) that never move or change size.

Bodies from `add_body` share chunks, and a removed one's row goes to the next. A handle keeps its
serial number, so it can tell that its row now belongs to another.

A batch is a range of ids that fills a chunk, so its views are contiguous. Removing the batch frees
the ids for reuse, but not the rows: they last as long as any view of them, and a stale view can
never read or write another body.
"""

cimport cython
from libc.string cimport memset

from fastmove._base._points cimport Point
from fastmove._base.vector cimport append_int, free_vector, pop_int, reserve
from fastmove.collision.motion._body_store cimport BodyOptions, BodyState, center_of, grid_of
from fastmove.collision.motion._contacts cimport record_store
from fastmove.collision.scene._body_grid cimport BodyEntry
from fastmove.collision.scene._shape cimport NO_ENTRY


cdef enum:  # each shared chunk doubles the shared rows, within these sizes
    MIN_CHUNK_ROWS = 8
    MAX_CHUNK_ROWS = 1024


@cython.final
cdef class BodyTable:
    def __cinit__(self, Collector collector not None, describe):
        self.collector, self.describe = collector, describe
        self.stores, self.free_indices, self.first_ids = [], [], {}

    def __dealloc__(self):
        free_vector(&self.free_ids)
        free_vector(&self.near_platform)

    def reserve(self, Py_ssize_t count, bint solid):
        """Make room in the broad phase for some more bodies, so that tracking them cannot fail."""
        if solid:
            self.collector.scene.solid_bodies.make_room(count)
        elif self.tracks_all:
            self.collector.scene.other_bodies.make_room(count)

    def track_rows(self, BodyStore store not None, Py_ssize_t first, Py_ssize_t count):
        """Put new bodies that have been set up into the broad phase, after `reserve`."""
        for row in range(store.count)[first:first + count]:
            self.track(store, row)

    def add_single(self, int64_t serial):
        """The store and row of a new body, which the caller sets up before any use."""
        if not self.free_ids.count:
            self.add_shared_store()
        cdef BodyId body = pop_int(&self.free_ids)
        cdef BodyStore store = store_of(self, body)
        cdef Py_ssize_t row = row_of(body)
        memset(&store.states[row], 0, sizeof(BodyState))
        store.velocities[row], store.active[row], store.serials[row] = Point(0, 0), True, serial
        self.first_ids[serial] = body
        return store, row

    def add_batch(self, int64_t serial, Py_ssize_t count):
        """The store of a new batch, which the caller sets up before any use."""
        cdef BodyStore store = BodyStore(self.collector, count, True)
        store.serial_array[:] = serial
        self.insert(store)
        self.first_ids[serial] = body_id(store, 0)
        return store

    def remove_batch(self, int64_t serial):
        cdef Py_ssize_t row
        cdef BodyStore store = store_of(self, self.first_ids.pop(serial))
        self.stores[store.index] = None
        self.free_indices.append(store.index)
        store.state_array["removed"] = True
        for row in range(store.count):
            self.untrack(store, row)

    def serials(self):
        """A new list of the serial numbers of the single bodies and batches, oldest first."""
        return list(self.first_ids)

    def find(self, serial):
        """(store, first row, row count) of a single body or a batch; None if it was removed."""
        if serial not in self.first_ids:
            return None
        cdef BodyId body = self.first_ids[serial]
        cdef BodyStore store = store_of(self, body)
        return store, row_of(body), store.count if store.is_batch else 1

    def record_contacts(self):
        """Look up every pending contact. Call this before the scene changes."""
        cdef BodyStore store
        for store in self.stores:
            if store is not None:
                record_store(store)

    cdef int track_all(self) except -1:
        cdef BodyStore store
        cdef Py_ssize_t row, count = 0
        if self.tracks_all:
            return 0
        for store in self.stores:
            count += 0 if store is None else store.count
        self.collector.scene.other_bodies.make_room(count)
        self.tracks_all = True
        for store in self.stores:
            if store is not None:
                for row in range(store.count):
                    self.track(store, row)
        return 0

    cdef void track(self, BodyStore store, Py_ssize_t row) noexcept:
        cdef const BodyState* state = &store.states[row]
        cdef BodyOptions* options = &store.options[row]
        cdef BodyEntry entry
        if state.removed or options.entry != NO_ENTRY or not (options.solid or self.tracks_all):
            return
        memset(&entry, 0, sizeof(entry))
        entry.at, entry.half, entry.mask = center_of(store, row), state.half, state.mask
        entry.layer, entry.pushable = options.layer, options.pushable
        entry.serial, entry.row = store.serials[row], row if store.is_batch else 0
        entry.store, entry.store_row, entry.active = <void*>store, row, &store.active[row]
        options.entry = grid_of(store, row).add(&entry)
        store.scene.has_moving = store.scene.has_off_grid = True

    cdef void untrack(self, BodyStore store, Py_ssize_t row) noexcept:
        if store.options[row].entry != NO_ENTRY:
            grid_of(store, row).remove(store.options[row].entry)
            store.options[row].entry = NO_ENTRY

    cdef int insert(self, BodyStore store) except -1:
        if self.free_indices:
            store.index = self.free_indices.pop()
            self.stores[store.index] = store
        else:
            store.index = len(self.stores)
            self.stores.append(store)
        return 0

    cdef int add_shared_store(self) except -1:
        cdef Py_ssize_t row, count = min(max(self.shared_rows, MIN_CHUNK_ROWS), MAX_CHUNK_ROWS)
        cdef BodyStore store = BodyStore(self.collector, count, False)
        # Room for every row, so that removing cannot fail.
        reserve(&self.free_ids, self.shared_rows + count, sizeof(int64_t))
        self.insert(store)
        self.shared_rows += count
        for row in reversed(range(count)):
            store.states[row].removed = True
            append_int(&self.free_ids, body_id(store, row))
        return 0

    cdef int remove_body(self, BodyStore store, Py_ssize_t row) except -1:
        cdef BodyState* state = &store.states[row]
        state.removed, state.contacts_pending, state.touch_count = True, False, 0
        store.active[row] = False
        self.untrack(store, row)
        if not store.is_batch:
            del self.first_ids[store.serials[row]]
            append_int(&self.free_ids, body_id(store, row))
        return 0
