import json
import os
import resource
import select
import subprocess
import time

import pytest

import nezaket
from nezaket.scan import journal, local
from nezaket.scan.job import Job
from nezaket.tables import xlsx
from support import COMMAND, POLITE, RUDE, numbered, read_back, read_csv, write_csv


@pytest.fixture
def comments(tmp_path):
    return write_csv(
        tmp_path / "in.csv", [["id", "Yorum", "Label"], ["01", RUDE, "a"], ["02", POLITE, "b"]]
    )


def test_every_row_and_column_comes_back_with_its_verdict(cli, comments, tmp_path, detector):
    done = cli("scan", comments, "-o", "out.csv", "--spans", "--mask")
    rude, polite = read_csv(tmp_path / "out.csv")
    assert [(each["start"], each["end"]) for each in json.loads(rude.pop("spans"))] == [(0, 5)]
    assert rude == {
        "id": "01",
        "Yorum": RUDE,
        "Label": "a",
        "nezaket_label": "OFF",
        "score": str(detector.predict(RUDE).score),
        "category": "individual",
        "masked": "***** mısın sen?",
        "error": "",
    }
    assert (polite["nezaket_label"], polite["category"], done.stdout) == ("NOT", "", "")
    assert "2 rows, 1 offensive" in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.csv"]


def test_a_bad_text_is_an_error_on_its_row_and_is_not_filtered_away(cli):
    records = [{"text": "a" * 100_001}, {"text": 5}, {"text": POLITE}, {"text": RUDE}]
    done = cli(
        "scan", "-", "--only-offensive", stdin="".join(json.dumps(each) + "\n" for each in records)
    )
    long, number, rude = map(json.loads, done.stdout.splitlines())
    assert "100,001 characters" in long["error"]
    assert "found int" in number["error"]
    assert (long["label"], rude["label"], rude["error"]) == (None, "OFF", None)
    assert "2 not scored" in done.stderr


@pytest.mark.parametrize("target", ["in.csv", "link.csv", "./"])
def test_the_input_is_never_overwritten(cli, comments, tmp_path, target):
    (tmp_path / "link.csv").symlink_to(comments)
    before = comments.read_bytes()
    assert "is also an input" in cli("scan", comments, "-o", target, status=2).stderr
    assert "is also an input" in cli("scan", comments, "--report", comments, status=2).stderr
    assert comments.read_bytes() == before


def test_a_failed_scan_leaves_the_earlier_output(cli, tmp_path):
    write_csv(tmp_path / "in.csv", [*numbered(9000), ["too", "many", "cells"]])
    (tmp_path / "out.csv").write_text("earlier")
    assert (
        "line 9002" in cli("scan", "in.csv", "-o", "out.csv", "--profile", "fast", status=2).stderr
    )
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert not list(tmp_path.glob(".*partial"))


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx"])
def test_a_full_disk(cli, tmp_path, ending):
    write_csv(tmp_path / "in.csv", [["text"], *([os.urandom(8000).hex()] for _ in range(10))])

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    done = cli(
        "scan", "in.csv", "-o", f"out.{ending}", "--profile", "fast", status=2, preexec_fn=limit
    )
    assert f"cannot write out.{ending}: File too large" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "missing.csv does not exist"),
        (["in.csv", "-o", "no/out.csv"], "the folder no does not exist"),
        (["in.csv", "-o", "in.csv/out/"], "cannot write in.csv/out"),
        (["in.csv", "-o", "out.docx"], "cannot tell the format"),
        (["in.csv", "--column", "metin"], "its columns are 'id', 'Yorum', 'Label'"),
        (["in.csv", "--encoding", "klingon"], "not an encoding"),
    ],
)
def test_mistakes_are_named(cli, comments, arguments, message):
    assert message in cli("scan", *arguments, status=2).stderr


def test_too_many_rows_for_a_sheet_are_refused_before_scoring(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 10)
    with pytest.raises(nezaket.InputError, match="write CSV or Parquet"):
        local.scan(
            Job([write_csv(tmp_path / "in.csv", numbered(11))], tmp_path / "out.xlsx"),
            detector=None,
        )


def test_folders_and_patterns(cli, tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    write_csv(tmp_path / "in/a.csv", numbered(2))
    write_csv(tmp_path / "in/deep/b.csv", numbered(1))
    cli("scan", "in/**/*.csv", "-o", "all.csv")
    places = [(row["source_file"], row["source_line"]) for row in read_csv(tmp_path / "all.csv")]
    assert places == [("in/a.csv", "2"), ("in/a.csv", "3"), ("in/deep/b.csv", "2")]
    (tmp_path / "in/c.txt").write_text("selam")
    assert "write to a folder" in cli("scan", "in", "-o", "all.csv", status=2).stderr
    assert "write to a folder" in cli("scan", "in", "-o", "all.jsonl", status=2).stderr
    cli("scan", "in", "-o", "out/")
    written = {
        str(p.relative_to(tmp_path / "out")): len(read_csv(p))
        for p in tmp_path.glob("out/**/*.csv")
    }
    assert written == {"a.csv": 2, "deep/b.csv": 1, "c.txt.csv": 1}


def test_the_report_shows_texts_as_text(cli, tmp_path, detector):
    cli("scan", "-", "--report", "report.html", stdin="şerefsiz <script>alert(1)</script>\n")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "şerefsiz &lt;script&gt;" in page
    assert "<script" not in page
    assert detector.version in page


def test_a_pipe_answers_each_line_and_ends_quietly_when_closed():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "scan", "-", "--to", "jsonl"], bufsize=0, **pipes) as process:
        for text, label in ((RUDE, "OFF"), (POLITE, "NOT")):
            process.stdin.write(f"{text}\n".encode())
            assert select.select([process.stdout], [], [], 60)[0]
            assert json.loads(process.stdout.readline())["label"] == label
        process.stdout.close()
        process.stdin.write(b"bir daha\n")
        assert (process.wait(60), process.stderr.read()) == (0, b"")


def test_a_killed_scan_resumes_with_no_row_lost_or_doubled(tmp_path, monkeypatch):
    source, target = write_csv(tmp_path / "in.csv", numbered(100_000)), tmp_path / "out.parquet"
    with subprocess.Popen([*COMMAND, "scan", source, "-o", target, "--profile", "fast"]) as process:
        while len(list(tmp_path.glob(".*.progress/*"))) < 3 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert not target.exists()

    scored, score_texts = [], journal.score_texts
    monkeypatch.setattr(
        journal,
        "score_texts",
        lambda d, texts, **o: scored.extend(texts) or score_texts(d, texts, **o),
    )
    detector = nezaket.load(profile="fast")
    local.scan(Job([source], target, resume=True), detector)
    rows = read_back(target)[1:]
    assert 0 < len(scored) < 90_000
    assert [row[:2] for row in rows] == numbered(100_000)[1:]
    assert [row[3] for row in rows] == [p.score for p in detector.predict(row[1] for row in rows)]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.parquet"]
