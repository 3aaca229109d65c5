"""Texts and helpers that several test files use. All texts are model-labelled."""

import csv
import random
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from nezaket.tables.files import open_table
from nezaket.tables.table import ReadOptions

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "nezaket"]
RUDE, POLITE = "Salak mısın sen?", "Bugün hava çok güzel, yürüyüşe çıkalım."
CHECKS = ROOT / "data/checks/development.tsv"
SENTENCES = [line.split("\t")[2] for line in CHECKS.read_text("utf-8").splitlines()[1:]]


def read_back(path, **options):
    """The header, then every row."""
    with open_table(path, ReadOptions(**options)) as table:
        columns = table.layout.columns
        return [columns, *(row for batch in table.batches for row in batch.cells(columns))]


def write_csv(path, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def read_csv(path, **dialect):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file, **dialect))


@contextmanager
def serving(*options):
    """A real service on a free loopback port. It must log nothing after its first line."""
    command = [*COMMAND, "serve", "--port", "0", *options]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.terminate()
        assert process.communicate(timeout=60)[0] == ""


def numbered(count):
    return [
        ["id", "text"],
        *([str(n), f"{SENTENCES[n % len(SENTENCES)]} {n}"] for n in range(count)),
    ]


TOPICS = {
    "spor": "hakem kaleci penaltı forma tribün".split(),
    "yemek": "çorba pilav fırın tatlı börek".split(),
    "hava": "yağmur bulut rüzgar fırtına güneş".split(),
}
_FILLERS = "bugün yine çok biraz orada sonra neden belki".split()


def topic_rows(labels, count, seed):
    """A header and rows whose words give their label away."""
    dice, names = random.Random(seed), list(TOPICS)[:labels]
    rows = [["text", "label"]]
    for number in range(count):
        name = names[number % labels]
        words = dice.choices(TOPICS[name], k=3) + dice.choices(_FILLERS, k=dice.randint(2, 4))
        rows.append([" ".join(dice.sample(words, len(words))), name])
    return rows
