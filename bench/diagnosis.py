#!/usr/bin/env python3
"""Scores triage's diagnosis on releases whose changes are known.

usage: diagnosis.py LOCMEND playwright | selenium
       diagnosis.py LOCMEND DRIFT_SUITE_DIR CACHE_DIR

The first form runs a suite under `locmend run` on the shop's v1, then on each release below, in real
Chromium. The labels follow from what each release changes. In the second, a test that the suite's
reference patch mends is selector drift, and one that still fails with it is a regression.
The last line printed is a JSON summary.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from drift import CREDENTIALS, Trial, free_port

ROOT = Path(__file__).resolve().parent.parent
TEST_PROBLEMS = {"selector-drift", "timing", "stale-mock", "contract-drift"}
LABELS = {
    "contract": "contract-drift",
    "mocks": "contract-drift",
    "slow": "timing",
    "bugs": "regression",
    "outage": "environment",
    "restyled": "selector-drift",
}


def label(release: str, test: str) -> str:
    return "stale-mock" if release == "mocks" and "mocked.spec" in test else LABELS[release]


def prepare(framework: str, repo: Path) -> list[str]:
    """Copies the suite, and gives its test command."""
    leave_out = shutil.ignore_patterns("node_modules", "target", "test-results", ".locmend", "queue")
    if framework == "selenium":
        shutil.copytree(ROOT / "examples/selenium", repo, ignore=leave_out)
        shutil.copy(ROOT / "bench/diagnosis/ClubTest.java", repo / "src/test/java/shop")
        return ["mvn", "--batch-mode", "test", "-Dtest=ClubTest"]
    shutil.copytree(ROOT / "examples/club", repo, ignore=leave_out)
    subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=repo, check=True, stdout=subprocess.DEVNULL)
    return ["npx", "playwright", "test", "--workers=2"]


def failures_on(release: str, command: list[str], repo: Path, env: dict[str, str]) -> list[dict[str, Any]]:
    serve = ["node", str(ROOT / "examples/shop/server.js"), release, env["BASE_URL"].rsplit(":", 1)[1]]
    with subprocess.Popen(serve, stdout=subprocess.PIPE) as shop:
        try:
            assert shop.stdout is not None
            shop.stdout.readline()
            done = subprocess.run(command, cwd=repo, env=env, check=False, capture_output=True, text=True)
        finally:
            shop.kill()
    if not done.stdout:
        sys.exit(f"nothing was triaged on {release}:\n{done.stderr[-2000:]}")
    return list(json.loads(done.stdout)["failures"])


def of_shop(locmend: str, framework: str, scratch: Path) -> Iterator[tuple[str, str, str]]:
    """Each failure's name, its label and its diagnosis."""
    env = {key: value for key, value in os.environ.items() if not key.startswith(CREDENTIALS)}
    env["BASE_URL"] = f"http://127.0.0.1:{free_port()}"
    env.setdefault("CHROMIUM", shutil.which("chromium") or "chromium")
    env.setdefault("CHROMEDRIVER", shutil.which("chromedriver") or "chromedriver")
    repo, run = scratch / "repo", [locmend, "run", "--json"]
    tests = prepare(framework, repo)
    if failures_on("v1", [*run, "--", *tests], repo, env):
        sys.exit("the suite is not green on v1")
    for release in LABELS:
        # A dry run, so that every release is compared with v1.
        for failure in failures_on(release, [*run, "--dry-run", "--", *tests], repo, env):
            yield f"{release}: {failure['test_name']}", label(release, failure["test_name"]), failure["diagnosis"]


def of_drift(locmend: str, source: Path, cache: Path, scratch: Path) -> Iterator[tuple[str, str, str]]:
    (cache / source.name).mkdir(parents=True, exist_ok=True)
    trial = Trial(source, cache / source.name, scratch)
    trial.env["LOCMEND_ACTIONS_ENABLED"] = "false"

    def causes(workflow: str) -> dict[str, Any]:
        trial.env["LOCMEND_HISTORY_WORKFLOW"] = workflow
        trial.build(locmend, workflow, "retain-on-failure")
        told = subprocess.check_output([locmend, "analyze", "--json"], cwd=trial.repo, env=trial.env)
        return {test["test_id"]: cluster for cluster in json.loads(told)["clusters"] for test in cluster["tests"]}

    with trial.serving("old"):
        trial.build(locmend, "green", "on")
    with trial.serving("new"):
        stale = causes("stale")
        trial.run("git", "apply", str(source / "reference.patch"))
        patched = causes("patched")
    for test, cause in stale.items():
        if test not in patched:
            yield test, "selector-drift", cause["diagnosis"]
    for test, cause in patched.items():
        yield test, "regression", cause["diagnosis"]


def main(locmend: str, suite: str, cache: str = "") -> None:
    locmend, count = os.path.abspath(shutil.which(locmend) or locmend), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        if cache:
            failures = of_drift(locmend, Path(suite).resolve(), Path(cache).resolve(), Path(scratch))
        else:
            failures = of_shop(locmend, suite, Path(scratch))
        for name, truth, told in failures:
            count[truth] += 1
            count[f"{truth} right"] += told == truth
            count["regressions blamed on tests"] += truth == "regression" and told in TEST_PROBLEMS
            print(f"{'right' if told == truth else 'wrong':6}{truth:15}{told:15}{name}", flush=True)
    print(json.dumps({"suite": Path(suite).name, **count}))


if __name__ == "__main__":
    if len(sys.argv) != 4 and sys.argv[2:] not in (["playwright"], ["selenium"]):
        sys.exit(__doc__)
    main(*sys.argv[1:])
