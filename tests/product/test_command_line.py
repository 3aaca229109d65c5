import json
import os
import subprocess
import sys
import zipfile

import pytest

from support import POLITE, ROOT, RUDE


def test_check(cli, detector):
    rude, polite = map(json.loads, cli("check", RUDE, POLITE, "--json").stdout.splitlines())
    assert rude == {
        "text": RUDE,
        **detector.predict(RUDE, spans=True).to_dict(),
        "model": detector.version,
    }
    assert polite["label"] == "NOT"
    assert cli("check", RUDE, "--mask").stdout.endswith("individual  ***** mısın sen?\n")


def test_a_text_cannot_steer_the_terminal(cli):
    assert cli("check", "a\x1b]0;x\x07\nb").stdout.endswith("a\\x1b]0;x\\x07\\nb\n")


def test_a_mistake_is_one_message(cli):
    done = cli("check", RUDE, "--model", "nowhere", status=2)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)


def python(code, *arguments, **options):
    return subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True, **options
    )


@pytest.mark.parametrize(
    ("missing", "extra", "arguments"),
    [
        ("torch", "train", ["distill", "-o", "x"]),
        ("fastapi", "serve", ["serve"]),
        ("ray", "ray", ["scan", ROOT / "examples/comments.csv", "--engine", "ray"]),
    ],
)
def test_a_missing_extra_prints_its_install_line(missing, extra, arguments):
    done = python(
        f"import sys; sys.modules['{missing}'] = None; import nezaket.__main__", *arguments
    )
    assert done.returncode == 2
    assert f"pip install 'nezaket[{extra}]'" in done.stderr


def test_the_wheel_is_small_and_runs_elsewhere_without_extras_or_network(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size <= 50_000_000
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        assert {"nezaket/py.typed", "nezaket/server/page/index.html"} <= set(archive.namelist())
    code = """
import os, sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "sklearn", "scipy", "fastapi", "ray"]))
sys.addaudithook(lambda event, _: event.startswith("socket.") and os._exit(9))
import nezaket
assert "site" in nezaket.__file__.split(os.sep)
nezaket.load()
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
import nezaket.__main__
"""
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    environment.pop("ORT_DISABLE_TELEMETRY", None)
    done = python(code, "scan", ROOT / "examples/comments.csv", cwd=tmp_path, env=environment)
    assert done.returncode == 0, done.stderr
    assert "8 rows, 4 offensive" in done.stderr
