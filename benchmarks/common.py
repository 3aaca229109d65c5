"""The texts, timers and printing that the benchmarks share."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from nezaket.tables.labelled import read_columns, read_labelled
from nezaket.tables.table import ReadOptions

ROOT = Path(__file__).parent.parent
CACHE = ROOT / ".cache/benchmarks"
NEZAKET = [sys.executable, "-m", "nezaket"]


def data(name):
    if "NEZAKET_DATA" not in os.environ:
        sys.exit("Set NEZAKET_DATA to the data folder; docs/training.md lists what it holds.")
    return Path(os.environ["NEZAKET_DATA"], name)


def texts_of(path):
    return read_columns(path, ReadOptions())[0]


def training_file():
    return data("offenseval-tr-2020/offenseval-tr-training-v1.tsv")


def test_file():
    return data("offenseval-tr-2020/offenseval-tr-testset-v1.tsv")


def gold_file():
    return data("offenseval-tr-2020/offenseval-tr-labela-v1.tsv")


def test_set():
    return read_labelled(test_file(), ReadOptions(), gold=gold_file())


def seconds(work, *arguments, **options):
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def peak_megabytes(pid):
    """From Linux's own record, which starts afresh when a program does."""
    fields = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()
    return int(fields[0]) / 1000 if fields else 0


def run_command(*arguments):
    """The seconds and peak megabytes of one `nezaket` process."""
    started, peak = time.perf_counter(), 0
    command = [*NEZAKET, *map(str, arguments)]
    with (
        tempfile.TemporaryFile() as messages,
        psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=messages) as process,
    ):
        while process.status() != psutil.STATUS_ZOMBIE:
            peak = max(peak, peak_megabytes(process.pid))
            time.sleep(0.01)
        if process.wait():
            messages.seek(0)
            sys.exit(messages.read().decode())
    return time.perf_counter() - started, peak


def print_header(*names):
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
