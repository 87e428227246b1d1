from libc.stdint cimport int32_t, uint64_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector, push
from fastmove.characters.navigation._scripts cimport Script
from fastmove.characters.navigation._survey cimport Spot
from fastmove.characters.navigation._trial_hero cimport Abilities


cdef int list_moves(
    const Abilities* abilities, const Spot* spot, int32_t effort, Vector* scripts
) except -1
cdef bint has_same_moves(const Spot* first, const Spot* second) noexcept
cdef int list_shortcuts(
    const Abilities* abilities, const Script* proven, double x, double end_x, Vector* scripts
) except -1
cdef int list_rescues(const Abilities* abilities, Point at, bint on_rung, Vector* scripts) except -1
cdef int list_escapes(const Abilities* abilities, Point at, Vector* scripts) except -1
cdef int list_hops(const Abilities* abilities, Point at, double x, Vector* scripts) except -1
cdef Script random_move(
    const Abilities* abilities, const Spot* spot, int side, uint64_t* seed
) noexcept
cdef uint64_t seed_of(const Abilities* abilities, const Spot* spot) noexcept


cdef inline Script* scripts_of(const Vector* vector) noexcept:
    return <Script*>vector.items


cdef inline Script* append_script(Vector* vector, Script script) except NULL:
    """Gives the copy, to adjust until the vector next grows."""
    cdef Script* added = <Script*>push(vector, sizeof(Script))
    added[0] = script
    return added


cdef inline double draw(uint64_t* seed) noexcept:
    """The next number from 0 up to 1, by SplitMix64."""
    seed[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t mixed = (seed[0] ^ seed[0] >> 30) * 0xBF58476D1CE4E5B9ULL
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBULL
    return ((mixed ^ mixed >> 31) >> 11) * (1.0 / (1ULL << 53))
