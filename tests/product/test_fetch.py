import hashlib
import http.server
import threading
import zipfile
from dataclasses import replace
from functools import partial

import pytest

from nezaket import InputError
from nezaket.data.fetch import CORPORA, fetch

CORPUS = CORPORA["offenseval-tr"]


@pytest.fixture
def mirror(tmp_path):
    with zipfile.ZipFile(tmp_path / "corpus.zip", "w") as archive:
        for name in (*CORPUS.files, "../readme.txt"):
            archive.writestr(f"top/inner/{name}", name)
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        checksum = hashlib.sha256((tmp_path / "corpus.zip").read_bytes()).hexdigest()
        yield replace(
            CORPUS, url=f"http://127.0.0.1:{server.server_port}/corpus.zip", sha256=checksum
        )
        server.shutdown()


def test_only_the_known_files_are_unpacked(mirror, tmp_path):
    folder = fetch(mirror, tmp_path / "data")
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        name: name for name in CORPUS.files
    }


def test_a_wrong_checksum_saves_nothing(mirror, cli, tmp_path):
    done = cli("data", "fetch", "offenseval-tr", "--data", "data", "--url", mirror.url, status=2)
    assert f"found {mirror.sha256}" in done.stderr
    assert not (tmp_path / "data").exists()


def test_a_missing_file_or_corpus_is_named(mirror, cli, tmp_path):
    with pytest.raises(InputError, match="404"):
        fetch(replace(mirror, url=mirror.url + "x"), tmp_path)
    assert "expected the corpus offenseval-tr" in cli("data", "fetch", "other", status=2).stderr
