"""Follows pytest from test to test, so that each browser command is filed under its own."""

from __future__ import annotations

import itertools
import os
import re
import time
from collections.abc import Callable, Generator
from typing import Any

import pytest

from . import capture, stacks

COUNT = itertools.count()


def name_of(node_id: str, root: object) -> dict[str, Any]:
    """A node id as a file and titles. Parameters may hold `::` too."""
    file, _, rest = node_id.partition("::")
    # xdist puts a test's group after its name.
    rest = re.sub(r"@[^\[\]]*$", "", rest)
    path, bracket, parameters = rest.partition("[")
    *classes, function = path.split("::")
    file = os.path.normpath(os.path.join(str(root), file)).replace("\\", "/")
    return {"file": file, "titles": [*classes, function + bracket + parameters]}


class Attempt:
    """One run of one test, with the fixtures around it."""

    def __init__(self, test: dict[str, Any]) -> None:
        self.name = f"{time.time_ns()}-{next(COUNT):06}-{os.getpid()}"
        self.test = test
        self.has_failed = False
        self.is_used = False
        self.shared_set_ups = 0
        # Saves a picture of the page that was last used.
        self.photograph: Callable[[], None] | None = None

    @property
    def may_be_helped(self) -> bool:
        """A scout's help in a fixture that tests share would be hidden from all tests but the first."""
        return bool(self.test) and not self.shared_set_ups


current = Attempt({})
# By the error of a shared fixture, which pytest raises again for each test: the attempt that recorded it.
first_to_meet: dict[int, tuple[BaseException, str]] = {}


def in_use() -> Attempt:
    current.is_used = True
    return current


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_setup(item: Any) -> Generator[None, Any, None]:
    global current
    current = Attempt(name_of(item.nodeid, item.config.rootpath))
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any) -> Generator[None, Any, None]:
    attempt, is_shared = current, fixturedef.scope != "function"
    attempt.shared_set_ups += is_shared
    yield
    attempt.shared_set_ups -= is_shared


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(call: Any) -> Generator[None, Any, None]:
    outcome = yield
    with capture.quietly("pytest"):
        report, shares = outcome.get_result(), ""
        if report.failed and call.excinfo:
            error = call.excinfo.value
            # xdist carries this to the process that writes the report.
            report.locmend_error = stacks.describe(error)
            if call.when == "setup":
                shares = first_to_meet.setdefault(id(error), (error, current.name))[1]
            if capture.WANTS_SCREENSHOTS and current.photograph and not current.has_failed:
                current.photograph()
        if report.failed or not current.has_failed:
            current.has_failed = report.failed
            if current.is_used or shares:
                description = {**current.test, "failed": current.has_failed, "shares": shares}
                capture.save(f"{current.name}/test.json", capture.as_line(description))
