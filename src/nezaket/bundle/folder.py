"""Loads and saves bundle folders."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from nezaket.atomic import atomic_folder
from nezaket.bundle.manifest import Manifest, parse_manifest
from nezaket.errors import BundleError, InputError

SHIPPED = Path(__file__).parent.parent / "assets" / "shipped"

MANIFEST = "manifest.json"
CARD = "CARD.md"
NGRAMS = "ngrams.safetensors"
TOKENIZER = "tokenizer.json"
TRANSFORMER = "transformer.onnx"
_MODEL_FILES = (NGRAMS, TOKENIZER, TRANSFORMER)


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    files: Mapping[str, bytes]
    """The very bytes that passed their checksums."""

    @property
    def version(self) -> str:
        """Changes with any weight or setting, since the manifest holds the checksums."""
        digest = hashlib.sha256(self.manifest.to_json().encode()).hexdigest()
        return f"{self.manifest.name}+{digest[:12]}"


def load_bundle(folder: str | os.PathLike[str]) -> Bundle:
    folder = Path(folder)
    try:
        if not folder.is_dir():
            raise BundleError("there is no such folder; give the folder that holds manifest.json")
        manifest = parse_manifest(_read(folder / MANIFEST))
        files = {name: _read(folder / name) for name in _MODEL_FILES}
        for name, content in files.items():
            if hashlib.sha256(content).hexdigest() != manifest.checksums.get(name):
                raise BundleError(f"{name} is damaged (wrong checksum); copy the bundle again")
    except (BundleError, InputError) as error:
        raise BundleError(f"cannot load the bundle {folder}: {error}") from None
    return Bundle(manifest, files)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise BundleError(f"{path.name} is missing; copy the whole bundle") from None
    except OSError as error:
        raise BundleError(f"{path.name} cannot be read ({error.strerror})") from None


def check_replaceable(folder: Path) -> None:
    """Saving replaces the whole folder, so it must hold nothing but a bundle."""
    if folder.is_file():
        raise InputError(f"{folder} is a file, and a bundle is a folder; choose another name")
    others = {path.name for path in folder.glob("*")} - {MANIFEST, CARD, *_MODEL_FILES}
    if others:
        raise InputError(
            f"{folder} holds {min(others)}, which is no part of a bundle; choose an empty folder"
        )


def save_bundle(bundle: Bundle, card: str, folder: Path) -> None:
    check_replaceable(folder)
    checksums = {name: hashlib.sha256(bundle.files[name]).hexdigest() for name in _MODEL_FILES}
    manifest = replace(bundle.manifest, checksums=checksums)
    contents = {**bundle.files, MANIFEST: manifest.to_json().encode(), CARD: card.encode()}
    with atomic_folder(folder) as partial:
        for name, content in contents.items():
            (partial / name).write_bytes(content)
