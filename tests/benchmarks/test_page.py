import pytest

from benchmarks.page import write_section
from benchmarks.report import Plot, Table, show
from benchmarks.topics import section_names


def table(seconds, plot=None):
    return Table("Speed", "Timed once.", ["Job", "Size", "Seconds"], [["a|b", 10, seconds], ["c", 100, None]], plot)


@pytest.mark.parametrize(
    ("cell", "text"), [(0.98, "0.980"), (99.96, "100"), (1234.5678, "1,235"), (0.00123456, "0.00123"), (7, "7")]
)
def test_numbers_keep_three_figures(cell, text):
    assert show(cell) == text


def test_a_ragged_table_is_refused():
    with pytest.raises(ValueError, match="2 cells"):
        Table("Speed", "", ["Job", "Seconds"], [["a"]])


def test_only_the_measured_section_is_rewritten(tmp_path):
    page = tmp_path / "benchmarks.md"
    write_section(page, "one", [table(1.5, Plot("Job", ["Seconds"]))])
    write_section(page, "one.more", [table(2.5, Plot("Size", ["Seconds"], log=True))])
    text = page.read_text(encoding="utf-8").replace("<!-- end one -->", "<!-- end one -->\n\nProse to keep.")
    page.write_text(text, encoding="utf-8")
    assert "| a\\|b | 10 | 1.50 |" in text
    assert "Seconds" in (tmp_path / "plots" / "one-1.svg").read_text(encoding="utf-8")

    write_section(page, "one", [table(3.5)])
    expected = text.replace("1.50", "3.50").replace("![Speed](plots/one-1.svg)\n\n", "")
    assert page.read_text(encoding="utf-8") == expected
    assert [path.name for path in (tmp_path / "plots").iterdir()] == ["one.more-1.svg"]


def test_topics_and_their_parts_are_found_and_helpers_are_not():
    names = set(section_names())
    assert {"scaling", "detection.ethz", "detection.sysu"} <= names
    assert not {"report", "page", "detection", "__main__"} & names
