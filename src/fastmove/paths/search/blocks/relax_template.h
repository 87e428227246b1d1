/* The block kernels, written once over a `Vector` of `LANES` labels. instruction_sets.h includes
   this file for each instruction set and label width, having defined the operations that it uses.

   A block's labels are 16 rows of 16. Steps into or out of a wall cost INFINITE, and so does any
   step too dear to count. Two such values add up without overflow. */

#define PARTS (BLOCK_SIDE / LANES) /* vectors in a row */
#define INFINITE ((Label)-1 >> 1)
#define FOR_EACH_PART for (int part = 0; part < PARTS; part++)
#define PART(row) ((row) + part * LANES)
#define Steps NAME(Steps)

typedef struct {
    BlockWalls walls;
    /* The cost of a step into each cell: by rows, then by columns. */
    Label straight[2][BLOCK_CELLS], diagonal[2][BLOCK_CELLS];
} Steps;

TARGET static void NAME(transpose)(const Label *from, Label *to) {
    for (int y = 0; y < BLOCK_SIDE; y += LANES) FOR_EACH_PART {
        transpose_square(PART(from + y * BLOCK_SIDE), to + part * LANES * BLOCK_SIDE + y);
    }
}

TARGET static void NAME(fill_steps)(
    BlockWalls *walls, const double *costs, const double *lengths, const double *offsets
) {
    Steps *steps = (Steps *)walls;
    const double dearest = sizeof(Label) == 4 ? INT32_MAX : 0x1p62; /* no wide step comes near */
    for (int is_diagonal = 0; is_diagonal < 2; is_diagonal++) {
        Label(*planes)[BLOCK_CELLS] = is_diagonal ? steps->diagonal : steps->straight;
        double length = lengths[is_diagonal], offset = offsets[is_diagonal];
        for (int place = 0; place < BLOCK_CELLS; place++) {
            double units = costs[place] * length + offset;
            units = units < dearest ? units : dearest;
            planes[0][place] = (Label)(SignedLabel)units; /* a landmark's may be just over -1 */
        }
        for (int y = 0; y < BLOCK_SIDE; y++) FOR_EACH_PART {
            Label *cells = PART(planes[0] + y * BLOCK_SIDE);
            Vector is_wall = mask_of(~walls->open[0][y], part);
            store(cells, minimum(bit_or(load(cells), is_wall), splat(INFINITE)));
        }
        if (!walls->is_corridor) NAME(transpose)(planes[0], planes[1]);
    }
}

/* Towards the seeds, a wall takes the label 0, so that no sweep counts improving it as work. */
TARGET static void NAME(clear_labels)(const BlockWalls *walls, void *labels, int outward) {
    for (int y = 0; y < BLOCK_SIDE; y++) FOR_EACH_PART {
        Vector is_open = mask_of(outward ? WHOLE_LINE : walls->open[0][y], part);
        store(PART((Label *)labels + y * BLOCK_SIDE), bit_and(is_open, splat(INFINITE)));
    }
}

/* Lower each row in turn to the row behind it plus a straight or a diagonal step. The sweep starts
   at the first of the `sources` rows, and ends when it is past the last and has stopped gaining.
   The last two arguments are constants, so each use compiles without branching on them. */
