/* Compiler-specific code. Vector instructions are in paths/search/blocks/instruction_sets.h. */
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

/* The instruction for this is not on every x86-64 processor. */
static __forceinline int fastmove_count_bits(uint32_t word) {
    int count = 0;
    for (; word; word &= word - 1) count++;
    return count;
}

#define fastmove_prefetch(address) ((void)(address))

#else

/* Without the empty statement, GCC deletes a function that only prefetches as having no effect. */
#define fastmove_prefetch(address) do { __builtin_prefetch(address); __asm__ volatile(""); } while (0)
#define fastmove_count_bits(word) __builtin_popcount(word)
#define fastmove_lowest_bit(word) __builtin_ctzll(word)
#define fastmove_highest_bit(word) (63 - __builtin_clzll(word))

#endif

#endif
