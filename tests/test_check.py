"""`jstdci check`: as a process on a pseudo-terminal, and in this process with scripted keys."""

import os
import re
import select
import signal
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import pytest

from jstdci.corpora import load_example
from jstdci.jobs import checking
from jstdci.tables.sheets import read_sheet

termios = pytest.importorskip("termios")

BOOKS, KITCHEN = load_example()
CHECK = "check books.csv kitchen.csv -o out.csv --method none --answers"
KEYS = {"negative": "1", "positive": "2"}


def saved(path):
    return {q.key.row: q.answer for q in read_sheet(Path(path)).questions if q.answer}


class Terminal:
    """A command at the far end of a pseudo-terminal."""

    def __init__(self, line):
        self.near, self.far = os.openpty()
        self.shown = ""
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], self.far)
        self.process = subprocess.Popen([sys.executable, "-m", "jstdci", *line.split()], **streams)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.near)
        os.close(self.far)

    def until(self, pattern):
        """Read on until something new matches, and return the match."""
        new = b""
        while not (found := re.search(pattern, new.decode(errors="ignore"), re.DOTALL)):
            assert select.select([self.near], [], [], 120)[0], self.shown + new.decode()
            new += os.read(self.near, 4096)
        self.shown += new.decode(errors="ignore")
        return found

    def row(self, after=""):
        """Press some keys, and return the row that is then asked about."""
        os.write(self.near, after.encode())
        return int(self.until(r"── row (\d+) .*\[q\] finish.*> ")[1]) - 1


@pytest.mark.usefixtures("run", "hearing_ctrl_c")
def test_no_answer_is_lost_to_a_kill_or_an_interrupt():
    hostile = "\x1b]0;title\x07\x1b[2J\x9b31m\u202e"
    KITCHEN[["text"]].radd(hostile).to_csv("kitchen.csv", index=False)
    given = {}
    with Terminal(f"{CHECK} mine.xlsx") as first:
        row = first.row()
        for _ in range(12):
            given[row] = KITCHEN.label[row]
            row = first.row(KEYS[given[row]])
        first.row("1")
        assert first.row("u") == row
        given[row], row = "skip", first.row("s")
        first.process.send_signal(signal.SIGKILL)
    assert saved("mine.xlsx") == given and not Path("out.csv").exists()
    assert re.search(r"Answers: 12 +Accuracy: \d+% \(\d+–\d+\)", first.shown)
    assert "more answers would halve" in first.shown
    assert not any(part in first.shown for part in ["\x1b]", "\x07", "\x1b[2J", "\x9b", "\u202e"])

    with Terminal(f"{CHECK} mine.xlsx") as second:
        assert second.row() == row and "Answers: 12" in second.shown
        given[row] = "positive"
        second.row("\x1b[15~2")  # F5 holds a 1, and is no answer
        second.process.send_signal(signal.SIGINT)
        second.until("Run the same command to go on")
        assert second.process.wait(60) == 130
        assert termios.tcgetattr(second.far)[3] & termios.ECHO
    assert saved("mine.xlsx") == given


@pytest.mark.usefixtures("run")
def test_the_keys_of_a_search_and_ctrl_c_on_a_terminal():
    BOOKS.assign(label=[f"kind {n % 40}" for n in BOOKS.index]).to_csv("books.csv", index=False)
    with Terminal(f"{CHECK} mine.csv") as terminal:
        os.write(terminal.near, b"\t")  # too early to be an answer
        terminal.until(r"\(40 of 40\)")
        for keys, then in [
            ("28\x7f", r"> 2\x1b"),
            ("\x1b", r"\(40 of 40\)"),
            ("27", r"\(1 of 40\)"),
            ("\r", r"── row.*\(40 of 40\)"),
            ("\x03", "Run the same command to go on"),
        ]:
            os.write(terminal.near, keys.encode())
            terminal.until(then)
        assert terminal.process.wait(60) == 130
        assert termios.tcgetattr(terminal.far)[3] & termios.ECHO
    assert list(saved("mine.csv").values()) == ["kind 27"]


@pytest.fixture
def press(run, monkeypatch):
    """Run `check` here, with some keys for its user's."""

    def command(keys, line, status=0):
        monkeypatch.setattr(checking, "keyboard", lambda: nullcontext(iter(keys)))
        for stream in (sys.stdin, sys.stderr):
            monkeypatch.setattr(stream, "isatty", lambda: True)
        return run(line, status).err

    return command


def test_it_fills_in_a_sheet_from_ask_and_ends_as_adapt_would(run, press):
    adapt = "adapt books.csv kitchen.csv -o plain.csv --method none"
    run(f"{adapt} --ask 4 check.csv")
    rows = (pd.read_csv("check.csv").row - 1).tolist()
    said = press([*"u12+postive", "enter", *"+spam", "enter", *"31q"], f"{CHECK} check.csv")
    assert "Is it 'positive'?" in said and "[3] spam" in said
    answers = saved("check.csv")
    assert [answers[row] for row in rows] == ["negative", "positive", "spam", "spam"]
    run(f"{adapt} --answers check.csv")
    assert len(answers) == 5 and Path("out.csv").read_bytes() == Path("plain.csv").read_bytes()


def test_undo_reaches_into_an_earlier_sitting(press):
    press("12q", f"{CHECK} mine.csv")
    first, second = saved("mine.csv")
    press("uu2q", f"{CHECK} mine.csv")
    assert saved("mine.csv") == {first: "positive"}
    assert pd.read_csv("out.csv").answered[[first, second]].tolist() == [True, False]


def test_many_classes_are_searched(press):
    BOOKS.assign(label=[f"kind {n % 40}" for n in BOOKS.index]).to_csv("books.csv", index=False)
    press([*"d 27", "enter", "tab", "down", "enter", "escape"], f"{CHECK} mine.csv")
    assert list(saved("mine.csv").values()) == ["kind 27", "skip", "kind 0"]


def test_it_ends_when_no_row_is_left(press):
    KITCHEN[["text"]][:12].to_csv("kitchen.csv", index=False)
    assert "Every row has been answered" in press("12" * 9, f"{CHECK} mine.csv --report r.html")
    assert len(saved("mine.csv")) == 12


def test_it_writes_over_nobody_elses_work(press):
    def keys():
        yield "1"
        pd.read_csv("mine.csv").assign(note="hard").to_csv("mine.csv", index=False)
        yield "2"

    assert "Something else has changed mine.csv" in press(keys(), f"{CHECK} mine.csv", 2)
    assert "holds more than answers" in press("1q", f"{CHECK} mine.csv", 2)
    assert "Answers: 2" in press("1q", f"{CHECK} mine.csv --answers more.csv")
    assert set(pd.read_csv("mine.csv").note) == {"hard"}
