"""A pytest plug-in for locmend's own runs: only the tests that it names, each once, and no output of the build's lost.

pytest stops at a node id that it does not know, so it is given files, and the ids are chosen here.
"""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any

import pytest
from _pytest import runner

FOLDER = Path(os.environ["LOCMEND_RERUN_DIR"])


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    # pytest-playwright and Allure empty their folders, and the others retry or stop early.
    changes = {
        "output": str(FOLDER / "output"),
        "allure_report_dir": str(FOLDER / "allure"),
        "htmlpath": str(FOLDER / "pytest.html"),
        "reruns": 0,
        "retries": 0,
        "maxfail": 0,
    }
    for name, value in changes.items():
        if getattr(config.option, name, None):
            setattr(config.option, name, value)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    from locmend_probe.attempts import name_of

    named = json.loads((FOLDER / "chosen").read_bytes())
    chosen = {(os.path.realpath(file), name) for file, name in named["tests"]}

    def is_chosen(item: Any) -> bool:
        test = name_of(item.nodeid, config.rootpath)
        file, name = os.path.realpath(test["file"]), "::".join(test["titles"])
        # A name without parameters stands for all its rows.
        is_barred = any(re.search(pattern, item.nodeid, re.IGNORECASE) for pattern in named["barred"])
        return not is_barred and not chosen.isdisjoint({(file, name), (file, name.partition("[")[0])})

    config.hook.pytest_deselected(items=[item for item in items if not is_chosen(item)])
    items[:] = filter(is_chosen, items)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: Any, nextitem: Any) -> bool:
    """pytest's own protocol, ahead of the plug-ins that retry a marked test."""
    return runner.pytest_runtest_protocol(item, nextitem)
