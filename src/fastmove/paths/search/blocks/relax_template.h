/* The block kernels, written once over a `Vector` of `LANES` labels. instruction_sets.h includes
   this file for each instruction set and label width, having defined the operations that it uses.

   A block's labels are 16 rows of 16. A payment that is too dear to count is INFINITE, and two
   such values add up without overflow. A closed step offers all ones, which is more than that. */

#define PARTS (BLOCK_SIDE / LANES) /* vectors in a row */
#define INFINITE ((Label)(LABEL_BITS == 32 ? INT32_MAX : INT64_C(1) << RANGE_BITS))
#define FOR_EACH_PART for (int part = 0; part < PARTS; part++)
#define PART(row) ((row) + part * LANES)
#define Costs NAME(Costs)

/* What a step pays for each cell: by rows, for sweeps along y; then by columns, for x. */
typedef struct {
    Label straight[2][BLOCK_CELLS], diagonal[2][BLOCK_CELLS];
} Costs;

TARGET static void NAME(transpose)(const Label *from, Label *to) {
    for (int y = 0; y < BLOCK_SIDE; y += LANES) FOR_EACH_PART {
        transpose_square(PART(from + y * BLOCK_SIDE), to + part * LANES * BLOCK_SIDE + y);
    }
}

TARGET static void NAME(fill_plane)(
    Label *plane, const double *costs, const Rates *rates, int axis
) {
    double length = rates->lengths[axis], offset = rates->offsets[axis], fewest = rates->fewest;
    for (int place = 0; place < BLOCK_CELLS; place++) {
        double units = costs[place] * length + offset;
        units = units > fewest ? units : fewest;
        plane[place] = (Label)(SignedLabel)(units < INFINITE ? units : INFINITE);
    }
}

TARGET static void NAME(fill_costs)(void *filled, const double *costs, const void *given) {
    Costs *planes = filled;
    const Rates *rates = given;
    NAME(fill_plane)(planes->diagonal[0], costs, rates, DIAGONAL);
    NAME(transpose)(planes->diagonal[0], planes->diagonal[1]);
    NAME(fill_plane)(planes->straight[0], costs, rates, ALONG_X);
    NAME(transpose)(planes->straight[0], planes->straight[1]);
    if (rates->lengths[ALONG_Y] != rates->lengths[ALONG_X])
        NAME(fill_plane)(planes->straight[0], costs, rates, ALONG_Y);
}

/* List a plane for each axis, all by rows. The one along x may have to be made in `spare`. */
TARGET static ALWAYS_INLINE void NAME(list_planes)(
    const BlockSteps *steps, Label *spare, const Label **planes
) {
    const Costs *costs = steps->costs;
    if (steps->is_stretched) NAME(transpose)(costs->straight[1], spare);
    planes[ALONG_X] = steps->is_stretched ? spare : costs->straight[0];
    planes[ALONG_Y] = costs->straight[0];
    planes[DIAGONAL] = costs->diagonal[0];
}

/* A label as it leaves its cell. It is kept low enough to take a second payment. */
TARGET static ALWAYS_INLINE Vector NAME(given)(Vector label, const Label *payment, int payers) {
    if (payers & GIVER) label = add(label, load(payment));
    return payers == BOTH && LABEL_BITS == 32 ? minimum(label, splat(INFINITE)) : label;
}

TARGET static ALWAYS_INLINE Vector NAME(taken)(Vector offer, const Label *payment, int payers) {
    return payers & TAKER ? add(offer, load(payment)) : offer;
}

/* Lower each row in turn to the row behind it plus a straight or a diagonal step. The sweep starts
   at the first of the `sources` rows, and ends when it is past the last and has stopped gaining.
   East and west are south and north on the transposed labels. The last two arguments are
   constants, so each use compiles without branching on them. */
