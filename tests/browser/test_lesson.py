"""The links of docs/lesson.md restore what they promise."""

import re
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from tests.docs import manual

ADDRESS = "http://127.0.0.1:8501/"


def test_every_link_opens_its_page_with_its_controls_set(visit):
    links = [(text, url) for text, url in manual.links(manual.ROOT / "docs" / "lesson.md") if "://" in url]
    assert links and all(url.startswith(ADDRESS) for _, url in links)
    tab, opened = visit(), set()
    for text, url in links:
        page, query = urlsplit(url).path.strip("/"), parse_qsl(urlsplit(url).query)
        # The first link to each page starts a new session. The rest are read by the same code without a reload.
        (tab.turn_to if page in opened else tab.open)(url.removeprefix(ADDRESS))
        opened.add(page)
        expect(tab.page).to_have_title(f"{page.capitalize()} · Shapewright" if page else "Shapewright")
        assert not tab.faults(), url
        for key, value in query:
            assert_shows(control(tab, key), value, text)


def control(tab, key):
    if key == "data":
        return tab.locator("[class*='st-key-picker-Data']")
    # A control that has been drawn anew has a number after its key.
    name = f"st-key-control-{key.replace('.', '-')}"
    return tab.locator(", ".join([f".{name}", *(f"[class*='{name}-{digit}']" for digit in range(1, 10))]))


def assert_shows(control, value, link_text):
    """A switch or a slider shows the value. A choice shows a name, which the link's text must give."""
    expect(control).to_have_count(1)
    if value in ("true", "false"):
        expect(control.locator("input")).to_be_checked(checked=value == "true")
    elif re.fullmatch(r"[\d.]+", value):
        expect(control.locator("input")).to_have_attribute("aria-valuetext", value)
    else:
        chosen = control.locator("[role=combobox], [aria-checked=true]").evaluate("e => e.value || e.textContent")
        name = re.sub(r"^\d+\. | \(.*\)$", "", chosen)
        assert name and name.lower() in link_text.lower()
