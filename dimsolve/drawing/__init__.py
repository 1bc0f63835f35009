"""A tree as a picture: text, SVG, DOT, PNG or TikZ."""
