"""Results turned into Plotly figures, one file a subject."""
