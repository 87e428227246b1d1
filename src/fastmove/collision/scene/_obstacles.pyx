"""Lists the solid bodies that could stop a given body, for planning a way round them."""

from libc.stdint cimport int64_t, uint32_t

from fastmove.collision.scene._body_grid cimport BodyEntry
from fastmove.collision.scene._collector cimport Collector
from fastmove.collision.scene._fixed_point cimport Box, to_fixed, to_units


def solid_bodies_in(Collector collector not None, bounds, uint32_t mask, layer):
    """The (left, top, right, bottom) of each active solid body that overlaps `bounds`.

    They are keyed by serial number and row, in no set order.
    `mask` is the moving body's. `layer` is its layer if it is solid itself, and otherwise None.
    """
    left, top, right, bottom = bounds
    cdef Box region = Box(to_fixed(left), to_fixed(top), to_fixed(right), to_fixed(bottom))
    cdef bint is_solid = layer is not None
    cdef uint32_t own_layer = layer or 0
    cdef const BodyEntry* entry
    cdef int64_t number
    cdef list edges = [], names = []
    collector.scene.solid_bodies.collect(&region, &collector.entries)
    # Only numbers are made in this loop: a tuple could start a collection, whose finalizers may
    # edit the scene.
    for number in collector.entries.items[:collector.entries.count]:
        entry = &collector.scene.solid_bodies.entries[number]
        if entry.layer & mask and entry.active[0] and (not is_solid or entry.mask & own_layer):
            edges.append(to_units(entry.at.x - entry.half.x))
            edges.append(to_units(entry.at.y - entry.half.y))
            edges.append(to_units(entry.at.x + entry.half.x))
            edges.append(to_units(entry.at.y + entry.half.y))
            names.append(entry.serial)
            names.append(entry.row)
    boxes = zip(edges[0::4], edges[1::4], edges[2::4], edges[3::4])
    return dict(zip(zip(names[0::2], names[1::2]), boxes))
