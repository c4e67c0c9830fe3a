"""The page in headless Chromium, on a table, on text and on images."""

import shutil
import signal

import numpy as np
import pandas as pd
import pytest

from tests.support.browser import chromium, press, row_on, served
from tests.support.pictures import contents, write_folder, write_small_encoder

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")

MARKUP = "<img class=injected src=x onerror=\"document.title='ran'\">"


@pytest.fixture
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(autouse=True)
def in_own_folder(request, tmp_path, monkeypatch):
    shutil.copy(request.config.rootpath / "examples/flowers.csv", tmp_path)
    monkeypatch.chdir(tmp_path)


def opened(browser, address, **options):
    page = browser.new_page(**options)
    page.goto(address)
    return page


def saved():
    return pd.read_csv("sheet.csv", dtype=str, index_col="sheet_no")


FLOWERS = ("review", "flowers.csv", "--label", "species", "--verdicts", "sheet.csv")


def test_a_table_by_keyboard_from_start_to_finish(browser):
    with served(*FLOWERS) as (address, process):
        page, given = opened(browser, address), {}
        for keys, verdict in [
            (["ArrowDown"], "can't tell"),
            (["Delete"], "remove"),
            (["p", "o", "Enter"], "poppy"),
            (["1"], "aster"),
        ]:
            given[press(page, *keys)] = verdict
            assert saved()["verdict"].dropna().to_dict() == given
        press(page, "ArrowUp")
        assert row_on(page) == "q0004"
        assert saved()["verdict"].count() == 3
        for _ in range(12):  # into the second round
            row_on(page)
            key, column = (
                ("ArrowRight", "suggested") if page.is_enabled("#take") else ("ArrowLeft", "label")
            )
            line = saved().loc[press(page, key)]
            assert line[column] == saved().loc[line.name, "verdict"]

        page.get_by_text("Earlier verdicts").first.press("Enter")
        page.locator("#earlier button").last.press("Enter")
        expect(page.locator("#hint")).to_contain_text("Its verdict is can't tell")
        assert press(page, "2") == "q0001"
        assert saved()["verdict"].iloc[0] == "daisy"

        page.locator("#open-finish").press("Enter")
        page.locator("#write").press("Enter")
        expect(page.locator("#written")).to_contain_text("corrected-flowers.csv")
        copy = pd.read_csv("corrected-flowers.csv", index_col="id")["species"]
        verdicts = saved().set_index("id")["verdict"].dropna()
        assert copy.reindex(verdicts.index).fillna("remove").tolist() == verdicts.tolist()
        found = page.inner_text("#found")
        process.send_signal(signal.SIGINT)
        assert found in process.communicate()[0]
        assert process.returncode == 0


def test_two_tabs_a_reload_and_a_killed_server(browser):
    with served(*FLOWERS) as (address, process):
        one, other = opened(browser, address), opened(browser, address)
        assert row_on(other) == press(one, "1")
        other.keyboard.press("2")
        expect(other.locator("#alert")).to_contain_text("became 'aster' elsewhere")
        one.reload()
        assert press(one, "3") == "q0002"
        process.kill()
        expect(one.locator("#alert")).to_contain_text("The server is gone")
        one.keyboard.press("4")
        assert row_on(one) == "q0003"
    assert saved()["verdict"].dropna().tolist() == ["aster", "lily"]


def test_no_stray_key_gives_a_verdict_and_no_letter_is_lost(browser):
    with served(*FLOWERS) as (address, _):
        page = opened(browser, address)
        page.click("#unsure")
        expect(page.locator("#where")).to_contain_text("q0002")
        for key in ("Space", "Enter", "Shift+ArrowLeft", "z", "Home", "Delete", "Delete"):
            page.keyboard.press(key)
        held = []
        page.route("**/lines/q0002", lambda route: held.append(route))
        page.keyboard.press("1")
        page.keyboard.type("li")  # while that verdict is on its way
        expect(page.locator("#saved")).to_contain_text("Waiting")
        held[0].continue_()
        expect(page.locator("#where")).to_contain_text("q0003")
        press(page, "Enter")
    assert saved()["verdict"].dropna().tolist() == ["can't tell", "aster", "lily"]


def test_text_stays_text_and_a_class_is_found_among_a_thousand(browser):
    classes = [MARKUP, "Crème brûlée", *(f"kind {number}" for number in range(998))]
    texts = [f"{MARKUP} and some words on row {row}" for row in range(2_000)]
    pd.DataFrame({"id": range(2_000), "text": texts, "y": classes * 2}).to_csv("t.csv", index=False)
    line = ("audit", "t.csv", "--label", "y", "--prediction", "y", "--verdicts", "sheet.csv")
    with served(*line, "--show", "text") as (address, _):
        page = opened(browser, address)
        expect(page.locator(".text")).to_contain_text(MARKUP)
        press(page, *"brul", "Enter")
        press(page, *"<img", "Enter")
        press(page, *"kind 71", "Enter")
        page.click("#open-history")
        expect(page.locator("#earlier li")).to_have_count(3)
        assert not page.locator(".injected").count()
    assert saved()["verdict"].dropna().tolist() == ["Crème brûlée", MARKUP, "kind 71"]


def test_images_on_a_phone_in_the_dark(browser, tmp_path):
    photos, encoder = write_folder(tmp_path / "photos"), write_small_encoder(tmp_path / "encoder")
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "color_scheme": "dark"}
    with served("review", photos, "--encoder", encoder, "--verdicts", "sheet.csv") as (address, _):
        page = opened(browser, address, **phone)
        expect(page.locator("#card img")).to_have_js_property("naturalWidth", 64)
        page.tap("#show-similar")
        expect(page.locator("#similar img")).to_have_count(6, timeout=30_000)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        expect(page.locator("#keep")).to_be_in_viewport(ratio=1)
        paper = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
        assert np.array(paper[4:-1].split(","), int).max() < 60
        page.dblclick("#remove", delay=80)
        expect(page.locator("#where")).to_contain_text("q0002")
        page.tap("#open-finish")
        page.tap("#write")
        expect(page.locator("#written")).to_contain_text("corrected-photos")
    removed = saved().query("verdict == 'remove'")["id"].tolist()
    assert list(contents(photos).keys() - contents(tmp_path / "corrected-photos").keys()) == removed
    assert len(removed) == 1
