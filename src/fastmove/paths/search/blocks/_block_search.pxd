from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t

from fastmove._base.vector cimport Vector
from fastmove.paths.map._blocks cimport BlockLayout
from fastmove.paths.map._cells cimport Cell
from fastmove.paths.search._state cimport FAILED, Progress
from fastmove.paths.search.blocks._relax cimport (
    BlockKernels, BlockSource, BlockWalls, LandmarkBounds
)


cdef struct Seed:
    int32_t place
    int32_t next  # the block's next seed, counted from 1; or 0


cdef inline Seed* seeds_of(const Vector* vector) noexcept nogil:
    return <Seed*>vector.items


cdef struct BlockState:  # all zeros until a search touches the block
    void* labels           # NULL until it is first relaxed
    int64_t key            # the least total among its cells that have fallen, while it is queued
    uint64_t entered       # the cells of its rims that have fallen since it was last relaxed
    int32_t first_seed     # counted from 1; or 0
    uint8_t is_touched
    uint8_t is_queued
    uint8_t is_unsettled   # something other than its rims has changed
    uint8_t has_tight_steps
    uint8_t has_estimates  # a bit for each of its own two rims


cdef struct LabelStore:  # labels that outlive a search
    char* rims         # [rim], 16 labels each
    size_t rim_stride  # in bytes
    char* blocks       # [block][place]; or NULL to keep only the rims
    uint8_t* tight     # [block][place]: see BlockKernels.find_tight_steps; or NULL
    bint resumes       # whether they hold the result of an earlier flood, rather than nothing


cdef struct RimHeuristic:
    Cell target
    int64_t straight           # units in the cheapest straight step
    int64_t saving             # what a diagonal step saves over two of those
    const uint32_t* distances  # [rim][column][16], to and from landmarks; or NULL
    int column_count
    int64_t scale              # units in one unit of `distances`
    LandmarkBounds bounds


cdef class BlockSearch:
    cdef BlockLayout layout
    cdef const BlockKernels* kernels
    cdef bint wide
    cdef list arrays           # own the memory below
    cdef BlockState* states    # by block
    cdef char* label_pool      # handed out in order, so that short searches reuse warm memory
    cdef char* own_rims        # infinite between searches
    cdef int64_t* estimates    # [rim][16]
    cdef char* cached_steps    # a block's go in slot number block % cache_slots
    cdef uint64_t* cache_keys  # by slot: the source's key above the block's number; or 0
    cdef int32_t cache_slots

    cdef BlockSource source
    cdef LabelStore store
    cdef bint outward
    cdef bint has_target
    cdef RimHeuristic heuristic
    cdef int32_t target_block
    cdef int64_t best       # the target's label
    cdef int64_t greatest   # no block with tight steps has a greater finite label
    cdef int key_shift      # fits a key into the heap's priority
    cdef Vector heap        # of int64_t
    cdef Vector touched     # of int64_t: blocks
    cdef Vector relaxed     # of int64_t: blocks, each once
    cdef Vector seeds       # of Seed
    cdef int64_t expanded   # the cells of every relaxation

    cdef void begin(
        self, const BlockSource* source, const LabelStore* store, bint outward
    ) noexcept nogil
    cdef void aim_at(self, Cell target) noexcept nogil
    cdef int add_seed(self, Cell cell) except -1 nogil
    cdef int start_from(self, Cell cell) except -1 nogil
    cdef int unsettle(self, int32_t block, int64_t key) except -1 nogil
    cdef Progress run(self, int64_t until, const bint* cancelled) except FAILED nogil
    cdef int trace(self, Vector* corners) except -1 nogil
    cdef const BlockWalls* steps_of(self, int32_t block) noexcept nogil
    cdef void find_tight_steps(self, int32_t block) noexcept nogil
    cdef void forget(self, Cell low, Cell high) noexcept nogil

    cdef BlockState* touch(self, int32_t block) except NULL nogil
    cdef int32_t slot_of(self, int32_t block) noexcept nogil
    cdef int enqueue(self, int32_t block, int64_t key) except -1 nogil
    cdef Progress advance(self, int64_t until) except FAILED nogil
    cdef bint postpone(self, int32_t block) except -1 nogil
    cdef int relax(self, int32_t block) except -1 nogil
    cdef int64_t least_total(self, int32_t rim, unsigned fallen) noexcept nogil
    cdef int64_t* estimates_of(self, int32_t rim) noexcept nogil
    cdef void estimate_rim(self, int32_t rim) noexcept nogil
    cdef void prefetch_block(self, int32_t block) noexcept nogil
    cdef bint take_step(self, Cell* cell, int64_t* label, int direction) noexcept nogil
    cdef int64_t label_at(self, Cell cell) noexcept nogil
