import re

from playwright.sync_api import expect

from benchmarks import viewers
from benchmarks.faults import few_swans
from core.pipeline.settings import Settings
from core.workspace.records import DataEntry, Run
from core.workspace.store import Workspace
from pages.ui.navigation import names


def test_a_sweep_from_plan_to_adoption_and_a_link_to_a_cold_server(start_server, visit, tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    project = workspace.create("![x](http://127.0.0.1:9/x.png)")
    entry = project.add_dataset(few_swans(6), "**Swans** <b>")
    app = start_server()
    tab = visit(
        f"explore?project={project.id}&data={entry.id}&sweep.vary=modes.count,outline.snap&sweep.steps=3", on=app
    )
    tab.press("Run 6 points")
    expect(tab.get_by_text(re.compile("Best .* of 6"))).to_be_visible()
    expect(tab.settle().locator(".js-plotly-plot")).to_have_count(4)
    tab.locator(".js-plotly-plot").first.hover()
    with tab.expect_download() as download:
        tab.locator(".modebar-btn").first.click()
    assert download.value.suggested_filename == "shapewright-curves.svg"

    tab.press("Adopt this run").press("Compare")
    expect(tab.locator(".js-plotly-plot")).to_have_count(4)
    with tab.expect_download() as download:
        tab.press("Report")
    assert "swan" in download.value.path().read_text(encoding="utf-8")
    (run,) = [run for run in project.entries(Run) if f"run={run.id}" in tab.url]
    link = tab.url.removeprefix(f"{app.url}/")
    tab.page.goto("about:blank")
    app.process.kill()

    cold = start_server()
    tab = visit(link, on=cold)
    expect(tab.get_by_test_id("stSidebar").get_by_text(f"Run {run.name}")).to_be_visible()
    expect(tab.get_by_role("combobox", name="First run")).to_be_visible()
    tab.open(f"projects?project={project.id}&run={run.id}")  # the run alone brings its data and settings
    expect(tab.get_by_text("On screen now: **Swans** <b>")).to_be_visible()
    assert f"modes.count={run.settings['modes.count']}" in tab.url
    assert "run=" not in tab.pick("Data", "Greek coins").url


def test_projects_are_made_exported_imported_deleted_and_restored(start_server, visit, tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    workspace.create("Birds").add_dataset(few_swans(2), "Swans")
    tab = visit("projects", on=start_server())
    with tab.expect_download() as download:
        tab.press("Export")
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    tab.get_by_text("Import a project").click()
    tab.locator("input[type=file]").set_input_files(file)
    expect(tab.get_by_text("Birds.shapewright")).to_be_visible()
    expect(tab.settle().press("Import").get_by_role("heading", name="Birds (2)")).to_be_visible()
    assert [entry.name for entry in workspace.projects()[1].entries(DataEntry)] == ["Swans"]

    tab.press("Delete").get_by_text("Bin (1)").click()
    assert len(workspace.projects()) == 1
    tab.press("Restore").get_by_text("New project", exact=True).click()
    tab.get_by_role("textbox", name="Name of the new project").fill("Fish")
    expect(tab.press("Create").get_by_role("heading", name="Fish")).to_be_visible()
    assert [project.entry.name for project in workspace.projects()] == ["Birds", "Birds (2)", "Fish"]


def test_controls_last_across_pages_and_reloads_until_reset(visit):
    tab = visit("explore").nudge("Steps in each range", 2).go("Projects")
    tab.reload()
    tab.settle().go("Explore")
    assert "sweep.steps=6" in tab.url
    expect(tab.get_by_text("Advanced", exact=True)).to_be_visible()
    tab.get_by_text("Presenter view").click()
    expect(tab.get_by_text("Advanced", exact=True)).to_be_hidden()
    assert tab.settle().press("Reset").url.endswith("explore?present=true")


def test_a_stale_link_says_so_and_still_draws(visit):
    tab = visit("explore?project=../x&run=0123456789&data=0123456789&sweep.steps=1e9&seed=x")
    expect(tab.get_by_text("The project in this link is not on this server")).to_be_visible()
    expect(tab.get_by_text("points to try")).to_be_visible()
    assert tab.url.endswith("/explore")


def test_thirty_viewers_meet_no_error(server):
    training = [f":{key}" for key in Settings().specs()]
    drawings = viewers.crowd(server.url, [name.lower() for name in names()], "", 30, moves=1, pause=1, spared=training)
    assert sum(map(len, drawings.values())) == 60
    assert not [(page, drawing.errors) for page in drawings for drawing in drawings[page] if drawing.errors]
