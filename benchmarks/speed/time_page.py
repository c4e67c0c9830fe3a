"""From a key press to the next row on the screen, in Chromium, while the server learns."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.speed.time_review import table_of
from benchmarks.speed.timing import Row
from tests.support.browser import chromium, row_on, served

VERDICTS, LOOK_MS, LIMIT_MS = 100, 500, 100
PRESS = """() => new Promise((done) => {
  const start = performance.now(), where = document.getElementById("where");
  const drawn = () => requestAnimationFrame(() => done(performance.now() - start));
  new MutationObserver(drawn).observe(where, { childList: true });
  const key = document.getElementById("take").disabled ? "ArrowLeft" : "ArrowRight";
  dispatchEvent(new KeyboardEvent("keydown", { key }));
})"""


def waits(browser, data, sheet):
    with served("review", data, "--label", "label", "--verdicts", sheet) as (address, _):
        page = browser.new_page()
        page.goto(address)
        row_on(page)
        for _ in range(VERDICTS):
            page.wait_for_timeout(LOOK_MS)
            yield page.evaluate(PRESS)
        page.close()


def rows():
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        data = Path(name) / "data.csv"
        table_of(100_000)[0].to_csv(data, index=False)
        for kind in ("csv", "xlsx"):
            times = np.array(list(waits(browser, data, data.with_name(f"sheet.{kind}"))))
            note = (
                f"median {np.median(times):.0f} ms, 95% {np.quantile(times, 0.95):.0f} ms, worst"
                f" {times.max():.0f} ms; {(times > LIMIT_MS).mean():.0%} over {LIMIT_MS} ms"
            )
            yield Row(f"next row, 100,000 rows, {kind} sheet", np.median(times) / 1000, note=note)
