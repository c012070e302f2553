import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of benchmark corpora."""
    if not os.environ.get("JSTDCI_DATA"):
        pytest.skip("needs the benchmark corpora: set JSTDCI_DATA to their folder")
    return Path(os.environ["JSTDCI_DATA"]).resolve()
