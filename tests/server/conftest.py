import httpx
import pytest

from support import serving


@pytest.fixture(scope="session")
def url():
    with serving() as (_, address):
        yield address


@pytest.fixture
def client(url):
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as opened:
        yield opened
