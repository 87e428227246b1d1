/* What Cython and the vector kernels share. _relax.pxd describes each field and function. */
#ifndef FASTMOVE_RELAX_H
#define FASTMOVE_RELAX_H

#include <stddef.h>
#include <stdint.h>

enum { BLOCK_SIDE = 16, BLOCK_CELLS = 256, MAX_COLUMNS = 32 };

typedef struct {
    uint16_t open[2][BLOCK_SIDE];
    uint16_t closed_squares[2][BLOCK_SIDE];
    uint8_t moves[BLOCK_CELLS];
    uint8_t is_corridor, has_closed_squares;
    uint8_t padding[62]; /* to a whole number of cache lines */
} BlockWalls;

typedef struct {
    int to_count, count;
    int columns[MAX_COLUMNS];
    uint32_t at_target[MAX_COLUMNS];
} LandmarkBounds;

typedef struct {
    size_t label_size, steps_size;
    int64_t infinity;
    void (*fill_steps)(
        BlockWalls *steps, const double *costs, const double *lengths, const double *offsets);
    void (*clear_labels)(const BlockWalls *steps, void *labels, int outward);
    uint64_t (*relax)(
        const BlockWalls *steps, void *labels, void **rims, uint64_t entered, int anywhere,
        int outward);
    int64_t (*find_tight_steps)(const BlockWalls *steps, void *labels, uint8_t *directions);
    void (*bound_rim)(const void *columns, const LandmarkBounds *bounds, void *gaps);
} BlockKernels;

#endif
