/* The operations of instruction_sets.h in NEON. */

#define TARGET
#define load OF_WIDTH(vld1q_u)
#define store OF_WIDTH(vst1q_u)
#define splat OF_WIDTH(vdupq_n_u)
#define add OF_WIDTH(vaddq_u)
#define subtract OF_WIDTH(vsubq_u)
#define bit_or OF_WIDTH(vorrq_u)
#define bit_and OF_WIDTH(vandq_u)
#define bit_xor OF_WIDTH(veorq_u)
#define equal OF_WIDTH(vceqq_u)
#define choose OF_WIDTH(vbslq_u)
#define shift_right(a, b) OF_WIDTH(vextq_u)(a, b, LANES - 1)
#define shift_left(a, b) OF_WIDTH(vextq_u)(a, b, 1)
#define mask_of(bits, part) \
    OF_WIDTH(vtstq_u)(splat(bits), load(OF_WIDTH(LANE_BITS_) + (part) * LANES))
#define bits_of(mask) OF_WIDTH(vaddvq_u)(bit_and(mask, load(OF_WIDTH(LANE_BITS_))))

#if LABEL_BITS == 32

#define LANES 4
#define Vector uint32x4_t
#define minimum vminq_u32
#define maximum vmaxq_u32
#define is_any_set(a) (vmaxvq_u32(a) != 0)
#define transpose_square transpose_narrow

static ALWAYS_INLINE void transpose_narrow(const uint32_t *from, uint32_t *to) {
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

#else

#define LANES 2
#define Vector uint64x2_t
#define minimum minimum_wide
#define maximum(a, b) choose(vcgtq_u64(a, b), a, b)
#define is_any_set(a) (vmaxvq_u32(vreinterpretq_u32_u64(a)) != 0)
#define transpose_square transpose_wide

static ALWAYS_INLINE Vector minimum_wide(Vector a, Vector b) {
    return choose(vcltq_u64(a, b), a, b);
}

static ALWAYS_INLINE void transpose_wide(const uint64_t *from, uint64_t *to) {
    Vector upper = load(from), lower = load(from + BLOCK_SIDE);
    store(to, vtrn1q_u64(upper, lower));
    store(to + BLOCK_SIDE, vtrn2q_u64(upper, lower));
}

#endif
