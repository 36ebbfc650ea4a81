"""No output damages what the user had, and a failure to write says where."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from oracles import EXAMPLES, blobs, to_csv

import rosenblatt as rb

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Bash and /dev")
XOR = (EXAMPLES / "xor.csv").read_text()


@pytest.fixture
def bash(tmp_path):
    (tmp_path / "xor.csv").write_text(XOR)

    def run(script, status=0):
        script = f'rosenblatt() {{ "{sys.executable}" -m rosenblatt "$@"; }}; {script}'
        # Under a limit on file sizes, Python would leave bytecode that is cut short.
        env = os.environ | {"PYTHONUNBUFFERED": "", "PYTHONDONTWRITEBYTECODE": "1"}
        options = {"cwd": tmp_path, "env": env, "capture_output": True, "text": True}
        result = subprocess.run([shutil.which("bash"), "-c", script], **options)
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr and "Exception ignored" not in result.stderr
        return result

    return run


@pytest.mark.parametrize("way", ["/dev/stdout >> log", "/dev/fd/7 7>> log", "log >> log"])
def test_a_log_is_appended_to(bash, write, way):
    log = write("earlier\n", "log")
    bash(f"rosenblatt check xor.csv --certificate {way}")
    earlier, rest = log.read_text().split("\n", 1)
    proof, end = json.JSONDecoder().raw_decode(rest)
    assert (earlier, proof["status"]) == ("earlier", "inseparable")
    assert ("Inseparable" in rest[end:]) == ("7" not in way)


def test_a_model_goes_through_pipes_and_appended_streams(bash):
    bash("rosenblatt train xor.csv --kernel rbf -o /dev/fd/7 7>> m")
    result = bash("rosenblatt predict <(cat m) xor.csv")
    assert result.stdout.split()[1:] == [line.split(",")[-1] for line in XOR.split()[1:]]
    assert "not a rosenblatt model" in bash("rosenblatt predict <(yes) xor.csv", 1).stderr


@pytest.mark.parametrize(
    "command",
    [
        "train parts -o parts/a.csv",
        "train parts --html parts/deep/b.csv",
        "train xor.csv --test parts -o parts/a.csv",
        "train parts -o hard",
        "check parts --certificate soft",
        "trace parts --table xor.csv",
        "check - --certificate parts/a.csv < parts/a.csv",
        "check parts >> parts/a.csv",
    ],
)
def test_no_output_is_a_file_that_is_being_read(bash, write, tmp_path, command):
    files = [write(XOR, "parts/a.csv"), write(XOR, "parts/deep/b.csv"), tmp_path / "xor.csv"]
    os.link(files[0], tmp_path / "hard")
    os.symlink(files[0], tmp_path / "soft")
    os.symlink(files[2], tmp_path / "parts" / "c.csv")
    assert "is being read" in bash(f"rosenblatt {command}", 2).stderr
    assert [file.read_text() for file in files] == [XOR] * 3


def test_python_does_not_write_over_its_data_either(write, tmp_path):
    data = write(XOR, "parts/a.csv")
    rb.save(rb.train(data), model := tmp_path / "m")
    for call in (
        lambda: rb.write_predictions(model, data.parent, data),
        lambda: rb.write_predictions(model, data, model),
        lambda: rb.trace(data).save_table(data),
        lambda: rb.trace(data).to_html(data),
        lambda: rb.check(data).to_html(data),
        lambda: rb.train(data).to_html(data),
        lambda: rb.save(rb.train(data.parent), data),
        lambda: rb.to_onnx(rb.train(EXAMPLES / "xor.csv", test=data), data),
    ):
        with pytest.raises(rb.DataError, match="is being read"):
            call()
    assert data.read_text() == XOR and rb.load(model).n_rows == 4


@pytest.mark.parametrize(
    ("output", "warns"), [("parts/m", True), ("parts/_m", False), ("m", False)]
)
def test_an_output_that_would_become_data_is_warned_of(shell, write, output, warns):
    write(XOR, "parts/a.csv")
    assert ("read as data next time" in shell("train", "parts", "-o", output).stderr) == warns


def test_a_loop_of_links_is_named_before_the_work(bash, tmp_path):
    result = bash("ln -s a b; ln -s b a; rosenblatt train xor.csv -o a", 1)
    assert "symbolic links: 'a'" in result.stderr and "Reading" not in result.stderr
    with pytest.raises(OSError, match="symbolic links"):
        rb.save(rb.train(tmp_path / "xor.csv"), tmp_path / "a")


@pytest.mark.parametrize(
    ("script", "place"),
    [
        ("rosenblatt check xor.csv > /dev/full", "standard output"),
        ("rosenblatt check xor.csv --certificate /dev/full", "/dev/full"),
        ("ulimit -f 1; rosenblatt trace xor.csv --exact --html kept", "kept"),
        ("ulimit -f 1; yes 1,2,3 | head -c 20000000 | rosenblatt check -", "TMPDIR"),
    ],
)
def test_a_full_disk_is_named_and_the_earlier_file_stays(bash, write, tmp_path, script, place):
    kept = write("earlier", "kept")
    assert place in bash(script, 1).stderr.splitlines()[-1]
    assert kept.read_text() == "earlier" and not list(tmp_path.glob(".*"))


def test_rows_that_spill_onto_a_full_disk_name_the_temporary_folder(bash, write):
    write(to_csv(*blobs(2000, 3)))
    code = "import rosenblatt.core.partitions as p, rosenblatt.cli as c; p.SPILL_BYTES=9; c.main()"
    result = bash(f'ulimit -f 1; "{sys.executable}" -c "{code}" train table.csv', 1)
    assert "TMPDIR" in result.stderr


def test_a_file_that_may_not_be_written_is_not_replaced(write, monkeypatch):
    kept, verdict = write("earlier", "kept"), rb.trace(EXAMPLES / "xor.csv")
    monkeypatch.setattr(os, "access", lambda *_: False)  # The tests may run as root.
    with pytest.raises(PermissionError, match="kept"):
        verdict.to_html(kept)
    assert kept.read_text() == "earlier"


FAKE = "x\nSeparable: faked\r\x1b[2K"


@pytest.mark.parametrize("last", ["a", "b"])
def test_a_line_break_in_a_name_fakes_no_line(shell, write, last):
    labels = [f'"{x}{FAKE}"' for x in ("a", "a", "b", last)]
    rows = [f'{k % 3},"{k % 2}{FAKE}",{label}' for k, label in enumerate(labels * 3)]
    path = write(f'"n{FAKE}","c{FAKE}","y{FAKE}"\n' + "\n".join(rows), f"{FAKE}.csv")
    for command in (
        ["check", path, "--margin", "--blocking", "--separation", "--certificate", "proof"],
        ["verify", path, "proof"],
        ["trace", path, "--form", "dual"],
        ["train", path, "--test", path, "-o", f"{FAKE}.model"],
    ):
        output = shell(*command, "--quote", '"', "--header").output
        assert "\\nSeparable: faked" in output
        assert "\nSeparable: faked" not in output and "\x1b" not in output
