"""Scans in this process."""

from collections.abc import Iterator

from nezaket.runtime.detector import Detector
from nezaket.scan.job import Job, check
from nezaket.scan.journal import journal, score_or_recall
from nezaket.scan.sink import Scored, write_all
from nezaket.scan.summary import Progress, Summary


def scan(job: Job, detector: Detector, progress: Progress = lambda rows, share: None) -> Summary:
    check(job)
    summary = Summary()

    def scored() -> Iterator[Scored]:
        for done, source in enumerate(job.inputs):
            for piece in job.pieces(source):
                verdicts = score_or_recall(job, detector, piece.texts)
                yield piece, verdicts
                summary.add(Summary.of(piece, verdicts))
                share = piece.share_read
                progress(summary.rows, share and (done + share) / len(job.inputs))

    with journal(job):
        write_all(job, scored(), summary.notes)
    return summary
