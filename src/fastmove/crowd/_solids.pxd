from libc.stdint cimport int32_t, int64_t, uint32_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector, ints_of
from fastmove.collision.scene._body_order cimport BodyName, Ranked
from fastmove.collision.scene._fixed_point cimport Box
from fastmove.collision.scene._movers cimport Extent
from fastmove.collision.scene._scene cimport Scene
from fastmove.crowd._walls cimport Solid


cdef extern from *:  # a .pxd cannot give a double its value in any other way
    # Of its radius: an agent that is closer to a body is inside it. Bodies graze by half the rest.
    const double INSIDE_BODY "(1 - 1.0 / 512)"


cdef enum:
    NO_PLATFORM = 0  # the `platform_layers` of a body


cdef struct Sighting:  # SIGHTING in _solids.pyx is the same layout for numpy
    BodyName name
    Solid solid
    int64_t platform_layers
    double still_time  # seconds for which it has been just there


cdef class Solids:
    cdef Scene scene
    cdef uint32_t layer     # the crowd's
    cdef Vector masks       # of ints: for each kind, the layers of the platforms that stop it
    cdef Vector sightings   # of Sighting: the bodies and platforms at the last step, oldest first
    cdef Vector spare       # likewise
    cdef Extent extent      # round those; empty if there are none
    cdef Vector entries     # of ints: scratch
    cdef Vector ranked      # of Ranked: likewise
    cdef Vector platforms   # of Shape: likewise

    cdef int look(self, double dt) except -1
    cdef int list_near(self, int32_t kind, Point center, double reach, Vector* found) except -1
    cdef int rank(self, int64_t number) except -1
    cdef int rank_platforms(self, Box region, uint32_t mask) except -1
    cdef Sighting sighting_of(self, const Ranked* item) noexcept


cdef inline bint may_be_near(Solids solids, Point center, double reach) noexcept:
    """A quick test, as of the last `look`."""
    return (
        (center.x + reach > solids.extent.low.x) & (center.x - reach < solids.extent.high.x)
        & (center.y + reach > solids.extent.low.y) & (center.y - reach < solids.extent.high.y)
    )


cdef inline bint stops_kind(Solids solids, int64_t platform_layers, int32_t kind) noexcept:
    return platform_layers == NO_PLATFORM or platform_layers & ints_of(&solids.masks)[kind] != 0


cdef inline Sighting* sightings_of(const Vector* vector) noexcept nogil:
    return <Sighting*>vector.items
