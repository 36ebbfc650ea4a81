import os
import subprocess
import sys
import time

import pytest

from rosenblatt.core.deadline import Deadline, in_child

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /proc")


@pytest.fixture
def at_start_up(write, monkeypatch):
    return lambda code: monkeypatch.syspath_prepend(write(code, "site/sitecustomize.py").parent)


def test_what_start_up_scripts_print_is_passed_over(at_start_up):
    at_start_up("import atexit, os; print('Hi'); os.write(1, b'\\x80.'); atexit.register(print, 1)")
    assert in_child(os.getppid, Deadline()) == os.getpid()


def test_a_frozen_application_starts_no_child(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert in_child(os.getpid, Deadline()) == os.getpid()


@pytest.mark.parametrize("python", ["", "/no/such/python", "/bin/false", "/bin/true"])
def test_where_no_python_starts_the_work_is_done_here(monkeypatch, python):
    monkeypatch.setattr(sys, "executable", python)
    assert in_child(os.getpid, Deadline()) == os.getpid()


def test_a_killed_child_is_tried_again_under_the_same_deadline(at_start_up, tmp_path):
    once = tmp_path / "once"
    kill = f"os.mkdir('{once}'), os.kill(os.getpid(), 9)"
    at_start_up(f"import os\nif not os.path.exists('{once}'): {kill}")
    assert in_child(os.getppid, Deadline()) == os.getpid()
    once.rmdir()
    with pytest.raises(TimeoutError):
        in_child(time.sleep, Deadline(1), 20)


def test_work_that_fails_in_a_child_is_not_risked_here():
    with pytest.raises(ChildProcessError, match="memory"):
        in_child(bytearray, Deadline(), 2**60)


def test_a_child_does_not_outlive_a_parent_that_is_killed(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    work = f"import time; held = open('{pipe}', 'w'); time.sleep(20); held.write('alive'); del held"
    code = "from rosenblatt.core.deadline import *; in_child(exec, Deadline(), sys.argv[1], {})"
    with subprocess.Popen([sys.executable, "-c", code, work]) as parent, open(pipe) as held:
        parent.kill()
        assert held.read() == ""
