"""The stated limits of a diagnosis."""

MAX_FREE = 2000
"""Of the coefficients that the tied rows leave free, so many can be examined."""
MAX_CELLS = 2**26
"""The numbers, other than 0, in the signed rows of a multinomial model."""
TABLE_SECONDS = 60
"""With no time limit, what the table of coefficients may take once the rows are known."""
