/* The only code that depends on the processor: the vector operations of relax_template.h in plain
   C, NEON and AVX2. They work on unsigned integers, so all three give the same bits.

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
#define FASTMOVE_NEON
#elif defined(__x86_64__) || defined(_M_X64)
#include <immintrin.h>
#if defined(_MSC_VER) && defined(__clang__)
/* In MSVC mode, clang's immintrin.h leaves out what the whole file is not compiled for. */
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#endif
#define FASTMOVE_AVX2
#endif

#if defined(_MSC_VER)
#define ALWAYS_INLINE __forceinline
#define ALIGNED __declspec(align(64))
#define UNROLLED
#else
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define ALIGNED __attribute__((aligned(64)))
#define UNROLLED _Pragma("GCC unroll 4")
#endif

/* A block's sides, and the sweeps towards them, in the order of the directions in _moves.pxd. */
enum { EAST_RIM, SOUTH_RIM, WEST_RIM, NORTH_RIM };
enum { WHOLE_LINE = 0xFFFF };
static const int NEXT_SWEEP[4] = {WEST_RIM, NORTH_RIM, SOUTH_RIM, EAST_RIM}; /* fewest transposes */
static const int RIM_STARTS[4] = {15, 240, 0, 0}, RIM_STRIDES[4] = {16, 1, 16, 1};
static const int RIM_LINES[4] = {15, 15, 0, 0};
/* By sweep: the diagonals that lead back to the line behind, one place lower and one higher. */
static const int BACK_LOWER[4] = {6, 6, 7, 5}, BACK_HIGHER[4] = {5, 7, 4, 4};
static const int PLACE_OFFSETS[8] = {1, 16, -1, -16, 17, 15, -17, -15};

typedef struct {
    unsigned rows, columns; /* a bit for each in which a sweep has lowered a label */
} Fallen;

/* Plain C, in which a vector is one label. */
#define TARGET
#define LANES 1
#define Vector Label
#define load(labels) (*(labels))
#define store(labels, a) (*(labels) = (a))
#define splat(label) ((Label)(label))
#define add(a, b) ((a) + (b))
#define subtract(a, b) ((a) - (b))
#define minimum(a, b) ((a) < (b) ? (a) : (b))
#define maximum(a, b) ((a) > (b) ? (a) : (b))
#define bit_or(a, b) ((a) | (b))
#define bit_and(a, b) ((a) & (b))
#define bit_xor(a, b) ((a) ^ (b))
#define equal(a, b) ((Label)0 - ((a) == (b)))
#define choose(mask, a, b) (((mask) & (a)) | (~(mask) & (b)))
#define is_any_set(a) ((a) != 0)
#define shift_right(a, b) (a)
#define shift_left(a, b) (b)
#define mask_of(bits, part) ((Label)0 - ((unsigned)(bits) >> (part) & 1))
#define bits_of(mask) ((mask) & 1)
#define transpose_square(from, to) (*(to) = *(from))

#define NAME(name) plain_##name
#define Label uint32_t
#define SignedLabel int32_t
#include "relax_template.h"

#define NAME(name) wide_##name
#define Label uint64_t
#define SignedLabel int64_t
#include "relax_template.h"

#undef TARGET
#undef LANES
#undef Vector
#undef load
#undef store
#undef splat
#undef add
#undef subtract
#undef minimum
#undef maximum
#undef bit_or
#undef bit_and
#undef bit_xor
#undef equal
#undef choose
#undef is_any_set
#undef shift_right
#undef shift_left
#undef mask_of
#undef bits_of
#undef transpose_square

static const uint32_t LANE_BITS[BLOCK_SIDE] = {
    1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768,
};

#if defined(FASTMOVE_NEON)

#define TARGET
#define LANES 4
#define Vector uint32x4_t
#define load vld1q_u32
#define store vst1q_u32
#define splat vdupq_n_u32
#define add vaddq_u32
#define subtract vsubq_u32
#define minimum vminq_u32
#define maximum vmaxq_u32
#define bit_or vorrq_u32
#define bit_and vandq_u32
#define bit_xor veorq_u32
#define equal vceqq_u32
#define choose vbslq_u32
#define is_any_set(a) (vmaxvq_u32(a) != 0)
#define shift_right(a, b) vextq_u32(a, b, 3)
#define shift_left(a, b) vextq_u32(a, b, 1)
#define mask_of(bits, part) vtstq_u32(splat(bits), load(LANE_BITS + (part) * LANES))
#define bits_of(mask) vaddvq_u32(bit_and(mask, load(LANE_BITS)))

