"""`labnoise … --serve` in a process of its own, and headless Chromium to use it."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def served(*arguments):
    """The address and the process."""
    line = [sys.executable, "-m", "labnoise", *map(str, arguments), "--serve"]
    unseen = {
        k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    }
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(line, text=True, env=unseen, **pipes) as process:
        try:
            said = ""
            while not (address := re.search(r"http://\S+", said)):
                more = process.stderr.readline()
                assert more, said
                said += more
            yield address[0], process
        finally:
            process.kill()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


def row_on(page):
    """The `sheet_no` of the row on the screen, once there is one."""
    return page.locator("#where").filter(visible=True).inner_text().split(" · ")[0]


def press(page, *keys):
    """Type keys that end in a verdict, and wait for the next row. Returns the answered row."""
    before = row_on(page)
    for key in keys:
        page.keyboard.press(key)
    page.locator("#where").filter(has_not_text=before, visible=True).wait_for()
    return before