TARGET static ALWAYS_INLINE Fallen NAME(sweep_rows)(
    const Steps *steps, int transposed, Label *labels, int dy, unsigned sources, int outward,
    int has_closed_squares
) {
    const Label *straight = steps->straight[transposed], *diagonal = steps->diagonal[transposed];
    const uint16_t *closed_squares = steps->walls.closed_squares[transposed];
    int lowest = fastmove_lowest_bit(sources), highest = fastmove_highest_bit(sources);
    int y = dy > 0 ? lowest : highest, last = dy > 0 ? highest : lowest;
    Vector behind[PARTS], changes[PARTS];
    Fallen fallen = {0, 0};
    FOR_EACH_PART behind[part] = load(PART(labels + y * BLOCK_SIDE)), changes[part] = splat(0);
    for (; (unsigned)(y + dy) < BLOCK_SIDE; y += dy) {
        Label *row = labels + (y + dy) * BLOCK_SIDE;
        int paid = (outward ? y + dy : y) * BLOCK_SIDE; /* the row that a walker enters */
        unsigned squares = has_closed_squares ? closed_squares[y - (dy < 0)] : 0;
        Vector closed[PARTS], leftward[PARTS + 1], rightward[PARTS + 1], row_changes = splat(0);
        rightward[0] = leftward[PARTS] = splat(INFINITE);
        FOR_EACH_PART {
            closed[part] = has_closed_squares ? mask_of(squares, part) : splat(0);
            leftward[part] = behind[part];
            if (outward)
                closed[part] = bit_and(closed[part], splat(INFINITE));
            else
                leftward[part] = add(leftward[part], load(PART(diagonal + paid)));
            rightward[part + 1] = bit_or(leftward[part], closed[part]);
        }
        FOR_EACH_PART {
            Vector old = load(PART(row));
            Vector best = minimum(
                shift_right(rightward[part], rightward[part + 1]),
                bit_or(shift_left(leftward[part], leftward[part + 1]), closed[part]));
            if (outward) best = add(best, load(PART(diagonal + paid)));
            best = minimum(best, minimum(old, add(behind[part], load(PART(straight + paid)))));
            store(PART(row), behind[part] = best);
            changes[part] = bit_or(changes[part], bit_xor(best, old));
            row_changes = bit_or(row_changes, bit_xor(best, old));
        }
        if ((y - last) * dy >= 0 && !is_any_set(row_changes)) break;
        fallen.rows |= 1 << (y + dy);
    }
    FOR_EACH_PART fallen.columns |= bits_of(equal(changes[part], splat(0))) << part * LANES;
    fallen.columns ^= WHOLE_LINE;
    return fallen;
}

/* East and west are south and north on the transposed labels. */
TARGET static Fallen NAME(sweep)(
    const Steps *steps, Label *labels, int direction, unsigned sources, int outward
) {
    int transposed = direction == EAST_RIM || direction == WEST_RIM;
    int dy = direction == EAST_RIM || direction == SOUTH_RIM ? 1 : -1;
    if (steps->walls.has_closed_squares)
        return outward ? NAME(sweep_rows)(steps, transposed, labels, dy, sources, 1, 1)
                       : NAME(sweep_rows)(steps, transposed, labels, dy, sources, 0, 1);
    return outward ? NAME(sweep_rows)(steps, transposed, labels, dy, sources, 1, 0)
                   : NAME(sweep_rows)(steps, transposed, labels, dy, sources, 0, 0);
}

/* Sweep until nothing falls. For each direction, `pending` has a bit for each row or column that
   has fallen since the last sweep that way. */
TARGET static void NAME(settle_by_sweeps)(
    const Steps *steps, Label *labels, unsigned *pending, int outward
) {
    ALIGNED Label transposed[BLOCK_CELLS];
    Label *copies[2] = {transposed, labels}; /* the one that a direction sweeps, by its parity */
    int is_current[2] = {0, 1}, direction = SOUTH_RIM;
    while (pending[0] | pending[1] | pending[2] | pending[3]) {
        while (!pending[direction]) direction = NEXT_SWEEP[direction];
        int copy = direction & 1;
        if (!is_current[copy]) NAME(transpose)(copies[!copy], copies[copy]);
        Fallen fallen = NAME(sweep)(steps, copies[copy], direction, pending[direction], outward);
        is_current[copy] = 1;
        pending[direction] = 0;
        if (fallen.columns) {
            is_current[!copy] = 0;
            pending[direction ^ 2] |= fallen.rows;
            pending[direction ^ 1] |= fallen.columns;
            pending[direction ^ 3] |= fallen.columns;
        }
    }
    if (!is_current[1]) NAME(transpose)(transposed, labels);
}

/* For corridors, where a sweep would gain a cell or two: a queue of the cells that have fallen. */
TARGET static void NAME(settle_by_queue)(
    const Steps *steps, Label *labels, uint8_t *queue, unsigned end, int outward
) {
    uint8_t is_queued[BLOCK_CELLS] = {0}; /* so the ring never holds more than all the cells */
    for (unsigned next = 0; next < end; next++) is_queued[queue[next]] = 1;
    for (unsigned next = 0; next != end; next++) {
        int place = queue[next % BLOCK_CELLS];
        Label here = labels[place];
        is_queued[place] = 0;
        for (unsigned moves = steps->walls.moves[place]; moves; moves &= moves - 1) {
            int direction = fastmove_lowest_bit(moves);
            int neighbour = place + PLACE_OFFSETS[direction];
            const Label *costs = direction < 4 ? steps->straight[0] : steps->diagonal[0];
            Label label = here + costs[outward ? neighbour : place];
            if (label < labels[neighbour]) {
                labels[neighbour] = label;
                if (!is_queued[neighbour]) queue[end++ % BLOCK_CELLS] = (uint8_t)neighbour;
                is_queued[neighbour] = 1;
            }
        }
    }
}

