"""Runs the README's commands with an installed rosenblatt, outside the checkout.

Give the path of its command, and `--extras` if it has them all. It needs no other package.
"""

import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import manual

WITH_EXTRAS = {
    "pdf": "trace examples/three_points.csv --solution solution.pdf",
    "stats": "check examples/trial.csv --formula 'relapsed ~ age + site'",
    "onnx": "train examples/customers.csv --onnx buyers.onnx",
    "dask": "train examples/customers.csv --workers 1",
}


def run(program, arguments, status, folder):
    done = subprocess.run([program, *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode != status or "Traceback" in done.stderr:
        sys.exit(f"{shlex.join(arguments)} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


def main(program, has_extras, folder):
    shutil.copytree(manual.ROOT / "examples", folder / "examples")
    usage = run(program, ["--help"], 0, folder).stdout
    unused = {line.split()[0] for line in usage.partition("Commands:\n")[2].splitlines()}
    for language, block in manual.blocks(manual.ROOT / "README.md"):
        if language == "pycon":
            (folder / "example.txt").write_text(block, encoding="utf-8")
            run(program.with_name("python"), ["-m", "doctest", "example.txt"], 0, folder)
            continue
        for arguments, status, _ in manual.commands(language, block):
            run(program, arguments, status, folder)
            unused.discard(arguments[0])
    assert not unused, f"the README does not run {unused}"

    for extra, line in WITH_EXTRAS.items():
        done = run(program, shlex.split(line), int(not has_extras), folder)
        assert has_extras or f"[{extra}]" in done.stderr, done.stderr


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).absolute(), "--extras" in sys.argv, Path(scratch))
