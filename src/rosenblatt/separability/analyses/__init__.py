"""What lies behind a verdict: margins, bounds, and the rows and columns at fault."""
