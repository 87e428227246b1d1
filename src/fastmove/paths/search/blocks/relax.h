/* What Cython and the vector kernels share. _relax.pxd describes each field and function. */
#ifndef FASTMOVE_RELAX_H
#define FASTMOVE_RELAX_H

#include <stddef.h>
#include <stdint.h>

enum { BLOCK_SIDE = 16, BLOCK_CELLS = 256, MAX_COLUMNS = 32, RANGE_BITS = 61 };

enum { ALONG_X, ALONG_Y, DIAGONAL };
enum { GIVER = 1, TAKER = 2, BOTH = 3 };

typedef struct {
    double lengths[3], offsets[3], fewest;
} Rates;

typedef struct {
    uint16_t closed[2][BLOCK_SIDE][8];
    uint16_t open[BLOCK_SIDE];
    const void *costs;
    uint8_t outward, payers, is_corridor, has_closed, is_stretched, turns_back;
    uint8_t moves[BLOCK_CELLS];
} BlockSteps;

typedef struct {
    int to_count, count;
    int columns[MAX_COLUMNS];
    uint32_t at_target[MAX_COLUMNS];
} LandmarkBounds;

typedef struct {
    size_t label_size;
    int64_t infinity;
    void (*fill_costs)(void *planes, const double *costs, const void *rates);
    uint64_t (*relax)(
        const BlockSteps *steps, void *labels, void **borders, uint64_t entered, int anywhere);
    int64_t (*find_tight_steps)(const BlockSteps *steps, const void *labels, uint8_t *directions);
    void (*bound_border)(const void *columns, const LandmarkBounds *bounds, void *gaps);
} BlockKernels;

#endif
