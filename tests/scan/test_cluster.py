import subprocess
import time
from contextlib import suppress

import psutil

from support import COMMAND, numbered, read_csv, write_csv


def busy_workers(process):
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if "_Worker" in " ".join(child.cmdline()):
                yield child


def test_ray_gives_the_local_rows_and_scores_though_a_worker_is_killed(cli, tmp_path):
    (tmp_path / "in").mkdir()
    write_csv(tmp_path / "in/a.csv", numbered(150_000))
    write_csv(tmp_path / "in/b.csv", numbered(100))
    cli("scan", "in", "-o", "local.csv", "--profile", "fast")

    command = [*COMMAND, "scan", "in", "-o", "out/", "--engine", "ray", "--profile", "fast"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while not list(tmp_path.glob("out/part-*")) and process.poll() is None:
            time.sleep(0.01)
        listening = {
            each.laddr.ip.removeprefix("::ffff:")
            for child in psutil.Process(process.pid).children(recursive=True)
            for each in child.net_connections()
            if each.status == psutil.CONN_LISTEN
        }
        next(busy_workers(process)).kill()
        parts_at_the_kill = len(list(tmp_path.glob("out/part-*")))
        assert process.wait(240) == 0

    parts = sorted(tmp_path.glob("out/part-*"))
    assert parts_at_the_kill < len(parts)
    assert listening <= {"127.0.0.1", "::1"}
    assert [row for part in parts for row in read_csv(part)] == read_csv(tmp_path / "local.csv")
    assert {path.name for path in tmp_path.glob("out/*")} - {part.name for part in parts} == {
        "_SUCCESS"
    }
    assert "already holds" in cli("scan", "in", "-o", "out/", "--engine", "ray", status=2).stderr


def test_ray_can_write_one_file_in_order(cli, tmp_path):
    write_csv(tmp_path / "in.csv", numbered(20_000))
    cli("scan", "in.csv", "-o", "local.csv", "--profile", "fast")
    cli("scan", "in.csv", "-o", "ray.csv", "--profile", "fast", "--engine", "ray")
    assert (tmp_path / "ray.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()
