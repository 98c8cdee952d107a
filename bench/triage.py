#!/usr/bin/env python3
"""Times `locmend triage` on generated reports and traces, each at its full size and at a tenth.

usage: triage.py LOCMEND [CASE...]

Each figure is the median of five runs: wall time, CPU time (user and system, which a busy machine disturbs less)
and peak resident memory. Every run's counts of tests, failures and baselines are checked.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import quoteattr

RUNS = 5
STARTS = 101
TESTS_A_FILE = 50
SNIPPET = "\n".join(f"  {line} |   await expect(cart.total).toHaveText('$12.00');" for line in range(10, 17))
FRAMES = "".join(f"\n\tat org.junit.platform.engine.Step{n}.execute(Step{n}.java:{n + 20})" for n in range(30))


class Counts(NamedTuple):
    tests: int
    failures: int
    baselines: int


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def playwright_error(number: int) -> str:
    """Two in three are missing elements, on 500 locators."""
    locator = f"getByRole('button', {{ name: 'Action {number % 500}' }})"
    log = f"Call log:\n\x1b[2m  - waiting for {locator}\x1b[22m\n"
    if number % 3:
        head = f"TimeoutError: locator.click: Timeout 3000ms exceeded.\n{log}"
    else:
        head = f'Error: expect(locator).toHaveText(expected) failed\n\nExpected: "3"\nReceived: "{number}"\n\n{log}'
        head += f'    9 × locator resolved to <button class="btn">{number}</button>\n'
    return f"{head}\n{SNIPPET}\n    at CartPage.pay (/ci/shop/pages/cart.page.ts:14:20)"


def java_error(number: int) -> str:
    if number % 3 == 0:
        return f"org.opentest4j.AssertionFailedError: expected: <3> but was: <{number}>{FRAMES}"
    return (
        "org.openqa.selenium.NoSuchElementException: no such element: Unable to locate element: "
        f'{{"method":"css selector","selector":"#action{number % 500}"}}\n  (Session info: chrome=140.0)\n'
        f"Command: [4f1c, findElement {{using=id, value=action{number % 500}}}]\nSession ID: 4f1c{FRAMES}"
    )


def spec(number: int, has_failed: bool, trace: str = "") -> dict[str, Any]:
    place = {"file": f"area{number // TESTS_A_FILE}.spec.ts", "line": 3 + number % TESTS_A_FILE, "column": 3}
    result: dict[str, Any] = {"workerIndex": 0, "parallelIndex": 0, "status": "passed", "duration": 712, "errors": []}
    result |= {"stdout": [], "stderr": [], "retry": 0, "startTime": "2026-04-02T03:15:09.650Z", "annotations": []}
    result["attachments"] = [{"name": "trace", "contentType": "application/zip", "path": trace}] if trace else []
    if has_failed:
        error = playwright_error(number)
        result |= {"status": "failed", "errors": [{"location": place, "message": error}]}
        result["error"] = {"message": error, "stack": error, "location": place, "snippet": SNIPPET}
    test = {"timeout": 30000, "annotations": [], "expectedStatus": "passed", "projectId": "chromium"}
    test |= {"projectName": "chromium", "results": [result], "status": "unexpected" if has_failed else "expected"}
    title = f"a shopper can finish step {number} of an order"
    return {"title": title, "ok": not has_failed, "tags": [], "tests": [test], "id": f"{number:041x}", **place}


def write_playwright(folder: Path, specs: list[dict[str, Any]]) -> None:
    suites = []
    for start in range(0, len(specs), TESTS_A_FILE):
        file = specs[start]["file"]
        group = {"title": "checkout", "file": file, "specs": specs[start : start + TESTS_A_FILE]}
        suites.append({"title": file, "file": file, "specs": [], "suites": [group]})
    report = {"config": {"rootDir": "/ci/shop/tests", "forbidOnly": True}, "suites": suites, "errors": []}
    # Indented, as Playwright writes it.
    (folder / "report").write_text(json.dumps(report, indent=2, ensure_ascii=False))


def playwright_json(one_in: int, folder: Path, size: int) -> Counts:
    write_playwright(folder, [spec(number, number % one_in == 0) for number in range(size)])
    return Counts(size, size // one_in, 0)


def junit(one_in: int, is_java: bool, folder: Path, size: int) -> Counts:
    """Surefire's with every class in one suite, as it writes TestNG's; Playwright's with a suite a file."""
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<testsuite name="TestSuite">' if is_java else "<testsuites>"]
    for number in range(size):
        area, place = divmod(number, TESTS_A_FILE)
        if place == 0 and not is_java:
            lines.append(f'<testsuite name="area{area}.spec.ts" hostname="chromium">')
        if is_java:
            names = f'name="finishesStep{number}" classname="com.shop.checkout.Area{area}Test"'
        else:
            names = f'name="checkout › a shopper can finish step {number} of an order" classname="area{area}.spec.ts"'
        lines.append(f'<testcase {names} time="0.712">')
        if number % one_in == 0:
            error = java_error(number) if is_java else playwright_error(number)
            lines.append(f"<failure message={quoteattr(error.splitlines()[0])}><![CDATA[{error}]]></failure>")
        lines.append("</testcase>")
        if place == TESTS_A_FILE - 1 and not is_java:
            lines.append("</testsuite>")
    (folder / "report").write_text("\n".join([*lines, "</testsuite>" if is_java else "</testsuites>"]))
    return Counts(size, size // one_in, 0)


def trace(has_failed: bool, folder: Path, size: int) -> Counts:
    """`size` megabytes of events: every click leads to a new page of 2,000 elements, which is the worst case."""
    with zipfile.ZipFile(folder / "trace.zip", "w", zipfile.ZIP_DEFLATED) as archive, archive.open("0.trace", "w") as out:
        written = number = 0
        while written < size * 1_000_000:
            number += 1
            rows = [
                ["TR", {"class": "order"}, ["TD", {}, f"Order {number}-{row}"], ["TD", {}, ["A", {"href": "/o"}, "Edit"]]]
                for row in range(500)
            ]
            button = ["BUTTON", {"id": "next", "__playwright_target__": ""}, "Next"]
            html = ["HTML", {}, ["BODY", {}, button, ["TABLE", {}, *rows]]]
            snapshot = {"callId": str(number), "phase": "action", "frameId": "main", "isMainFrame": True, "html": html}
            call = {"callId": str(number), "method": "click", "startTime": number}
            events: list[dict[str, Any]] = [
                {"type": "before", **call, "params": {"selector": "#next"}},
                {"type": "frame-snapshot", "snapshot": snapshot},
                {"type": "after", **call},
            ]
            written += out.write("".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events).encode())
        if has_failed:
            events[0]["params"] = {"selector": 'internal:role=button[name="Action 1"i]'}
            events[2]["error"] = {"message": "Timeout 3000ms exceeded."}
            out.write("".join(json.dumps(event) + "\n" for event in events).encode())
    write_playwright(folder, [spec(1, has_failed, str(folder / "trace.zip"))])
    return Counts(1, int(has_failed), int(not has_failed))