/* Lower a shared rim to this block's labels along it, and give a bit for each cell that fell. */
TARGET static ALWAYS_INLINE uint64_t NAME(lower_rim)(
    const BlockWalls *walls, const Label *labels, int side, Label *rim
) {
    ALIGNED Label column[BLOCK_SIDE];
    int is_column = side == EAST_RIM || side == WEST_RIM;
    int line = RIM_LINES[side];
    const Label *own = is_column ? column : labels + line * BLOCK_SIDE;
    uint64_t unchanged = 0;
    if (is_column)
        for (int y = 0; y < BLOCK_SIDE; y++) column[y] = labels[y * BLOCK_SIDE + line];
    FOR_EACH_PART {
        Vector old = load(PART(rim)), is_wall = mask_of(~walls->open[is_column][line], part);
        Vector best = minimum(old, bit_or(load(PART(own)), is_wall));
        unchanged |= (uint64_t)bits_of(equal(best, old)) << part * LANES;
        store(PART(rim), best);
    }
    return unchanged ^ WHOLE_LINE;
}

TARGET static uint64_t NAME(relax)(
    const BlockWalls *walls, void *block_labels, void **rims, uint64_t entered, int anywhere,
    int outward
) {
    const Steps *steps = (const Steps *)walls;
    Label *labels = block_labels;
    uint8_t queue[BLOCK_CELLS];
    unsigned queued = 0;
    unsigned lines = anywhere ? WHOLE_LINE : 0, pending[4] = {lines, lines, lines, lines};
    uint64_t lowered = 0;
    for (; entered; entered &= entered - 1) {
        int bit = fastmove_lowest_bit(entered), side = bit / BLOCK_SIDE, along = bit % BLOCK_SIDE;
        int place = RIM_STARTS[side] + along * RIM_STRIDES[side];
        if (rims[side] && ((Label *)rims[side])[along] < labels[place]) {
            labels[place] = ((Label *)rims[side])[along];
            queue[queued++] = (uint8_t)place;
            /* The neighbour has settled the rim itself, so only the way in from it is new. */
            pending[side ^ 2] |= 1 << RIM_LINES[side];
        }
    }
    if (!queued && !anywhere) return 0;
    if (walls->is_corridor && anywhere) {
        queued = 0;
        for (int place = 0; place < BLOCK_CELLS; place++) {
            queue[queued] = (uint8_t)place;
            queued += (labels[place] < INFINITE) & (walls->moves[place] != 0);
        }
    }
    if (walls->is_corridor)
        NAME(settle_by_queue)(steps, labels, queue, queued, outward);
    else
        NAME(settle_by_sweeps)(steps, labels, pending, outward);
    for (int side = 0; side < 4; side++)
        if (rims[side])
            lowered |= NAME(lower_rim)(walls, labels, side, rims[side]) << side * BLOCK_SIDE;
    return lowered;
}

/* What a row's cells offer their neighbours: label plus step, between two vectors of INFINITE.
   On the way, this gives the row's walls the label INFINITE. */
TARGET static ALWAYS_INLINE void NAME(list_offers)(
    const Steps *steps, Label *labels, int y, Vector *straight, Vector *diagonal
) {
    FOR_EACH_PART {
        int place = PART(y * BLOCK_SIDE);
        Vector is_wall = mask_of(~steps->walls.open[0][y], part);
        Vector label = choose(is_wall, splat(INFINITE), load(labels + place));
        store(labels + place, label);
        straight[part + 1] = add(label, load(steps->straight[0] + place));
        diagonal[part + 1] = add(label, load(steps->diagonal[0] + place));
    }
}

/* Set the bit of a direction where a step that way accounts for the label exactly. */
#define MARK_TIGHT(direction, offer) \
    bits = choose(splat(1 << (direction)), equal(offer, label), bits)

