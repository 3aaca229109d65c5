"""Joins a Ray cluster, or starts a private one that talks to nothing outside this machine."""

import logging
import os
import site
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from nezaket.errors import InputError

_OBJECT_STORE_BYTES = 500_000_000


@contextmanager
def ray_session(address: str | None, cores: int) -> Iterator[None]:
    with tempfile.TemporaryDirectory(prefix="nezaket") as home:
        settings = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_BACKEND_LOG_LEVEL": "fatal"}
        if address is None:
            # Even with usage reports off, a new head node asks the clouds' metadata services
            # where it runs, unless it finds this file in the home folder.
            Path(home, "ray_bootstrap_config.yaml").write_text("{}")
            settings |= {"HOME": home, "USERPROFILE": home, "PYTHONUSERBASE": site.getuserbase()}
            settings["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Loopback only, on Linux too.
        with mock.patch.dict(os.environ, settings), warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="ray")  # Tuning advice for Ray's programmers.
            import ray  # It reads some of the settings as it is imported.

            quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
            local = {
                "include_dashboard": False,
                "num_cpus": cores,
                "object_store_memory": _OBJECT_STORE_BYTES,
            }
            try:
                ray.init(address or "local", **quiet, **({} if address else local))  # type: ignore[arg-type]
            except (ConnectionError, ValueError) as error:
                raise InputError(
                    f"cannot reach Ray at {address or 'this machine'}: {error}"
                ) from None
            try:
                yield
            finally:
                ray.shutdown()
