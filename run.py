"""Run the command from a fresh clone, or with `test`, `lint` or `docs` one of the project's checks.

The first call makes a virtual environment in .venv and installs what is needed there.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = Path(os.environ.get("ROSENBLATT_VENV", ROOT / ".venv"))
PROGRAMS = HOME / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / "python"


def install(extras):
    """Install unless it has been done for this pyproject.toml."""
    stamp, wanted = HOME / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {HOME}. This is done once.", file=sys.stderr)
    if not any(HOME.glob("installed*")):
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".{extras}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed.")
    stamp.write_bytes(wanted)


def run(*command):
    """End with its status if it fails."""
    if status := subprocess.call(command, cwd=ROOT):
        sys.exit(status)


def test(arguments):
    chosen = arguments or ["-m", "not slow"]
    run(PYTHON, "-m", "pytest", "-q", "-n", "2", "--dist", "worksteal", *chosen)


def lint(arguments):
    run(PROGRAMS / "ruff", "check", *arguments)
    run(PROGRAMS / "ruff", "format", "--check")
    run(PROGRAMS / "mypy", "--strict", "src")
    run(PROGRAMS / "lint-imports")
    if npm := shutil.which("npm"):
        run(npm, "install", "--silent", "--no-audit", "--no-fund")
        run(npm, "run", "--silent", "check")
    else:
        print("The pages' scripts were not checked, since npm is not installed.", file=sys.stderr)


def docs(arguments):
    site = ROOT / "build" / "site"
    shutil.rmtree(site, ignore_errors=True)
    settings = "--conf-dir", "docs/site", "--doctree-dir", "build/doctrees", "--fresh-env"
    run(PYTHON, "-m", "sphinx", "--quiet", "--fail-on-warning", *settings, *arguments, ".", site)
    print(f"Open {site / 'index.html'}")


CHECKS = {"test": test, "lint": lint, "docs": docs}

if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("rosenblatt needs Python 3.11 or newer.")
    if sys.argv[1:] and (name := sys.argv[1]) in CHECKS:
        install(f"[{name}]")
        CHECKS[name](sys.argv[2:])
    else:
        install("[pdf,stats]")
        sys.exit(subprocess.call([PYTHON, "-m", "rosenblatt", *sys.argv[1:]]))
