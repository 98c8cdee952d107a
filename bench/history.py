#!/usr/bin/env python3
"""Times triage and `scan` with five million results stored, and shows that retention bounds the file.

usage: history.py LOCMEND

Every run goes through `locmend triage`. Of its 10,000 tests, 2% fail at a rate of 10 to 50% and 0.5% are broken.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TESTS = 10_000
RUNS = 500
SAMPLES = 5


def report(run: int) -> str:
    """Surefire XML. Every tenth run renames twenty tests, as a living suite does."""
    chance, lines = random.Random(run), ['<testsuite name="TestSuite">']
    for test in range(TESTS):
        name = f"finishesStep{test}" + (f"v{run // 10}" if test >= TESTS - 20 else "")
        lines.append(f'<testcase name="{name}" classname="com.shop.checkout.Area{test // 50}Test" time="0.7">')
        is_flaking = test % 50 == 0 and chance.random() < 0.1 + test % 250 / 500
        if is_flaking or (test + run // 8) % 200 == 1:
            frame = f"\tat com.shop.checkout.Area{test // 50}Test.{name}(Area{test // 50}Test.java:20)"
            lines.append(f"<failure>org.opentest4j.AssertionFailedError: expected: 3 but was: {run}\n{frame}</failure>")
        lines.append("</testcase>")
    return "\n".join([*lines, "</testsuite>"])


def timed(locmend: str, repo: Path, *arguments: str) -> float:
    started = time.perf_counter()
    subprocess.run([locmend, *arguments], cwd=repo, env={"PATH": os.environ["PATH"]}, check=True, capture_output=True)
    return time.perf_counter() - started


def record(locmend: str, repo: Path, runs: range) -> list[float]:
    """The time that each run took."""
    seconds = []
    for run in runs:
        (repo / "report.xml").write_text(report(run))
        seconds.append(timed(locmend, repo, "triage", "report.xml", "--build", str(run), "--json"))
    return seconds


def megabytes(repo: Path) -> float:
    return round((repo / ".locmend/locmend.db").stat().st_size / 1e6, 1)


def main(locmend: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        repo = Path(scratch)
        (repo / "locmend.toml").write_text(f"[history]\nmax_runs = {RUNS}\n")
        record(locmend, repo, range(RUNS))
        print(json.dumps({"results": RUNS * TESTS, "file_mb": megabytes(repo)}), flush=True)
        seconds = {"triage": record(locmend, repo, range(RUNS, RUNS + SAMPLES))}
        for command in ["scan --scope flaky", "scan --scope all", "analyze"]:
            seconds[command] = [timed(locmend, repo, *command.split(), "--json") for _ in range(SAMPLES)]
        for command, samples in seconds.items():
            figures = {"median_s": round(statistics.median(samples), 2), "slowest_s": round(max(samples), 2)}
            print(json.dumps({"command": command, **figures}), flush=True)
        record(locmend, repo, range(RUNS + SAMPLES, RUNS + RUNS // 2))
        print(json.dumps({"runs_fed": RUNS + RUNS // 2, "max_runs": RUNS, "file_mb": megabytes(repo)}))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(str(Path(sys.argv[1]).resolve()))
