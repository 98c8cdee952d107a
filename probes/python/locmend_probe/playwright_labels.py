"""Labels each message to Playwright's driver with its test. probes/node/playwright-driver.cjs does the recording."""

from __future__ import annotations

import importlib
import os
import sys
from typing import Any

from . import attempts, capture, stacks


def install() -> None:
    importlib.import_module("playwright.async_api")
    # Its name before and after release 1.66.
    module = sys.modules.get("playwright._impl._transport") or sys.modules["playwright._impl.transport"]
    serialize = module.PipeTransport.serialize_message

    def labelled(transport: object, message: dict[str, Any]) -> bytes:
        with capture.quietly("Playwright"):
            # Without its probe, the driver would not know what to do with a label.
            if "node/index.cjs" in os.environ.get("NODE_OPTIONS", ""):
                message = {"locmend": label_for(message), **message}
        return bytes(serialize(transport, message))

    module.PipeTransport.serialize_message = labelled


def label_for(message: dict[str, Any]) -> dict[str, Any]:
    attempt = attempts.in_use()
    caller = stacks.caller() if "selector" in (message.get("params") or {}) else []
    return {"attempt": attempt.name, "caller": caller, "test": attempt.test, "isLeftAlone": not attempt.may_be_helped}
