/* The operations of instruction_sets.h in plain C, where a vector is one label. */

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
