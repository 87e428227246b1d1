"""Chooses one move for every agent, with no conflict among them.

Agents choose in order of priority. One that wants an occupied cell pushes its occupant, who chooses
next; if that one has nowhere to go, the first tries its next option. In a corridor, where pushing
cannot get two agents past each other, one backs out to a junction and pulls the other along.

Okumura and others, "Priority Inheritance with Backtracking for Iterative Multi-agent Path Finding",
2019; and for the swap, Okumura, "Improving LaCAM for Scalable Eventually Optimal Multi-Agent
Pathfinding", 2023.
"""

cimport cython

from fastmove._base.arrays cimport allocate
from fastmove._base.bits cimport prefetch
from fastmove._base.vector cimport free_vector, reserve
from fastmove.fleet._distances cimport label_rise
from fastmove.fleet._graph cimport (
    LINK_OUT, NOBODY, OPEN, Moves, crossed_cells, is_diagonal, moves_of, next_move
)
from fastmove.fleet._label_cache cimport cached_neighbourhood, fill_cache, label_towards
from fastmove.fleet._random cimport random_bits
from fastmove.paths.map._cells cimport cell_of
from fastmove.paths.map._moves cimport NOWHERE


cdef enum:
    CORNERED = -2  # from `try_options`
    ONE_WAY = -1   # from `ways_on`
    PREFETCH_AGENTS = 4  # how far ahead in the order to fetch what an agent will read

# What breaks a tie between options, strongest first. Together they are far below any cost.
cdef double IN_PUSHERS_WAY = 2.0 ** -18
cdef double OCCUPIED = 2.0 ** -19
cdef double BY_CHANCE = 2.0 ** -27  # times 1 to 128


