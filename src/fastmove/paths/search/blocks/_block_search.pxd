from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t, uint8_t

from fastmove._base.open_list cimport OpenList
from fastmove._base.vector cimport Vector
from fastmove.paths.map._blocks cimport BLOCK_CELLS, BlockLayout
from fastmove.paths.map._cells cimport Cell, Cells
from fastmove.paths.map._links cimport Link
from fastmove.paths.search._estimate cimport Estimate
from fastmove.paths.search._query cimport Query
from fastmove.paths.search._state cimport FAILED, Progress
from fastmove.paths.search.blocks._relax cimport BlockKernels, BlockSteps, LandmarkBounds, StepCache


cdef struct BlockState:  # all zeros until a search touches the block
    char* labels           # by place, and then a byte each of tight steps; NULL until it has any
    int64_t key            # the least total among its cells that have fallen, while it is queued
    uint64_t entered       # the cells of its borders that have fallen since it was last relaxed
    uint16_t free_rows[16]  # read once, since another thread could change the caller's mask
    uint8_t is_touched
    uint8_t is_queued
    uint8_t is_relaxed     # once or more
    uint8_t is_unsettled   # something other than its borders has changed
    uint8_t has_tight_steps
    uint8_t has_estimates  # a bit for each of its own two borders


cdef struct LabelStore:  # labels that outlive a search
    char* borders         # [border], 16 labels each
    size_t border_stride  # in bytes
    char* blocks       # by block, as in BlockState; or NULL to keep only the borders
    bint resumes       # whether they hold the result of an earlier flood, rather than nothing


cdef struct BorderLandmarks:
    const uint32_t* distances  # [border][column][16], to and from landmarks; or NULL
    double scale               # units in one unit of `distances`
    LandmarkBounds bounds


cdef class BlockSearch:
    cdef BlockLayout layout
    cdef const BlockKernels* kernels
    cdef bint wide
    cdef size_t block_size   # in bytes: its labels and its tight steps
    cdef StepCache cache
    cdef StepCache landmark_cache  # of one block, for measuring the target against the landmarks
    cdef list arrays         # own the memory below
    cdef BlockState* states  # by block
    cdef char* label_pool    # handed out in order, so that short searches reuse warm memory
    cdef size_t pool_used    # in bytes
    cdef char* own_borders      # infinite between searches
    cdef int64_t* estimates  # [border][16]

    cdef const Query* query
    cdef LabelStore store
    cdef const uint32_t* earlier_borders  # see `resume_from`; or NULL
    cdef size_t earlier_pitch          # in labels
    cdef bint outward
    cdef bint has_target
    cdef int32_t target_block
    cdef int64_t bound     # no total as great as this is followed up
    cdef int64_t greatest  # no block with tight steps has a greater finite label
    cdef OpenList open_list
    cdef Vector touched    # of ints: blocks
    cdef Vector relaxed    # likewise, each once
    cdef int64_t expanded  # the cells of every relaxation
    cdef Estimate estimate
    cdef BorderLandmarks landmarks

    cdef void begin(self, const Query* query, const LabelStore* store, bint outward) noexcept nogil
    cdef void resume_from(self, const uint32_t* borders, size_t pitch) noexcept nogil
    cdef void set_target(self, Cell target, Cells seeds) noexcept nogil
    cdef bint lower_label(self, Cell cell, int64_t label) except -1 nogil
    cdef int add_seed(self, Cell cell, int64_t label) except -1 nogil
    cdef int unsettle(self, int32_t block, int64_t key) except -1 nogil
    cdef Progress run(self, int64_t until, const bint* cancelled) except FAILED nogil
    cdef bint is_out_of_range(self) noexcept nogil
    cdef bint has_untaken_way(self, int32_t block) noexcept nogil
    cdef const BlockSteps* steps_in(self, int32_t block) noexcept nogil
    cdef const uint8_t* tight_steps_in(self, int32_t block) noexcept nogil
    cdef int tight_steps_at(self, Cell cell, int64_t* label) noexcept nogil
    cdef int64_t label_at(self, Cell cell) noexcept nogil
    cdef bint is_tight_link(self, const Link* link, int64_t label) noexcept nogil

    cdef BlockState* touch(self, int32_t block) except NULL nogil
    cdef BlockState* give_labels(self, int32_t block) except NULL nogil
    cdef int enqueue(self, int32_t block, int64_t key) except -1 nogil
    cdef Progress advance(self, int64_t until) except FAILED nogil
    cdef bint postpone(self, int32_t block) except -1 nogil
    cdef int relax(self, int32_t block) except -1 nogil
    cdef void work_ahead(self, int32_t block, const BlockSteps* steps) noexcept nogil
    cdef int read_earlier_borders(self, const int32_t* borders) except -1 nogil
    cdef int follow_links(self, int32_t block) except -1 nogil
    cdef int64_t least_total(self, int32_t border, unsigned fallen) noexcept nogil
    cdef int64_t* estimates_of(self, int32_t border) noexcept nogil
    cdef void estimate_border(self, int32_t border) noexcept nogil
    cdef void prefetch_block(self, int32_t block) noexcept nogil


cdef inline uint8_t* tight_steps_after(const char* labels, bint wide) noexcept nogil:
    return <uint8_t*>labels + BLOCK_CELLS * (sizeof(int64_t) if wide else sizeof(int32_t))
