"""Loads and saves bundle folders."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from nezaket.atomic import atomic_folder, check_holds_only
from nezaket.bundle.manifest import FORMAT_VERSION, Manifest, as_json, parse_manifest
from nezaket.errors import BundleError, InputError

SHIPPED = Path(__file__).parent.parent / "assets" / "shipped"

MANIFEST = "manifest.json"
CARD = "CARD.md"
NGRAMS = "ngrams.safetensors"
TOKENIZER = "tokenizer.json"
TRANSFORMER = "transformer.onnx"
WORDS = "words.json"

FILES: dict[str, tuple[str, ...]] = {
    "ngram": (NGRAMS,),
    "transformer": (TOKENIZER, TRANSFORMER),
    "cnn-lstm": (WORDS, "cnn-lstm.onnx"),
    "bilstm-attention": (WORDS, "bilstm-attention.onnx"),
    "cascade": (NGRAMS, TOKENIZER, TRANSFORMER),
    "ensemble": (TOKENIZER, TRANSFORMER, WORDS, "cnn-lstm.onnx", "bilstm-attention.onnx"),
}
"""For each kind. A network's files are its tokenizer, then its graph."""


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    files: Mapping[str, bytes]
    """The very bytes that passed their checksums."""
    version: str = "unsaved"
    """Changes with any weight or setting, since the manifest holds the checksums."""


def load_bundle(folder: str | os.PathLike[str]) -> Bundle:
    folder = Path(folder)
    try:
        if not folder.is_dir():
            raise BundleError("there is no such folder; give the folder that holds manifest.json")
        stored = _read(folder / MANIFEST)
        manifest = parse_manifest(stored)
        files = {name: _read(folder / name) for name in FILES[manifest.kind]}
        for name, content in files.items():
            if hashlib.sha256(content).hexdigest() != manifest.checksums.get(name):
                raise BundleError(f"{name} is damaged (wrong checksum); copy the bundle again")
    except (BundleError, InputError) as error:
        raise BundleError(f"cannot load the bundle {folder}: {error}") from None
    # The stored fields name the model, so its name stays when a later format adds some.
    digest = hashlib.sha256(as_json(json.loads(stored)).encode(errors="replace")).hexdigest()
    return Bundle(manifest, files, f"{manifest.name}+{digest[:12]}")


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise BundleError(f"{path.name} is missing; copy the whole bundle") from None
    except OSError as error:
        raise BundleError(f"{path.name} cannot be read ({error.strerror})") from None


def check_replaceable(folder: Path) -> None:
    check_holds_only(folder, {MANIFEST, CARD}.union(*FILES.values()), "a bundle")


def save_bundle(bundle: Bundle, card: str, folder: Path) -> None:
    check_replaceable(folder)
    checksums = {
        name: hashlib.sha256(bundle.files[name]).hexdigest() for name in FILES[bundle.manifest.kind]
    }
    manifest = replace(bundle.manifest, checksums=checksums, format_version=FORMAT_VERSION)
    contents = {**bundle.files, MANIFEST: manifest.to_json().encode(), CARD: card.encode()}
    with atomic_folder(folder) as partial:
        for name, content in contents.items():
            (partial / name).write_bytes(content)
