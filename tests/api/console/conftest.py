import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.api.console.support import Console
from tests.conftest import skip_or_fail


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or skip_or_fail("chromium is not on the PATH")
    with sync_playwright() as playwright:
        # The flag gives WebGL, for the 3D figure, on a machine with no graphics card.
        yield playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def console(browser, server):
    """Not signed in yet. Any console error or outside request fails the test."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        own = Console(context.new_page(), server.url)
        yield own
        assert own.faults == []


@pytest.fixture
def admin(console):
    console.sign_in()
    return console
