#!/usr/bin/env python3
"""Times one batch of five fixes against the same checks done one locator at a time.

usage: batch.py LOCMEND playwright|java [ROUNDS]

The example suite runs green on the shop's v1 and red on v3. The first five of its seven failures are then healed in a
dry run: as one handoff, and as five handoffs of one. Both ways must give the same edits. No model is used.
"""

import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from drift import CREDENTIALS, free_port

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
COMMANDS = {"playwright": ["npx", "playwright", "test"], "java": ["mvn", "--batch-mode", "test"]}
FIXES = 5


class Healing(NamedTuple):
    seconds: float
    runner_seconds: float
    starts: int
    edits: list[str]


class Example:
    def __init__(self, locmend: str, name: str, scratch: Path) -> None:
        self.locmend, self.command, self.port, self.repo = locmend, COMMANDS[name], free_port(), scratch / name
        self.env = {key: value for key, value in os.environ.items() if not key.startswith(CREDENTIALS)}
        self.env["BASE_URL"] = f"http://127.0.0.1:{self.port}"
        self.env.setdefault("CHROMIUM", shutil.which("chromium") or "chromium")
        built = shutil.ignore_patterns("node_modules", "target", "test-results", "test-output", ".locmend", "queue")
        shutil.copytree(EXAMPLES / name, self.repo, ignore=built)
        if name == "playwright":
            self.run(0, "npm", "ci", "--no-audit", "--no-fund", "--prefer-offline")
        self.run(0, "git", "init", "-q", "-b", "main")
        self.run(0, "git", "add", "-A")
        self.run(0, "git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "commit", "-qm", "Add")

    def run(self, status: int, *command: str) -> str:
        done = subprocess.run(command, cwd=self.repo, env=self.env, check=False, capture_output=True, text=True)
        if done.returncode != status:
            sys.exit(f"{done.stdout[-2000:]}{done.stderr[-2000:]}\n{command} exited with {done.returncode}")
        return done.stdout

    @contextlib.contextmanager
    def serving(self, release: str) -> Iterator[None]:
        command = ["node", str(EXAMPLES / "shop/server.js"), release, str(self.port)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as shop:
            try:
                if not (shop.stdout and shop.stdout.readline()):
                    sys.exit("the shop did not start")
                yield
            finally:
                shop.kill()

    def test(self, build: str, status: int) -> None:
        self.run(status, self.locmend, "run", "--build", build, "--", *self.command)

    def heal(self, handoff: dict[str, Any], issues: list[Any]) -> Healing:
        (self.repo / "queue/red.json").write_text(json.dumps(handoff | {"automation_issues": issues}))
        started = time.monotonic()
        summary = json.loads(self.run(0, self.locmend, "heal", "--dry-run", "--json"))
        edits = [f"{fix['file']}:{fix['line']} {fix['new']}" for fix in summary["fixes"]]
        return Healing(time.monotonic() - started, summary["runner_seconds"], summary["runner_starts"], edits)


def one_round(example: Example, handoff: dict[str, Any]) -> dict[str, float]:
    issues = handoff["automation_issues"][:FIXES]
    batch, singles = example.heal(handoff, issues), [example.heal(handoff, [issue]) for issue in issues]
    if len(batch.edits) != FIXES or sorted(batch.edits) != sorted(edit for it in singles for edit in it.edits):
        sys.exit(f"the edits differ: {batch} against {singles}")
    in_turn = sum(it.seconds for it in singles)
    return {
        "batch_s": batch.seconds,
        "batch_starts": batch.starts,
        "one_at_a_time_s": in_turn,
        "one_at_a_time_starts": sum(it.starts for it in singles),
        "times_faster": in_turn / batch.seconds,
        "own_percent": 100 * (1 - batch.runner_seconds / batch.seconds),
    }


def time_batch(name: str, locmend: str) -> float:
    """The heal alone, after a green and a red build that the same binary recorded."""
    with tempfile.TemporaryDirectory() as scratch:
        example = Example(locmend, name, Path(scratch))
        with example.serving("v1"):
            example.test("green", 0)
        with example.serving("v3"):
            example.test("red", 1)
            handoff = json.loads((example.repo / "queue/red.json").read_text())
            healing = example.heal(handoff, handoff["automation_issues"][:FIXES])
    if len(healing.edits) != FIXES:
        sys.exit(f"{locmend} did not heal all five: {healing}")
    return healing.seconds


def main(locmend: str, name: str, rounds: str = "3") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        example = Example(os.path.abspath(locmend), name, Path(scratch))
        with example.serving("v1"):
            example.test("green", 0)
        with example.serving("v3"):
            example.test("red", 1)
            handoff = json.loads((example.repo / "queue/red.json").read_text())
            figures = [one_round(example, handoff) for _ in range(int(rounds))]
    medians = {key: round(statistics.median(it[key] for it in figures), 2) for key in figures[0]}
    print(json.dumps({"example": name, **medians}))


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4) or sys.argv[2] not in COMMANDS:
        sys.exit(__doc__)
    main(*sys.argv[1:])
