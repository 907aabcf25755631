import shutil

import pytest
from playwright.sync_api import sync_playwright
from selenium import webdriver

from tests.api.console.firefox import FirefoxConsole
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
def firefox(server):
    """Both programs are named, or Selenium would try to download its own."""
    program, driver = (
        shutil.which(name) or skip_or_fail(f"{name} is not on the PATH")
        for name in ("firefox-esr", "geckodriver")
    )
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as own:
        own.set_window_size(1280, 900)
        yield FirefoxConsole(own, server.url)


@pytest.fixture
def admin(console):
    console.sign_in()
    return console
