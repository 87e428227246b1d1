"""Under a cap of 2 GB: what is too large is refused at once, and running out does no harm."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="the cap and the gauges are Linux's"),
    pytest.mark.skipif(
        "asan" in os.environ.get("LD_PRELOAD", ""),
        reason="AddressSanitizer reserves terabytes of address space",
    ),
]

MOST_GROWTH = 32 * 2**20  # bytes; half of what the largest grid takes at one byte a cell
ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # each thread reserves its buffers
    # Freed memory goes back to the system, or it would serve later calls whatever the cap.
    "MALLOC_MMAP_THRESHOLD_": "16384",
    "MALLOC_TOP_PAD_": "0",
    "MALLOC_ARENA_MAX": "1",
    "GLIBC_TUNABLES": "glibc.pthread.stack_cache_size=0",
}


def run_capped(trials, folder):
    process = subprocess.run(
        [sys.executable, "-X", "faulthandler", Path(__file__).with_name("capped.py"), trials],
        cwd=folder,
        env=os.environ | ENVIRONMENT,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert process.returncode == 0, process.stdout + process.stderr
    assert "Exception ignored" not in process.stderr
    results = [json.loads(line) for line in process.stdout.splitlines()]
    assert results
    return results


def test_input_past_each_limit_is_refused_before_any_large_allocation(tmp_path):
    results = run_capped("excesses", tmp_path)
    assert [each for each in results if each["expected"] not in (each["error"] or "")] == []
    assert [each for each in results if each["growth"] > MOST_GROWTH] == []


def test_a_failed_allocation_raises_and_the_call_then_works(tmp_path):
    results = run_capped("uses", tmp_path)
    assert [each for each in results if each["faults"]] == []
    assert [each["name"] for each in results if not each["failures"]] == []
