import pytest


@pytest.fixture(params=[30, 60], ids=lambda rate: f"{rate} Hz")
def dt(request):
    return 1 / request.param
