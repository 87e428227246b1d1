"""Exact travel along one axis, while the speed changes at a constant rate."""

from libc.math cimport INFINITY, copysign, fabs


cdef struct Travel:  # over some time
    double distance
    double speed  # at the end


cdef inline Travel approach(Travel travel, double target, double rate, double seconds) noexcept:
    """Travel on, while the speed changes towards a target at a rate, which may be 0."""
    cdef double speed = travel.speed, final = target
    cdef double needed = fabs(target - speed) / rate if rate else INFINITY
    cdef double distance
    if needed <= seconds:
        distance = (speed + target) / 2 * needed + target * (seconds - needed)
    else:
        final = speed + copysign(rate * seconds, target - speed)
        distance = (speed + final) / 2 * seconds
    return Travel(travel.distance + distance, final)


cdef inline double brake(Travel* travel, double rate, double dt) noexcept:
    """Slow towards a stop for up to `dt`, and give the time taken."""
    cdef double seconds = min(dt, fabs(travel.speed) / rate) if rate else dt
    travel[0] = approach(travel[0], 0, rate, seconds)
    return seconds


cdef inline Travel fade(double speed, double seconds_left, double dt) noexcept:
    """Travel for `dt`, at a speed that falls evenly to nothing in `seconds_left`."""
    cdef double seconds = min(dt, seconds_left)
    cdef double final = speed * (1 - seconds / seconds_left)
    return Travel((speed + final) / 2 * seconds, final)
