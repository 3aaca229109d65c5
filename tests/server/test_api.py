import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import openai
import pytest

from nezaket.server import batcher
from support import POLITE, RUDE, SENTENCES, serving

JSON = {"Content-Type": "application/json"}


def test_one_text(client, detector):
    answer = client.post("/v1/predict", json={"text": RUDE, "mask": True}).json()
    expected = detector.predict(RUDE, spans=True).to_dict()
    assert answer == {"model": detector.version, **expected, "masked": "***** mısın sen?"}


def test_a_model_of_three_labels(topics_url):
    with httpx.Client(base_url=topics_url, trust_env=False) as client:
        answer = client.post("/v1/predict", json={"text": "hakem penaltı"}).json()
        assert (answer["label"], answer["offensive"], len(answer["scores"])) == ("spor", None, 3)
        for refused in (
            client.post("/v1/predict", json={"text": "a", "threshold": 0.5}),
            client.post("/v1/moderations", json={"input": "a"}),
        ):
            assert (refused.status_code, "two labels" in refused.text) == (400, True)


def test_concurrent_requests_each_get_the_librarys_answer(client, detector):
    def ask(number):
        texts, threshold, spans = (
            SENTENCES[number : number * 4],
            [None, 0.9, 0.2][number % 3],
            number % 2 == 0,
        )
        answer = client.post(
            "/v1/predict", json={"texts": texts, "threshold": threshold, "spans": spans}
        )
        expected = detector.with_settings(threshold=threshold).predict(texts, spans=spans)
        assert answer.json()["predictions"] == [each.to_dict() for each in expected]

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(ask, range(48)))


def test_a_broken_surrogate_gets_a_verdict(client):
    answer = client.post(
        "/v1/predict", content=rb'{"text": "selam \ud83d", "mask": true}', headers=JSON
    )
    assert answer.json()["masked"] == "selam \ud83d"


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        (b'{"text": ', 400, "not valid JSON"),
        (b"\xff\xfe\xfd", 400, "not valid JSON"),
        (b"[" * 100_000, 400, "nested too deeply"),
        (b"", 400, "expected a JSON object"),
        (b"[]", 400, "expected a JSON object"),
        (b"{}", 400, "either text or texts"),
        (b'{"text": 5}', 400, "text: Input should be a valid string"),
        (b'{"texts": ["a", null]}', 400, "texts.1"),
        (b'{"text": "a", "threshold": NaN}', 400, "threshold"),
        (b'{"text": "a", "span": true}', 400, "span"),
        (rb'{"text": "a", "\ud83d": 1}', 400, ""),
        (json.dumps({"texts": ["a"] * 1001}), 400, "1,000 texts"),
        (json.dumps({"texts": ["a", "b" * 100_001]}), 400, "index 1"),
        (b" " * 2_000_001, 413, "2,000,000 bytes"),
        (iter([b" " * 100_000] * 21), 413, "2,000,000 bytes"),
    ],
    ids=range(15),
)
def test_bad_requests_get_the_reason(client, body, status, reason):
    answer = client.post("/v1/predict", content=body, headers=JSON)
    assert answer.status_code == status
    assert reason in answer.json()["error"]["message"]


@pytest.mark.parametrize("path", ["/v1/predict", "/review/read?name=a.csv"])
def test_a_dropped_connection_does_no_harm(client, path):
    with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
        connection.sendall(
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{{".encode()
        )
    assert client.get("/ready").status_code == 200


def test_description_metrics_and_offline_docs(client, detector):
    client.post("/v1/predict", json={"text": RUDE})
    assert client.get("/health").json() == {"status": "ok"}
    assert client.get("/v1/model").json()["model"] == detector.version
    metrics = client.get("/metrics").text
    assert 'nezaket_request_seconds_count{route="/v1/predict",status="200"}' in metrics
    assert 'nezaket_texts_total{label="OFF"}' in metrics
    assert "/v1/moderations" in client.get("/openapi.json").json()["paths"]
    assert "https://" not in client.get("/docs").text


def test_the_official_openai_client(url, detector):
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="unused", _strict_response_validation=True)
    texts = [RUDE, POLITE, "Bu göçmenlerin hepsi şerefsiz, defolsunlar"]
    rude, polite, hateful = client.moderations.create(
        input=texts, model="omni-moderation-latest"
    ).results
    assert (rude.flagged, rude.categories.harassment, rude.categories.hate) == (True, True, False)
    assert (polite.flagged, polite.categories.harassment, hateful.categories.hate) == (
        False,
        False,
        True,
    )
    assert rude.category_scores.harassment == detector.predict(RUDE).score
    parts = [{"type": "text", "text": text} for text in ("Merhaba.", RUDE)]
    assert [each.flagged for each in client.moderations.create(input=parts).results] == [True]
    with pytest.raises(openai.BadRequestError) as refused:
        client.moderations.create(input=[{"type": "image_url", "image_url": {"url": "data:,"}}])
    assert refused.value.type == "invalid_request_error"


def test_without_a_key_other_hosts_and_origins_are_refused(client):
    assert client.get("/v1/model", headers={"Host": "rebound.example"}).status_code == 403
    assert client.get("/v1/model", headers={"Origin": "http://other.example"}).status_code == 403
    assert client.get(
        "/v1/model", headers={"Host": "localhost:1", "Origin": "http://localhost:1"}
    ).is_success


def test_other_addresses_need_a_key(cli):
    assert "needs an API key" in cli("serve", "--host", "0.0.0.0", status=2).stderr


def test_with_a_key():
    with (
        serving("--api-key", "secret") as (_, url),
        httpx.Client(base_url=url, trust_env=False) as client,
    ):
        assert client.get("/health").is_success
        assert {
            client.get(path).status_code for path in ("/v1/model", "/metrics", "/review/read")
        } == {401}
        with pytest.raises(openai.AuthenticationError):
            openai.OpenAI(base_url=f"{url}/v1", api_key="wrong").moderations.create(input=RUDE)
        assert client.get(
            "/v1/model", headers={"Authorization": "Bearer secret", "Host": "a.example"}
        ).is_success


def test_overload_gets_429_and_shutdown_finishes_what_is_in_flight():
    heavy = {"texts": [" ".join(SENTENCES)[:100_000]] * 14}
    with (
        serving("--profile", "accurate", "--threads", "1") as (process, url),
        httpx.Client(base_url=url, timeout=120, trust_env=False) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        first = pool.submit(client.post, "/v1/predict", json=heavy)
        while "nezaket_waiting_requests 1" not in client.get("/metrics").text:
            assert not first.done()
        refused = client.post("/v1/predict", json={"texts": ["a" * 100_000] * 10})
        process.terminate()
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        assert len(first.result().json()["predictions"]) == 14


def test_the_queue_is_bounded_in_requests_too(detector):
    async def flood():
        queue = batcher.Batcher(detector.with_settings(threads=1))
        asked = (queue.predict([POLITE]) for _ in range(batcher.MAX_WAITING_REQUESTS + 11))
        return await asyncio.gather(*asked, return_exceptions=True)

    assert sum(isinstance(each, batcher.OverloadedError) for each in asyncio.run(flood())) == 10
