"""Every page fits a projector, a laptop and a phone."""

import pytest

from pages.ui.navigation import names

# The page if it scrolls sideways, and any label that is wider than the box that holds it.
SPILLS = """() => {
    const labels = ':is(button, label, [data-testid=stPageLink]) :is(p, span, [data-testid=stMarkdownContainer])';
    return [...document.querySelectorAll(`html, [data-testid=stMain], h1, h2, h3, ${labels}`)]
        .filter(e => e.clientWidth > 1 && e.scrollWidth > e.clientWidth + 1 && e.checkVisibility())
        .filter(e => !e.closest("[data-testid=stSidebar][data-collapsed=true]"))
        .map(e => `${e.tagName}: ${e.innerText.slice(0, 40)}`);
}"""


@pytest.mark.parametrize("name", names())
def test_nothing_spills_at_any_width(visit, name):
    tab = visit(name.lower(), width=1920)
    for width in (1920, 1280, 390):
        tab.set_viewport_size({"width": width, "height": 900})
        assert tab.settle().evaluate(SPILLS) == [], width
