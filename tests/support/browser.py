"""A real server on loopback, and Chromium to drive it."""

import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

from tests.support.needs import ROOT, chromium

PATIENCE_MS = int(os.environ.get("GMIL_TEST_PATIENCE_MS", 180_000))
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, command=(sys.executable, "-m", "streamlit", "run", "app.py"), folder=ROOT, **environment):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = command
        self.folder = folder
        self.environment = {"STREAMLIT_SERVER_PORT": str(self.port), "STREAMLIT_SERVER_HEADLESS": "true", **environment}

    def start(self):
        self.process = subprocess.Popen(self.command, cwd=self.folder, env=os.environ | self.environment)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(600):
            assert self.process.poll() is None, "the server ended"
            try:
                direct.open(f"{self.url}/_stcore/health", timeout=5).close()
            except OSError:
                time.sleep(0.1)
            else:
                return self
        self.kill()
        raise TimeoutError("the server did not start")

    def kill(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *error):
        self.kill()


@contextmanager
def browser_page(height=1200, width=1400):
    executable = chromium()
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=FLAGS)
        context = browser.new_context(viewport={"width": width, "height": height})
        context.set_default_timeout(PATIENCE_MS)
        yield context.new_page()
        browser.close()


def settle(page):
    """Wait until the script has stayed finished for a moment."""
    for _ in range(2):
        page.wait_for_timeout(250)
        page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]').wait_for()
    assert not page.get_by_test_id("stException").count(), page.get_by_test_id("stException").first.inner_text()


def press(page, name):
    page.get_by_role("button", name=re.compile(f"^{re.escape(name)}")).first.click()
    settle(page)


def visit(page, name):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
    page.get_by_role("heading", name=name, exact=True).wait_for()
    settle(page)


def see(page, text):
    page.get_by_text(text).first.wait_for()


def metrics(page, count):
    """The figures on show, once all are drawn: after a reload, their code arrives later than the text."""
    values = page.get_by_test_id("stMetricValue")
    values.nth(count - 1).wait_for()
    return values.all_inner_texts()


def upload(page, label, files):
    page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input").set_input_files(files)
    settle(page)


def select(page, label, option):
    box = page.get_by_test_id("stSelectbox").filter(has_text=label).locator("input")
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def fill(page, label, text):
    box = page.get_by_label(label).and_(page.locator("input")).first
    box.fill(text)
    box.press("Enter")
    settle(page)


def click_download(page, name):
    """On Export, it first opens the tab that has the button."""
    button = page.get_by_role("button", name=name, include_hidden=True).last
    button.wait_for(state="attached")
    for tab in page.get_by_role("tab").all():
        if not button.is_visible():
            tab.click()
            page.get_by_role("tabpanel", name=tab.inner_text()).wait_for()
    button.click()


def download(page, name):
    with page.expect_download() as pending:
        click_download(page, name)
    path = pending.value.path()
    settle(page)
    return path
