"""A reader sees a notebook's stored outputs, so they hold nothing of the run that made them."""

import json
import re
from pathlib import Path

import pytest

NBS = Path(__file__).parents[1] / "nbs"
BLEMISHES = {
    "a warning": r":\d+: \w*Warning: ",
    "a traceback": r"Traceback \(most recent call last\)",
    "a machine's path": (
        r"(?<![\w.~/<-])/(home|Users|root|tmp|var|private|opt|usr|mnt|work)/"
        r"|\b[A-Z]:\\+(Users|Windows)\b|site-packages"
    ),
    "a progress bar": r"\d%\||\d(it/s|s/it)\]",
}


def text_of(output):
    shown = [text for kind, text in output.get("data", {}).items() if kind.startswith("text/")]
    parts = [output.get("text", ""), output.get("traceback", ""), *shown]
    return "\n".join("".join(part) for part in parts)


def blemishes(cell):
    """What is wrong with a cell's outputs."""
    text = "\n".join(map(text_of, cell.get("outputs", [])))
    return sorted(name for name, pattern in BLEMISHES.items() if re.search(pattern, text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<ipython-input-1>:23: RuntimeWarning: invalid value", ["a warning"]),
        ("Line 1 of /tmp/tmph_hs/a.txt has a stray quote", ["a machine's path"]),
        (r"WindowsPath('C:\\Users\\ann')", ["a machine's path"]),
        ("\rLoading:  50%|#####     | 1/2", ["a progress bar"]),
        ("Line 2 of data/a.csv: 50% are from https://example.org/home/", []),
    ],
)
def test_the_check_finds_each_kind_of_blemish(text, expected):
    for output in [{"text": [text]}, {"data": {"text/plain": [text]}}]:
        assert blemishes({"source": [], "outputs": [output]}) == expected


def test_no_stored_output_holds_a_warning_a_path_or_a_progress_bar():
    notebooks = [path for path in NBS.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts]
    faults = [
        f"{path.relative_to(NBS)}, cell {number}: {name}"
        for path in sorted(notebooks)
        for number, cell in enumerate(json.loads(path.read_bytes())["cells"], start=1)
        for name in blemishes(cell)
    ]
    assert notebooks
    assert faults == []
