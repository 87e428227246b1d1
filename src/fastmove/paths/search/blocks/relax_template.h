/* The block kernels, written once over a `Vector` of `LANES` labels. instruction_sets.h includes
   this file for each instruction set and label width, having defined the operations that it uses.

   A block's labels are 16 rows of 16. A step that is too dear to count costs INFINITE, and two
   such values add up without overflow. A closed step offers all ones, which is more than that. */

#define PARTS (BLOCK_SIDE / LANES) /* vectors in a row */
#define INFINITE ((Label)-1 >> 1)
#define FOR_EACH_PART for (int part = 0; part < PARTS; part++)
#define PART(row) ((row) + part * LANES)
#define Costs NAME(Costs)

typedef struct { /* of a step into each cell: by rows, then by columns */
    Label straight[2][BLOCK_CELLS], diagonal[2][BLOCK_CELLS];
} Costs;

TARGET static void NAME(transpose)(const Label *from, Label *to) {
    for (int y = 0; y < BLOCK_SIDE; y += LANES) FOR_EACH_PART {
        transpose_square(PART(from + y * BLOCK_SIDE), to + part * LANES * BLOCK_SIDE + y);
    }
}

TARGET static void NAME(fill_costs)(
    void *filled, const double *costs, const double *lengths, const double *offsets
) {
    const double dearest = sizeof(Label) == 4 ? INT32_MAX : 0x1p62; /* no wide step comes near */
    for (int is_diagonal = 0; is_diagonal < 2; is_diagonal++) {
        Label(*planes)[BLOCK_CELLS] =
            is_diagonal ? ((Costs *)filled)->diagonal : ((Costs *)filled)->straight;
        double length = lengths[is_diagonal], offset = offsets[is_diagonal];
        for (int place = 0; place < BLOCK_CELLS; place++) {
            double units = costs[place] * length + offset;
            planes[0][place] = (Label)(SignedLabel)(units < dearest ? units : dearest);
        }
        NAME(transpose)(planes[0], planes[1]);
    }
}

/* Lower each row in turn to the row behind it plus a straight or a diagonal step. The sweep starts
   at the first of the `sources` rows, and ends when it is past the last and has stopped gaining.
   East and west are south and north on the transposed labels. The last two arguments are
   constants, so each use compiles without branching on them. */
