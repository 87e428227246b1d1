import pytest


@pytest.fixture(params=[30, 60], ids=lambda rate: f"{rate} Hz")
def dt(request):
    return 1 / request.param


@pytest.fixture(params=[30, 60, 144], ids=lambda rate: f"{rate} Hz")
def any_dt(request):
    return 1 / request.param
