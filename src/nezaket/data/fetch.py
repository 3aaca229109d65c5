"""Downloads a corpus, verifies it and unpacks the files that Nezaket reads."""

import hashlib
import http.client
import io
import urllib.request
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from nezaket.atomic import atomic_file
from nezaket.errors import InputError

MAX_DOWNLOAD_BYTES = 100_000_000
_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Corpus:
    url: str
    sha256: str
    folder: str
    files: tuple[str, ...]
    credit: str


CORPORA = {
    "offenseval-tr": Corpus(
        url="https://coltekin.github.io/offensive-turkish/offenseval2020-turkish.zip",
        sha256="7977e96255dbc9b8d14893f1b14cbe3dec53c70358503c062c5a59720ec9c2f2",
        folder="offenseval-tr-2020",
        files=(
            "offenseval-tr-training-v1.tsv",
            "offenseval-tr-testset-v1.tsv",
            "offenseval-tr-labela-v1.tsv",
        ),
        credit="Çağrı Çöltekin, A Corpus of Turkish Offensive Language on Social Media, LREC 2020. "
        "Labelled by volunteer annotators; annotations CC BY.",
    )
}


def fetch(corpus: Corpus, data: Path) -> Path:
    """Put the corpus in its folder under `data`. A wrong checksum leaves nothing written."""
    try:
        with urllib.request.urlopen(corpus.url, timeout=_TIMEOUT_SECONDS) as response:
            content = response.read(MAX_DOWNLOAD_BYTES)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise InputError(
            f"cannot download {corpus.url} ({error}); "
            "check the connection, or give a mirror with --url"
        ) from None
    found = hashlib.sha256(content).hexdigest()
    if found != corpus.sha256:
        raise InputError(
            f"{corpus.url} should have the SHA-256 {corpus.sha256}, found {found}; "
            "nothing was saved"
        )

    folder = data / corpus.folder
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {PurePosixPath(name).name: name for name in archive.namelist()}
        if missing := set(corpus.files) - members.keys():
            raise InputError(f"{corpus.url} does not hold {min(missing)}; nothing was saved")
        folder.mkdir(parents=True, exist_ok=True)
        for name in corpus.files:
            with atomic_file(folder / name) as file:
                file.write(archive.read(members[name]))
    return folder
