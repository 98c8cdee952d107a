"""Writes down each browser's lookups and actions, and the page at each lookup."""

from __future__ import annotations

import functools
import importlib
import time
from collections import Counter
from typing import Any

from . import attempts, capture, scout
from .selenium_wire import Browser, ToldOnce, record, text_of, value_of

# Selenium's names, and the protocol's.
LOOKUPS = {
    **dict.fromkeys(("findElement", "findChildElement", "findElementFromShadowRoot"), "element"),
    **dict.fromkeys(("findElements", "findChildElements", "findElementsFromShadowRoot"), "elements"),
}
ACTIONS = {
    "clickElement": "click",
    "sendKeysToElement": "value",
    "clearElement": "clear",
    "get": "url",
    **dict.fromkeys(("goBack", "goForward", "refresh", "actions", "w3cAcceptAlert", "w3cDismissAlert"), "move"),
    **dict.fromkeys(("switchToFrame", "switchToParentFrame", "switchToWindow"), "move"),
}
MISS = '{"error":"no such element"}'
IMPLICIT_WAIT_S = 0.25
POLL_S = 1
MAX_FAILED_LOOKS = 10
# How long the scout waits for a page that does not come to rest. The suite's own limit is not on the wire.
PATIENCE_S = 10
MOST_ASKED = 3


def install() -> None:
    connection = importlib.import_module("selenium.webdriver.remote.remote_connection").RemoteConnection
    execute = connection.execute
    recorders: dict[object, Recorder] = {}

    def recorded(client: Any, command: str, params: Any) -> Any:
        session = params.get("sessionId") if isinstance(params, dict) else None
        if session in recorders and command != "quit":
            return recorders[session].execute(command, params)
        if recorders.pop(session, None):
            attempts.current.photograph = None
        response = execute(client, command, params)
        if command == "newSession" and value_of(response):
            with capture.quietly("Selenium"):
                browser = Browser(functools.partial(execute, client), response["value"]["sessionId"])
                recorders[browser.session] = Recorder(browser)
                if "executeCdpCommand" in client._commands:
                    browser.watch_every_document()
        return response

    connection.execute = recorded


class Recorder:
    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        # The lookups since the last action. Waits repeat them: a hit is read once, a miss once a second.
        self.sightings: dict[str, tuple[float, bool]] = {}
        # Since the last action: what stands in for a lookup, and how often the scout has had it.
        self.approved: dict[str, dict[str, Any]] = {}
        self.asked: Counter[str] = Counter()
        # A lookup that has worked in its test is not broken: the test waits for its element to go.
        self.worked: set[str] = set()
        self.failed_looks = 0

    def execute(self, command: str, params: dict[str, Any]) -> dict[str, Any]:
        if command in LOOKUPS:
            try:
                return self.find(command, params)
            except ToldOnce as told:
                return told.response
        response = self.browser.send(command, params)
        if command in ACTIONS or command == "getShadowRoot":
            with capture.quietly("Selenium"):
                record(ACTIONS.get(command, "shadow"), params, text_of(response), [])
        if command in ACTIONS:
            self.sightings, self.approved, self.asked = {}, {}, Counter()
        return response

    def find(self, command: str, params: dict[str, Any]) -> dict[str, Any]:
        """The look comes first, so that nothing stands between finding an element and using it."""
        attempt, before = attempts.in_use(), None
        attempt.photograph = self.browser.photograph
        key = f"{attempt.name} {command} {params}"
        seen_at, had_hit = self.sightings.get(key, (-float("inf"), False))
        is_known = had_hit or time.monotonic() - seen_at < POLL_S
        may_look = self.failed_looks < MAX_FAILED_LOOKS
        with capture.quietly("Selenium"):
            if may_look and not is_known:
                before = self.browser.look({**params, **self.approved.get(key, {})})
            if before and not before["hits"] and self.may_scout(key):
                self.scout(key, command, params, before)
                before = self.browser.look({**params, **self.approved.get(key, {})})
        sent, started = {**params, **self.approved.get(key, {})}, time.monotonic()
        response = self.browser.send(command, sent)
        has_waited, after = time.monotonic() - started > IMPLICIT_WAIT_S, None
        with capture.quietly("Selenium"):
            has_hit, answer = bool(value_of(response)), text_of(response)
            if may_look and (not response.get("status") or "no such element" in answer):
                if has_hit and scout.FOLDER and key not in self.approved:
                    self.worked.add(key)
                had_hit = had_hit if is_known else not before or before["hits"] > 0
                has_changed = has_hit != had_hit or (has_waited and not has_hit)
                if has_changed and not self.browser.has_alert():
                    after = self.browser.look(sent)
                if has_changed or not is_known:
                    self.sightings[key] = (time.monotonic(), has_hit)
                    self.count(has_failed=not before and not after)
            record(LOOKUPS[command], params, answer, [before, after])
        return response

    def may_scout(self, key: str) -> bool:
        is_new = key not in self.approved and key not in self.worked and self.asked[key] < MOST_ASKED
        return bool(scout.FOLDER) and attempts.current.may_be_helped and is_new

    def scout(self, key: str, command: str, params: dict[str, Any], first: dict[str, Any]) -> None:
        """Waits until the element comes or the page is at rest, and then asks what may stand in for the lookup."""
        self.asked[key] += 1
        record(LOOKUPS[command], params, MISS, [first])
        wait_ms = scout.ask(attempts.current, has_settled=False).get("waitMs")
        if wait_ms is None:
            self.asked[key] = MOST_ASKED
            return
        # The test has waited by itself since the scout last did.
        patience, started = PATIENCE_S if self.asked[key] == 1 else 0, time.monotonic()
        while True:
            waited = time.monotonic() - started
            is_at_rest, look = self.browser.is_at_rest(patience - waited), self.browser.look(params)
            record(LOOKUPS[command], params, MISS, [look])
            if not look or look["hits"]:
                return
            if waited >= patience or (is_at_rest and waited * 1000 >= wait_ms):
                if capture.WANTS_SCREENSHOTS:
                    self.browser.photograph()
                answer = scout.ask(attempts.current, has_settled=True)
                if "using" in answer:
                    self.approved[key] = answer
                return
            time.sleep(0.1)

    def count(self, *, has_failed: bool) -> None:
        """A native application, for one, finds elements but runs no script."""
        self.failed_looks = self.failed_looks + 1 if has_failed else 0
        if self.failed_looks == MAX_FAILED_LOOKS:
            capture.note("a browser would not run the probe's script, so its pages are not captured")
