/* The only compiler-specific code in fastmove. */
#ifndef FASTMOVE_PORTABLE_H
#define FASTMOVE_PORTABLE_H

#include <stdint.h>

#if PY_BIG_ENDIAN
#error "fastmove reads its bit planes as little-endian words"
#endif

#if defined(_MSC_VER)
#include <intrin.h>

static __forceinline int fastmove_lowest_bit(uint64_t word) {
    unsigned long index;
    _BitScanForward64(&index, word);
    return (int)index;
}

static __forceinline int fastmove_highest_bit(uint64_t word) {
    unsigned long index;
    _BitScanReverse64(&index, word);
    return (int)index;
}

#else

#define fastmove_lowest_bit(word) __builtin_ctzll(word)
#define fastmove_highest_bit(word) (63 - __builtin_clzll(word))

#endif
#endif
