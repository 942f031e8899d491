"""One HTML file about a graph or a prediction. Jinja fills `page.html`, and Plotly draws in it."""