CASES: dict[str, tuple[Callable[[Path, int], Counts], int]] = {
    "playwright-json": (partial(playwright_json, 20), 100_000),
    "playwright-junit": (partial(junit, 20, False), 100_000),
    "surefire": (partial(junit, 20, True), 100_000),
    "playwright-json-all-fail": (partial(playwright_json, 1), 20_000),
    "surefire-all-fail": (partial(junit, 1, True), 20_000),
    "green-trace": (partial(trace, False), 200),
    "red-trace": (partial(trace, True), 200),
}


def run(command: list[str], folder: Path) -> Cost:
    with (folder / "output").open("w") as output:
        started = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, stdout=output, env={"PATH": os.environ["PATH"]})
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - started
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"{command} ended with status {child.returncode}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def median(costs: list[Cost]) -> Cost:
    return Cost(*(statistics.median(column) for column in zip(*costs)))


def counted(folder: Path) -> Counts:
    summary = json.loads((folder / "output").read_text())
    return Counts(summary["tests"], len(summary["failures"]), summary["baselines_kept"])


def measure(locmend: str, name: str) -> None:
    write, size = CASES[name]
    # A child's peak memory starts at its parent's, so whatever is large happens in another process.
    with tempfile.TemporaryDirectory() as tenth, tempfile.TemporaryDirectory() as whole, ProcessPoolExecutor(1) as aside:
        folders = [Path(tenth), Path(whole)]
        expected = list(aside.map(write, folders, [size // 10, size]))
        costs: list[list[Cost]] = [[], []]
        # In turns, so that a busy moment weighs on both alike.
        for _ in range(RUNS):
            for folder, counts, samples in zip(folders, expected, costs):
                shutil.rmtree(folder / ".locmend", ignore_errors=True)
                samples.append(run([locmend, "triage", "report", "--build", "1", "--json"], folder))
                if (found := aside.submit(counted, folder).result()) != counts:
                    sys.exit(f"{name}: expected {counts}, found {found}")
        report_megabytes = (folders[1] / "report").stat().st_size / 1e6
    small, large = map(median, costs)
    figures = {"case": name, "size": size, "report_mb": round(report_megabytes), "wall_s": round(large.wall, 2)}
    figures |= {"cpu_s": round(large.cpu, 2), "peak_mb": round(large.megabytes), "tenth_peak_mb": round(small.megabytes)}
    print(json.dumps(figures | {"cpu_against_tenth": round(large.cpu / small.cpu, 1)}), flush=True)


def measure_start(locmend: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        write_playwright(Path(scratch), [spec(1, has_failed=False)])
        for name, arguments in [("version", ["--version"]), ("one-green-test", ["triage", "report", "--build", "1"])]:
            cost = median([run([locmend, *arguments], Path(scratch)) for _ in range(STARTS)])
            print(json.dumps({"case": name, "wall_ms": round(cost.wall * 1e3, 1), "cpu_ms": round(cost.cpu * 1e3, 1)}))


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= {"start", *CASES}:
        sys.exit(f"{__doc__}\nCASE is start, {', '.join(CASES)}.")
    binary = str(Path(sys.argv[1]).resolve())
    for case in sys.argv[2:] or ["start", *CASES]:
        if case == "start":
            measure_start(binary)
        else:
            measure(binary, case)
