import os
from collections import defaultdict
from pathlib import Path
from random import Random

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--cases", type=int, help="run at most this many cases of each test")


def pytest_collection_modifyitems(config, items):
    """The sample is always the same. Each golden hash and hardening case is a test of its own."""
    if not (most := config.getoption("cases")):
        return
    cases = defaultdict(list)
    for item in items:
        if "hardening" not in item.path.parts and item.path.name != "test_determinism.py":
            cases[item.path, item.originalname].append(item)
    left_out = {
        item
        for (_, name), listed in cases.items()
        for item in Random(name).sample(listed, max(len(listed) - most, 0))
    }
    config.hook.pytest_deselected(items=[*left_out])
    items[:] = [item for item in items if item not in left_out]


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
