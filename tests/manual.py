"""The examples in the manual's pages."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parent.parent
FAULTY = "examples/answers", "examples/my_perceptron.py"
"""`mark` and `debug` find the faults that these were written to show, and so exit with 1."""


def blocks(page):
    """The language and the text of each block of code, in order."""
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"))


def commands(language, block):
    """The arguments of each command, its exit status, and any output that is shown."""
    if language == "console":
        found = re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |\Z)", block)
    else:
        found = [(line, None) for line in block.splitlines()]
    for line, shown in found:
        if line != "python run.py test":  # That is how these tests are run.
            program, *arguments = shlex.split(line.replace("python run.py", "rosenblatt"))
            assert program == "rosenblatt", f"no test would run {line}"
            yield arguments, int(any(name in arguments for name in FAULTY)), shown
