"""The perceptron: trace every update, prove separability exactly, and train fast.

The names in ``__all__`` are the whole public interface. Every submodule is private.

>>> import rosenblatt as rb
>>> rb.trace([[3, 3], [4, 3], [1, 1]], [1, 1, -1]).updates
7
>>> rb.check([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]).status
'inseparable'
"""

import lazy_loader

__version__ = "3.0.0"

# The names are in __init__.pyi. Each is imported on first use, so that nobody waits for a library
# that they do not need.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
