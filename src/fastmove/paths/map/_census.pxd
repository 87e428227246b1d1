# Counts of the costs on a map, by their size and by how finely they divide.

from libc.math cimport fabs, rint
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy


cdef enum:
    # A cost's *fraction* is the first of the denominators below that makes it whole.
    NOT_WHOLE = 7
    # There are four bands for each power of two from 2^-88 to 2^40. The first holds all below too.
    BANDS = 512
    BAND_SHIFT = 50  # leaves a double's exponent, and the next two bits
    FIRST_BAND = (1023 - 88) * 4


cdef struct Band:  # the costs that are within a fifth of each other
    double least
    int32_t least_count  # at that cost; 0 if they have all gone, and it has to be found again
    int32_t count


cdef struct Census:  # all zeros when it is empty
    Band bands[BANDS]
    int first  # the bands from this to before `end` hold every cost but 0
    int end
    int64_t fractions[NOT_WHOLE + 1]
    int64_t free_count  # of costs of 0
    int64_t count


cdef inline double denominator_of(int fraction) noexcept nogil:
    """Each divides the next, for halves, tenths, quarters, thirds, eighths and hundredths."""
    cdef double[NOT_WHOLE] denominators = [1, 2, 10, 20, 60, 120, 1200]
    return denominators[fraction]


cdef inline bint is_whole_number(double value) noexcept nogil:
    return fabs(value - rint(value)) <= fabs(value) * 1e-12


cdef inline int fraction_of(double cost) noexcept nogil:
    cdef int fraction = 0
    if not is_whole_number(cost * denominator_of(NOT_WHOLE - 1)):
        return NOT_WHOLE
    while fraction < NOT_WHOLE - 1 and not is_whole_number(cost * denominator_of(fraction)):
        fraction += 1
    return fraction


cdef inline void count_cost(Census* census, double cost, int fraction, int32_t change) noexcept:
    """Add some of one cost, or take them out. Call `trim` before reading the census."""
    cdef int64_t bits
    census.count += change
    if cost == 0:
        census.free_count += change
        return
    memcpy(&bits, &cost, sizeof(double))
    cdef int number = <int>max((bits >> BAND_SHIFT) - FIRST_BAND, 0)
    cdef Band* band = &census.bands[number]
    if band.count == 0:
        census.first = min(census.first, number) if census.end else number
        census.end = max(census.end, number + 1)
    if band.count == 0 or cost < band.least:
        band.least, band.least_count = cost, 0
    band.least_count += change * (cost == band.least)
    band.count += change
    census.fractions[fraction] += change


cdef inline void trim(Census* census) noexcept:
    if census.count == census.free_count:
        census.first = census.end = 0
        return
    while census.bands[census.first].count == 0:
        census.first += 1
    while census.bands[census.end - 1].count == 0:
        census.end -= 1


cdef inline double band_floor(int number) noexcept nogil:
    cdef uint64_t bits = <uint64_t>(FIRST_BAND + number) << BAND_SHIFT
    cdef double cost
    memcpy(&cost, &bits, sizeof(double))
    return cost


cdef inline double greatest_cost(const Census* census) noexcept:
    """A little over any that it holds."""
    return band_floor(census.end) if census.end else 0


cdef inline double total_cost(const Census* census) noexcept:
    """A little over their sum."""
    cdef double total = 0
    cdef int number
    for number in range(census.first, census.end):
        total += census.bands[number].count * band_floor(number + 1)
    return total


cdef inline double cost_of_rank(const Census* census, int64_t rank, int64_t ones) noexcept:
    """About the cost that has so many below it, if there were also some more of exactly 1."""
    cdef int number
    rank -= census.free_count
    if rank < 0:
        return 0
    for number in range(census.first, census.end):
        if ones and band_floor(number) >= 1:
            if rank < ones:
                return 1
            rank, ones = rank - ones, 0
        rank -= census.bands[number].count
        if rank < 0:
            return band_floor(number)
    return 1


cdef inline int finest_fraction(const Census* census) noexcept:
    cdef int fraction = NOT_WHOLE
    while fraction and not census.fractions[fraction]:
        fraction -= 1
    return fraction
