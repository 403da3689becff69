import re
import shutil
from contextlib import ExitStack

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks import viewers
from benchmarks.faults import few_swans
from benchmarks.serving import free_port
from core.formats.samples import SAMPLE_DATA
from core.workspace.roles import make_keys, read_keys
from core.workspace.store import Workspace
from pages.ui.navigation import names
from tests.browser.proxy import proxy
from tests.browser.serving import running_app


@pytest.fixture(scope="module")
def shared(browser, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("shared"))
    workspace.create("Secret project").add_dataset(few_swans(), "Secret swans")
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        (workspace.root / "temporary").mkdir()
        patch.setenv("TMPDIR", str(workspace.root / "temporary"))
        app = stack.enter_context(running_app(workspace.root, "--share"))
        patch.undo()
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
            assert set(drawing.kinds) <= viewers.SIGN_IN | ({"alert"} if query else set())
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
    expect(tab.sign_out().get_by_role("textbox", name="Access key")).to_be_visible()
    expect(tab.open("projects").get_by_role("textbox", name="Access key")).to_be_visible()


def exported(tab):
    """The address from which the browser fetches the open project's export."""
    with tab.expect_download() as download:
        tab.press("Export")
    assert download.value.failure() is None
    return download.value.url


def test_signing_out_leaves_nothing_for_the_next_person_in_any_tab(shared, visit, tmp_path):
    for kind in ("egg", "leaf"):
        (tmp_path / "photos" / kind).mkdir(parents=True)
        for path in sorted(SAMPLE_DATA.glob(f"kinds/wood/{kind}*"))[:5]:
            shutil.copy(path, tmp_path / "photos" / kind)
    archive = shutil.make_archive(str(tmp_path / "mine"), "zip", tmp_path / "photos")
    tab = visit(f"clusters?examples=own&hashing.tables=7&{key(shared, 'editor')}", on=shared)
    expect(tab.drop("A zip with", archive).get_by_text("10 photos in 2 classes")).to_be_visible()
    second, colleague = tab.beside("projects"), visit(f"projects?{key(shared, 'editor')}", on=shared)
    assert list(shared.workspace.glob("temporary/**/mine.zip"))

    tab.sign_out()
    expect(second.get_by_role("textbox", name="Access key")).to_be_visible()
    assert not list(shared.workspace.glob("temporary/**/mine.zip"))
    expect(colleague.go("Explore").get_by_role("button", name="Sign out")).to_be_visible()

    tab.sign_in(read_keys(shared.workspace)["viewer"]).go("Clusters")
    assert tab.url == f"{shared.url}/clusters"
    assert all(slider.input_value() != "0" for slider in tab.get_by_role("slider").all())
    expect(tab.pick("Photos", "Your class folders").get_by_text("Upload a zip in the sidebar")).to_be_visible()


def test_a_tab_that_misses_the_sign_out_can_change_nothing(shared, visit):
    tab = visit(f"projects?{key(shared, 'editor')}", on=shared)
    second = tab.beside("projects")
    second.evaluate("window.shapewrightTabs.onmessage = null")
    second.get_by_text("New project", exact=True).click()
    second.get_by_role("textbox", name="Name of the new project").fill("Too late")
    before = stored(shared)
    tab.sign_out()
    second.get_by_role("button", name="Create").click()
    expect(second.get_by_role("textbox", name="Access key")).to_be_visible()
    assert stored(shared) == before


def test_back_after_signing_out_does_not_find_the_key(shared, visit):
    tab = visit(f"projects?{key(shared, 'editor')}", on=shared).go("Explore").sign_out()
    tab.go_back()
    expect(tab.get_by_role("textbox", name="Access key")).to_be_visible()
    tab.go_back()
    assert tab.url == "about:blank"


