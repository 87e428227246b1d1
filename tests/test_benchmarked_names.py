"""The benchmark of every call has a row for each public name."""

import pytest

import fastmove as fm
from benchmarks.calls.areas import check_names


def test_every_public_name_has_a_row():
    check_names()


def test_a_new_method_without_a_row_is_named(monkeypatch):
    monkeypatch.setattr(fm.Crowd, "scatter", lambda self: None, raising=False)
    with pytest.raises(AssertionError, match="no row for .*Crowd.scatter"):
        check_names()