@cython.final
cdef class Pibt:
    def __cinit__(self, Py_ssize_t capacity, Py_ssize_t cell_count):
        cdef Py_ssize_t agent
        self.arrays = []
        self.agents = <Agent*>allocate(self.arrays, capacity * sizeof(Agent))
        self.label_caches = <LabelCache*>allocate(self.arrays, capacity * sizeof(LabelCache), False)
        self.sites = <Site*>allocate(self.arrays, cell_count * sizeof(Site))
        self.choices = <Choice*>allocate(self.arrays, capacity * sizeof(Choice), False)
        self.trapped = <int32_t*>allocate(self.arrays, capacity * sizeof(int32_t), False)
        self.destinations = <int32_t*>allocate(self.arrays, capacity * sizeof(int32_t), False)
        self.is_shut_out = <uint8_t*>allocate(self.arrays, capacity)
        for agent in range(capacity):
            self.agents[agent].cell = self.agents[agent].target = NO_CELL
            self.agents[agent].goal = self.agents[agent].preferred = NO_CELL
            self.trapped[agent], self.destinations[agent] = NOBODY, NO_CELL

    def __dealloc__(self):
        free_vector(&self.options)

    cdef void place(self, int32_t agent, int32_t cell) noexcept:
        """Put an agent on a cell, or with NO_CELL on none. Another may have taken its old one."""
        cdef int32_t old = self.agents[agent].cell
        if old != NO_CELL and self.sites[old].occupant == agent + 1:
            self.sites[old].occupant = 0
        if cell != NO_CELL:
            self.sites[cell].occupant = agent + 1
        self.agents[agent].cell = cell

    cdef bint force(self, int32_t agent, int32_t cell) noexcept:
        """Decide an agent's move, unless it is no move or conflicts with one already decided."""
        cdef Moves moves = moves_of(self.graph, self.agents[agent].cell, False)
        while moves.cell != cell:
            if not next_move(self.graph, &moves):
                return False
        return self.claim(agent, cell, moves.direction)

    cdef bint give_way(self, int32_t number, int32_t cell) except -1:
        """Force the move of an undecided agent for the sake of others, and note what it loses."""
        cdef Agent* agent = &self.agents[number]
        if agent.target != NO_CELL or not self.force(number, cell):
            return False
        agent.rise = 0 if cell == agent.cell else rise(self.graph, agent, agent.cell, cell)
        agent.gave_way = True
        return True

    cdef bint decide_all(self, const int32_t* order, Py_ssize_t count) except -1:
        """Decide the rest. This fails only if a forced move leaves an agent nowhere to go."""
        cdef Py_ssize_t number
        for number in range(count):
            if number + 2 * PREFETCH_AGENTS < count:
                prefetch(&self.agents[order[number + 2 * PREFETCH_AGENTS]])
                self.prefetch_choice(order[number + PREFETCH_AGENTS])
            if self.agents[order[number]].target == NO_CELL and not self.decide(order[number]):
                return False
        return True

    cdef void advance(self, int32_t agent) noexcept:
        """Make an agent's move. Every other must then make its own."""
        self.place(agent, self.agents[agent].target)
        self.cancel(agent)

    cdef void cancel(self, int32_t agent) noexcept:
        if self.agents[agent].target != NO_CELL:
            self.sites[self.agents[agent].target].claimant = 0
        self.agents[agent].target = self.agents[agent].preferred = NO_CELL
        self.agents[agent].has_detour = self.agents[agent].is_queueing = False
        self.agents[agent].role = EQUAL

    cdef inline void prefetch_choice(self, int32_t agent) noexcept:
        cdef int32_t cell = self.agents[agent].cell, width = self.graph.size.width
        prefetch(&self.label_caches[agent])
        prefetch(self.graph.steps[0] + cell)
        prefetch(self.graph.flags + cell)
        prefetch(self.sites + max(cell - width, 0))
        prefetch(self.sites + cell)
        prefetch(self.sites + cell + width)

    cdef inline bint decide(self, int32_t root) except -1:
        """Decide an agent's move, and those of all that it pushes."""
        cdef Choice* choice = self.choices
        cdef int32_t outcome
        cdef Agent* agent = &self.agents[root]
        if is_content(self.graph, agent) and self.claim(root, agent.cell, NOWHERE):
            agent.rise, agent.gave_way = 0, False
            return True
        choice.first = 0
        self.begin_choice(choice, root, NOBODY)
        agent.gave_way = self.sites[options_of(&self.options)[0].cell].claimant > 0
        while True:
            outcome = self.try_options(choice)
            if outcome == NOBODY:
                break
            if outcome == CORNERED:
                if choice == self.choices:
                    return False
                if self.shares_goals:
                    self.note_cornered(root, choice.agent)
                choice -= 1
            else:
                choice[1].first, self.agents[outcome].gave_way = choice.end, True
                self.begin_choice(choice + 1, outcome, choice.agent)
                choice += 1
        while True:
            if choice.partner != NOBODY and choice.next == choice.first + 1:
                self.give_way(choice.partner, self.agents[choice.agent].cell)
            if choice == self.choices:
                return True
            choice -= 1

    cdef inline void note_cornered(self, int32_t root, int32_t number) noexcept:
        if self.are_companions(root, number):
            self.agents[root].is_queueing = True
        elif self.trapped[root] == NOBODY and not is_content(self.graph, &self.agents[number]):
            self.trapped[root] = number

    cdef inline int begin_choice(self, Choice* choice, int32_t number, int32_t pusher) except -1:
        """List an agent's options, with the best first."""
        cdef const Graph* graph = self.graph
        cdef const Agent* agent = &self.agents[number]
        cdef int32_t here = agent.cell, neighbours = 0
        cdef int32_t favourite = favourite_cell(agent)
        cdef Moves moves = moves_of(graph, here, False)
        cdef Py_ssize_t count = 1, room = choice.first + 9 + (moves.end - moves.link)
        reserve(&self.options, room, sizeof(Option))
        cdef Option* options = options_of(&self.options) + choice.first
        cdef uint64_t chance = random_bits(&self.random)
        cdef double change, rank, stay = 0 if agent.field != NULL else graph.least_cost
        cdef bint gives_way = pusher == NOBODY or self.may_push_back(pusher, number)
        cdef bint may_push = pusher != NOBODY or not self.is_shut_out[number]
        cdef bint ignores_costs = is_far(agent)
        options[0] = Option(stay if graph.flags[here] & OPEN else INFINITY, here, NOWHERE, 0)
        if favourite == here and graph.flags[here] & OPEN:
            options[0].rank = -INFINITY
        cdef Cell cell = cell_of(graph.size, here)
        cdef uint32_t labels = self.labels_round(number, cell)
        cdef uint32_t pushers_labels = 0 if pusher == NOBODY else self.labels_round(pusher, cell)
        while next_move(graph, &moves):
            rank = change = move_rise(graph, agent, labels, &moves)
            if not gives_way and (moves.cell != favourite if agent.has_detour else rank > 0):
                continue
            if not may_push and self.has_undecided_agent(moves.cell):
                continue
            if moves.cell == favourite:
                rank = -INFINITY
            elif agent.role == HOLDING_BACK:
                rank = -change
            elif agent.field == NULL:
                rank += graph.least_cost if ignores_costs else cost_of(graph, &moves)
            if pusher != NOBODY:
                rank += IN_PUSHERS_WAY * (
                    move_rise(graph, &self.agents[pusher], pushers_labels, &moves) < 0
                )
            rank += OCCUPIED * (self.sites[moves.cell].occupant != 0)
            neighbours |= self.sites[moves.cell].occupant
            rank += BY_CHANCE * (1 + chance % 128)
            chance = chance >> 7 | chance << 57
            options[count] = Option(rank, moves.cell, moves.direction, change)
            count += 1
        choice.agent, choice.next, choice.end = number, choice.first, choice.first + count
        choice.partner = NOBODY
        bring_best_first(options, count)
        if neighbours and options[0].cell != here and gives_way and not agent.has_detour:
            if self.sites[options[0].cell].occupant:
                prefetch(&self.label_caches[self.sites[options[0].cell].occupant - 1])
            choice.partner = self.swap_partner(number, options[0].cell)
            if choice.partner != NOBODY:
                reverse_ranks(options, count)
        self.work += 1
        return 0

    cdef inline bint has_undecided_agent(self, int32_t cell) noexcept:
        cdef int32_t occupant = self.sites[cell].occupant - 1
        return occupant != NOBODY and self.agents[occupant].target == NO_CELL

    cdef inline bint may_push_back(self, int32_t pusher, int32_t number) noexcept:
        """Companions do not push each other away from their goal, or they would only trade places.

        They do make way for an agent with another goal, for a companion that is itself going back,
        and for one that is overdue.
        """
        cdef int32_t root = self.choices.agent
        if not (self.shares_goals and self.are_companions(number, root)):
            return True
        return (
            not self.are_companions(number, pusher) or self.agents[pusher].rise > 0
            or self.agents[root].role == OVERDUE
        )

    cdef inline uint32_t labels_round(self, int32_t number, Cell cell) noexcept:
        """An agent's labels of 3x3 cells; 0 if it has none that suit the map."""
        cdef Agent* agent = &self.agents[number]
        cdef LabelCache* cache = &self.label_caches[number]
        if agent.labels == NULL or not self.graph.is_uniform:
            return 0
        if not label_towards(cached_neighbourhood(cache, agent.corner, cell), NOWHERE):
            agent.corner = Cell(cell.x - CACHE_SIDE // 2, cell.y - CACHE_SIDE // 2)
            fill_cache(cache, agent.labels, self.graph.size, agent.corner)
        return cached_neighbourhood(cache, agent.corner, cell)

    cdef inline int32_t try_options(self, Choice* choice) noexcept:
        """Claim the next free option. Gives whom that pushes, NOBODY, or CORNERED if none is."""
        cdef Agent* agent = &self.agents[choice.agent]
        cdef const Option* option
        cdef int32_t occupant
        while choice.next < choice.end:
            if choice.next > choice.first:
                bring_best_first(options_of(&self.options) + choice.next, choice.end - choice.next)
            option = &options_of(&self.options)[choice.next]
            choice.next += 1
            if self.claim(choice.agent, option.cell, option.direction):
                agent.rise = option.rise
                occupant = self.sites[option.cell].occupant - 1
                if occupant != NOBODY and self.agents[occupant].target == NO_CELL:
                    return occupant
                return NOBODY
        agent.target, agent.rise = agent.cell, 0
        self.sites[agent.cell].claimant = choice.agent + 1
        return CORNERED

    cdef inline bint claim(self, int32_t agent, int32_t cell, int direction) noexcept:
        cdef int32_t here = self.agents[agent].cell, first, second
        cdef int32_t claimant = self.sites[cell].claimant
        if cell == here:
            if claimant > 0:
                return False
        elif claimant or self.goes(cell, here):
            return False
        elif is_diagonal(direction):
            first, second = crossed_cells(self.graph, here, direction)
            if self.goes(first, second) or self.goes(second, first):
                return False
        self.agents[agent].target, self.sites[cell].claimant = cell, agent + 1
        return True

    cdef inline bint goes(self, int32_t start, int32_t end) noexcept:
        """Whether an agent has decided to move from one cell to another."""
        cdef int32_t occupant = self.sites[start].occupant
        return occupant != 0 and self.agents[occupant - 1].target == end

    cdef int32_t swap_partner(self, int32_t agent, int32_t best) except -2:
        """The agent that this one must trade places with, by first backing away from `best`."""
        cdef int32_t here = self.agents[agent].cell, other = self.sites[best].occupant - 1, onward
        cdef bint is_needed = False
        if not 0 <= self.ways_on(here, best, &onward) < 2:
            return NOBODY
        if other != NOBODY and self.agents[other].target == NO_CELL:
            is_needed = self.must_swap(agent, other, here, best)
        # Or else one that would follow it into the corridor, and then have to get past it.
        cdef Moves moves = moves_of(self.graph, here, False)
        while not is_needed and next_move(self.graph, &moves):
            other = self.sites[moves.cell].occupant - 1
            if other != NOBODY and moves.cell != best:
                is_needed = self.must_swap(other, agent, here, best) and (
                    rise(self.graph, &self.agents[other], moves.cell, here) < 0
                )
        return other if is_needed and self.can_back_away(best, here) else NOBODY

    cdef bint must_swap(
        self, int32_t pusher, int32_t pushed, int32_t behind, int32_t ahead
    ) except -1:
        """Whether pushing down a corridor would leave one of two agents wanting to go back."""
        cdef const Agent* first = &self.agents[pusher]
        cdef const Agent* second = &self.agents[pushed]
        cdef int32_t start = behind, onward = NO_CELL
        cdef int ways
        if self.shares_goals and (self.are_companions(pusher, pushed) or self.is_shut_out[pusher]):
            return False
        while rise(self.graph, first, behind, ahead) < 0:
            ways = self.ways_on(behind, ahead, &onward)
            if ways == 0:  # a dead end, where even an agent with no goal is in the way
                return (
                    second.goal == NO_CELL or self.is_shut_out[pushed]
                    or rise(self.graph, second, ahead, behind) < 0
                )
            if ways != 1 or ahead == start:
                return False
            behind, ahead = ahead, onward
            self.work += 1
        return first.goal == behind and rise(self.graph, second, ahead, behind) < 0

    cdef bint can_back_away(self, int32_t behind, int32_t ahead) noexcept:
        """Whether a corridor leads to a junction, or is a ring, which can be gone round instead."""
        cdef int32_t start = behind, onward = NO_CELL
        cdef int ways
        while ahead != start:
            ways = self.ways_on(behind, ahead, &onward)
            if ways != 1:
                return ways > 1
            behind, ahead = ahead, onward
            self.work += 1
        return True

    cdef inline int ways_on(self, int32_t behind, int32_t cell, int32_t* onward) noexcept:
        """How many ways lead on from a cell, of which `onward` is one; ONE_WAY if none leads back.

        A dead end in which an agent stands on its goal is no way.
        """
        cdef Moves moves = moves_of(self.graph, cell, False)
        cdef bint leads_back = False
        cdef int ways = 0
        cdef int32_t occupant
        while next_move(self.graph, &moves):
            occupant = self.sites[moves.cell].occupant - 1
            if moves.cell == behind:
                leads_back = True
            elif self.sites[moves.cell].claimant != CLOSED and not (
                is_dead_end(self.graph, moves.cell)
                and occupant != NOBODY and self.agents[occupant].goal == moves.cell
            ):
                onward[0], ways = moves.cell, ways + 1
        return ways if leads_back else ONE_WAY


cdef inline double move_rise(
    const Graph* graph, const Agent* agent, uint32_t labels, const Moves* move
) except? -2:
    """As `rise`, but from the labels round the move's start if they are enough."""
    cdef int here = label_towards(labels, NOWHERE), there = label_towards(labels, move.direction)
    if here and (agent.graph == graph or there):
        return label_rise(here, there)
    return rise(graph, agent, move.origin, move.cell)


cdef inline int32_t favourite_cell(const Agent* agent) noexcept:
    """Where its detour, its way or its field leads next, whatever the distances say; or NO_CELL."""
    if agent.role == HOLDING_BACK:
        return agent.cell
    return agent.goal if agent.preferred == NO_CELL and agent.field != NULL else agent.preferred


cdef inline bint is_content(const Graph* graph, const Agent* agent) noexcept:
    """Whether it will stay unless it is pushed, as most do towards the end of a plan."""
    cdef bint is_idle = agent.goal == NO_CELL and agent.field == NULL
    return (agent.goal == agent.cell or is_idle) and graph.flags[agent.cell] & OPEN


cdef inline bint is_dead_end(const Graph* graph, int32_t cell) noexcept:
    cdef int steps = graph.steps[0][cell]
    return not steps & (steps - 1) and not graph.flags[cell] & LINK_OUT


cdef inline Option* options_of(const Vector* vector) noexcept nogil:
    return <Option*>vector.items


cdef inline void bring_best_first(Option* options, Py_ssize_t count) noexcept:
    """The first option usually serves, so the rest are never sorted."""
    cdef Py_ssize_t number, best = 0
    cdef double least = options[0].rank
    for number in range(1, count):
        best = number if options[number].rank < least else best
        least = min(least, options[number].rank)
    options[0], options[best] = options[best], options[0]


cdef inline void reverse_ranks(Option* options, Py_ssize_t count) noexcept:
    cdef Py_ssize_t number
    for number in range(count):
        options[number].rank = -options[number].rank
    bring_best_first(options, count)
