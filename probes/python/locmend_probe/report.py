"""The results, for a command that asks for no report. src/suite/report/pytest.rs reads them."""

from __future__ import annotations

import os
import time
from typing import Any

from . import attempts, capture


class Report:
    def __init__(self, config: Any) -> None:
        self.root = config.rootpath
        self.phases: list[dict[str, Any]] = []
        self.errors: list[str] = []

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.errors.append(f"{report.nodeid} did not load:\n{report.longreprtext}")

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.passed and report.when != "call":
            return
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
        self.phases.append(
            {
                **attempts.name_of(report.nodeid, self.root),
                "outcome": "xfail" if hasattr(report, "wasxfail") and not report.failed else report.outcome,
                "when": report.when,
                "error": getattr(report, "locmend_error", reason),
            }
        )

    def pytest_sessionfinish(self) -> None:
        if self.phases or self.errors:
            content = capture.as_line({"pytestPhases": self.phases, "errors": self.errors})
            capture.save(f"pytest-{time.time_ns()}-{os.getpid()}.json", content)
