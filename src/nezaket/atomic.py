"""Writing that either finishes or leaves the target as it was."""

import glob
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from nezaket.errors import InputError


def _beside(target: Path, ending: str) -> Path:
    return target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.{ending}")


def remove_leftovers(target: Path) -> None:
    """Delete what killed writers of the file `target`, or in the folder `target`, left behind."""
    ending = f"{'[0-9a-f]' * 8}.partial"
    if target.is_dir():
        leftovers = target.rglob(f".*.{ending}")
    else:
        leftovers = target.parent.glob(f".{glob.escape(target.name[:100])}.{ending}")
    for leftover in filter(Path.is_file, leftovers):
        leftover.unlink(missing_ok=True)


@contextmanager
def atomic_file(target: Path) -> Iterator[BinaryIO]:
    """A file that takes the name `target` only when the block ends without an error."""
    if target.exists() and not target.is_file():  # A pipe or a device must not be replaced.
        with target.open("wb") as file:
            yield file
        return
    target = target.resolve()
    partial = _beside(target, "partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def check_holds_only(folder: Path, names: Iterable[str], what: str) -> None:
    """`atomic_folder` replaces a whole folder, so it must hold nothing else of the user's."""
    if folder.is_file():
        raise InputError(f"{folder} is a file, and {what} is a folder; choose another name")
    if others := {path.name for path in folder.glob("*")}.difference(names):
        raise InputError(
            f"{folder} holds {min(others)}, which is no part of {what}; choose an empty folder"
        )


@contextmanager
def atomic_folder(target: Path) -> Iterator[Path]:
    """A folder that takes the place of `target` only when the block ends without an error."""
    target = target.resolve()
    partial, previous = _beside(target, "partial"), _beside(target, "previous")
    partial.mkdir(parents=True)
    try:
        yield partial
        if target.exists():
            target.rename(previous)
        partial.rename(target)
        shutil.rmtree(previous, ignore_errors=True)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
