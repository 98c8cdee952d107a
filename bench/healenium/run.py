#!/usr/bin/env python3
"""Scores and times Healenium's matcher as relocate.py and large_page.py do locmend's.

usage: run.py DATA_DIR        (needs Maven, Java 17, html5lib and lxml)

One Java process answers every question, so its start is not counted against it.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from large_page import measure
from relocate import score


def main(data_dir: str) -> None:
    subprocess.run(["mvn", "--quiet", "--batch-mode", "dependency:copy-dependencies"], cwd=HERE, check=True)
    command = ["java", "--class-path", str(HERE / "target" / "dependency" / "*"), str(HERE / "Relocate.java")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as java:

        def healenium(old: Path, new: Path, xpaths: list[str]) -> list[dict[str, Any]]:
            print(old, new, *xpaths, sep="\t", file=java.stdin, flush=True)
            line = java.stdout.readline() if java.stdout else ""
            answers: list[dict[str, Any]] = json.loads(line or sys.exit(f"Healenium gave no answer for {new}"))
            return answers

        score(healenium, data_dir)
        measure(healenium, lambda old, new: healenium(old, new, []))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
