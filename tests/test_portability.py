"""What differs on other platforms, imitated on this one."""

import shutil
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from tests.test_determinism import SCRIPTS, fingerprint

SOURCE = Path(__file__).parents[1] / "src" / "fastmove"
INDEX_MAKERS = "argsort", "argwhere", "flatnonzero", "lexsort", "searchsorted"


@pytest.mark.parametrize("name", SCRIPTS)
def test_results_are_the_same_where_indices_have_32_bits(monkeypatch, name):
    def narrowed(function, *arguments, **options):
        return function(*arguments, **options).astype(np.int32)

    expected = fingerprint(name)
    for maker in INDEX_MAKERS:
        monkeypatch.setattr(np, maker, partial(narrowed, getattr(np, maker)))
    assert fingerprint(name) == expected


@pytest.mark.skipif(not shutil.which("clang"), reason="needs clang")
@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
def test_the_vector_header_compiles_under_clang_in_msvc_mode(processor):
    header = SOURCE / "paths" / "search" / "blocks" / "instruction_sets.h"
    options = f"--target={processor}-pc-windows-msvc", "-ffreestanding", "-fsyntax-only"
    subprocess.run(["clang", *options, "-I", SOURCE / "_base", "-x", "c", header], check=True)
