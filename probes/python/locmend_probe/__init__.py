"""A pytest plug-in that records each test's pages and reports the results to locmend.

It comes as an entry point on PYTHONPATH, so a command that replaces that path runs as if there were no probe.
"""

from __future__ import annotations

import importlib.util
import os
from typing import Any

from . import capture


def pytest_configure(config: Any) -> None:
    # A pytest that a test starts is part of that test.
    if not os.path.isdir(capture.FOLDER) or "PYTEST_CURRENT_TEST" in os.environ:
        return
    with capture.quietly("pytest"):
        install(config)


def install(config: Any) -> None:
    from . import attempts, playwright_labels, report, selenium_recorder

    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(report.Report(config))
    config.pluginmanager.register(attempts)
    for package, probe in (("playwright", playwright_labels), ("selenium", selenium_recorder)):
        with capture.quietly(package):
            if importlib.util.find_spec(package):
                probe.install()
