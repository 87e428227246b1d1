"""Builds and edits the bit planes that _bitgrid.pxd describes."""

cimport cython

from fastmove._base.arrays cimport address
from fastmove._base.bits cimport flip_bit
from fastmove.paths.map._moves cimport ALWAYS, GRAZE, SOUTH, WEST, moves_for

import numpy as np

from fastmove.paths.map import _moves


cdef enum:
    MARGIN_ROWS = 2  # an edit re-marks the rows beside it, which read the rows beside them


@cython.final
cdef class BitGrid:
    def __cinit__(self, walkable, str diagonals):
        """`walkable` is a boolean [y, x] array within the size limits."""
        cdef BitPlanes* planes = &self.planes
        cdef int32_t height = walkable.shape[0], width = walkable.shape[1]
        cdef int64_t word, row_words, end = 2
        cdef int direction
        planes.size = Size(width, height)
        planes.rule = _moves.RULES.index(diagonals)
        planes.moves = moves_for(planes.rule)

        east = pack(walkable)
        south = transpose(east, width, False)
        lanes = [east, south, transpose(south, height, True), transpose(east, width, True)]
        # Two spare words at each end take the reads that run off the outer margins.
        planes.word_count = sum([lane.size for lane in lanes]) + 4
        self.words = np.zeros((3, planes.word_count), dtype=np.uint64)
        np.concatenate([lane.ravel() for lane in lanes], out=self.words[0, 2:-2])
        point_at(planes, <uint64_t*>address(self.words))
        for direction in range(4):
            row_words = lanes[direction].shape[1]
            word = end + MARGIN_ROWS * row_words
            end += lanes[direction].size
            planes.lanes[direction] = new_lane(direction, planes.size, 64 * word, 64 * row_words)
            while word < end - MARGIN_ROWS * row_words:
                self.mark_stops(word, row_words)
                word += 1

    cdef BitGrid copy(self):
        cdef BitGrid twin = BitGrid(np.zeros((1, 1), dtype=np.bool_), "clear")
        twin.words, twin.planes, twin.passages = self.words.copy(), self.planes, self.passages
        point_at(&twin.planes, <uint64_t*>address(twin.words))
        return twin

    cdef void share_all_but_bits(self, const BitPlanes* source) noexcept nogil:
        """Take the rule and the passages of a map of the same size, which the caller keeps."""
        cdef uint64_t* words = self.planes.open
        self.planes = source[0]
        point_at(&self.planes, words)

    cdef void mark_stops(self, int64_t word, int64_t row_words) noexcept nogil:
        cdef const uint64_t* here = self.planes.open + word
        cdef const uint64_t* left = here - row_words
        cdef const uint64_t* right = here + row_words
        cdef uint64_t turns
        if self.planes.rule == GRAZE or self.planes.rule == ALWAYS:
            turns = last_of_wall(left) | last_of_wall(right)
        else:
            turns = first_past_wall(left) | first_past_wall(right)
        self.planes.stops[word] = ~here[0] | turns | self.planes.irregular[word]

    cdef bint set_open(self, Cell cell, bint value) noexcept nogil:
        """Open or close a cell, and say whether that changed it."""
        cdef int direction, row
        cdef int64_t bit, pitch, word
        if is_open(&self.planes, cell) == value:
            return False
        for direction in range(4):
            bit = bit_of(&self.planes, direction, cell)
            pitch = self.planes.lanes[direction].pitch
            flip_bit(self.planes.open, bit)
            for row in range(-1, 2):
                for word in range((bit + row * pitch - 1) >> 6, ((bit + row * pitch + 1) >> 6) + 1):
                    self.mark_stops(word, pitch >> 6)
        return True

    cdef void set_irregular(self, Cell cell, bint value) noexcept nogil:
        cdef int direction
        cdef int64_t bit
        if is_irregular(&self.planes, cell) != value:
            self.planes.irregular_count += 1 if value else -1
            for direction in range(4):
                bit = bit_of(&self.planes, direction, cell)
                flip_bit(self.planes.irregular, bit)
                self.mark_stops(bit >> 6, self.planes.lanes[direction].pitch >> 6)

    def to_array(self):
        cdef Lane lane = self.planes.lanes[EAST]
        cdef Size size = self.planes.size
        words = self.words[0, lane.origin // 64:(lane.origin + size.height * lane.pitch) // 64]
        rows = words.view(np.uint8).reshape(size.height, -1)
        return np.unpackbits(rows, axis=1, count=size.width, bitorder="little").view(np.bool_)


cdef inline void point_at(BitPlanes* planes, uint64_t* words) noexcept nogil:
    planes.open = words
    planes.irregular = words + planes.word_count
    planes.stops = words + 2 * planes.word_count


cdef object blank_lane(row_count, length):
    """Rows of words, with at least one closed cell after each, and the margins."""
    return np.zeros((row_count + 2 * MARGIN_ROWS, length // 64 + 1), dtype=np.uint64)


cdef object pack(object rows):
    """Boolean rows as a lane."""
    words = blank_lane(len(rows), rows.shape[1])
    packed = np.packbits(np.ascontiguousarray(rows), axis=1, bitorder="little")
    words.view(np.uint8)[MARGIN_ROWS:MARGIN_ROWS + len(rows), :packed.shape[1]] = packed
    return words


cdef object transpose(lane, Py_ssize_t length, bint is_reversed):
    """The lane whose rows are the columns of one with rows of this length, from either end."""
    cdef Py_ssize_t count = len(lane) - 2 * MARGIN_ROWS, first, word, row, source
    cdef Py_ssize_t pitch = length // 64 + 1, new_pitch = count // 64 + 1
    columns = blank_lane(length, count)
    cdef const uint64_t* old = <uint64_t*>address(lane) + MARGIN_ROWS * pitch
    cdef uint64_t* new_words = <uint64_t*>address(columns) + MARGIN_ROWS * new_pitch
    cdef uint64_t[64] square
    for first in range(0, count, 64):
        for word in range(pitch):
            for row in range(64):
                source = count - 1 - first - row if is_reversed else first + row
                square[row] = old[source * pitch + word] if first + row < count else 0
            transpose_square(square)
            for row in range(min(64, length - 64 * word)):
                new_words[(64 * word + row) * new_pitch + first // 64] = square[row]
    return columns


cdef inline void transpose_square(uint64_t* rows) noexcept:
    """Swap the opposite quarters of 64 x 64 bits, then of each quarter, and so on."""
    cdef uint64_t low = 0xFFFFFFFFULL, differing
    cdef int half = 32, row
    while half:
        for row in range(64):
            if not row & half:
                differing = (rows[row] >> half ^ rows[row + half]) & low
                rows[row] ^= differing << half
                rows[row + half] ^= differing
        half >>= 1
        low ^= low << half


cdef Lane new_lane(int direction, Size size, int64_t first_bit, int64_t pitch) noexcept:
    if direction == EAST:
        return Lane(first_bit, 1, pitch, pitch)
    if direction == SOUTH:
        return Lane(first_bit, pitch, 1, pitch)
    if direction == WEST:
        return Lane(first_bit + size.width - 1, -1, pitch, pitch)
    return Lane(first_bit + size.height - 1, pitch, -1, pitch)


cdef inline uint64_t first_past_wall(const uint64_t* word) noexcept nogil:
    return word[0] & ~(word[0] << 1 | (word - 1)[0] >> 63)


cdef inline uint64_t last_of_wall(const uint64_t* word) noexcept nogil:
    return ~word[0] & (word[0] >> 1 | word[1] << 63)
