import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The reference data beside the checkout, which is other people's and so not committed."""
    if not (SHARED / "score.py").exists():
        pytest.skip("needs the reference data in ../shared")
    return SHARED


def pytest_runtest_setup(item):
    if item.get_closest_marker("live") and os.environ.get("FORAGE_LIVE") != "1":
        pytest.skip("calls real services; set FORAGE_LIVE=1")
