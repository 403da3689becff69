"""The pages for a class that is found by its pixels."""

from playwright.sync_api import expect

from tests.browser.test_showing import tile


def test_the_first_screen_s_worms_lead_to_their_tangle_and_on_to_every_stage(visit):
    tab = visit("")
    tile(tab, "steps-worms", 6).click()
    expect(tab.get_by_text("Each start slides and bends")).to_be_visible()
    expect(tab.settle().locator(".st-key-constraints img")).to_have_count(4)
    assert "data=worms" in tab.url
    tile(tab, "panels", 4).click()
    expect(tab.get_by_text("The verifier accepts")).to_be_visible()
    expect(tab.settle().press("Choice").get_by_text("pixels are tried first")).to_be_visible()
    expect(tab.press("Pixel evidence").locator(".st-key-panels img")).to_have_count(6)
    expect(tab.pick("Stages of", "Contours").get_by_text("Its window")).to_be_visible()
    tab.pick("Stages of", "Pixels").press("Poses").press("See how these shapes bend")
    expect(tab.get_by_role("combobox", name="Learnt by")).to_have_value("Pixels and fitted shapes")


def test_the_real_worms_are_on_modes_whichever_data_is_open(visit):
    tab = visit("modes").pick("Shapes", "Real worms")
    expect(tab.get_by_text("BBBC010")).to_be_visible()
    expect(tab.get_by_text("116 outlines of 100 points")).to_be_visible()
