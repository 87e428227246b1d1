import os
from pathlib import Path
from random import Random

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public maps and images, which are not part of the project."""
    if not os.environ.get("FASTMOVE_DATA"):
        pytest.skip("FASTMOVE_DATA is not set")
    return Path(os.environ["FASTMOVE_DATA"]).resolve(strict=True)


@pytest.fixture
def random(request):
    """A generator seeded by the test's name and parameters."""
    return Random(request.node.name)
