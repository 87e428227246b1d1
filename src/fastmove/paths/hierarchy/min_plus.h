/* The tree's arithmetic, on rows of distances whose widths are multiples of four. No distance is
   negative or above 2^30, so two add up without overflow, and every instruction set agrees. */
#ifndef FASTMOVE_MIN_PLUS_H
#define FASTMOVE_MIN_PLUS_H

#include <stdint.h>

#if defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
typedef int32x4_t Four;
#define four_load vld1q_s32
#define four_store vst1q_s32
#define four_splat vdupq_n_s32
#define four_add vaddq_s32
#define four_minimum vminq_s32
#define four_least vminvq_s32
#define four_any_equal(a, b) vmaxvq_u32(vceqq_s32(a, b))

#elif defined(__x86_64__) || defined(_M_X64)
#include <emmintrin.h>
typedef __m128i Four;
#define four_load(row) _mm_loadu_si128((const __m128i *)(row))
#define four_store(row, a) _mm_storeu_si128((__m128i *)(row), a)
#define four_splat _mm_set1_epi32
#define four_add _mm_add_epi32
#define four_any_equal(a, b) _mm_movemask_epi8(_mm_cmpeq_epi32(a, b))

static inline Four four_minimum(Four a, Four b) {
    return _mm_xor_si128(a, _mm_and_si128(_mm_xor_si128(a, b), _mm_cmpgt_epi32(a, b)));
}

static inline int32_t four_least(Four a) {
    a = four_minimum(a, _mm_shuffle_epi32(a, 0x4E));
    return _mm_cvtsi128_si32(four_minimum(a, _mm_shuffle_epi32(a, 0xB1)));
}

#else
typedef struct { int32_t lanes[4]; } Four;
#define EACH_LANE for (int lane = 0; lane < 4; lane++)
static inline Four four_load(const int32_t *row) { Four a; EACH_LANE a.lanes[lane] = row[lane]; return a; }
static inline void four_store(int32_t *row, Four a) { EACH_LANE row[lane] = a.lanes[lane]; }
static inline Four four_splat(int32_t value) { Four a; EACH_LANE a.lanes[lane] = value; return a; }
static inline Four four_add(Four a, Four b) { EACH_LANE a.lanes[lane] += b.lanes[lane]; return a; }

static inline Four four_minimum(Four a, Four b) {
    EACH_LANE if (b.lanes[lane] < a.lanes[lane]) a.lanes[lane] = b.lanes[lane];
    return a;
}

static inline int32_t four_least(Four a) {
    EACH_LANE if (a.lanes[lane] < a.lanes[0]) a.lanes[0] = a.lanes[lane];
    return a.lanes[0];
}

static inline int four_any_equal(Four a, Four b) {
    EACH_LANE if (a.lanes[lane] == b.lanes[lane]) return 1;
    return 0;
}
#endif

/* `parts` is a constant, so that the running minimums stay in registers. */
#define RELAX_COLUMNS(parts) { \
    Four best[parts]; \
    for (int part = 0; part < parts; part++) best[part] = four_load(out + column + 4 * part); \
    for (int row = 0; row < count; row++) { \
        const int32_t *cells = rows[row] + column; \
        Four offset = four_splat(offsets[row]); \
        for (int part = 0; part < parts; part++) \
            best[part] = four_minimum(best[part], four_add(four_load(cells + 4 * part), offset)); \
    } \
    for (int part = 0; part < parts; part++) four_store(out + column + 4 * part, best[part]); \
    column += 4 * parts; \
}

static inline void fastmove_relax_row(
    int32_t *out, int width, int count, const int32_t **rows, const int32_t *offsets
) {
    int column = 0;
    while (column + 32 <= width) RELAX_COLUMNS(8)
    if (width & 16) RELAX_COLUMNS(4)
    if (width & 8) RELAX_COLUMNS(2)
    if (width & 4) RELAX_COLUMNS(1)
}

static inline int32_t fastmove_least_sum(const int32_t *a, const int32_t *b, int width) {
    Four least = four_splat(INT32_MAX);
    for (int column = 0; column < width; column += 4)
        least = four_minimum(least, four_add(four_load(a + column), four_load(b + column)));
    return four_least(least);
}

static inline int fastmove_find_sum(const int32_t *a, const int32_t *b, int width, int32_t sum) {
    for (int column = 0; column < width; column += 4) {
        if (four_any_equal(four_add(four_load(a + column), four_load(b + column)), four_splat(sum))) {
            int misses[3];
            for (int lane = 0; lane < 3; lane++) misses[lane] = a[column + lane] + b[column + lane] != sum;
            return column + misses[0] * (1 + misses[1] * (1 + misses[2]));
        }
    }
    return -1;
}

#endif
