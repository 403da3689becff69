from playwright.sync_api import expect


def test_an_installed_app_opens_and_draws_its_samples(installed, visit):
    with installed.app() as app:
        tab = visit(on=app)
        assert not tab.faults()
        expect(tab.go("Modes").locator(".js-plotly-plot").first).to_be_visible()
        assert not tab.faults()
