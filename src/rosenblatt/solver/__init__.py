"""Whether a hyperplane separates two classes. Floats propose; exact arithmetic decides.

Everything here works on the signed rows z = y·(x, 1). A hyperplane v = (w, b) separates them when
every z·v is positive. By Gordan's theorem, there is none exactly when their hull holds the origin.
Start reading at `decision.py`.
"""