TARGET static ALWAYS_INLINE Label NAME(mark_tight_rows)(
    const Steps *steps, Label *labels, Label *tight, int has_closed_squares
) {
    Vector straight[BLOCK_SIDE + 2][PARTS + 2], diagonal[BLOCK_SIDE + 2][PARTS + 2];
    Vector infinite = splat(INFINITE), highest = splat(0);
    ALIGNED Label lanes[LANES];
    Label greatest = 0;
    for (int part = 0; part < PARTS + 2; part++) {
        straight[0][part] = straight[BLOCK_SIDE + 1][part] = infinite;
        diagonal[0][part] = diagonal[BLOCK_SIDE + 1][part] = infinite;
    }
    for (int y = 0; y < BLOCK_SIDE; y++) {
        straight[y + 1][0] = straight[y + 1][PARTS + 1] = infinite;
        diagonal[y + 1][0] = diagonal[y + 1][PARTS + 1] = infinite;
        NAME(list_offers)(steps, labels, y, straight[y + 1], diagonal[y + 1]);
    }
    for (int y = 0; y < BLOCK_SIDE; y++) {
        const uint16_t *closed = steps->walls.closed_squares[0];
        unsigned lower = closed[y], upper = y ? closed[y - 1] : 0;
        UNROLLED FOR_EACH_PART {
            const Vector *beside = straight[y + 1] + part + 1;
            const Vector *above = diagonal[y] + part + 1, *below = diagonal[y + 2] + part + 1;
            Vector label = load(PART(labels + y * BLOCK_SIDE)), bits = splat(0);
            Vector south_east = shift_left(below[0], below[1]);
            Vector south_west = shift_right(below[-1], below[0]);
            Vector north_west = shift_right(above[-1], above[0]);
            Vector north_east = shift_left(above[0], above[1]);
            if (has_closed_squares) {
                south_east = bit_or(south_east, mask_of(lower, part));
                south_west = bit_or(south_west, mask_of(lower << 1, part));
                north_west = bit_or(north_west, mask_of(upper << 1, part));
                north_east = bit_or(north_east, mask_of(upper, part));
            }
            MARK_TIGHT(0, shift_left(beside[0], beside[1]));
            MARK_TIGHT(1, straight[y + 2][part + 1]);
            MARK_TIGHT(2, shift_right(beside[-1], beside[0]));
            MARK_TIGHT(3, straight[y][part + 1]);
            MARK_TIGHT(4, south_east);
            MARK_TIGHT(5, south_west);
            MARK_TIGHT(6, north_west);
            MARK_TIGHT(7, north_east);
            Vector is_unreached = equal(label, infinite);
            store(PART(tight + y * BLOCK_SIDE), choose(is_unreached, splat(0), bits));
            highest = maximum(highest, choose(is_unreached, splat(0), label));
        }
    }
    store(lanes, highest);
    for (int lane = 0; lane < LANES; lane++)
        if (lanes[lane] > greatest) greatest = lanes[lane];
    return greatest;
}

TARGET static int64_t NAME(find_tight_steps)(
    const BlockWalls *walls, void *labels, uint8_t *directions
) {
    ALIGNED Label tight[BLOCK_CELLS];
    Label greatest = walls->has_closed_squares
                         ? NAME(mark_tight_rows)((const Steps *)walls, labels, tight, 1)
                         : NAME(mark_tight_rows)((const Steps *)walls, labels, tight, 0);
    for (int place = 0; place < BLOCK_CELLS; place++) directions[place] = (uint8_t)tight[place];
    return (int64_t)greatest;
}

TARGET static void NAME(bound_rim)(const void *columns, const LandmarkBounds *bounds, void *gaps) {
    Vector widest[PARTS];
    FOR_EACH_PART widest[part] = splat(0);
    for (int number = 0; number < bounds->count; number++) {
        const Label *rim = (const Label *)columns + bounds->columns[number] * BLOCK_SIDE;
        Vector target = splat(bounds->at_target[number]);
        FOR_EACH_PART {
            Vector here = load(PART(rim)), higher = maximum(here, target);
            Vector gap = subtract(higher, number < bounds->to_count ? here : target);
            widest[part] = maximum(widest[part], gap);
        }
    }
    FOR_EACH_PART store(PART((Label *)gaps), widest[part]);
}

static const BlockKernels NAME(kernels) = {
    sizeof(Label), sizeof(Steps), INFINITE, NAME(fill_steps), NAME(clear_labels), NAME(relax),
    NAME(find_tight_steps), NAME(bound_rim),
};

#undef Steps
#undef NAME
#undef Label
#undef SignedLabel
