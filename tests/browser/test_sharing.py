import psutil
import pytest
from playwright.sync_api import expect

from benchmarks import viewers
from benchmarks.faults import few_swans
from benchmarks.serving import free_port, running_app
from core.workspace.roles import make_keys, read_keys
from core.workspace.store import Workspace
from pages.ui.navigation import names


@pytest.fixture(scope="module")
def shared(browser, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("shared"))
    workspace.create("Secret project").add_dataset(few_swans(), "Secret swans")
    with running_app(workspace.root, "--share") as app:
        yield app


def key(app, role):
    return f"key={read_keys(app.workspace)[role]}"


def stored(app):
    return {path: path.read_bytes() for path in (app.workspace / "projects").rglob("*.zip")}


def test_a_deep_link_without_the_key_shows_nothing(shared, visit):
    tab = visit("projects", on=shared)  # the cold server's first visit
    expect(tab.get_by_role("textbox", name="Access key")).to_be_visible()
    assert "Secret" not in tab.content()
    for name in names():
        for query in ("", "key=wrong"):
            drawing = viewers.look(shared.url, name.lower(), query)
            assert set(drawing.kinds) <= viewers.SIGN_IN
            assert b"Secret" not in drawing.sent
    assert b"Secret swans" in viewers.look(shared.url, "projects", key(shared, "viewer")).sent


def test_a_typed_key_opens_the_link_and_lasts_until_signing_out(shared, visit):
    tab = visit("projects?present=false&data=coins", on=shared)
    for typed, result in (
        ("wrong", "That key is not right"),
        (read_keys(shared.workspace)["editor"], "Secret project"),
    ):
        tab.get_by_role("textbox", name="Access key").fill(typed)
        expect(tab.press("Open").get_by_text(result).first).to_be_visible()
    assert "data=coins" in tab.url
    expect(tab.open("projects").get_by_text("Editor", exact=False).first).to_be_visible()
    expect(tab.press("Sign out").get_by_role("textbox", name="Access key")).to_be_visible()
    expect(tab.open("projects").get_by_role("textbox", name="Access key")).to_be_visible()


def test_a_viewer_moves_controls_but_changes_nothing(shared, visit):
    before = stored(shared)
    tab = visit(f"projects?{key(shared, 'viewer')}", on=shared)
    assert "key=" not in tab.url
    expect(tab.get_by_role("button", name="Keep as a run").first).to_be_disabled()
    for label in ("Delete", "Rename", "New project", "Import a project"):
        expect(tab.get_by_text(label, exact=True)).to_have_count(0)
    tab.go("Explore").nudge("Steps in each range")
    expect(tab.locator(".st-key-run-sweep button").first).to_be_disabled()
    assert "sweep.steps=5" in tab.url
    assert stored(shared) == before and not Workspace(shared.workspace).jobs.all()


def test_two_editors_do_not_overwrite_each_other(shared, visit):
    tabs = [visit(f"projects?{key(shared, 'editor')}", on=shared).press("Name and notes") for _ in range(2)]
    for tab, notes in zip(tabs, ("First notes", "Second notes"), strict=True):
        tab.get_by_role("textbox", name="Notes").fill(notes)
        tab.press("Save")
    expect(tabs[1].get_by_text("Their notes: First notes")).to_be_visible()
    expect(tabs[1].get_by_role("textbox", name="Notes")).to_have_value("Second notes")
    assert Workspace(shared.workspace).projects()[0].entry.notes == "First notes"


def test_new_keys_shut_out_open_sessions(shared, visit):
    tab = visit(f"explore?{key(shared, 'viewer')}", on=shared)
    make_keys(shared.workspace)
    tab.get_by_text("Presenter view").click()
    expect(tab.get_by_role("textbox", name="Access key")).to_be_visible()


def test_plain_streamlit_keeps_to_loopback_and_is_closed_to_a_proxy(start_server, visit):
    app = start_server(plain=True)
    assert {c.laddr.ip for c in app.process.net_connections() if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    tab = visit("projects?data=coins", on=app)
    expect(tab.get_by_text("On screen now: Greek coins")).to_be_visible()
    assert b"not shared" in viewers.look(app.url, "projects", headers={"X-Forwarded-For": "127.0.0.1"}).sent


def test_serving_others_needs_the_flag(run_cli, tmp_path):
    result = run_cli("app", "--url", "http://127.0.0.1:1", "--workspace", tmp_path, status=2)
    assert "--share" in result.stderr


def test_a_login_gives_the_listed_role(start_server, visit, tmp_path):
    pytest.importorskip("authlib", reason="The login extra is not installed.")
    from tests.browser.login_provider import Provider

    workspace, port = Workspace(tmp_path / "workspace"), free_port()
    workspace.create("Secret project")
    with Provider() as provider:
        (workspace.root / "private").mkdir()
        (workspace.root / "private" / "login.toml").write_text(f"""
            [auth]
            redirect_uri = "http://127.0.0.1:{port}/oauth2callback"
            cookie_secret = "a secret for this test alone, long enough"
            client_id = "app"
            client_secret = "unused"
            server_metadata_url = "{provider.url}/.well-known/openid-configuration"
            [shapewright]
            editors = ["editor@example.org"]
        """)
        app = start_server("--share", port=port)
        assert not read_keys(workspace.root)
        for provider.email, result in (("editor@example.org", "Secret project"), ("x@example.org", "is not listed")):
            tab = visit("projects?data=coins", on=app)
            tab.allowed.append(provider.url)
            assert "Secret" not in tab.content()
            tab.get_by_role("button", name="Sign in").click()
            expect(tab.get_by_text(result).first).to_be_visible()
            assert "/projects?data=coins" in tab.url or "is not" in result
