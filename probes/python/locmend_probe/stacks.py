"""The suite's own frames, innermost first, and errors written with them."""

from __future__ import annotations

import functools
import os
import re
import sys
import traceback
from collections.abc import Iterator
from types import FrameType

MAX_FRAMES = 12
MAX_CAUSES = 5
START = os.path.join(os.getcwd(), "")
LIBRARIES = (os.path.dirname(os.__file__), os.path.dirname(os.path.dirname(__file__)))


@functools.lru_cache(maxsize=None)
def own_path(file: str) -> str | None:
    """As pytest prints it, or None for a library's file."""
    if file.startswith(LIBRARIES) or not file.endswith(".py") or re.search(r"[\\/](?:site|dist)-packages[\\/]", file):
        return None
    return (file[len(START) :] if file.startswith(START) else file).replace("\\", "/")


def running_frames() -> Iterator[tuple[FrameType, int]]:
    yield from traceback.walk_stack(sys._getframe())
    # Playwright's sync API sends from a greenlet of its own, while the test waits in another.
    waiting = sys.modules["greenlet"].getcurrent().parent if "greenlet" in sys.modules else None
    while waiting is not None:
        if waiting.gr_frame:
            yield from traceback.walk_stack(waiting.gr_frame)
        waiting = waiting.parent


def caller() -> list[str]:
    frames: list[str] = []
    for frame, line in running_frames():
        path = own_path(frame.f_code.co_filename)
        if path:
            frames.append(f"({path}:{line})")
        elif frame.f_globals.get("__name__") == "selenium.webdriver.support.wait":
            # A wait's condition has returned by the time that the wait fails.
            frames.clear()
    return frames[:MAX_FRAMES]


def describe(error: BaseException | None) -> str:
    """The error and its causes, each above its frames."""
    parts: list[str] = []
    while error is not None and len(parts) < MAX_CAUSES:
        frames = reversed(list(traceback.walk_tb(error.__traceback__)))
        places = [(frame.f_code.co_name, own_path(frame.f_code.co_filename), line) for frame, line in frames]
        lines = [f"\tat {name} ({path}:{line})" for name, path, line in places if path][: 4 * MAX_FRAMES]
        parts.append("\n".join(["".join(traceback.format_exception_only(type(error), error)).strip(), *lines]))
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return "\nCaused by: ".join(parts)
