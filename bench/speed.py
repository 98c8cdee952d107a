#!/usr/bin/env python3
"""Gives every speed figure, side by side with an earlier release if one is named.

usage: speed.py LOCMEND [--against EARLIER] [--runs N] [PART...]

The two binaries take turns, so that a busy moment weighs on both alike. Each line is JSON.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import batch
import triage

GIGABYTE = 10**9
RUNNER = r"""awk -F"['#]" '
  BEGIN { print "<testsuite>" }
  FILENAME == "broken" { broken[$0]; next }
  /locator/ {
    split($1, words, " ")
    failure = $3 in broken ? "<failure message=\"Element not found: #" $3 "\"/>" : ""
    print "<testcase classname=\"shop.spec.ts\" name=\"" words[1] "\">" failure "</testcase>"
  }
  END { print "</testsuite>" }' broken pages/shop.page.ts > test-output/junit.xml
"""
SYLLABLES = ["bar", "cod", "fen", "gum", "hop", "jig", "lax", "mew", "pit", "sky"]
Binaries = dict[str, str]


def in_turns(binaries: Binaries, runs: int, seconds: Callable[[str], float]) -> dict[str, float]:
    rounds = [{name: seconds(binary) for name, binary in binaries.items()} for _ in range(runs)]
    return {f"{name}_s": round(statistics.median(it[name] for it in rounds), 2) for name in binaries}


def tell(case: str, figures: dict[str, float]) -> None:
    print(json.dumps({"case": case, **figures}), flush=True)


def time_triage(folder: Path, options: list[str], binary: str) -> float:
    shutil.rmtree(folder / ".locmend", ignore_errors=True)
    shutil.rmtree(folder / "queue", ignore_errors=True)
    return triage.run([binary, "triage", "report", "--build", "1", *options], folder).wall


def reports(binaries: Binaries, runs: int) -> None:
    """100,000 results, of which one in twenty fails."""
    for case in ["playwright-json", "playwright-junit", "surefire"]:
        write, size = triage.CASES[case]
        with tempfile.TemporaryDirectory() as scratch:
            write(Path(scratch), size)
            tell(case, in_turns(binaries, runs, partial(time_triage, Path(scratch), ["--json"])))


def write_cases(folder: Path, size: int, inside: Callable[[int], str]) -> None:
    with (folder / "report").open("w") as report:
        report.write('<testsuite name="TestSuite">\n')
        for number in range(size):
            names = f'name="finishesStepOfAnOrder{number}" classname="com.shop.checkout.Area{number // 50}Test"'
            report.write(f'<testcase {names} time="0.712">{inside(number)}</testcase>\n')
        report.write("</testsuite>\n")


def miss(number: int) -> str:
    return f'<failure message="Element not found: #step{number}"/>'


def causes(binaries: Binaries, runs: int) -> None:
    """Every failure has a cause of its own, and is printed as text."""
    for size in [2000, 20_000, 40_000]:
        with tempfile.TemporaryDirectory() as scratch:
            write_cases(Path(scratch), size, miss)
            tell(f"{size}-causes", in_turns(binaries, runs, partial(time_triage, Path(scratch), [])))


def memory(binaries: Binaries, _: int) -> None:
    """Reports near the limits, with a gigabyte for all of locmend's data."""
    passes: Callable[[int], str] = lambda _: ""
    for case, size, inside in [("million-passes", 1_000_000, passes), ("100000-causes", 100_000, miss)]:
        with tempfile.TemporaryDirectory() as scratch:
            write_cases(folder := Path(scratch), size, inside)
            cost = triage.run([binaries["now"], "triage", "report", "--build", "1"], folder)
            figures = {"report_mb": (folder / "report").stat().st_size / 1e6, "peak_mb": cost.megabytes, "now_s": cost.wall}
            tell(case, {key: round(value, 1) for key, value in figures.items()} | {"fits": cost.megabytes * 1e6 < GIGABYTE})


def time_page_object(size: int, stale: int, binary: str) -> float:
    names = ["".join(SYLLABLES[int(digit)] for digit in f"{number:04}") for number in range(size)]
    broken = names[:: size // stale]
    fields = "".join(f"  {name} = this.page.locator('#{name}');\n" for name in names)
    tests = "".join(f"test('{name}', async ({{ page }}) => new Shop(page).{name}.click());\n" for name in names)
    verdict = {"classification": "AUTOMATION_ISSUE", "confidence": "HIGH", "root_cause_category": "ELEMENT_NOT_FOUND"}
    issue = {**verdict, "dom_snapshot": "page.html"}
    issues = [issue | {"test_name": f"shop.spec.ts › {it}", "error_message": f"Element not found: #{it}"} for it in broken]
    page = "".join(f'<button id="{name}{"-button" * (name in broken)}">{name}</button>' for name in names)
    files = {
        ".gitignore": "queue\ntest-output\n",
        "locmend.toml": "runner_command = 'sh suite.sh'",
        "broken": "\n".join(broken),
        "suite.sh": RUNNER,
        "pages/shop.page.ts": f"export class Shop {{\n  constructor(readonly page: Page) {{}}\n{fields}}}\n",
        "tests/shop.spec.ts": f"import {{ Shop }} from '../pages/shop.page';\n{tests}",
        "test-output/page.html": page,
        "queue/page.html": page,
        "queue/1.json": json.dumps({"build_tag": "1", "automation_issues": issues}),
    }
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in files.items():
            (path := Path(scratch, name)).parent.mkdir(exist_ok=True)
            path.write_text(text)
        run = partial(subprocess.run, cwd=scratch, env={"PATH": os.environ["PATH"]}, check=True, capture_output=True)
        run("git init -q && git add -A && git -c user.name=b -c user.email=b@example.invalid commit -qm A", shell=True)
        started = time.perf_counter()
        summary = json.loads(run([binary, "heal", "--dry-run", "--json"]).stdout)
        seconds = time.perf_counter() - started
    if len(summary["fixes"]) != batch.FIXES:
        raise SystemExit(f"{binary} did not heal five: {summary['needs_review'][:1]}")
    return seconds


def page_object(binaries: Binaries, runs: int) -> None:
    """Five of one page object's locators are broken, or all. The runner is a shell script, so the time is locmend's own."""
    for size, stale in [(200, 5), (2000, 5), (200, 200), (2000, 2000)]:
        tell(f"{stale}-of-{size}-locators", in_turns(binaries, runs, partial(time_page_object, size, stale)))


def batches(name: str, binaries: Binaries, runs: int) -> None:
    tell(f"batch-{name}", in_turns(binaries, runs, partial(batch.time_batch, name)))


PARTS: dict[str, Callable[[Binaries, int], None]] = {
    "memory": memory,
    "reports": reports,
    "causes": causes,
    "page-object": page_object,
    "playwright": partial(batches, "playwright"),
    "maven": partial(batches, "java"),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locmend")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--against")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_intermixed_args()
    if not set(arguments.parts) <= set(PARTS):
        parser.error(f"a PART is one of {', '.join(PARTS)}")
    named = {"now": arguments.locmend, "earlier": arguments.against}
    # Always in this order: a child's peak memory counts this program's, which writing the reports raises.
    for part in filter(lambda it: it in (arguments.parts or PARTS), PARTS):
        PARTS[part]({name: os.path.abspath(path) for name, path in named.items() if path}, arguments.runs)
