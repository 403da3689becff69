import json

from playwright.sync_api import expect

from core.formats.samples import SAMPLE_DATA
from pages.ui.tour.steps import STEPS

_PLOT = "document.querySelector('.js-plotly-plot')"
_STAGES = "Regions Edges Segments PAS Codebook Votes Parts Assembly Refinement Matches Detector"


def tile(tab, key, number):
    return tab.locator(f".st-key-{key} button").nth(number)


def test_the_first_screen_s_pictures_lead_to_their_stage(visit):
    tab = visit("")
    expect(tab.locator(".st-key-examples img")).to_have_count(3)
    tile(tab, "steps", 4).click()
    expect(tab.get_by_text("The objective:")).to_be_visible()


def test_every_stage_draws_and_its_controls_change_it(visit):
    tab = visit("stages")
    for name in _STAGES.split():
        expect(tab.press(name).locator("[data-testid=stMain] .root img, .js-plotly-plot").first).to_be_visible()
        assert not tab.faults() and not tab.get_by_test_id("stAlert").count(), name
    count = tab.press("Edges").get_by_text("edge pixels")
    for change in (lambda: tab.nudge("Blur", 2), tile(tab, "strip", 3).click):
        before = count.inner_text()
        change()
        expect(count).not_to_have_text(before)
    assert "stages.window=4" in tab.settle().url


def test_the_annealing_plays_without_the_server(visit):
    tab = visit("stages?stages.stage=matches")
    button = tab.locator(".updatemenu-button")
    expect(button).to_be_visible()
    before = tab.evaluate(f"{_PLOT}._fullData.at(-1).x[0]")
    tab.page.context.set_offline(True)
    button.click()
    tab.wait_for_function(f"{_PLOT}._fullData.at(-1).x[0] != {before}")


def test_an_upload_is_outlined_and_the_votes_say_what_they_do(visit):
    tab = visit("detect?show.votes=true&show.points=true&show.truth=true&show.guess=true")
    expect(tab.get_by_text("They are only shown")).to_be_visible()
    expect(tab.locator(".js-plotly-plot image")).to_have_count(2)  # the photo, over its ground
    photo = {
        "name": "mine.jpg",
        "mimeType": "image/jpeg",
        "buffer": (SAMPLE_DATA / "scenes/test/03-lake.jpg").read_bytes(),
    }
    tab.locator("input[type=file]").first.set_input_files(photo)
    expect(tab.get_by_text("mine.jpg: 2 detections")).to_be_visible()
    expect(tab.settle().press("Curves").get_by_text("nothing to score")).to_be_visible()


def test_mistakes_follow_the_threshold_and_open_their_photo(visit):
    tab = visit("detect?detect.view=mistakes&detect.threshold=0.01")
    tile(tab, "false-alarms", 0).click()
    expect(tab.get_by_role("switch", name="Truth")).to_be_checked()
    expect(tab.settle().press("Curves").locator(".js-plotly-plot")).to_have_count(2)


def test_a_class_that_the_model_never_learnt_is_missed_and_its_detections_are_false_alarms(visit, tmp_path):
    (tmp_path / "mine.jpg").write_bytes((SAMPLE_DATA / "scenes/test/03-lake.jpg").read_bytes())
    (tmp_path / "mine.csv").write_text(
        "filename,class,xmin,ymin,xmax,ymax\nmine.jpg,heron,1,1,9,9\nmine.jpg,gecko,1,20,9,29"
    )
    tab = visit("detect?detect.view=mistakes")
    tab.drop("Try your own photos", tmp_path / "mine.jpg", tmp_path / "mine.csv")
    for text in ("2 misses", "2 false alarms", "has not learnt heron"):
        expect(tab.get_by_text(text).first).to_be_visible()
    expect(tab.settle().press("Counts").get_by_role("cell", name="mine.jpg")).to_be_visible()


def test_the_constraint_changes_the_outlines_on_the_same_photo(visit):
    tab = visit("detect?detect.photo=3")
    outlines = f"JSON.stringify([...{_PLOT}._fullData[1].x])"
    before = tab.evaluate(outlines)
    tab.get_by_role("radio", name="None").click()
    tab.wait_for_function(f"{_PLOT}?._fullData && {outlines} != {json.dumps(before)}")
    assert "outline.constraint=none" in tab.settle().url and "detect.photo=3" in tab.url


def test_downloads_open_again(visit, tmp_path):
    tab = visit("detect?detect.view=download")
    for label, name in {"detections.json": "found.json", "the model": "mine.model", "the report": "r.html"}.items():
        with tab.expect_download() as download:
            tab.press(f"Download {label}")
        download.value.save_as(tmp_path / name)
    assert {row["label"] for row in json.loads((tmp_path / "found.json").read_text())} == {"gecko", "swan", "teapot"}
    for name, shown in {"found.json": "is damaged or is not", "mine.model": "Using mine.model"}.items():
        expect(tab.drop("Model file", tmp_path / name).get_by_text(shown)).to_be_visible()
    tab.allowed.append((tmp_path / "r.html").as_uri())
    tab.goto(tab.allowed[-1])
    expect(tab.locator(".js-plotly-plot .scatterlayer")).to_have_count(8)


def test_every_step_of_the_tour_has_its_picture(visit):
    tab = visit("tour")
    for number, step in enumerate(STEPS.values()):
        if number:
            tab.keyboard.press("PageDown")
        expect(tab.get_by_role("heading", name=step.title)).to_be_visible()
        expect(tab.settle().locator("[data-testid=stMain] .root img, .js-plotly-plot, .claims").first).to_be_visible()
        assert not tab.faults() and not tab.get_by_test_id("stAlert").count(), step.title
        assert not tab.locator(".katex-error").count(), step.title