TARGET static ALWAYS_INLINE Fallen NAME(sweep_rows)(
    const BlockSteps *steps, Label *labels, int direction, unsigned sources, int outward,
    int has_closed
) {
    int transposed = direction == EAST_RIM || direction == WEST_RIM;
    int dy = direction == EAST_RIM || direction == SOUTH_RIM ? 1 : -1;
    const Label *straight = ((const Costs *)steps->costs)->straight[transposed];
    const Label *diagonal = ((const Costs *)steps->costs)->diagonal[transposed];
    int lowest = fastmove_lowest_bit(sources), highest = fastmove_highest_bit(sources);
    int y = dy > 0 ? lowest : highest, last = dy > 0 ? highest : lowest;
    Vector behind[PARTS], changes[PARTS];
    Fallen fallen = {0, 0};
    FOR_EACH_PART behind[part] = load(PART(labels + y * BLOCK_SIDE)), changes[part] = splat(0);
    for (; (unsigned)(y + dy) < BLOCK_SIDE; y += dy) {
        Label *row = labels + (y + dy) * BLOCK_SIDE;
        const uint16_t *closed = steps->closed[transposed][y + dy];
        unsigned closed_straight = closed[direction ^ 2];
        unsigned closed_lower = closed[BACK_LOWER[direction]];
        unsigned closed_higher = closed[BACK_HIGHER[direction]];
        int paid = (outward ? y + dy : y) * BLOCK_SIDE; /* the row that a walker enters */
        Vector offers[PARTS + 2], row_changes = splat(0);
        offers[0] = offers[PARTS + 1] = splat(INFINITE);
        FOR_EACH_PART {
            offers[part + 1] =
                outward ? behind[part] : add(behind[part], load(PART(diagonal + paid)));
        }
        FOR_EACH_PART {
            Vector old = load(PART(row)), best = add(behind[part], load(PART(straight + paid)));
            Vector lower = shift_right(offers[part], offers[part + 1]);
            Vector higher = shift_left(offers[part + 1], offers[part + 2]);
            if (outward) {
                lower = add(lower, load(PART(diagonal + paid)));
                higher = add(higher, load(PART(diagonal + paid)));
            }
            if (has_closed) {
                best = bit_or(best, mask_of(closed_straight, part));
                lower = bit_or(lower, mask_of(closed_lower, part));
                higher = bit_or(higher, mask_of(closed_higher, part));
            }
            best = minimum(minimum(best, old), minimum(lower, higher));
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

TARGET static Fallen NAME(sweep)(
    const BlockSteps *steps, Label *labels, int direction, unsigned sources
) {
    if (steps->has_closed)
        return steps->outward ? NAME(sweep_rows)(steps, labels, direction, sources, 1, 1)
                              : NAME(sweep_rows)(steps, labels, direction, sources, 0, 1);
    return steps->outward ? NAME(sweep_rows)(steps, labels, direction, sources, 1, 0)
                          : NAME(sweep_rows)(steps, labels, direction, sources, 0, 0);
}

/* Sweep until nothing falls. For each direction, `pending` has a bit for each row or column that
   has fallen since the last sweep that way. The sweeps across one cover the diagonals back, and
   a diagonal step and then a straight one back seldom beat the straight step across. */
TARGET static void NAME(settle_by_sweeps)(
    const BlockSteps *steps, Label *labels, unsigned *pending
) {
    ALIGNED Label transposed[BLOCK_CELLS];
    Label *copies[2] = {transposed, labels}; /* the one that a direction sweeps, by its parity */
    int is_current[2] = {0, 1}, direction = SOUTH_RIM;
    while (pending[0] | pending[1] | pending[2] | pending[3]) {
        while (!pending[direction]) direction = NEXT_SWEEP[direction];
        int copy = direction & 1;
        if (!is_current[copy]) NAME(transpose)(copies[!copy], copies[copy]);
        Fallen fallen = NAME(sweep)(steps, copies[copy], direction, pending[direction]);
        is_current[copy] = 1;
        pending[direction] = 0;
        if (fallen.columns) {
            is_current[!copy] = 0;
            if (steps->turns_back) pending[direction ^ 2] |= fallen.rows;
            pending[direction ^ 1] |= fallen.columns;
            pending[direction ^ 3] |= fallen.columns;
        }
    }
    if (!is_current[1]) NAME(transpose)(transposed, labels);
}

/* For corridors, where a sweep would gain a cell or two: a queue of the cells that have fallen. */
TARGET static void NAME(settle_by_queue)(
    const BlockSteps *steps, Label *labels, uint8_t *queue, unsigned end
) {
    const Costs *planes = steps->costs;
    int outward = steps->outward;
    uint8_t is_queued[BLOCK_CELLS] = {0}; /* so the ring never holds more than all the cells */
    for (unsigned next = 0; next < end; next++) is_queued[queue[next]] = 1;
    for (unsigned next = 0; next != end; next++) {
        int place = queue[next % BLOCK_CELLS];
        Label here = labels[place];
        is_queued[place] = 0;
        for (unsigned moves = steps->moves[place]; moves; moves &= moves - 1) {
            int direction = fastmove_lowest_bit(moves);
            int neighbour = place + PLACE_OFFSETS[direction];
            const Label *costs = direction < 4 ? planes->straight[0] : planes->diagonal[0];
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
TARGET static ALWAYS_INLINE uint64_t NAME(lower_rim)(const Label *labels, int side, Label *rim) {
    ALIGNED Label column[BLOCK_SIDE];
    int is_column = side == EAST_RIM || side == WEST_RIM;
    int line = RIM_LINES[side];
    const Label *own = is_column ? column : labels + line * BLOCK_SIDE;
    uint64_t unchanged = 0;
    if (is_column)
        for (int y = 0; y < BLOCK_SIDE; y++) column[y] = labels[y * BLOCK_SIDE + line];
    FOR_EACH_PART {
        Vector old = load(PART(rim)), best = minimum(old, load(PART(own)));
        unchanged |= (uint64_t)bits_of(equal(best, old)) << part * LANES;
        store(PART(rim), best);
    }
    return unchanged ^ WHOLE_LINE;
}

TARGET static uint64_t NAME(relax)(
    const BlockSteps *steps, void *block_labels, void **rims, uint64_t entered, int anywhere
) {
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
    if (steps->is_corridor && anywhere) {
        queued = 0;
        for (int place = 0; place < BLOCK_CELLS; place++) {
            queue[queued] = (uint8_t)place;
            queued += (labels[place] < INFINITE) & (steps->moves[place] != 0);
        }
    }
    if (steps->is_corridor)
        NAME(settle_by_queue)(steps, labels, queue, queued);
    else
        NAME(settle_by_sweeps)(steps, labels, pending);
    for (int side = 0; side < 4; side++)
        if (rims[side]) lowered |= NAME(lower_rim)(labels, side, rims[side]) << side * BLOCK_SIDE;
    return lowered;
}

/* Set the bit of a direction where an open step that way accounts for the label exactly. */
#define MARK_TIGHT(direction, offer) \
    bits = choose( \
        has_closed ? bit_and(splat(1 << (direction)), mask_of(~closed[direction], part)) \
                   : splat(1 << (direction)), \
        equal(offer, (direction) < 4 ? less_straight : less_diagonal), bits)

TARGET static ALWAYS_INLINE Label NAME(mark_tight_rows)(
    const BlockSteps *steps, const Label *labels, Label *tight, int has_closed
) {
    const Costs *costs = steps->costs;
    /* What each cell offers its neighbours, within a border of INFINITE. */
    Vector straight[BLOCK_SIDE + 2][PARTS + 2], diagonal[BLOCK_SIDE + 2][PARTS + 2];
    Vector infinite = splat(INFINITE), highest = splat(0);
    Vector pays_own = splat((Label)0 - steps->outward), pays_other = equal(pays_own, splat(0));
    ALIGNED Label lanes[LANES];
    Label greatest = 0;
    for (int part = 0; part < PARTS + 2; part++) {
        straight[0][part] = straight[BLOCK_SIDE + 1][part] = infinite;
        diagonal[0][part] = diagonal[BLOCK_SIDE + 1][part] = infinite;
    }
    for (int y = 0; y < BLOCK_SIDE; y++) {
        straight[y + 1][0] = straight[y + 1][PARTS + 1] = infinite;
        diagonal[y + 1][0] = diagonal[y + 1][PARTS + 1] = infinite;
        FOR_EACH_PART {
            int place = PART(y * BLOCK_SIDE);
            Vector label = load(labels + place);
            straight[y + 1][part + 1] =
                add(label, bit_and(pays_other, load(costs->straight[0] + place)));
            diagonal[y + 1][part + 1] =
                add(label, bit_and(pays_other, load(costs->diagonal[0] + place)));
        }
    }
    for (int y = 0; y < BLOCK_SIDE; y++) {
        const uint16_t *closed = steps->closed[0][y];
        UNROLLED FOR_EACH_PART {
            int place = PART(y * BLOCK_SIDE);
            const Vector *beside = straight[y + 1] + part + 1;
            const Vector *above = diagonal[y] + part + 1, *below = diagonal[y + 2] + part + 1;
            Vector label = load(labels + place), bits = splat(0);
            Vector less_straight =
                subtract(label, bit_and(pays_own, load(costs->straight[0] + place)));
            Vector less_diagonal =
                subtract(label, bit_and(pays_own, load(costs->diagonal[0] + place)));
            MARK_TIGHT(0, shift_left(beside[0], beside[1]));
            MARK_TIGHT(1, straight[y + 2][part + 1]);
            MARK_TIGHT(2, shift_right(beside[-1], beside[0]));
            MARK_TIGHT(3, straight[y][part + 1]);
            MARK_TIGHT(4, shift_left(below[0], below[1]));
            MARK_TIGHT(5, shift_right(below[-1], below[0]));
            MARK_TIGHT(6, shift_right(above[-1], above[0]));
            MARK_TIGHT(7, shift_left(above[0], above[1]));
            Vector is_unreached = equal(label, infinite);
            store(tight + place, choose(is_unreached, splat(0), bits));
            highest = maximum(highest, choose(is_unreached, splat(0), label));
        }
    }
    store(lanes, highest);
    for (int lane = 0; lane < LANES; lane++)
        if (lanes[lane] > greatest) greatest = lanes[lane];
    return greatest;
}

TARGET static int64_t NAME(find_tight_steps)(
    const BlockSteps *steps, const void *labels, uint8_t *directions
) {
    ALIGNED Label tight[BLOCK_CELLS];
    Label greatest = steps->has_closed ? NAME(mark_tight_rows)(steps, labels, tight, 1)
                                       : NAME(mark_tight_rows)(steps, labels, tight, 0);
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
    sizeof(Label), INFINITE, NAME(fill_costs), NAME(relax), NAME(find_tight_steps),
    NAME(bound_rim),
};

#undef Costs
#undef NAME
#undef Label
#undef SignedLabel
