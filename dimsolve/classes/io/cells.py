"""These are in `classes.cell_text`."""

from dimsolve.classes.cell_text import ESCAPE, parse_cell, parse_label, parse_name, spreadsheet_bytes, spreadsheet_text

__all__ = ["ESCAPE", "parse_cell", "parse_label", "parse_name", "spreadsheet_bytes", "spreadsheet_text"]
