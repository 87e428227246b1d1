"""Games wrap their calls in `with in_fastmove:`, for the readout."""

import time


class Stopwatch:
    def __init__(self) -> None:
        self.seconds = 0.0

    def __enter__(self) -> None:
        self.seconds -= time.perf_counter()

    def __exit__(self, *exception: object) -> None:
        self.seconds += time.perf_counter()


in_fastmove = Stopwatch()
