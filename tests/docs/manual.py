"""The manual's pages, and the code and links in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "sample_data" / "README.md", *sorted(ROOT.glob("docs/*.md"))]

_FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def name(page):
    return page.relative_to(ROOT).as_posix()


def text(page):
    return page.read_text(encoding="utf-8")


def blocks(page):
    """The language and code of each fenced block."""
    return _FENCE.findall(text(page))


def links(page):
    """The text and target of each link and picture."""
    return re.findall(r"\[([^][]*)\]\(([^()\s]+)\)", re.sub(r"`[^`\n]*`", "", _FENCE.sub("", text(page))))


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", _FENCE.sub("", text(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
