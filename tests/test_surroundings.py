"""The program in a real process, when what surrounds it is not as it should be."""

import os
import re
import signal
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

import click
import pytest

from jstdci.cli import program

ROOT = Path(__file__).parents[1]
# A command of our own, so that the program starts at once and we know where it stands.
PROGRAM = """
import os, time, click
from jstdci.cli import program
from jstdci.core.atomic import replacing

@program.commands.command()
def write():
    with replacing("out.csv"):
        click.echo("łódź 😀")
        for _ in range(300 * os.isatty(0)):  # a signal just before a sleep waits for its end
            time.sleep(0.1)

program.main()
"""
# Under nohup, a process inherits an ignored SIGHUP.
IN_TERMINAL = "import os, signal; signal.signal(signal.SIGHUP, signal.SIG_DFL); os.login_tty(0)"
WRITE = [sys.executable, "-c", PROGRAM, "write"]


def environment(**changes):
    return os.environ | {"PYTHONPATH": str(ROOT)} | changes


def test_an_output_that_is_not_utf8(tmp_path):
    env = environment(PYTHONIOENCODING="cp1252")
    shown = subprocess.check_output(WRITE, cwd=tmp_path, env=env, input=b"")
    assert shown.strip() == b"\\u0142\xf3d\\u017a \\U0001f600"


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_closed_terminal_leaves_no_partial_file(tmp_path):
    (tmp_path / "out.csv").write_text("earlier")
    ours, theirs = os.openpty()
    in_terminal = [sys.executable, "-c", IN_TERMINAL + PROGRAM, "write"]
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    with subprocess.Popen(in_terminal, cwd=tmp_path, env=environment(), **streams) as running:
        os.close(theirs)
        assert "😀" in os.read(ours, 1000).decode()
        assert len(list(tmp_path.iterdir())) == 2
        os.close(ours)
        assert running.wait(20) != -signal.SIGHUP
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_the_end_of_a_file_is_not_taken_for_ctrl_c(monkeypatch):
    def fail():
        raise EOFError

    monkeypatch.setitem(program.commands.commands, "fail", click.Command("fail", callback=fail))
    with pytest.raises(EOFError):
        program.run(["fail"])


def test_every_dependency_has_a_lower_bound():
    (parser := ConfigParser()).read(ROOT / "settings.ini", encoding="utf-8")
    lists = [value for key, value in parser["DEFAULT"].items() if key.endswith("requirements")]
    assert [name for name in " ".join(lists).split() if not re.search(r"[>=]=\d", name)] == []


def test_a_missing_file_is_refused_before_the_heavy_imports(tmp_path):
    blocked = "import sys; sys.modules.update(numpy=None); from jstdci.cli import main; main()"
    command = [sys.executable, "-c", blocked, "adapt", "absent.csv", "b.csv", "-o", "out.csv"]
    done = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert done.returncode == 2 and done.stderr.startswith("Error: Cannot read absent.csv")
