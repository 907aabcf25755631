"""An admin's work: keys, erasure, and drifted stations."""

from playwright.sync_api import expect

from tests.acceptance.support import Server, fit, ok, unique
from tests.acceptance.test_drift import Gate
from tests.api.console.support import Console


def test_drift_is_never_green_without_evidence_and_can_be_acknowledged(
    admin, server, cohort_id, rng
):
    name = fit(server.admin, cohort_id)["name"]
    small, faulty, shifted = (Gate(server, name, rng, people) for people in (5, 30, 12))
    small.send(50, gain=1.15), faulty.send(5, gain=100), shifted.send(60), shifted.send(60, 1.15)
    admin.open(f"/models/{name}/drift")

    def row(gate):
        return admin.main.get_by_role("row").filter(has_text=gate.name)

    expect(row(small)).to_contain_text("Too few to tell")
    expect(row(faulty)).to_contain_text("Mostly retakes")
    expect(row(shifted)).to_contain_text("Drifted")
    admin.press("Acknowledge")
    admin.confirm("Acknowledge")
    expect(row(shifted)).to_contain_text("Too few to tell")
    expect(admin.main).not_to_contain_text("No drift found")


def test_a_misspelt_subject_is_not_shown_as_erased(admin):
    admin.open("/admin")
    admin.field("Subject").fill(unique("nobody"))
    admin.press("Erase…")
    admin.confirm("Erase for good")
    admin.sees("Nobody of that name")
    expect(admin.main).not_to_contain_text("Erased of")


def test_the_form_is_clear_for_the_next_key(admin):
    admin.open("/admin")
    admin.field("Name").fill(unique("key"))
    admin.field("Role").select_option(label="Station")
    admin.field("Station").fill("north")
    admin.press("Make the key")
    admin.sees("It is shown this once")
    for label in ("Name", "Role", "Station"):
        expect(admin.field(label)).to_have_value("")


def test_the_last_admin_key_cannot_be_revoked(browser, tmp_path, database_url):
    with (
        Server(tmp_path, database_url, "--no-worker", admin_key="") as server,
        browser.new_context() as context,
    ):
        key = next(tmp_path.glob("*.admin-key")).read_text().strip()
        console = Console(context.new_page(), server.url)
        console.sign_in(key)
        console.open("/admin")
        console.press("Revoke")
        console.confirm("Revoke")
        expect(console.page.get_by_role("dialog")).to_contain_text("This is the last admin key")
        first = server.client(key)
        ok(first.post("/v1/keys", json={"name": "second", "role": "admin"}), 201)
        ok(first.delete(f"/v1/keys/{ok(first.get('/v1/caller'))['key_id']}"), 204)
