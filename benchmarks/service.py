"""The service under load, on loopback. Needs wrk. An argument sets the overload's seconds."""

import asyncio
import json
import subprocess
import sys
import time
from collections import Counter, deque
from contextlib import contextmanager
from urllib.parse import urlsplit

import psutil
import uvloop

import nezaket
from benchmarks.common import CACHE, NEZAKET, ROOT, print_header, print_row, test_file, texts_of

PLAIN_SERVICE = [sys.executable, "-m", "benchmarks.plain_service"]
LOAD_SECONDS = 15
TWEETS_PER_OVERLOAD_REQUEST = 10
OVERLOAD_CONNECTIONS = 600


@contextmanager
def started(command):
    with psutil.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            url = next(line for line in process.stdout if "http://127.0.0.1" in line).split()[-1]
            time.sleep(1)
            yield process, url
        finally:
            process.kill()


def load(url, bodies, connections):
    """Requests a second, the median and p99 in milliseconds, and the count of failures."""
    path = CACHE / "bodies.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in bodies))
    options = [
        "-t1",
        f"-c{connections}",
        f"-d{LOAD_SECONDS}",
        "--timeout",
        "30",
        "-s",
        ROOT / "benchmarks/tweets.lua",
    ]
    printed = subprocess.check_output(["wrk", *options, f"{url}/v1/predict", "--", path], text=True)
    return list(map(float, printed.splitlines()[-1].split()))


def report(name, url, bodies, connections):
    rate, median, p99, failed = load(url, bodies, connections)
    print_row(name, connections, f"{rate:,.0f}", f"{median:,.1f}", f"{p99:,.1f}", int(failed))
    return rate


async def overload(process, url, cases, rate, duration):
    """Sends at a fixed rate whatever the answers, and checks each against the library's."""
    address, outcomes, memory = urlsplit(url), Counter(), []
    idle = deque(
        [
            await asyncio.open_connection(address.hostname, address.port)
            for _ in range(OVERLOAD_CONNECTIONS)
        ]
    )

    async def ask(connection, body, expected):
        reader, writer = connection
        head = "POST /v1/predict HTTP/1.1\r\nHost: localhost\r\n"
        head += f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        writer.write(head.encode() + body)
        head = await reader.readuntil(b"\r\n\r\n")
        answer = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        status = head.split()[1].decode()
        outcomes[
            status
            if status != "200" or json.loads(answer)["predictions"] == expected
            else "wrong answer"
        ] += 1
        idle.append(connection)

    began, sent = time.monotonic(), 0
    async with asyncio.TaskGroup() as tasks:
        while (elapsed := time.monotonic() - began) < duration:
            while sent < elapsed * rate and idle:
                tasks.create_task(ask(idle.popleft(), *cases[sent % len(cases)]))
                sent += 1
            if elapsed >= (len(memory) + 0.9) * duration / 5:
                memory.append(round(process.memory_info().rss / 1e6))
            await asyncio.sleep(0.005)
    print(f"\n{sent / duration:,.0f} requests a second: {dict(outcomes)}; MB {memory}")


def main(overload_seconds=300):
    tweets, size = texts_of(test_file()), TWEETS_PER_OVERLOAD_REQUEST
    singles = [{"text": text} for text in tweets]
    expected = [each.to_dict() for each in nezaket.load().predict(tweets)]
    groups = [{"texts": tweets[start : start + size]} for start in range(0, len(tweets), size)]
    cases = [
        (json.dumps(each).encode(), expected[n * size : (n + 1) * size])
        for n, each in enumerate(groups)
    ]

    print_header("Service", "Connections", "Requests a second", "Median ms", "p99 ms", "Failed")
    with started(PLAIN_SERVICE) as (_, url):
        report("FastAPI around a BERT-base pipeline", url, singles, 64)
    with started([*NEZAKET, "serve", "--port", "0"]) as (process, url):
        report("Nezaket", url, singles, 1)
        report("Nezaket", url, singles, 64)
        capacity = report(f"Nezaket, {size} tweets a request", url, groups, 64)
        uvloop.run(overload(process, url, cases, 2 * capacity, overload_seconds))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
