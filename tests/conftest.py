import ipaddress
import os
import socket

import matplotlib
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from pu_lib.datasets.sources import DELICIOUS, LASTFM, MOVIELENS, data_home, locate

matplotlib.use("Agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

REAL_DATA = data_home() if all(map(locate, (LASTFM, DELICIOUS, MOVIELENS))) else None


@pytest.fixture(scope="session")
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path, closed_port):
    """No test sees the real data unless it asks, and none can reach beyond loopback."""
    monkeypatch.setenv("PU_DATA", str(tmp_path / "raw"))
    monkeypatch.setenv("PU_DATA_URL", f"http://127.0.0.1:{closed_port}/")
    monkeypatch.setenv("PU_WORKERS", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    connect = socket.socket.connect

    def loopback_only(self, address):
        assert isinstance(address, str) or ipaddress.ip_address(address[0]).is_loopback, address
        return connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", loopback_only)


@pytest.fixture(autouse=True)
def plain_printing():
    """Opening a Study changes how pandas prints, which must not reach the examples that later tests check."""
    yield
    for name in "float_format", "max_colwidth", "max_columns", "width", "html.use_mathjax":
        pd.reset_option(f"display.{name}")


@pytest.fixture
def real_data(monkeypatch, offline):
    if REAL_DATA is None:
        stop = pytest.fail if os.environ.get("PU_REQUIRE_DATA") else pytest.skip
        stop("the real data is not in PU_DATA")
    monkeypatch.setenv("PU_DATA", str(REAL_DATA))