TARGET static ALWAYS_INLINE Fallen NAME(sweep_rows)(
    const BlockSteps *steps, Label *labels, int direction, unsigned sources, int payers,
    int has_closed
) {
    int transposed = direction == EAST_BORDER || direction == WEST_BORDER;
    int dy = direction == EAST_BORDER || direction == SOUTH_BORDER ? 1 : -1;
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
        int giver = y * BLOCK_SIDE, taker = giver + dy * BLOCK_SIDE;
        Vector offers[PARTS + 2], row_changes = splat(0);
        offers[0] = offers[PARTS + 1] = splat(INFINITE);
        UNROLLED FOR_EACH_PART
            offers[part + 1] = NAME(given)(behind[part], PART(diagonal + giver), payers);
        UNROLLED FOR_EACH_PART {
            Vector old = load(PART(row));
            Vector best = NAME(given)(behind[part], PART(straight + giver), payers);
            Vector lower = shift_right(offers[part], offers[part + 1]);
            Vector higher = shift_left(offers[part + 1], offers[part + 2]);
            best = NAME(taken)(best, PART(straight + taker), payers);
            if (has_closed) {
                best = bit_or(best, mask_of(closed_straight, part));
                lower = NAME(taken)(lower, PART(diagonal + taker), payers);
                higher = NAME(taken)(higher, PART(diagonal + taker), payers);
                lower = minimum(
                    bit_or(lower, mask_of(closed_lower, part)),
                    bit_or(higher, mask_of(closed_higher, part)));
            } else {
                lower = NAME(taken)(minimum(lower, higher), PART(diagonal + taker), payers);
            }
            best = minimum(minimum(best, old), lower);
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
#define SWEEP(payers) \
    (steps->has_closed ? NAME(sweep_rows)(steps, labels, direction, sources, payers, 1) \
                       : NAME(sweep_rows)(steps, labels, direction, sources, payers, 0))
    if (steps->payers == GIVER) return SWEEP(GIVER);
    return steps->payers == TAKER ? SWEEP(TAKER) : SWEEP(BOTH);
#undef SWEEP
}

/* Sweep until nothing falls. For each direction, `pending` has a bit for each row or column that
   has fallen since the last sweep that way. The sweeps across one cover the diagonals back, and
   a diagonal step and then a straight one back seldom beat the straight step across. */
TARGET static void NAME(settle_by_sweeps)(
    const BlockSteps *steps, Label *labels, unsigned *pending
) {
    ALIGNED Label transposed[BLOCK_CELLS];
    Label *copies[2] = {transposed, labels}; /* the one that a direction sweeps, by its parity */
    int is_current[2] = {0, 1}, direction = SOUTH_BORDER;
    while (pending[0] | pending[1] | pending[2] | pending[3]) {
        while (!pending[direction]) direction = NEXT_SWEEP[direction];
        int copy = direction & 1;
        if (!is_current[copy]) NAME(transpose)(copies[!copy], copies[copy]);
        Fallen fallen = NAME(sweep)(steps, copies[copy], direction, pending[direction]);
        is_current[copy] = 1;
        pending[direction] = 0;
        if (fallen.columns) {
            is_current[!copy] = 0;
            if (steps->turns_back >> copy & 1) pending[direction ^ 2] |= fallen.rows;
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
    ALIGNED Label spare[BLOCK_CELLS];
    const Label *planes[3];
    int payers = steps->payers;
    NAME(list_planes)(steps, spare, planes);
    uint8_t is_queued[BLOCK_CELLS] = {0}; /* so the ring never holds more than all the cells */
    for (unsigned next = 0; next < end; next++) is_queued[queue[next]] = 1;
    for (unsigned next = 0; next != end; next++) {
        int place = queue[next % BLOCK_CELLS];
        Label here = labels[place];
        is_queued[place] = 0;
        for (unsigned moves = steps->moves[place]; moves; moves &= moves - 1) {
            int direction = fastmove_lowest_bit(moves);
            int neighbour = place + PLACE_OFFSETS[direction];
            const Label *costs = planes[direction < 4 ? direction & 1 : DIAGONAL];
            uint64_t label = (uint64_t)here + costs[payers & GIVER ? place : neighbour];
            if (payers == BOTH) label += costs[neighbour];
            if (label < labels[neighbour]) {
                labels[neighbour] = (Label)label;
                if (!is_queued[neighbour]) queue[end++ % BLOCK_CELLS] = (uint8_t)neighbour;
                is_queued[neighbour] = 1;
            }
        }
    }
}

/* Lower a shared border to this block's labels along it, and give a bit for each cell that fell. */
TARGET static ALWAYS_INLINE uint64_t NAME(lower_border)(
    const Label *labels, int side, Label *border
) {
    ALIGNED Label column[BLOCK_SIDE];
    int is_column = side == EAST_BORDER || side == WEST_BORDER;
    int line = BORDER_LINES[side];
    const Label *own = is_column ? column : labels + line * BLOCK_SIDE;
    uint64_t unchanged = 0;
    if (is_column)
        for (int y = 0; y < BLOCK_SIDE; y++) column[y] = labels[y * BLOCK_SIDE + line];
    FOR_EACH_PART {
        Vector old = load(PART(border)), best = minimum(old, load(PART(own)));
        unchanged |= (uint64_t)bits_of(equal(best, old)) << part * LANES;
        store(PART(border), best);
    }
    return unchanged ^ WHOLE_LINE;
}

TARGET static uint64_t NAME(relax)(
    const BlockSteps *steps, void *block_labels, void **borders, uint64_t entered, int anywhere
) {
    Label *labels = block_labels;
    uint8_t queue[BLOCK_CELLS];
    unsigned queued = 0;
    unsigned lines = anywhere ? WHOLE_LINE : 0, pending[4] = {lines, lines, lines, lines};
    uint64_t lowered = 0;
    for (; entered; entered &= entered - 1) {
        int bit = fastmove_lowest_bit(entered), side = bit / BLOCK_SIDE, along = bit % BLOCK_SIDE;
        int place = BORDER_STARTS[side] + along * BORDER_STRIDES[side];
        if (borders[side] && ((Label *)borders[side])[along] < labels[place]) {
            labels[place] = ((Label *)borders[side])[along];
            queue[queued++] = (uint8_t)place;
            /* The neighbour has settled the border itself, so only the way in from it is new. */
            pending[side ^ 2] |= 1 << BORDER_LINES[side];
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
        if (borders[side])
            lowered |= NAME(lower_border)(labels, side, borders[side]) << side * BLOCK_SIDE;
    return lowered;
}

/* Set the bit of a direction where an open step that way accounts for the label exactly. */
#define MARK_TIGHT(direction, axis, offer) \
    bits = choose( \
        has_closed ? bit_and(splat(1 << (direction)), mask_of(~closed[direction], part)) \
                   : splat(1 << (direction)), \
        equal(offer, wanted[axis]), bits)

TARGET static ALWAYS_INLINE Label NAME(mark_tight_rows)(
    const BlockSteps *steps, const Label *labels, Label *tight, int payers, int has_closed
) {
    /* What each cell offers its neighbours, by axis, within a margin of INFINITE. */
    Vector offers[3][BLOCK_SIDE + 2][PARTS + 2];
    Vector infinite = splat(INFINITE), highest = splat(0);
    ALIGNED Label lanes[LANES], spare[BLOCK_CELLS];
    const Label *planes[3];
    Label greatest = 0;
    NAME(list_planes)(steps, spare, planes);
    UNROLLED for (int axis = 0; axis < 3; axis++) {
        for (int part = 0; part < PARTS + 2; part++)
            offers[axis][0][part] = offers[axis][BLOCK_SIDE + 1][part] = infinite;
        for (int y = 0; y < BLOCK_SIDE; y++) {
            Vector *row = offers[axis][y + 1];
            row[0] = row[PARTS + 1] = infinite;
            FOR_EACH_PART {
                int place = PART(y * BLOCK_SIDE);
                row[part + 1] = NAME(given)(load(labels + place), planes[axis] + place, payers);
            }
        }
    }
    for (int y = 0; y < BLOCK_SIDE; y++) {
        const uint16_t *closed = steps->closed[0][y];
        UNROLLED FOR_EACH_PART {
            int place = PART(y * BLOCK_SIDE);
            const Vector *beside = offers[ALONG_X][y + 1] + part + 1;
            const Vector *above = offers[DIAGONAL][y] + part + 1;
            const Vector *below = offers[DIAGONAL][y + 2] + part + 1;
            Vector label = load(labels + place), bits = splat(0), wanted[3];
            UNROLLED for (int axis = 0; axis < 3; axis++)
                wanted[axis] = payers & TAKER ? subtract(label, load(planes[axis] + place)) : label;
            MARK_TIGHT(0, ALONG_X, shift_left(beside[0], beside[1]));
            MARK_TIGHT(1, ALONG_Y, offers[ALONG_Y][y + 2][part + 1]);
            MARK_TIGHT(2, ALONG_X, shift_right(beside[-1], beside[0]));
            MARK_TIGHT(3, ALONG_Y, offers[ALONG_Y][y][part + 1]);
            MARK_TIGHT(4, DIAGONAL, shift_left(below[0], below[1]));
            MARK_TIGHT(5, DIAGONAL, shift_right(below[-1], below[0]));
            MARK_TIGHT(6, DIAGONAL, shift_right(above[-1], above[0]));
            MARK_TIGHT(7, DIAGONAL, shift_left(above[0], above[1]));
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
#define MARK(payers) \
    (steps->has_closed ? NAME(mark_tight_rows)(steps, labels, tight, payers, 1) \
                       : NAME(mark_tight_rows)(steps, labels, tight, payers, 0))
    Label greatest =
        steps->payers == GIVER ? MARK(GIVER) : steps->payers == TAKER ? MARK(TAKER) : MARK(BOTH);
#undef MARK
    for (int place = 0; place < BLOCK_CELLS; place++) directions[place] = (uint8_t)tight[place];
    return (int64_t)greatest;
}

TARGET static void NAME(bound_border)(
    const void *columns, const LandmarkBounds *bounds, void *gaps
) {
    Vector widest[PARTS];
    FOR_EACH_PART widest[part] = splat(0);
    for (int number = 0; number < bounds->count; number++) {
        const Label *border = (const Label *)columns + bounds->columns[number] * BLOCK_SIDE;
        Vector target = splat(bounds->at_target[number]);
        FOR_EACH_PART {
            Vector here = load(PART(border)), higher = maximum(here, target);
            Vector gap = subtract(higher, number < bounds->to_count ? here : target);
            widest[part] = maximum(widest[part], gap);
        }
    }
    FOR_EACH_PART store(PART((Label *)gaps), widest[part]);
}

static const BlockKernels NAME(kernels) = {
    sizeof(Label), INFINITE, NAME(fill_costs), NAME(relax), NAME(find_tight_steps),
    NAME(bound_border),
};

#undef Costs
#undef NAME
#undef LABEL_BITS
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
