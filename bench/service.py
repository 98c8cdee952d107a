#!/usr/bin/env python3
"""Measures `locmend serve` on loopback: a burst of webhooks with a kill, the pages, memory, and the reports folder.

usage: service.py LOCMEND [burst | pages]

It reads memory from /proc, so it needs Linux.
"""

import http.client
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

from drift import free_port
from history import TESTS, record, report

WEBHOOKS = 2000
SENDERS = 8
SECRET = "a-secret-for-the-benchmark"
RUNS = 100
TEST = "com.shop.checkout.Area1Test.finishesStep50"
PAGES = ["/", "/heals", "/tests", "/tests?scope=all", f"/test?id={TEST}", "/quarantine", "/thresholds", "/spend"]
ROUTES = ["/status", "/metrics", "/api/failures", "/api/runs", "/api/tests", "/api/tests?scope=all", "/api/heals"]


class Service:
    def __init__(self, locmend: str, repo: Path) -> None:
        self.repo, self.port = repo, free_port()
        (repo / "reports").mkdir()
        self.command = [locmend, "serve", "--listen", str(self.port), "--reports", "reports"]
        self.process = self.start()

    def start(self) -> subprocess.Popen[bytes]:
        env = {"PATH": os.environ["PATH"], "WEBHOOK_SECRET": SECRET}
        with (self.repo / "log").open("a") as log:
            return subprocess.Popen(self.command, cwd=self.repo, env=env, stdout=log, stderr=log)

    def request(self, path: str, status: int = 200, body: str | None = None, key: str = "") -> str:
        """Tries until the service answers, as a sender would."""
        headers = {"X-Webhook-Secret": SECRET, "Idempotency-Key": key} if body else {}
        for _ in range(500):
            connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
            try:
                connection.request("POST" if body else "GET", path, body, headers)
                answer = connection.getresponse()
                text = answer.read().decode()
            except (OSError, http.client.HTTPException):
                time.sleep(0.02)
                continue
            finally:
                connection.close()
            if answer.status != status:
                raise RuntimeError(f"{path} answered {answer.status}: {text[:200]}")
            return text
        raise RuntimeError(f"{path} never answered")

    def json(self, path: str) -> Any:
        return json.loads(self.request(path))

    def megabytes(self) -> float:
        time.sleep(5)
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return round(int(status.split("VmRSS:")[1].split()[0]) * 1024 / 1e6, 1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()


def seconds_until(is_done: Callable[[], object]) -> float:
    started = time.perf_counter()
    while not is_done():
        time.sleep(0.1)
    return round(time.perf_counter() - started, 1)


def webhook(number: int) -> str:
    """Every other one is a failure notice, whose handoff is a trace outside the store."""
    error = "TimeoutError: locator.click: Timeout 3000ms exceeded.\nCall log:\n  - waiting for locator('#pay')"
    notice = {"runId": number, "failures": [{"testName": "pays", "testFile": "cart.spec.ts", "error": error}]}
    return json.dumps(notice if number % 2 else {"trigger": "threshold"})


def burst(locmend: str, repo: Path) -> dict[str, object]:
    with Service(locmend, repo) as service, ThreadPoolExecutor(SENDERS) as senders:

        def send(number: int) -> str:
            if number == WEBHOOKS // 2:
                service.process.kill()
                service.process.wait()
                service.process = service.start()
            return str(json.loads(service.request("/webhook", 202, webhook(number), str(number)))["jobId"])

        service.request("/status")
        started = time.perf_counter()
        jobs = list(senders.map(send, range(WEBHOOKS)))
        accepted = time.perf_counter() - started
        seconds_until(lambda: service.json("/status")["pendingJobs"] == 0)
        ended = time.perf_counter() - started
        states = [service.json(f"/api/jobs/{job}") for job in jobs]
        logged = re.findall(r"Job (\d+):", (repo / "log").read_text())
        return {
            "jobs": len(set(jobs)),
            "done": sum(job["state"] == "done" for job in states),
            "counted": re.findall(r"locmend_jobs_total\S* (\d+)", service.request("/metrics")),
            "ended_twice": len(logged) - len(set(logged)),
            "cut_off_and_resumed": sum(job["starts"] > 1 for job in states),
            "handoffs": len(list((repo / "queue").glob("*.json"))),
            "accepted_s": round(accepted, 1),
            "ended_s": round(ended, 1),
            "idle_mb": service.megabytes(),
        }


def pages(locmend: str, repo: Path) -> dict[str, object]:
    record(locmend, repo, range(RUNS))
    with Service(locmend, repo) as service:
        service.request("/status")
        figures: dict[str, object] = {"results": RUNS * TESTS, "idle_mb": service.megabytes()}
        for path in PAGES + ROUTES:
            samples = []
            for _ in range(10):
                started = time.perf_counter()
                service.request(path)
                samples.append((time.perf_counter() - started) * 1e3)
            figures[path] = f"median {statistics.median(samples):.0f} ms, slowest {max(samples):.0f} ms"
        figures["idle_mb_after_pages"] = service.megabytes()
        (repo / "reports/new.xml").write_text(report(RUNS))
        figures["report_triaged_s"] = seconds_until(lambda: '"new"' in service.request("/api/runs"))
        return figures | {"idle_mb_after_triage": service.megabytes()}


CASES = {"burst": burst, "pages": pages}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(CASES):
        sys.exit(__doc__)
    for case in sys.argv[2:] or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            print(json.dumps(CASES[case](str(Path(sys.argv[1]).resolve()), Path(scratch)), indent=1), flush=True)
