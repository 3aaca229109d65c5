"""Scores concurrent requests together, on threads beside the event loop."""

import asyncio
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial

from nezaket.runtime.detector import Detector
from nezaket.runtime.prediction import Prediction

MAX_WAITING_REQUESTS = 256
MAX_WAITING_CHARACTERS = 1_000_000

_BATCH_CHARACTERS = 4_000


class OverloadedError(Exception):
    """The queue is full."""


@dataclass(slots=True)
class _Request:
    texts: list[str]
    settings: tuple[float | None, bool]
    """The threshold, and whether spans are wanted."""
    answer: asyncio.Future[list[Prediction]]
    predictions: list[Prediction | None]
    given_out: int = 0
    scored: int = 0


_Share = tuple[_Request, int, int]


class Batcher:
    """A request never waits for company: a batch is whatever queued while the workers were busy.

    Only the event loop touches the queue, so it needs no lock.
    """

    def __init__(self, detector: Detector) -> None:
        self._idle_workers = detector.threads
        self._pool = ThreadPoolExecutor(detector.threads, "nezaket")
        self._detector_for = lru_cache(64)(partial(detector.with_settings, threads=1))
        self._waiting: deque[_Request] = deque()
        self._characters = 0

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    async def predict(
        self, texts: list[str], threshold: float | None = None, spans: bool = False
    ) -> list[Prediction]:
        if not texts:
            return []
        size = sum(map(len, texts))
        too_large = self._waiting and self._characters + size > MAX_WAITING_CHARACTERS
        if too_large or len(self._waiting) >= MAX_WAITING_REQUESTS:
            raise OverloadedError
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append(_Request(texts, (threshold, spans), answer, [None] * len(texts)))
        self._characters += size
        self._dispatch()
        return list(await answer)

    def close(self) -> None:
        self._pool.shutdown()

    def _dispatch(self) -> None:
        while self._idle_workers and self._waiting:
            threshold, spans = self._waiting[0].settings
            shares = self._next_batch()
            texts = [text for request, start, end in shares for text in request.texts[start:end]]
            work = partial(self._detector_for(threshold=threshold).predict, texts, spans=spans)
            self._idle_workers -= 1
            running = asyncio.get_running_loop().run_in_executor(self._pool, work)
            running.add_done_callback(partial(self._deliver, shares))

    def _next_batch(self) -> list[_Share]:
        """A request that does not fit goes to the back, so large ones do not hold up small ones."""
        settings, room = self._waiting[0].settings, _BATCH_CHARACTERS
        shares: list[_Share] = []
        while room > 0 and self._waiting and self._waiting[0].settings == settings:
            request = self._waiting.popleft()
            start = request.given_out
            while room > 0 and request.given_out < len(request.texts):
                size = len(request.texts[request.given_out])
                room, self._characters = room - size, self._characters - size
                request.given_out += 1
            shares.append((request, start, request.given_out))
            if request.given_out < len(request.texts):
                self._waiting.append(request)
        return shares

    def _deliver(self, shares: list[_Share], finished: asyncio.Future[list[Prediction]]) -> None:
        self._idle_workers += 1
        self._dispatch()
        error, position = finished.exception(), 0
        for request, start, end in shares:
            position += end - start
            if request.answer.done():
                continue
            if error:
                request.answer.set_exception(error)
                continue
            request.predictions[start:end] = finished.result()[position - (end - start) : position]
            request.scored += end - start
            if request.scored == len(request.texts):
                request.answer.set_result([each for each in request.predictions if each])
