import httpx
import pytest

from nezaket.training.train import Settings, train
from support import serving, topic_rows, write_csv


@pytest.fixture(scope="session")
def url():
    with serving() as (_, address):
        yield address


@pytest.fixture
def client(url):
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as opened:
        yield opened


@pytest.fixture(scope="session")
def topics_url(tmp_path_factory):
    """A service with a user's own model of three labels."""
    folder = tmp_path_factory.mktemp("topics")
    train(write_csv(folder / "a.csv", topic_rows(3, 150, 0)), folder / "model", Settings("ngram"))
    with serving("--model", folder / "model") as (_, address):
        yield address
