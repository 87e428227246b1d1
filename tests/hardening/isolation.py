"""Runs trials in a forked child, so that a crash or a hang is reported as a failure."""

import faulthandler
import mmap
import os
import signal
import sys
import traceback
import warnings
from random import Random

import pytest

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")

IS_SANITIZED = "asan" in os.environ.get("LD_PRELOAD", "")
SEED = int(os.environ.get("FASTMOVE_SEED", "0"))
CPU_SECONDS, WALL_SECONDS = 10, 60  # for one trial


def sample(trials, usual, seed=SEED):
    """Some of the trials. FASTMOVE_TRIALS says how many, in place of the usual number."""
    count = int(os.environ.get("FASTMOVE_TRIALS", usual // 4 if IS_SANITIZED else usual))
    return Random(seed).sample(trials, min(count, len(trials)))


def failures(run, trials):
    """Describe each trial for which `run(trial)` raises, crashes or hangs."""
    found, first = [], 0
    with mmap.mmap(-1, 8) as shared, memoryview(shared).cast("q") as current:
        while first < len(trials):
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                child = os.fork()  # which warns if there are threads
            if not child:
                _run_from(first, run, trials, current)
            if not (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])):
                break
            hung = -code in (signal.SIGPROF, signal.SIGALRM)
            found.append(f"{trials[current[0]]}: {'hung' if hung else f'exit code {code}'}")
            first = current[0] + 1
    return found


def _run_from(first, run, trials, current):
    try:
        for timer in signal.SIGPROF, signal.SIGALRM:
            signal.signal(timer, signal.SIG_DFL)
            faulthandler.register(timer, sys.__stderr__, chain=True)
        for current[0] in range(first, len(trials)):
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
            signal.alarm(WALL_SECONDS)
            run(trials[current[0]])
        os._exit(0)
    finally:
        traceback.print_exc(file=sys.__stderr__)
        os._exit(1)
