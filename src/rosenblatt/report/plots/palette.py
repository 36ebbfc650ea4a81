"""Okabe and Ito's colours, which colour-blind readers can tell apart, and a shape for each."""

COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#666666")
SHAPES = ("^", "o", "s", "D", "v", "P", "X", "*", "<", ">")
NEGATIVE, POSITIVE = COLOURS[:2]
INK, GREY = "#1B1F24", "#57606A"
LINE_COLOURS = (INK, *COLOURS[2:])
LINE_STYLES = ("-", "--", "-.", ":")
