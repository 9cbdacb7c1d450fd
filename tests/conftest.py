import os
from pathlib import Path

import pytest

os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings; tests that need it are skipped without FD_DATA."""
    if not os.environ.get("FD_DATA"):
        pytest.skip("FD_DATA is not set")
    return Path(os.environ["FD_DATA"])