def test_a_download_needs_the_same_access_as_a_page(shared, visit):
    tab, stranger = visit(f"projects?{key(shared, 'viewer')}", on=shared), visit(on=shared)
    address = exported(tab)
    answer = tab.request.get(address)
    assert answer.ok and "no-store" in answer.headers["cache-control"]
    assert stranger.request.get(address).status == 403
    assert tab.sign_out().request.get(address).status == 403


def test_an_old_key_in_a_link_is_reported_and_signs_nobody_out(shared, visit):
    tab = visit("projects?key=old", on=shared)
    expect(tab.get_by_text("no longer valid")).to_be_visible()
    tab.sign_in(read_keys(shared.workspace)["editor"]).goto("/projects?key=old")
    expect(tab.get_by_text("no longer valid. You are still signed in.")).to_be_visible()
    expect(tab.page).to_have_url(re.compile("^(?!.*key=)"))
    expect(tab.open("projects").get_by_role("heading", name="Secret project")).to_be_visible()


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
    tab.go("Clusters").drop("Add photos", SAMPLE_DATA / "kinds" / "wood" / "leaf-01.jpg")
    keys = make_keys(shared.workspace)
    tab.get_by_text("Presenter view").click()
    expect(tab.sign_in(keys["viewer"]).get_by_text("Add photos and see")).to_be_visible()
    expect(tab.get_by_text("leaf-01.jpg")).to_have_count(0)


def test_plain_streamlit_keeps_to_loopback_and_is_closed_to_a_proxy(start_server, visit):
    app = start_server(plain=True)
    assert {c.laddr.ip for c in app.process.net_connections() if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    tab = visit("projects?data=coins", on=app)
    expect(tab.get_by_text("On screen now: Greek coins")).to_be_visible()
    assert b"not shared" in viewers.look(app.url, "projects", headers={"X-Forwarded-For": "127.0.0.1"}).sent


def test_the_app_works_behind_a_proxy_under_a_path(start_server, visit, tmp_path):
    Workspace(tmp_path / "workspace").create("Secret project")
    port = free_port()
    with proxy(port, "/shapes") as front:
        app = start_server("--share", "--url", f"{front.url}/shapes", port=port)
        tab = visit(f"shapes/projects?{key(app, 'editor')}", on=front)
        assert tab.url.startswith(f"{front.url}/shapes/projects") and "key=" not in tab.url
        address = exported(tab)
        tab.go("Clusters").drop("Add photos", SAMPLE_DATA / "kinds" / "wood" / "leaf-01.jpg")
        expect(tab.get_by_text("No earlier photo moved")).to_be_visible()
        expect(tab.locator(".js-plotly-plot")).to_be_visible()
        assert not tab.faults()
        expect(tab.sign_out().get_by_role("textbox", name="Access key")).to_be_visible()
        assert tab.request.get(address).status == 403
        assert not [path for path in front.refused if "favicon" not in path and "_stcore" not in path]


def test_stopping_the_server_deletes_the_uploads(start_server, visit, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    app = start_server()
    visit("modes?shapes.source=upload", on=app).drop("", SAMPLE_DATA / "shapes" / "koi.tps")
    assert list(tmp_path.glob("shapewright-uploads-*/*/koi.tps"))
    app.process.terminate()
    assert app.process.wait(90) == 0
    assert not list(tmp_path.glob("shapewright-uploads-*"))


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
        for provider.email, result in (("x@example.org", "is not listed"), ("editor@example.org", "Secret project")):
            tab = visit("projects?data=coins", on=app)
            tab.allowed.append(provider.url)
            assert "Secret" not in tab.content()
            tab.get_by_role("button", name="Sign in").click()
            expect(tab.get_by_text(result).first).to_be_visible()
            assert "/projects?data=coins" in tab.url or "is not" in result

        address, second = exported(tab.settle()), tab.beside("projects")
        assert tab.request.get(address).ok
        for each in (tab.sign_out(), second):
            expect(each.get_by_role("button", name="Sign in")).to_be_visible()
        assert tab.request.get(address).status == 403
        expect(second.open("projects").get_by_role("button", name="Sign in")).to_be_visible()
