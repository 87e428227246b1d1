/* The operations of instruction_sets.h in AVX2. */

#if defined(_MSC_VER) && !defined(__clang__)
#define TARGET
#else
#define TARGET __attribute__((target("avx2")))
#endif

#define Vector __m256i
#define load(labels) _mm256_loadu_si256((const __m256i *)(labels))
#define store(labels, a) _mm256_storeu_si256((__m256i *)(labels), a)
#define add OF_WIDTH(_mm256_add_epi)
#define subtract OF_WIDTH(_mm256_sub_epi)
#define bit_or _mm256_or_si256
#define bit_and _mm256_and_si256
#define bit_xor _mm256_xor_si256
#define equal OF_WIDTH(_mm256_cmpeq_epi)
#define choose(mask, a, b) bit_or(bit_and(mask, a), _mm256_andnot_si256(mask, b))
#define is_any_set(a) (!_mm256_testz_si256(a, a))
#define middle_of(a, b) _mm256_permute2x128_si256(a, b, 0x21)
#define shift_right(a, b) _mm256_alignr_epi8(b, middle_of(a, b), 16 - LABEL_BITS / 8)
#define shift_left(a, b) _mm256_alignr_epi8(middle_of(a, b), a, LABEL_BITS / 8)
#define lane_bits(part) load(OF_WIDTH(LANE_BITS_) + (part) * LANES)
#define mask_of(bits, part) equal(bit_and(splat(bits), lane_bits(part)), lane_bits(part))

#if LABEL_BITS == 32

#define LANES 8
#define splat(label) _mm256_set1_epi32((int)(label))
#define minimum _mm256_min_epu32
#define maximum _mm256_max_epu32
#define bits_of(mask) _mm256_movemask_ps(_mm256_castsi256_ps(mask))
#define transpose_square transpose_narrow

TARGET static ALWAYS_INLINE void transpose_narrow(const uint32_t *from, uint32_t *to) {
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

#else

#define LANES 4
#define splat(label) _mm256_set1_epi64x((int64_t)(label))
#define minimum minimum_wide
#define maximum(a, b) _mm256_blendv_epi8(b, a, is_greater(a, b))
#define bits_of(mask) _mm256_movemask_pd(_mm256_castsi256_pd(mask))
#define transpose_square transpose_wide

/* The instruction compares signed numbers. */
TARGET static ALWAYS_INLINE Vector is_greater(Vector a, Vector b) {
    return _mm256_cmpgt_epi64(bit_xor(a, splat(INT64_MIN)), bit_xor(b, splat(INT64_MIN)));
}

TARGET static ALWAYS_INLINE Vector minimum_wide(Vector a, Vector b) {
    return _mm256_blendv_epi8(a, b, is_greater(a, b));
}

TARGET static ALWAYS_INLINE void transpose_wide(const uint64_t *from, uint64_t *to) {
    Vector pairs[4];
    for (int row = 0; row < 4; row += 2) {
        Vector upper = load(from + row * BLOCK_SIDE), lower = load(from + (row + 1) * BLOCK_SIDE);
        pairs[row] = _mm256_unpacklo_epi64(upper, lower);
        pairs[row + 1] = _mm256_unpackhi_epi64(upper, lower);
    }
    for (int row = 0; row < 2; row++, to += BLOCK_SIDE) {
        store(to, _mm256_permute2x128_si256(pairs[row], pairs[row + 2], 0x20));
        store(to + 2 * BLOCK_SIDE, _mm256_permute2x128_si256(pairs[row], pairs[row + 2], 0x31));
    }
}

#endif
