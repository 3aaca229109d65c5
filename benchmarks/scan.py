"""Speed and memory of `nezaket scan`. Arguments: any of formats, balanced and ray; default all."""

import sys
import tempfile
from pathlib import Path

import nezaket
from benchmarks.common import (
    CACHE,
    print_header,
    print_row,
    run_command,
    seconds,
    test_file,
    texts_of,
)
from nezaket.tables.files import create_table, format_of
from nezaket.tables.output import Output
from nezaket.tables.table import CellBatch, Layout

SMALL, LARGE = 100_000, 1_000_000
_ROWS_AT_ONCE = 20_000
FORMATS = ("csv", "csv.gz", "jsonl", "json", "parquet", "txt", "xlsx")


def texts(start, count):
    """The test tweets over and over, numbered so that no two rows are alike."""
    tweets = texts_of(test_file())
    return [f"{tweets[n % len(tweets)]} {n}" for n in range(start, start + count)]


def input_file(ending, rows):
    path = CACHE / f"scan-{rows}.{ending}"
    CACHE.mkdir(parents=True, exist_ok=True)
    if ending == "txt" and not path.exists():
        path.write_text("\n".join(texts(0, rows)), "utf-8")
    if not path.exists():
        with create_table(
            path, Output(format_of(path), Layout("csv", ["id", "text", "day"]), {})
        ) as write:
            for start in range(0, rows, _ROWS_AT_ONCE):
                cells = [
                    [f"{n:019}", text, "02.01.2027"]
                    for n, text in enumerate(texts(start, _ROWS_AT_ONCE), start)
                ]
                write(CellBatch(cells, list(range(len(cells)))), {})
    return path


def formats(folder):
    print_header("In and out, `fast`", "Rows a second", f"MB at {SMALL:,} rows", f"MB at {LARGE:,}")
    for ending in FORMATS:
        (_, small), (took, large) = (
            run_command(
                "scan",
                input_file(ending, rows),
                "-o",
                folder / f"out.{ending}",
                "--profile",
                "fast",
            )
            for rows in (SMALL, LARGE)
        )
        print_row(ending, f"{LARGE / took:,.0f}", f"{small:.0f}", f"{large:.0f}")


def balanced(folder):
    print_header("`balanced`", "Rows a second", "MB")
    print_row(
        "`predict` in memory",
        f"{SMALL / seconds(nezaket.load().predict, texts(0, SMALL)):,.0f}",
        "",
    )
    took, memory = run_command("scan", input_file("csv", LARGE), "-o", folder / "out.csv")
    print_row(f"{LARGE:,} CSV rows", f"{LARGE / took:,.0f}", f"{memory:.0f}")


def ray(folder):
    print_header("Ray, `balanced`, start-up included", "Rows a second")
    took, _ = run_command(
        "scan", input_file("csv", 3 * SMALL), "-o", folder / "parts", "--engine", "ray"
    )
    print_row(f"{3 * SMALL:,} CSV rows", f"{3 * SMALL / took:,.0f}")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (formats, balanced, ray)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
