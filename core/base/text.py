"""Users' text kept as text wherever markup would be read."""

import html
import re


def markdown_text(text: object) -> str:
    """For Streamlit labels, captions and messages, which all render Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))


def plot_text(text: object) -> str:
    """For Plotly titles, legends and hovers, which render some HTML and `%{...}` templates."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def xml_text(text: str) -> str:
    """For XML and SVG, which cannot hold most control characters."""
    return html.escape(re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", text))


def cell_text(text: object) -> str:
    """For CSV cells, which a spreadsheet would run if they began like a formula."""
    text = str(text)
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def terminal_text(text: object) -> str:
    """For a terminal, which control characters would steer."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", str(text))
