"""The one import that points up: a result's `plot`, `to_html` and the like call the reports.

`report` loads each of its functions on first use, so the import costs nothing and closes no cycle.
"""

from rosenblatt import report

__all__ = ["report"]
