"""The folder that locmend reads after the run. A failure to write there never reaches a test."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

FOLDER = os.environ.get("LOCMEND_CAPTURE_DIR", "")
WANTS_SCREENSHOTS = bool(os.environ.get("LOCMEND_TAKE_SCREENSHOTS"))


def save(file: str, content: bytes, mode: str = "wb") -> None:
    place = Path(FOLDER, file)
    with contextlib.suppress(OSError):
        place.parent.mkdir(exist_ok=True)
        with place.open(mode) as stream:
            stream.write(content)


def as_line(value: object) -> bytes:
    # Half of a surrogate pair is not valid in other parsers' JSON.
    return f"{json.dumps(value, ensure_ascii=False)}\n".encode(errors="replace")


def note(reason: str) -> None:
    """Tells the user why something was not captured."""
    save("notes.txt", f"{reason}\n".encode(), "ab")


@contextlib.contextmanager
def quietly(probe: str) -> Iterator[None]:
    """The probe's own trouble is never the test's."""
    try:
        yield
    except Exception as cause:  # noqa: BLE001
        note(f"the {probe} probe skipped a step after a {type(cause).__name__}")
