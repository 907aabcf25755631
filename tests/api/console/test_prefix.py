import pytest
from playwright.sync_api import expect

from tests.acceptance.support import analyse
from tests.api.console.support import Console
from tests.api.proxy import proxy


@pytest.mark.parametrize("names_prefix", [False, True])
def test_the_console_and_the_reference_work_behind_a_prefix(
    browser, server, cohort_id, names_prefix
):
    result = analyse(server.admin, "pca", dataset_id=cohort_id, components=2)
    with proxy(server, names_prefix) as url, browser.new_context() as context:
        console = Console(page := context.new_page(), url)
        console.sign_in()
        console.open("/jobs")
        console.main.locator(f"a[href='#/analyses/pca/{result['id']}']").click()
        expect(console.main.locator(".js-plotly-plot").first).to_be_visible()
        console.settle()

        page.goto(f"{url}/docs#/operations/health")
        page.get_by_role("button", name="Try it out").click()
        with page.expect_response(f"{url}/healthz") as tried:
            page.get_by_role("button", name="Execute").click()
        assert tried.value.ok
        assert console.faults == []
