"""Embeds the texts of files of any size, into .npy or Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
from tqdm import tqdm

from nezaket.atomic import atomic_file
from nezaket.encoders.embedding import Encoder, Vectors, tokenisable
from nezaket.errors import InputError
from nezaket.runtime.detector import PathName, refusal
from nezaket.tables.files import check_target, expand
from nezaket.tables.table import ReadOptions
from nezaket.tables.texts import in_batches, stream_texts

_Embedded = Iterable[tuple[list[str], Vectors]]


def _write_npy(file: BinaryIO, batches: _Embedded, width: int) -> None:
    def write_header(rows: int) -> None:
        """NumPy leaves room in it for any count of rows."""
        header = {"descr": "<f4", "fortran_order": False, "shape": (rows, width)}
        file.seek(0)
        np.lib.format.write_array_header_1_0(file, header)

    write_header(0)
    write_header(sum(file.write(vectors.tobytes()) for _, vectors in batches) // (4 * width))


def _write_parquet(file: BinaryIO, batches: _Embedded, width: int) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema({"text": pa.string(), "vector": pa.list_(pa.float32(), width)})
    with pq.ParquetWriter(file, schema, use_dictionary=False) as writer:
        for texts, vectors in batches:
            column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), width)
            writer.write_table(pa.table([texts, column], schema=schema))


def check_files(inputs: Sequence[PathName], output: PathName) -> list[Path]:
    """The input files. It is quick, so call it before loading an encoder."""
    if Path(output).suffix.lower() not in (".npy", ".parquet"):
        raise InputError(f"expected an output named .npy or .parquet, found {output}")
    paths = expand(list(map(str, inputs)))
    check_target(Path(output), paths)
    return paths


def read_batches(paths: Sequence[Path], reading: ReadOptions) -> Iterator[list[str]]:
    """A text that is too long is named by its file and its place there."""

    def texts() -> Iterator[str]:
        for path in paths:
            for number, text in enumerate(stream_texts([path], reading), 1):
                if error := refusal(text, f"text {number} of {path}"):
                    raise error
                yield text

    return map(tokenisable, in_batches(texts()))


def embed_files(
    inputs: Sequence[PathName],
    output: PathName,
    encoder: Encoder,
    reading: ReadOptions | None = None,
) -> int:
    """Write a row for each text, in order, and return how many there are."""
    paths, width = check_files(inputs, output), len(encoder.embed(""))
    write = _write_npy if Path(output).suffix.lower() == ".npy" else _write_parquet
    with atomic_file(Path(output)) as file, tqdm(desc="embedding", unit=" texts", delay=2) as bar:
        rows = 0

        def embedded() -> _Embedded:
            nonlocal rows
            for batch in read_batches(paths, reading or ReadOptions()):
                yield batch, encoder.embed(batch)
                rows += len(batch)
                bar.update(len(batch))

        write(file, embedded(), width)
    return rows
