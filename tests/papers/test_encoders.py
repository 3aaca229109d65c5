import gzip

from nezaket.papers import encoders
from nezaket.papers.encoders_report import UNTRAINED
from support import topic_rows, write_csv


def test_a_quick_run_fills_every_cell_and_resumes(tiny_bert, tiny_encoder, tmp_path, monkeypatch):
    rows = [[f"{text} " * 5, label] for text, label in topic_rows(3, 90, 0)[1:]]
    for name in ("sentiment/film-reviews.tsv", "topics/sib200.tsv"):
        (tmp_path / name).parent.mkdir()
        write_csv(tmp_path / name, [["text", "label"], *rows], delimiter="\t")
    news = tmp_path / "unlabelled/formal/news-yildirim.txt.gz"
    news.parent.mkdir(parents=True)
    news.write_bytes(gzip.compress("\n".join(text for text, _ in rows).encode()))
    names = [str(tiny_bert), str(tiny_encoder)]

    def run():
        return encoders.reproduce_encoders(
            names, tmp_path, tmp_path / "report.html", quick=True, cache=tmp_path
        )

    first = run()
    with_head, without = first.masks.values()
    assert not without
    assert with_head["news"]["top_5"] < with_head["news"]["commonest_top_5"]
    assert list(first.vectors) == [*names, UNTRAINED]
    report = (tmp_path / "report.html").read_text()
    assert all(each in report for each in ("79.5 / 91.1", "<svg", "size mini"))

    monkeypatch.delattr(encoders, "Encoder")
    monkeypatch.delattr(encoders, "MaskFiller")
    assert run() == first
