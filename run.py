"""Run the command, or with `test` the tests, from a fresh clone.

The first call makes a virtual environment in .venv and installs what is needed there.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = Path(os.environ.get("ROSENBLATT_VENV", ROOT / ".venv"))
PYTHON = HOME / ("Scripts" if os.name == "nt" else "bin") / "python"


def install(extras):
    """Install unless it has been done for this pyproject.toml."""
    stamp, wanted = HOME / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {HOME}. This is done once.", file=sys.stderr)
    venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".{extras}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed.")
    stamp.write_bytes(wanted)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("rosenblatt needs Python 3.11 or newer.")
    if sys.argv[1:2] == ["test"]:
        install("[test]")
        chosen = sys.argv[2:] or ["-m", "not slow"]
        tests = [PYTHON, "-m", "pytest", "-q", "-n", "2", "--dist", "loadfile", *chosen]
        sys.exit(subprocess.call(tests, cwd=ROOT))
    install("")
    sys.exit(subprocess.call([PYTHON, "-m", "rosenblatt", *sys.argv[1:]]))