static ALWAYS_INLINE void transpose_square(const uint32_t *from, uint32_t *to) {
    uint64x2_t pairs[4];
    for (int row = 0; row < 4; row += 2) {
        Vector upper = load(from + row * BLOCK_SIDE), lower = load(from + (row + 1) * BLOCK_SIDE);
        pairs[row] = vreinterpretq_u64_u32(vtrn1q_u32(upper, lower));
        pairs[row + 1] = vreinterpretq_u64_u32(vtrn2q_u32(upper, lower));
    }
    for (int row = 0; row < 2; row++, to += BLOCK_SIDE) {
        store(to, vreinterpretq_u32_u64(vtrn1q_u64(pairs[row], pairs[row + 2])));
        store(to + 2 * BLOCK_SIDE, vreinterpretq_u32_u64(vtrn2q_u64(pairs[row], pairs[row + 2])));
    }
}

static int has_vectors(void) { return 1; }

#elif defined(FASTMOVE_AVX2)

#if defined(_MSC_VER) && !defined(__clang__)
#define TARGET
#else
#define TARGET __attribute__((target("avx2")))
#endif

#if defined(_MSC_VER) /* whose runtime lacks what __builtin_cpu_supports needs */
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

#define LANES 8
#define Vector __m256i
#define load(labels) _mm256_loadu_si256((const __m256i *)(labels))
#define store(labels, a) _mm256_storeu_si256((__m256i *)(labels), a)
#define splat(label) _mm256_set1_epi32((int)(label))
#define add _mm256_add_epi32
#define subtract _mm256_sub_epi32
#define minimum _mm256_min_epu32
#define maximum _mm256_max_epu32
#define bit_or _mm256_or_si256
#define bit_and _mm256_and_si256
#define bit_xor _mm256_xor_si256
#define equal _mm256_cmpeq_epi32
#define choose(mask, a, b) bit_or(bit_and(mask, a), _mm256_andnot_si256(mask, b))
#define is_any_set(a) (!_mm256_testz_si256(a, a))
#define middle_of(a, b) _mm256_permute2x128_si256(a, b, 0x21)
#define shift_right(a, b) _mm256_alignr_epi8(b, middle_of(a, b), 12)
#define shift_left(a, b) _mm256_alignr_epi8(middle_of(a, b), a, 4)
#define mask_of(bits, part) \
    equal(bit_and(splat(bits), load(LANE_BITS + (part) * LANES)), load(LANE_BITS + (part) * LANES))
#define bits_of(mask) _mm256_movemask_ps(_mm256_castsi256_ps(mask))

TARGET static ALWAYS_INLINE void transpose_square(const uint32_t *from, uint32_t *to) {
    Vector pairs[8], quads[8];
    for (int row = 0; row < 8; row += 2) {
        Vector upper = load(from + row * BLOCK_SIDE), lower = load(from + (row + 1) * BLOCK_SIDE);
        pairs[row] = _mm256_unpacklo_epi32(upper, lower);
        pairs[row + 1] = _mm256_unpackhi_epi32(upper, lower);
    }
    for (int row = 0; row < 8; row += 2) {
        int first = (row & 4) + (row >> 1 & 1);
        quads[row] = _mm256_unpacklo_epi64(pairs[first], pairs[first + 2]);
        quads[row + 1] = _mm256_unpackhi_epi64(pairs[first], pairs[first + 2]);
    }
    for (int row = 0; row < 4; row++, to += BLOCK_SIDE) {
        store(to, _mm256_permute2x128_si256(quads[row], quads[row + 4], 0x20));
        store(to + 4 * BLOCK_SIDE, _mm256_permute2x128_si256(quads[row], quads[row + 4], 0x31));
    }
}

#endif

#if defined(LANES)
#define NAME(name) vector_##name
#define Label uint32_t
#define SignedLabel int32_t
#include "relax_template.h"

static const BlockKernels *fastest_kernels(void) {
    return has_vectors() ? &vector_kernels : &plain_kernels;
}
#else
static const BlockKernels *fastest_kernels(void) { return &plain_kernels; }
#endif

#endif
