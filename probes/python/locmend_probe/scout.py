"""Asks locmend about a miss, in a scouting run. It reads the page from what the attempt has recorded."""

from __future__ import annotations

import json
import os
import time
import uuid
from pathlib import Path
from typing import Any

from .attempts import Attempt

FOLDER = os.environ.get("LOCMEND_SCOUT_DIR", "")
ANSWER_S = 120


def ask(attempt: Attempt, *, has_settled: bool) -> dict[str, Any]:
    question = Path(FOLDER, uuid.uuid4().hex)
    question.write_text(json.dumps({"attempt": attempt.name, "hasSettled": has_settled, **attempt.test}))
    question.rename(question.with_suffix(".ask"))
    answer, end = question.with_suffix(".answer"), time.monotonic() + ANSWER_S
    while not answer.exists() and time.monotonic() < end:
        time.sleep(0.01)
    return dict(json.loads(answer.read_bytes()))
