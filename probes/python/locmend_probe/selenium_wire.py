"""What the probe itself asks of a browser, and how it writes commands down."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import attempts, capture, scout, stacks

WATCH, SETTLE, LOOK = (
    f"(\n{Path(__file__).parents[2].joinpath('browser', name).read_text('utf-8')}\n)"
    for name in ("watch.js", "settle.js", "look.js")
)


class ToldOnce(BaseException):
    """The browser tells of an alert or a time limit only once, so one that the probe meets is the test's answer."""

    def __init__(self, response: dict[str, Any]) -> None:
        self.response = response


def value_of(response: dict[str, Any] | None) -> Any:
    """None for an error."""
    return response.get("value") if response and not response.get("status") else None


def text_of(response: dict[str, Any] | None) -> str:
    """The body as it came over the wire."""
    return str(response["value"]) if response and response.get("status") else json.dumps(response)


def record(command: str, params: dict[str, Any], response: str, looks: list[Any]) -> None:
    request = {key: value for key, value in params.items() if key in ("using", "value", "text", "url")}
    if request.get("using") == "css selector" and re.fullmatch(r'\[(?:id|name)="[^"\\]*"\]', request["value"]):
        # By.ID and By.NAME, as the other clients send them.
        request["value"] = f"*{request['value']}"
    line = {
        "command": command,
        "on": str(params.get("shadowId") or params.get("id") or ""),
        "request": json.dumps(request),
        "response": response,
        "looks": [json.dumps({"value": look}) for look in looks if look],
        "caller": stacks.caller(),
    }
    capture.save(f"{attempts.in_use().name}/webdriver.jsonl", capture.as_line(line), "ab")


class Browser:
    def __init__(self, execute: Callable[[str, dict[str, Any]], dict[str, Any]], session: str) -> None:
        self.execute, self.session = execute, session

    def send(self, command: str, params: dict[str, Any] | None = None) -> dict[str, Any]:
        return self.execute(command, {"sessionId": self.session, **(params or {})})

    def run(self, script: str, *arguments: object) -> Any:
        response = self.send("w3cExecuteScript", {"script": script, "args": list(arguments)})
        if response.get("status") and re.search(r'"error": ?"(?:unexpected alert open|timeout)"', text_of(response)):
            raise ToldOnce(response)
        return value_of(response)

    def look(self, params: dict[str, Any]) -> dict[str, Any] | None:
        """The page, and how many elements the lookup hits in it."""
        within = None
        if "shadowId" in params:
            within = {"shadow-6066-11e4-a52e-4f735466cecf": params["shadowId"]}
        elif "id" in params:
            within = {"element-6066-11e4-a52e-4f735466cecf": params["id"]}
        search = {"using": params["using"], "value": params["value"]}
        look = self.run(f"return {LOOK}({WATCH}, ...arguments)", attempts.current.name, search, within)
        return look if isinstance(look, dict) else None

    def is_at_rest(self, patience_s: float) -> bool:
        return bool(self.run(f"return {SETTLE}({WATCH}, arguments[0])", patience_s * 1000))

    def has_alert(self) -> bool:
        """Asking for its text leaves an alert open, and a script would dismiss it."""
        return not self.send("w3cGetAlertText").get("status")

    def photograph(self) -> None:
        picture = None if self.has_alert() else value_of(self.send("screenshot"))
        if picture:
            capture.save(f"{attempts.current.name}/screenshot.png", base64.b64decode(picture))

    def watch_every_document(self) -> None:
        """Only Chromium can run a script before the page's own, which is when a page crashes."""
        source = f"{WATCH};{SETTLE}" if scout.FOLDER else WATCH
        self.send("executeCdpCommand", {"cmd": "Page.addScriptToEvaluateOnNewDocument", "params": {"source": source}})
