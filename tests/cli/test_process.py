"""What only a process of its own can show."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from oracles import EXAMPLES

import rosenblatt as rb

pytestmark = pytest.mark.slow

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and terminals")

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


@pytest.mark.parametrize("labels", ["[0, 1]", "[1, 1]", "[0, 1], classes=[0, 1, 2]"])
def test_tracing_an_array_loads_no_table_reader(labels):
    code = f"import sys, rosenblatt as rb; rb.trace([[1], [2]], {labels}); print(*sys.modules)"
    loaded = set(python(code).stdout.split())
    assert "numpy" in loaded
    assert "pyarrow" not in loaded


@pytest.mark.parametrize("flags", [[], ["--order=random"], ["--form=dual"], ["--exact"]])
def test_a_run_for_pencil_and_paper_loads_no_compiler(flags):
    code = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {MAIN}"
    result = python(code, "trace", XOR.with_name("three_points.csv"), *flags)
    assert "Converged" in result.stdout
    assert "numba" not in result.stdout.split()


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


def test_a_formula_has_pandas_and_names_its_extra():
    arguments = "check", XOR, "--formula", "y ~ x1 * x2"
    assert python(MAIN, *arguments).stdout.startswith("The estimates for x1:x2 are infinite")
    lacking = python(f"import sys; sys.modules['formulaic'] = None; {MAIN}", *arguments)
    assert (lacking.returncode, "rosenblatt[stats]" in lacking.stderr) == (1, True)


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
    result = python(refuse.rstrip(" ") + MAIN, "train", XOR)
    assert "Compiling" in result.stderr and "Trained on 4 rows" in result.stdout


@posix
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


def on_a_terminal(code, *arguments):
    """What standard error shows."""
    import pty

    ours, theirs = pty.openpty()
    command = [sys.executable, "-c", code, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # This is how a terminal ends.
            while more := os.read(ours, 1000):
                shown += more
    os.close(ours)
    return shown.decode()


@posix
@pytest.mark.parametrize(
    ("slow", "words"),
    [
        ("rule.classifiers.Voted._vote", "Counting the votes"),
        ("training.model.Model.to_text", "Working"),
    ],
)
def test_any_long_step_shows_progress_and_then_clears_it(slow, words):
    module, owner, name = slow.rsplit(".", 2)
    code = f"""if True:
        import time, rosenblatt.core.progress as bars
        from rosenblatt.{module} import {owner}
        quick, bars.PATIENCE = {owner}.{name}, 0.1
        def slow(*arguments, **options):
            for _ in range(600):
                if getattr(bars._line.shown, "what", "") != {words!r}:
                    time.sleep(0.05)
            print("\\nSlow", file=__import__("sys").stderr)
            return quick(*arguments, **options)
        {owner}.{name} = slow
        {MAIN}
    """
    shown = on_a_terminal(code, "train", IRIS, "--keep", "vote")
    assert re.search(f"{words}[^\r]*\r\r\nSlow", shown)
    assert shown.endswith(" \r")


def start(code, *arguments, **options):
    hear = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    command = [sys.executable, "-c", hear + code, *map(str, arguments)]
    return subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True, **options
    )


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_draft_and_the_earlier_file(tmp_path, name):
    rb.save(rb.train(XOR), tmp_path / "m")
    (tmp_path / "out").write_text("earlier")
    arguments = "predict", "m", "-", "-o", "out"
    with start(MAIN, *arguments, cwd=tmp_path, stdin=subprocess.PIPE) as process:
        while not list(tmp_path.glob(".*.part")) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(number := getattr(signal, name))
        assert (process.wait(60), process.stderr.read()) == (128 + number, "Interrupted.\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m", "out"]
    assert (tmp_path / "out").read_text() == "earlier"


@posix
@pytest.mark.parametrize("when", ["cluster.clients.LocalCluster", "training.fit.partitioned.Mixed"])
def test_ctrl_c_with_workers_is_as_clean_as_without(when):
    module, owner = when.rsplit(".", 1)
    method = "sweep" if owner == "Mixed" else "_correct_state"
    code = f"""import os; from rosenblatt.{module} import {owner}
def interrupted(*arguments, real={owner}.{method}):
    os.killpg(0, signal.SIGINT)
    return real(*arguments)
{owner}.{method} = interrupted
{MAIN}"""
    with start(code, "train", XOR, "--workers", 2) as process:
        said = process.communicate(timeout=120)[1]  # It ends when every child has gone.
    assert process.returncode == 130
    assert [x for x in said.splitlines() if not x.startswith("Reading")] == ["Interrupted."]


def test_nothing_changes_for_other_code(write):
    path = write(f"x,note,y\n1,{'a' * 200_000},0\n2,b,1\n")
    code = """if True:
        import csv, logging, os, signal, sys, warnings
        import distributed, numba, sklearn, rosenblatt as rb
        from numba.core import event
        def host():
            listeners = {kind: len(some) for kind, some in event._registered.items() if some}
            signals = [signal.getsignal(x) for x in (signal.SIGINT, signal.SIGTERM)]
            level = logging.getLogger("distributed").level
            return listeners, signals, level, csv.field_size_limit(), dict(os.environ)
        before = host()
        rb.train(sys.argv[1], ignore="note", workers=1)
        rb.Perceptron().fit([[0], [1]], [0, 1])
        assert host() == before
        @numba.experimental.jitclass([("x", numba.int64)])
        class Theirs:
            def __init__(self):
                self.x = 7
        print(Theirs().x)
    """
    result = python(code, path)
    assert (result.stdout, result.stderr) == ("7\n", "")


def test_a_damaged_cache_is_a_miss_and_is_mended(tmp_path):
    code = """if True:
        import logging, numpy as np, sys
        from rosenblatt.rule.orders import fisher_yates
        for kind in sys.argv[1:]:
            fisher_yates(order := np.empty(9, kind), 0, 0)
            print(order, end=" ")
        print(sum(fisher_yates._machine_code.stats.cache_hits.values()))
    """

    def hits(first=""):
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
        result = python(f"{first}\n{code}", "u4", "i8", env=env)
        assert not result.stderr
        orders.add(result.stdout[:-2])
        return int(result.stdout[-2])

    orders = set()
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))"
    assert [hits(full_disk if os.name == "posix" else ""), hits(), hits()] == [0, 0, 2]
    next(tmp_path.rglob("*.nbi")).write_bytes(b"")
    assert [hits(), hits()] == [0, 2]
    one, two = tmp_path.rglob("*.nbc")
    whole = one.read_bytes()
    one.write_bytes(two.read_bytes())  # As after a race: code for other arguments
    assert hits() == 1
    one.write_bytes(whole[: len(whole) // 2] + bytes(200) + whole[len(whole) // 2 + 200 :])
    assert hits() == 1
    assert len(orders) == 1
