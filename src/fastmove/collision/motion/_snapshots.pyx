"""A snapshot of all the bodies of a world."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int32_t, int64_t

from fastmove._base._points cimport Point
from fastmove._base.copier cimport CAPTURE, MEASURE, RESTORE, Copier, Direction, copy_memory
from fastmove.collision.motion._body_store cimport BodyOptions, BodyState, BodyStore, Touch
from fastmove.collision.motion._body_table cimport BodyTable
from fastmove.collision.scene._body_grid cimport LEVELS, BodyEntry, BodyGrid
from fastmove.collision.scene._scene cimport Scene


@cython.final
@cython.no_gc_clear
cdef class BodySnapshot:
    """It keeps the stores alive, so those that are removed can come back under their old views.

    No vector ever shrinks its capacity, so there is always room for what it once held.
    """

    cdef BodyTable table
    cdef list stores, free_indices
    cdef dict first_ids
    cdef bytes memory

    def __cinit__(self, BodyTable table not None):
        self.table, self.stores, self.free_indices, self.first_ids = table, [], [], {}
        # No container is made from here on, so no finalizer can run and change the table.
        self.stores.extend(table.stores)
        self.free_indices.extend(table.free_indices)
        self.first_ids.update(table.first_ids)
        self.memory = PyBytes_FromStringAndSize(NULL, copy_table(table, MEASURE, NULL))
        copy_table(table, CAPTURE, self.memory)

    def restore(self):
        """The scene's shapes must be back as they were, since the bodies' flags come back too."""
        cdef BodyTable table = self.table
        cdef BodyStore store
        cdef Py_ssize_t row
        copies = self.stores.copy(), self.free_indices.copy(), self.first_ids.copy()
        for store in table.stores:  # for the sake of those that were added since
            if store is not None:
                for row in range(store.count):
                    store.states[row].removed = True
        table.stores, table.free_indices, table.first_ids = copies
        copy_table(table, RESTORE, self.memory)


cdef size_t copy_table(BodyTable table, Direction direction, char* saved) noexcept:
    cdef Copier copier = Copier(direction, saved, 0)
    cdef BodyStore store
    copy_memory(&copier, &table.shared_rows, sizeof(table.shared_rows))
    copy_memory(&copier, &table.tracks_all, sizeof(table.tracks_all))
    copy_memory(&copier, &table.free_ids.count, sizeof(table.free_ids.count))
    copy_memory(&copier, table.free_ids.items, table.free_ids.count * sizeof(int64_t))
    for store in table.stores:
        if store is not None:
            copy_store(&copier, store)
    copy_scene(&copier, table.collector.scene)
    return copier.size


cdef void copy_store(Copier* copier, BodyStore store) noexcept:
    copy_memory(copier, store.positions, store.count * sizeof(Point))
    copy_memory(copier, store.velocities, store.count * sizeof(Point))
    copy_memory(copier, store.active, store.count)
    copy_memory(copier, store.states, store.count * sizeof(BodyState))
    copy_memory(copier, store.options, store.count * sizeof(BodyOptions))
    copy_memory(copier, store.serials, store.count * sizeof(int64_t))
    copy_memory(copier, &store.contacts_pending, sizeof(store.contacts_pending))
    copy_memory(copier, &store.compacted_count, sizeof(store.compacted_count))
    copy_memory(copier, &store.touches.count, sizeof(store.touches.count))
    copy_memory(copier, store.touches.items, store.touches.count * sizeof(Touch))


cdef void copy_scene(Copier* copier, Scene scene) noexcept:
    copy_memory(copier, &scene.version, sizeof(scene.version))
    copy_memory(copier, &scene.has_off_grid, sizeof(scene.has_off_grid))
    copy_memory(copier, &scene.has_moving, sizeof(scene.has_moving))
    copy_grid(copier, scene.solid_bodies)
    copy_grid(copier, scene.other_bodies)


cdef void copy_grid(Copier* copier, BodyGrid grid) noexcept:
    copy_memory(copier, &grid.entries.count, sizeof(grid.entries.count))
    copy_memory(copier, &grid.first_unused, sizeof(grid.first_unused))
    copy_memory(copier, &grid.count, sizeof(grid.count))
    copy_memory(copier, &grid.level, sizeof(grid.level))
    copy_memory(copier, grid.level_counts, LEVELS * sizeof(int32_t))
    copy_memory(copier, grid.entries.items, grid.entries.count * sizeof(BodyEntry))
    if copier.direction == RESTORE and grid.bucket_count:  # there may be more buckets by now
        grid.rehash()
