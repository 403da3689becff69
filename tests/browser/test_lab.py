import re
from dataclasses import replace

from playwright.sync_api import expect

from benchmarks import viewers
from benchmarks.faults import few_swans
from core.pipeline.settings import Settings
from core.workspace import records
from core.workspace.records import DataEntry, ProjectEntry, Run
from core.workspace.requests import Plan
from core.workspace.store import Workspace
from pages.ui.navigation import names
from tests.workspace.test_store import add_run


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

    tab.page.goto("about:blank")
    cold.process.kill()
    assert "data=coins" in visit(on=start_server()).url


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


def test_every_action_reaches_only_what_it_was_drawn_for(start_server, visit, tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    first, second, third, twin = map(workspace.create, ("First", "Second", "Third", "Twin"))
    records.write(replace(twin.entry, name="Third"), twin.path(ProjectEntry, twin.id))
    for count in (1, 2):
        first.add_dataset(few_swans(count, 0), f"Set {count}")
    tab = visit("projects", on=start_server())

    # The second click of a slow double click arrives after the next card has slid under the pointer.
    tab.locator('[class*="st-key-action-delete"] button').filter(visible=True).nth(1).hover()
    for count in (1, 2):
        tab.mouse.down(click_count=count)
        tab.mouse.up(click_count=count)
        expect(tab.settle().get_by_text("Bin (1)")).to_be_visible()
    assert [entry.name for entry in first.entries(DataEntry)] == ["Set 1"]
    tab.get_by_role("button", name="Delete").first.dblclick()
    tab.press("Open Second")
    assert workspace.projects() == [second, third, twin]

    for action in ("Delete", "Keep as a run"):
        workspace.move_to_bin(second)
        expect(tab.press(action).get_by_text("Nothing was changed")).to_be_visible()
        assert (workspace.projects(), workspace.jobs.all()) == ([third, twin], [])
        expect(tab.press("Restore").get_by_role("heading", name="Second")).to_be_visible()

    tab.go("Data")
    workspace.move_to_bin(second)
    tab.locator("input[type=file]").first.set_input_files(few_swans(1, 0).photos[0].source)
    expect(tab.get_by_text("Restore it, or open another project")).to_be_visible()
    assert not any(project.entries(DataEntry) for project in (second, third, twin))
    assert f"project={twin.id}" in tab.go("Projects").pick("Project", "Third (2)").url


def test_ticks_outlast_new_rows_and_cancel_is_heard(start_server, visit, tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    project = workspace.create("Birds")
    entry = project.add_dataset(few_swans(), "Swans")
    oldest, _, newest = (add_run(project, entry) for _ in range(3))
    tab = visit("projects", on=start_server(), height=1400)

    def tick(row):
        tab.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 52 + 35 * row})
        tab.settle()

    for row in (0, 2):
        add_run(project, entry)
        tick(row)
    tab.get_by_role("button", name="Delete").last.click()
    expect(tab.get_by_text("Bin (2)")).to_be_visible()
    assert project.entries(Run, deleted=True) == [replace(run, deleted=True) for run in (oldest, newest)]

    plan = Plan(project.id, entry, Settings().values())
    try:
        with project.adding():  # The job cannot store its run, so it stays active.
            workspace.jobs.submit(plan.id, plan, "Training")
            tab.open(f"explore?explore.sweep={plan.id}")
            expect(tab.get_by_role("progressbar")).to_be_visible()
            tab.get_by_role("button", name="Cancel").hover()
            # A run arrives just before the click, and Run again has taken Cancel's place by the second click.
            records.write(replace(oldest, id="a" * 12), project.path(Run, "a" * 12))
            for count in (1, 2):
                tab.mouse.down(click_count=count)
                tab.mouse.up(click_count=count)
                expect(tab.settle().get_by_text("Cancelled")).to_be_visible()
            assert workspace.jobs.get(plan.id).state == "cancelled"
    finally:
        workspace.jobs.cancel(plan.id)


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
