"""Paths, and the plain data that files hold."""

import os
from typing import Any, TypeGuard

Json = dict[str, Any]
"""Plain dicts, lists, text and numbers, as `json.dumps` takes them."""
PathLike = str | os.PathLike[str]


def is_path(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike)
