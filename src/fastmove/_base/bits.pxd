# Bit strings: bit n is bit n % 64 of word n // 64.

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy


cdef extern from "portable.h" nogil:
    void prefetch "fastmove_prefetch"(const void* address)
    int count_bits "fastmove_count_bits"(unsigned word)
    # Both are undefined for zero.
    int lowest_bit "fastmove_lowest_bit"(uint64_t word)
    int highest_bit "fastmove_highest_bit"(uint64_t word)


cdef enum:
    WINDOW_BITS = 56


cdef inline bint get_bit(const uint64_t* words, int64_t bit) noexcept nogil:
    return words[bit >> 6] >> (bit & 63) & 1


cdef inline void flip_bit(uint64_t* words, int64_t bit) noexcept nogil:
    words[bit >> 6] ^= <uint64_t>1 << (bit & 63)


cdef inline void put_bit(uint64_t* words, int64_t bit, bint value) noexcept nogil:
    words[bit >> 6] ^= <uint64_t>(get_bit(words, bit) != value) << (bit & 63)


cdef inline uint64_t bits_from(const uint64_t* words, int64_t bit) noexcept nogil:
    """At least WINDOW_BITS bits from `bit` on, then zeros, by one unaligned load."""
    cdef uint64_t window
    memcpy(&window, <const char*>words + (bit >> 3), 8)
    return window >> (bit & 7)


cdef inline int64_t run_from(
    const uint64_t* words, int64_t bit, bint value, int64_t limit
) noexcept nogil:
    """How many bits equal to `value` start at `bit`, up to `limit`."""
    cdef uint64_t invert = -<uint64_t>value
    cdef uint64_t window
    cdef int64_t skipped = 0
    while skipped < limit:
        window = (bits_from(words, bit + skipped) ^ invert) << (64 - WINDOW_BITS)
        if window:
            return min(limit, skipped + lowest_bit(window) - (64 - WINDOW_BITS))
        skipped += WINDOW_BITS
    return limit
