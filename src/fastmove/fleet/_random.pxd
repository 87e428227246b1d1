# Seeded random numbers that are the same on every platform.
# Steele, Lea and Flood, "Fast Splittable Pseudorandom Number Generators" (SplitMix64).

from libc.stdint cimport uint32_t, uint64_t


cdef inline uint64_t scramble(uint64_t value) noexcept nogil:
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9ULL
    value = (value ^ value >> 27) * 0x94D049BB133111EBULL
    return value ^ value >> 31


cdef inline uint64_t random_bits(uint64_t* state) noexcept nogil:
    state[0] += 0x9E3779B97F4A7C15ULL
    return scramble(state[0])


cdef inline uint32_t random_below(uint64_t* state, uint32_t count) noexcept nogil:
    return (random_bits(state) >> 32) * count >> 32
