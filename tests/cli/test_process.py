"""What only a process of its own can show."""

import os
import re
import signal
import subprocess
import sys

import pytest
from oracles import EXAMPLES

IRIS, XOR = EXAMPLES / "iris_sepals.csv", EXAMPLES / "xor.csv"
MAIN = "from rosenblatt.cli import main; main()"


def python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def test_help_loads_no_large_library():
    code = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {MAIN}"
    loaded = set(python(code, "train", "--help").stdout.split())
    assert "--holdout" in loaded
    assert not loaded & {"numpy", "numba", "sklearn", "matplotlib", "dask", "pyarrow"}


@pytest.mark.parametrize(
    ("module", "flag", "extra"),
    [("distributed", "--workers=1", "dask"), ("onnx", "--onnx=m", "onnx")],
)
def test_a_missing_extra_is_named(tmp_path, module, flag, extra):
    result = python(
        f"import sys; sys.modules[{module!r}] = None; {MAIN}", "train", XOR, flag, cwd=tmp_path
    )
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert f"rosenblatt[{extra}]" in result.stderr


def test_the_loop_is_compiled_once_and_says_so(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (python(MAIN, "train", IRIS, env=environment) for _ in range(2))
    assert "Compiling" in first.stderr and "Compiling" not in second.stderr
    assert first.stdout == second.stdout != ""


def test_it_runs_where_no_folder_is_writable():
    refuse = """if True:
        from numba.core import caching
        def refuse(self):
            raise PermissionError
        caching._CacheLocator.ensure_cache_path = refuse
    """
    result = python(refuse.rstrip(" ") + MAIN, "trace", XOR)
    assert "Compiling" in result.stderr and "cycle" in result.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX terminal")
def test_a_long_run_shows_progress_on_a_terminal_and_stops_on_ctrl_c():
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    hear = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    arguments = "trace", str(XOR), "--order", "shuffle", "--max-passes", "1000000000"
    with subprocess.Popen(
        [sys.executable, "-c", hear + MAIN, *arguments], stderr=theirs
    ) as process:
        os.close(theirs)
        shown = b""
        while not re.search(rb"Tracing.*passes", shown):
            shown += os.read(ours, 1000)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    os.close(ours)
