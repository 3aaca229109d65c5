"""What the routes share."""

from nezaket.errors import InputError
from nezaket.runtime.detector import Detector, checked_texts
from nezaket.runtime.prediction import Prediction
from nezaket.server.batcher import Batcher
from nezaket.server.metrics import Metrics

MAX_TEXTS = 1000


class Service:
    def __init__(self, detector: Detector) -> None:
        self.detector = detector
        self.batcher = Batcher(detector)
        self.metrics = Metrics(self.batcher)
        self._counters = {label: self.metrics.texts.labels(label) for label in detector.labels}

    async def predict(
        self, texts: list[str], threshold: float | None = None, spans: bool = False
    ) -> list[Prediction]:
        """Texts are checked before they queue, so a bad one cannot fail another's batch."""
        if len(texts) > MAX_TEXTS:
            raise InputError(f"a request may hold {MAX_TEXTS:,} texts, found {len(texts):,}")
        if threshold is not None:
            self.check_two_labels("a threshold")
        predictions = await self.batcher.predict(checked_texts(texts), threshold, spans)
        for prediction in predictions:
            self._counters[prediction.label].inc()
        return predictions

    def check_two_labels(self, wanted: str) -> None:
        if (count := len(self.detector.labels)) > 2:
            raise InputError(f"{wanted} needs a model of two labels, and this one has {count}")
