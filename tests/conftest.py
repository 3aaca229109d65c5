import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import nezaket
from nezaket.bundle.folder import SHIPPED

pytest_plugins = ["tiny_models"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("corpus") and not os.environ.get("NEZAKET_DATA"):
        pytest.skip("set NEZAKET_DATA to run the tests that need the corpus")
    if item.get_closest_marker("browser") and not shutil.which("chromium"):
        pytest.skip("install Chromium to run the tests of the page")


@pytest.fixture(scope="session")
def detector():
    return nezaket.load()


@pytest.fixture(scope="session")
def data():
    return Path(os.environ["NEZAKET_DATA"])


@pytest.fixture
def bundle_copy(tmp_path):
    return Path(shutil.copytree(SHIPPED, tmp_path / "bundle"))


@pytest.fixture
def cli(tmp_path):
    """Runs the command in the test's folder, and checks its exit status."""

    def run(*arguments, status=0, stdin="", **options):
        done = subprocess.run(
            [sys.executable, "-m", "nezaket", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            timeout=300,
            **options,
        )
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run
