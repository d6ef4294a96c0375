import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmark data, which is not part of the repository."""
    if "REGULODE_DATA" not in os.environ:
        pytest.skip("set REGULODE_DATA to the folder of public data (docs/benchmarks/README.md)")
    return Path(os.environ["REGULODE_DATA"])
