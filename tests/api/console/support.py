"""The console in a browser, driven as a person would: by labels and words."""

import csv
import io

import numpy as np
from playwright.sync_api import expect

from tests.acceptance.support import ADMIN_KEY, ok, unique

MARKUP = '<a href="/x"><u>u</u></a>&lt;<br>%{x}'

expect.set_options(timeout=30_000)


class Console:
    def __init__(self, page, url):
        self.page, self.url, self.faults = page, url, []
        self.main = page.locator("main")
        page.set_default_timeout(30_000)
        page.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", self._check_destination)

    def _check_destination(self, request):
        if not request.url.removeprefix("blob:").startswith((f"{self.url}/", "data:")):
            self.faults.append(f"outside request to {request.url}")

    def sign_in(self, key=ADMIN_KEY):
        self.page.goto(f"{self.url}/")
        self.field("API key").fill(key)
        self.page.keyboard.press("Enter")
        expect(self.page.get_by_role("button", name="Sign out")).to_be_visible()
        self.settle()

    def sign_in_as(self, client, role):
        """With a new key, in place of whoever is signed in."""
        if (leave := self.page.get_by_role("button", name="Sign out")).count():
            leave.click()
            expect(self.field("API key")).to_be_visible()
        request = {"name": unique(role), "role": role}
        self.sign_in(ok(client.post("/v1/keys", json=request), 201)["key"])

    def open(self, address):
        self.page.evaluate(
            """(address) => new Promise((done) => {
                if (location.hash === `#${address}`) return done();
                addEventListener('hashchange', done, {once: true});
                location.hash = address;
            })""",
            address,
        )
        self.settle()

    def settle(self):
        """Waits until the page and all its charts are drawn."""
        self.page.locator("main[aria-busy=false]").wait_for()
        expect(self.page.locator("[aria-busy=true]")).to_have_count(0)
        refusals = self.main.get_by_role("alert").all_inner_texts()
        assert not refusals, refusals

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def enter(self, label, text):
        self.field(label).fill(text)

    def choose(self, label, text):
        self.field(label).select_option(text)

    def attach(self, file):
        self.field("File").set_input_files(file)

    def visit(self, entry):
        self.page.get_by_role("navigation", name="Main").get_by_text(entry).click()

    def follow(self, address):
        self.main.locator(f"a[href='#{address}']").first.click()

    def unfold(self, title):
        self.main.get_by_text(title).click()

    def tick(self, group, choice):
        self.page.get_by_role("group", name=group, exact=True).get_by_label(choice).check()

    def press(self, name):
        control = self.main.get_by_role("button", name=name, exact=True)
        control.or_(self.main.get_by_role("link", name=name, exact=True)).first.click()

    def confirm(self, name):
        self.page.get_by_role("dialog").get_by_role("button", name=name).click()

    def sees(self, text):
        """Waits for `text`, and fails at once on a refusal."""
        found = self.main.get_by_text(text).or_(self.main.get_by_role("alert"))
        expect(found.filter(visible=True).first).to_be_visible()
        self.settle()

    def sees_refusal(self, text):
        expect(self.main.get_by_role("alert")).to_contain_text(text)
        # Chromium itself logs every 4xx answer.
        self.faults.remove(next(fault for fault in self.faults if "status of 4" in fault))

    def sees_no(self, text):
        """Waits until no button is at work, and `text` is gone."""
        expect(self.main.locator("[aria-disabled]")).to_have_count(0)
        expect(self.main).not_to_contain_text(text)

    def sees_outage(self):
        expect(self.main.get_by_role("alert")).to_contain_text("Check the connection")
        self.faults[:] = [fault for fault in self.faults if "net::ERR_FAILED" not in fault]

    def overflows(self):
        """The parts of the page that have to be scrolled sideways."""
        return self.page.locator("html, .scroll").evaluate_all(
            "(all) => all.filter((own) => own.scrollWidth > own.clientWidth)"
            ".map((own) => own.textContent.slice(0, 60))"
        )

    def card(self, title):
        return self.main.locator("section").filter(has=self.page.get_by_role("heading", name=title))

    def traces(self, title):
        """What Plotly drew in the card of this title."""
        chart = self.card(title).locator(".js-plotly-plot").first
        return chart.evaluate("(chart) => chart.data")

    def download(self, name):
        with self.page.expect_download() as started:
            self.press(name)
        return started.value.path()


def assert_plain(console):
    expect(console.main).to_contain_text(MARKUP)
    assert console.main.locator("u, br, svg a, a[href='/x']").count() == 0


def as_csv(*series_sets):
    """Simulated curves as a wide table, ready for a file field."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["subject", "label", *series_sets[0].times_of(0).round(3)])
    for own in series_sets:
        for subject, label, values in zip(own.subjects, own.labels, own.values, strict=True):
            writer.writerow([subject, label, *values[:, 0].round(4)])
    return {"name": "curves.csv", "mimeType": "text/csv", "buffer": text.getvalue().encode()}


def waves(rng, count):
    """Series of six variables that mix two oscillations."""
    times = np.arange(96)[:, None]
    sources = np.sin(2 * np.pi * times / [12, 32]) @ np.kron(np.eye(2), [1, 0.8, 0.6])
    noises = rng.normal(0, 0.3, (count, *sources.shape))
    return [{"matrix": (sources + noise).tolist()} for noise in noises]
