"""Prometheus metrics. No label comes from what a client sends."""

import time
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nezaket.server.batcher import Batcher

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5)


class Metrics:
    def __init__(self, batcher: Batcher) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Histogram(
            "nezaket_request_seconds",
            "Time to answer",
            ["route", "status"],
            registry=registry,
            buckets=_SECONDS,
        )
        self.texts = Counter("nezaket_texts", "Texts scored", ["label"], registry=registry)
        waiting = Gauge("nezaket_waiting_requests", "Requests in the queue", registry=registry)
        waiting.set_function(lambda: batcher.waiting)


class Timed:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._histogram = app, cache(metrics.requests.labels)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def send_and_count(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path", "other")
                self._histogram(route, message["status"]).observe(time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, send_and_count)
