"""Imports the libraries that fastmove is compared with."""

import pytest


def require(module):
    """The module; without it the benchmark skips."""
    reason = f"{module} is missing: install the `peers` extra, with pip install '.[peers]'"
    return pytest.importorskip(module, reason=reason)
