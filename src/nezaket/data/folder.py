"""Finds files in the data folder."""

from pathlib import Path

from nezaket.errors import InputError


def data_files(data: Path, pattern: str) -> list[Path]:
    if found := sorted(data.glob(pattern)):
        return found
    raise InputError(
        f"expected {pattern} in the data folder {data}, found none; name the folder with --data "
        "or NEZAKET_DATA. docs/training.md lists what it holds"
    )
