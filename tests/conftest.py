import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def skip_or_fail(reason):
    """Skip for want of something outside the repository; under CI, that is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of real recordings and reference values, which lies beside the checkout."""
    if not SHARED.is_dir():
        skip_or_fail("the folder ../shared, with real data and reference values, is absent")
    return SHARED
