"""An assessment as figures, text, a table of rows and a page."""
