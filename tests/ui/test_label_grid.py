"""Typed labels all arrive, once and in order, whatever the person does next."""

import json
import sys
import uuid
from pathlib import Path
from urllib.parse import urlencode

import pytest
from streamlit.testing.v1 import AppTest

from tests.support.browser import Server, browser_page
from tests.support.grid import grid_data, grid_rows, send_entries, type_labels
from tests.support.needs import ROOT

SCRIPT = Path(__file__).parent / "label_grid_app" / "app.py"
PASTE = """(input, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    input.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
}"""


@pytest.fixture(scope="module")
def served():
    command = (sys.executable, "-m", "streamlit", "run", str(SCRIPT))
    with browser_page(height=700) as page, Server(command, PYTHONPATH=str(ROOT)) as server:
        yield server, page


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "log.jsonl").touch()
    return tmp_path


@pytest.fixture
def open_grid(served, folder):
    server, first_page = served
    pages = []

    def open_tab(**options):
        page = first_page.context.new_page()
        pages.append(page)
        page.goto(f"{server.url}/?{urlencode({'folder': folder, **options})}")
        cell(page, 0).click()
        return page

    yield open_tab
    for page in pages:
        page.close()


def cell(page, number):
    return page.get_by_label(f"Label of {number}.wav", exact=True)


def has_focus(page, number):
    return cell(page, number).evaluate("input => input.getRootNode().activeElement === input")


def wait_for(page, text):
    page.get_by_text(text, exact=True).first.wait_for()


def saved(folder):
    entries = map(json.loads, (folder / "log.jsonl").read_text().splitlines())
    return [(scope, file, text) for scope, labels in entries for file, text in labels.items()]


def wait_until_saved(page, folder, count):
    for _ in range(3000):
        if len(saved(folder)) >= count:
            return
        page.wait_for_timeout(20)
    raise TimeoutError(f"only these were saved: {saved(folder)}")


@pytest.mark.browser
def test_fast_typing_and_pasting_arrive_in_order_among_2000_files(open_grid, folder):
    page = open_grid(files=2000, delay=0.4)
    page.keyboard.type("".join(f"{number}\n" for number in range(40)))
    wait_for(page, "read 39")
    assert saved(folder) == [("wren", f"{number}.wav", str(number)) for number in range(40)]
    assert has_focus(page, 40)
    assert page.get_by_role("row").count() < 30

    page.get_by_label("Filter by name").fill("199")
    wait_for(page, "12 of 2,000 files")
    cell(page, 1997).evaluate(PASTE, "a.wav\tyes\nb.wav\tno\n")
    wait_for(page, "Nothing was pasted. Copy only the column of labels.")
    cell(page, 1997).evaluate(PASTE, "yes\r\n\r\nno\r\n7\r\n")
    wait_for(page, "Pasted 3 of 4 lines: the list of files ends there.")
    wait_for(page, "read no")
    assert saved(folder)[40:] == [("wren", "1997.wav", "yes"), ("wren", "1998.wav", ""), ("wren", "1999.wav", "no")]


@pytest.mark.browser
def test_refusal_keys_and_half_typed_text(open_grid, folder):
    page = open_grid()
    page.keyboard.type("<b>crow</b>\nye")
    page.get_by_text("'<b>crow</b>' is not a label").wait_for()
    assert cell(page, 0).input_value() == "<b>crow</b>"
    assert cell(page, 0).get_attribute("aria-invalid") == "true"
    assert not page.get_by_role("dialog").count()

    page.keyboard.type("s")
    page.keyboard.press("Tab")
    page.keyboard.type("mistake")
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowUp")
    assert has_focus(page, 1)
    cell(page, 0).click()
    page.keyboard.type("no\n")
    wait_for(page, "read no")
    assert cell(page, 0).get_attribute("aria-invalid") == "false"
    assert [text for _, _, text in saved(folder)] == ["<b>crow</b>", "yes", "no"]

    digits = "1234567890" * 10
    page.keyboard.type("\n" * 29 + "shift\n")
    page.keyboard.type(f"{digits}\n", delay=5)
    wait_for(page, "This moves the grid down the page.")
    wait_until_saved(page, folder, 5)
    assert saved(folder)[3:] == [("wren", "30.wav", "shift"), ("wren", "31.wav", digits)]

    wait_for(page, f"read {digits}")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.innerText") == "Next"


@pytest.mark.browser
def test_labels_outlive_a_full_disk_a_change_of_species_and_a_page_switch(open_grid, folder):
    page = open_grid()
    (folder / "full").touch()
    page.keyboard.type("1\n")
    page.get_by_role("alert").filter(has_text="No space left on device").wait_for()
    wait_for(page, "not saved")
    (folder / "full").unlink()
    wait_for(page, "read 1")

    page.keyboard.type("2")
    page.get_by_text("robin").click()
    page.get_by_text("read 1").wait_for(state="detached")
    cell(page, 0).click()
    page.keyboard.type("3")
    page.get_by_role("link", name="Other").click()
    wait_for(page, "Entries saved: 3")
    assert saved(folder) == [("wren", "0.wav", "1"), ("wren", "1.wav", "2"), ("robin", "0.wav", "3")]


@pytest.mark.browser
def test_a_reload_delivers_what_is_unsaved_and_replays_nothing_over_another_tab(open_grid, folder):
    other_tab = open_grid()
    page = open_grid()
    (folder / "stalled").touch()
    page.keyboard.type("1\n")
    wait_until_saved(page, folder, 1)
    other_tab.keyboard.type("2\n")
    wait_until_saved(page, folder, 2)
    wait_for(page, "saving…")
    page.keyboard.type("3")
    page.reload()
    (folder / "stalled").unlink()
    wait_for(page, "read 3")
    assert saved(folder) == [("wren", "0.wav", "1"), ("wren", "0.wav", "2"), ("wren", "1.wav", "3")]
    assert cell(page, 0).input_value() == "2"


def app_test(folder):
    app = AppTest.from_file(SCRIPT, default_timeout=60)
    app.query_params["folder"] = str(folder)
    assert not app.run().exception
    return app


def test_the_grid_runs_in_several_app_tests(folder):
    assert not type_labels(app_test(folder), {"1.wav": "yes"}).exception
    assert grid_rows(app_test(folder))["1.wav"].reading == "read yes"


def test_a_scope_that_cannot_be_saved_holds_up_no_other(folder):
    (folder / "no robin").touch()
    robin = {"sender": uuid.uuid4().hex, "number": 1, "scope": "robin", "body": {"0.wav": "yes"}}
    wren = {"sender": uuid.uuid4().hex, "number": 1, "scope": "wren", "body": {"0.wav": "no"}}
    receipt = grid_data(send_entries(app_test(folder), [robin, wren]))["receipt"]
    assert receipt["saved"] == {robin["sender"]: 0, wren["sender"]: 1}
    assert receipt["failures"] == {"robin": "There is no robin any more."}
    assert saved(folder) == [("wren", "0.wav", "no")]
