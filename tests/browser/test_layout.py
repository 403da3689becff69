"""Every view of every page fits a projector, a laptop and a phone."""

import pytest

from pages.ui.tour.steps import STEPS

STAGES = "windows regions edges segments pas codebook votes parts assembly refinement matches detector"
VIEWS = {
    "home": ["", "data=nuclei"],
    "tour": [f"tour.step={step}" for step in STEPS],
    "data": [f"photos.view={view}" for view in ("Photos", "Draw", "Check", "Split", "Export")],
    "stages": [f"stages.stage={stage}" for stage in STAGES.split()]
    + [f"data=worms&stages.stage={stage}" for stage in ("pixels", "poses", "tangle", "choice")],
    "modes": [
        f"shapes.view={v}" for v in ("play", "mix", "strips", "spectra", "space", "repair", "scoreboard", "export")
    ],
    "clusters": [f"clusters.view={view}" for view in ("groups", "hashes", "toy", "k-means")],
    "kernels": [f"kernels.view={view}" for view in ("weights", "methods", "classify")],
    "detect": [f"detect.view={view}" for view in ("photo", "counts", "curves", "mistakes", "download")],
    "measure": [f"measure.view={view}" for view in ("measures", "space", "means", "classify", "photos", "ruler")],
    "explore": ["explore.view=plan"],
    "projects": [""],
}
# The page if it scrolls sideways, any label that is wider than its box, and chart text that is cut off or overprinted.
SPILLS = """() => {
    const labels = ':is(button, label, [data-testid=stPageLink]) :is(p, span, [data-testid=stMarkdownContainer])';
    const spills = [...document.querySelectorAll(`html, [data-testid=stMain], h1, h2, h3, ${labels}`)]
        .filter(e => e.clientWidth > 1 && e.scrollWidth > e.clientWidth + 1 && e.checkVisibility())
        .filter(e => !e.closest("[data-testid=stSidebar][data-collapsed=true]"))
        .map(e => `${e.tagName}: ${e.innerText.slice(0, 40)}`);
    for (const chart of document.querySelectorAll('.chart')) {
        const frame = chart.getBoundingClientRect();
        const texts = [...chart.querySelectorAll('text:not(.slider-labels *)')]
            .filter(e => e.textContent.trim() && e.checkVisibility({opacityProperty: true, visibilityProperty: true}))
            .map(e => [e.textContent, e.getBoundingClientRect(), e.getAttribute('transform')]);
        texts.forEach(([text, a, transform], at) => {
            const slanted = /rotate\\((?!-?90|0)/.test(transform);
            const sideways = Math.max(frame.left - a.left, a.right - frame.right);
            if (sideways > 2 || Math.max(frame.top - a.top, a.bottom - frame.bottom) > 5)
                spills.push(`Cut off: ${text}`);
            for (const [other, b] of slanted ? [] : texts.slice(at + 1))
                if (Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top - 4, b.bottom - a.top - 4) > 1)
                    spills.push(`Overprinted: ${text} and ${other}`);
        });
    }
    return spills;
}"""


@pytest.mark.parametrize("name", VIEWS)
def test_nothing_spills_at_any_width(visit, name):
    widths, shown = [1920, 1280, 390], set()
    tab = visit(f"{name}?{VIEWS[name][0]}", width=widths[0])
    for query in VIEWS[name]:
        tab.turn_to(f"{name}?{query}")
        for width in widths:
            tab.set_viewport_size({"width": width, "height": 900})
            assert tab.settle().evaluate(SPILLS) == [], (query, width)
        widths.reverse()  # The next view opens at this width, which saves a redraw.
    tab.set_viewport_size({"width": 1280, "height": 720})
    for query in VIEWS[name]:
        assert tab.turn_to(f"{name}?{query}&present=true").evaluate(SPILLS) == [], (query, "presenter")
        shown.add(tab.get_by_test_id("stMain").inner_text())
    assert len(shown) == len(VIEWS[name])
