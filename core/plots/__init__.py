"""Plotly figures and HTML reports, made from results."""
