#!/usr/bin/env python3
"""Times `locmend relocate` on two generated pages of 10,000 elements each.

usage: large_page.py LOCMEND

The page is a table of orders. Its new release renames classes and test ids, wraps the buttons and adds a row
at the top, so no row is unchanged. It prints the median time of the whole command, and of the
command when it stops after reading the pages; the difference is the matching.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from relocate import Matcher, relocate

ROWS = 1000  # Of ten elements each in the old release.
RUNS = 31
TARGET = "/html[1]/body[1]/table[1]/tbody[1]/tr[700]/td[5]/button[2]"
WANTED = "/html[1]/body[1]/table[1]/tbody[1]/tr[701]/td[5]/div[1]/button[2]"
GOODS = ["Green tea", "Plum jam", "Rye bread", "Olive oil", "Sea salt", "Wild rice", "Dark honey"]


def row(number: int, is_new: bool) -> str:
    style, cancel = ("button", "order-cancel") if is_new else ("btn", "cancel")
    goods = GOODS[number % len(GOODS)]
    buttons = f'<button class="{style}">Edit</button><button class="{style}" data-testid="{cancel}">Cancel</button>'
    return (
        f'<tr class="order"><td><input type="checkbox" name="picked" value="{number}"></td>'
        f'<td><a href="/orders/{number}">Order {number}</a></td><td class="goods">{goods}</td>'
        f'<td class="price">${number % 89}.50</td><td>{f"<div>{buttons}</div>" if is_new else buttons}</td></tr>'
    )


def page(is_new: bool) -> str:
    rows = "\n".join(row(number, is_new) for number in range(0 if is_new else 1, ROWS + 1))
    return f"<!doctype html><title>Orders</title><h1>Orders</h1><table><tbody>{rows}</tbody></table>"


def milliseconds(run: Callable[[], object]) -> float:
    started = time.perf_counter()
    run()
    return 1000 * (time.perf_counter() - started)


def only_read(locmend: str, old: Path, new: Path) -> None:
    """A locator that matches nothing ends the command once both pages are read."""
    command = [locmend, "relocate", "--old", str(old), "--new", str(new), "--locator", "xpath=/nothing"]
    subprocess.run(command, check=False, capture_output=True, timeout=60)


def measure(matcher: Matcher, read: Callable[[Path, Path], object]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        old, new = Path(scratch) / "old.html", Path(scratch) / "new.html"
        old.write_text(page(is_new=False))
        new.write_text(page(is_new=True))
        (answer,) = matcher(old, new, [TARGET])
        # In turns, so that a busy moment weighs on both alike.
        runs = [lambda: matcher(old, new, [TARGET]), lambda: read(old, new)]
        times = [[milliseconds(run) for run in runs] for _ in range(RUNS)]
    whole, reading = (round(statistics.median(column)) for column in zip(*times))
    is_right = answer["verdict"] == "found" and answer["candidates"][0]["xpath"] == WANTED
    print(json.dumps({"right": is_right, "whole_ms": whole, "reading_ms": reading, "matching_ms": whole - reading}))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    measure(partial(relocate, sys.argv[1]), partial(only_read, sys.argv[1]))
