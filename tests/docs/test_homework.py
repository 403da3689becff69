"""The homework notebook runs. Its own cells check the paper's equations against the public API."""

import json

import plotly.graph_objects as go

from tests.docs import manual

NOTEBOOK = manual.ROOT / "docs" / "homework.ipynb"


def test_the_notebook_is_stored_without_outputs_and_draws_the_papers_figures(monkeypatch):
    cells = [cell for cell in json.loads(manual.text(NOTEBOOK))["cells"] if cell["cell_type"] == "code"]
    assert not any(cell["outputs"] or cell["execution_count"] for cell in cells)
    titles, names = [], {}
    monkeypatch.setattr(go.Figure, "show", lambda figure: titles.append(figure.layout.title.text))
    for cell in cells:
        code = "".join(cell["source"]).replace("from shapewright import core", "import core")
        exec(compile(code, cell["id"], "exec"), names)
    assert {f"Figure {number}" for number in (2, 3, 4, 5)} <= {title.partition(".")[0] for title in titles}
