#!/usr/bin/env python3
"""Times a green Maven suite with and without capture.

usage: overhead.py LOCMEND SUITE_DIR [PAIRS]

SUITE_DIR is one of bench/drift's Maven suites. The two kinds of run take turns, after one run to warm up.
The time with capture is the whole of `locmend run`, so it includes triage and the storing of baselines.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from drift import Trial


def main(locmend: str, suite_dir: str, pairs: str = "5") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(Path(suite_dir).resolve(), Path(scratch), Path(scratch))

        def timed(*prefix: str) -> float:
            started = time.monotonic()
            trial.run(*prefix, "mvn", "--batch-mode", "test")
            return time.monotonic() - started

        with trial.serving("old"):
            timed()
            runs = [(timed(), timed(os.path.abspath(locmend), "run", "--")) for _ in range(int(pairs))]
    medians = [statistics.median(kind) for kind in zip(*runs, strict=True)]
    for name, median, kind in zip(("plain", "captured"), medians, zip(*runs, strict=True), strict=True):
        print(f"{name:9}{median:6.1f} s  (from {min(kind):.1f} to {max(kind):.1f})")
    print(f"added    {medians[1] / medians[0] - 1:6.1%}")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
