"""The tour in front of a class: by keyboard, on a projector and on a phone."""

import re

from playwright.sync_api import expect

from pages.ui.tour.steps import STEPS

_CUT_OFF = """fold => [...fold.querySelectorAll('.katex-html > *')].some(part => {
    const [inner, outer] = [part, fold].map(element => element.getBoundingClientRect());
    return inner.right > outer.right + 1 || inner.left < outer.left - 1;
})"""
_LAST_X = "document.querySelector('.js-plotly-plot')._fullData.at(-1).x[0]"


def at_step(tab, key):
    expect(tab.get_by_role("heading", name=STEPS[key].title)).to_be_visible()
    return tab.settle()


def test_the_keyboard_turns_steps_after_a_control_was_used_and_reaches_play(visit):
    tab = visit("tour?tour.step=kernel").nudge("Kernel width")
    tab.keyboard.press("PageDown")
    assert re.search(r"tour\.sigma=1(\.0)?(&|$)", at_step(tab, "kernel-pca").url)
    before = tab.evaluate(_LAST_X)
    tab.get_by_role("button", name="Play").press("Enter")
    tab.wait_for_function(f"{_LAST_X} != {before}")
    tab.get_by_role("combobox", name="Step").focus()
    tab.keyboard.press("PageUp")
    at_step(tab, "kernel")


def test_every_formula_fits_the_presenter_view(visit):
    tab = visit("tour?present=true", width=1024, height=768)
    for key in STEPS:
        at_step(tab, key).get_by_text("The formula").click()
        expect(tab.locator(".katex-html")).to_be_visible()
        assert not tab.locator(".st-key-formula").evaluate(_CUT_OFF), key
        if key == "weights":
            assert tab.locator(".js-plotly-plot .xtick text").first.evaluate("e => e.getScreenCTM().a") > 0.7
        tab.keyboard.press("PageDown")


def test_steps_keep_their_own_values_and_lead_on_to_their_subject(visit):
    tab = visit("tour?tour.step=figure-5&tour.boxes=3&class=gecko")
    expect(tab.get_by_role("slider", name="Boxes")).not_to_have_attribute("aria-valuetext", "3")
    tab.keyboard.press("PageUp")
    slider = at_step(tab, "figure-4").get_by_role("slider", name="Kernel width")
    start = float(slider.get_attribute("aria-valuetext"))
    tab.nudge("Kernel width", -1)
    assert float(slider.get_attribute("aria-valuetext")) < start
    tab.press("More on the Modes page")
    expect(tab.get_by_role("combobox", name="Shapes")).to_have_value("gecko, learnt from boxes")
    expect(tab.get_by_role("radio", name="Strips")).to_be_checked()


def test_on_a_phone_the_toolbar_is_above_the_legend(visit):
    tab = visit("clusters?clusters.view=hashes", width=390)
    toolbar, legend = (tab.locator(f".chart {part}").first.bounding_box() for part in (".modebar", ".legend"))
    assert toolbar["y"] + toolbar["height"] <= legend["y"] + 2


def test_fitted_shapes_get_more_of_a_tangle_right_than_pixels_alone(visit):
    verdicts = visit("tour?tour.step=worm-tangle").get_by_text(re.compile(r"\d+ found, \d+ right"))
    expect(verdicts).to_have_count(2)
    alone, fitted = (int(re.search(r"(\d+) right", text)[1]) for text in verdicts.all_inner_texts())
    assert alone < fitted
