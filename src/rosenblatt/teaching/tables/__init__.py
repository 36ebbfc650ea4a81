"""The built-in tables, which ship in the package as CSV."""

from pathlib import Path

TABLES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.csv"))}
