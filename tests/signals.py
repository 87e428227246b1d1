"""Interrupts a call in its course, as Ctrl-C does."""

import gc
import signal
from contextlib import contextmanager

import pytest

needs_timer = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs an interval timer")


@contextmanager
def interrupted(seconds, handler=signal.default_int_handler):
    """Call a handler after each so many seconds of CPU time, and expect it to end the block."""

    def handle(*arguments):
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        handler(*arguments)
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)

    previous = signal.signal(signal.SIGVTALRM, handle)
    gc.disable()  # one collection can outlast the timer, before the block has begun
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
        gc.enable()
