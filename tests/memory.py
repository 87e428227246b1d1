"""Measures memory, for tests and benchmarks."""

import tracemalloc


def peak_bytes(action):
    """The most memory that a call holds at once, counting what numpy and the kernels allocate."""
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
