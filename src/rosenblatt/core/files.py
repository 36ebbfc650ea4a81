"""Paths, and the plain data that files hold."""

import os
import re
from pathlib import Path
from typing import Any, TypeGuard

Json = dict[str, Any]
"""Plain dicts, lists, text and numbers, as `json.dumps` takes them."""
PathLike = str | os.PathLike[str]


def is_path(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike)


def files_in(folder: Path, empty: bool = False) -> list[Path]:
    """The files of data, in order of name: those that are not hidden, nor as a rule `empty`."""
    files = [x for x in folder.rglob("*") if x.is_file() and (empty or x.stat().st_size)]
    return sorted((x for x in files if not is_hidden(x.relative_to(folder))), key=_natural_order)


def is_hidden(path: Path) -> bool:
    return any(part.startswith((".", "_", "~$")) for part in path.parts)


def _natural_order(path: Path) -> list[tuple[int, str] | str]:
    """So that part.2 comes before part.10."""
    pieces = re.split("([0-9]+)", path.as_posix())
    return [(int(x), x) if i % 2 else x for i, x in enumerate(pieces)]
