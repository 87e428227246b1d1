/* Compiles relax_template.h for narrow and wide labels, in plain C and for this processor. Each of
   plain.h, neon.h and avx2.h defines its vector operations for labels of LABEL_BITS. They work on
   unsigned integers, so all three give the same bits.

   choose(mask, a, b)   the bits of a where the mask is set, and of b elsewhere
   shift_right(a, b)    b moved one lane up, with the last lane of a in its first
   shift_left(a, b)     a moved one lane down, with the first lane of b in its last
   mask_of(bits, part)  all ones in each lane of a row's `part` whose bit is set
   bits_of(mask)        the reverse, for one vector
   transpose_square     LANES x LANES labels, between rows that are BLOCK_SIDE apart */
#ifndef FASTMOVE_INSTRUCTION_SETS_H
#define FASTMOVE_INSTRUCTION_SETS_H

#include "portable.h"
#include "relax.h"

#if defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
#define VECTOR_OPERATIONS "neon.h"
#elif defined(__x86_64__) || defined(_M_X64)
#include <immintrin.h>
#if defined(_MSC_VER) && defined(__clang__)
/* In MSVC mode, clang's immintrin.h leaves out what the whole file is not compiled for. */
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#endif
#define VECTOR_OPERATIONS "avx2.h"
#endif

#if defined(_MSC_VER)
#define ALWAYS_INLINE __forceinline
#define ALIGNED __declspec(align(64))
#define UNROLLED
#else
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define ALIGNED __attribute__((aligned(64)))
#define UNROLLED _Pragma("GCC unroll 8")
#endif

/* A block's sides, and the sweeps towards them, in the order of the directions in _moves.pxd. */
enum { EAST_BORDER, SOUTH_BORDER, WEST_BORDER, NORTH_BORDER };
enum { WHOLE_LINE = 0xFFFF };
/* This order needs the fewest transposes. */
static const int NEXT_SWEEP[4] = {WEST_BORDER, NORTH_BORDER, SOUTH_BORDER, EAST_BORDER};
static const int BORDER_STARTS[4] = {15, 240, 0, 0}, BORDER_STRIDES[4] = {16, 1, 16, 1};
static const int BORDER_LINES[4] = {15, 15, 0, 0};
/* By sweep: the diagonals that lead back to the line behind, one place lower and one higher. */
static const int BACK_LOWER[4] = {6, 6, 7, 5}, BACK_HIGHER[4] = {5, 7, 4, 4};
static const int PLACE_OFFSETS[8] = {1, 16, -1, -16, 17, 15, -17, -15};

typedef struct {
    unsigned rows, columns; /* a bit for each in which a sweep has lowered a label */
} Fallen;

#define POWERS {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768}
static const uint32_t LANE_BITS_32[BLOCK_SIDE] = POWERS;
static const uint64_t LANE_BITS_64[BLOCK_SIDE] = POWERS;

#define JOINED(first, second, third) first##second##third
#define JOIN(first, second, third) JOINED(first, second, third)
#define OF_WIDTH(name) JOIN(name, LABEL_BITS, )
#define Label JOIN(uint, LABEL_BITS, _t)
#define SignedLabel JOIN(int, LABEL_BITS, _t)

#define NAME(name) plain_narrow_##name
#define LABEL_BITS 32
#include "plain.h"
#include "relax_template.h"

#define NAME(name) plain_wide_##name
#define LABEL_BITS 64
#include "plain.h"
#include "relax_template.h"

#if defined(VECTOR_OPERATIONS)

#define NAME(name) vector_narrow_##name
#define LABEL_BITS 32
#include VECTOR_OPERATIONS
#include "relax_template.h"

#define NAME(name) vector_wide_##name
#define LABEL_BITS 64
#include VECTOR_OPERATIONS
#include "relax_template.h"

#endif

static const BlockKernels *kernels_with(int vectors, int wide) {
#if defined(VECTOR_OPERATIONS)
    if (vectors) return wide ? &vector_wide_kernels : &vector_narrow_kernels;
#endif
    return wide ? &plain_wide_kernels : &plain_narrow_kernels;
}

#if !defined(VECTOR_OPERATIONS)
static int has_vectors(void) { return 0; }
#elif defined(__aarch64__) || defined(_M_ARM64)
static int has_vectors(void) { return 1; }
#elif defined(_MSC_VER) /* whose runtime lacks what __builtin_cpu_supports needs */
static int has_vectors(void) {
    int features[4], extended[4];
    __cpuid(features, 1);
    __cpuidex(extended, 7, 0);
    /* The system saves the wide registers, and the processor has AVX2. */
    return (features[2] >> 27 & 1) && (_xgetbv(0) & 6) == 6 && (extended[1] >> 5 & 1);
}
#else
static int has_vectors(void) { return __builtin_cpu_supports("avx2"); }
#endif

#endif
