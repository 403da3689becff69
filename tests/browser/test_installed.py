from playwright.sync_api import expect


def test_an_installed_app_draws_its_example(installed, visit):
    with installed.app() as app:
        tab = visit(on=app)
        expect(tab.get_by_test_id("stPlotlyChart").first).to_be_visible()
        assert not tab.faults()
