"""A kernel's cache saves time, and never stops or misleads a run."""

import pickle
import sys
from importlib import import_module

import numba
import pytest

MODULES = {
    "__init__": "",
    "constants": "FACTOR = 2",
    "helpers": """
from jstdci.core.runtime import kernel
from toy.constants import FACTOR

@kernel()
def times(x):
    return FACTOR * x
""",
    "main": """
from jstdci.core.runtime import kernel
from toy import helpers

@kernel()
def scale(x):
    return helpers.times(x)
""",
    "unrelated": "",
}


@pytest.fixture
def package(tmp_path, monkeypatch):
    (folder := tmp_path / "toy").mkdir()
    for name, source in MODULES.items():
        (folder / f"{name}.py").write_text(source)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    yield folder
    forget()


def forget():
    for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
        del sys.modules[name]


def imported():
    forget()
    return import_module("toy.main").scale


def outcome(x=21):
    """What a new run gives, and whether it had to compile."""
    scale = imported()
    return scale(x), "loaded" if scale.dispatcher.stats.cache_hits else "compiled"


def test_each_signature_is_compiled_once_and_that_is_announced(package, caplog):
    caplog.set_level("INFO")
    assert outcome() == (42, "compiled")
    assert "Compiling" in caplog.text
    assert outcome(0.25) == (0.5, "compiled")
    caplog.clear()
    (package / "unrelated.py").write_text("EDITED = True")
    assert outcome() == (42, "loaded")
    assert outcome(0.25) == (0.5, "loaded")
    assert "Compiling" not in caplog.text
    assert numba.config.CACHE_DIR == ""


@pytest.mark.parametrize(("name", "old", "new"), [("helpers", "*", "+"), ("constants", "2", "3")])
def test_a_change_in_another_file_is_noticed(package, name, old, new):
    assert outcome(1) == (2, "compiled")
    (package / f"{name}.py").write_text(MODULES[name].replace(old, new))
    assert outcome(1) == (3, "compiled")
    assert outcome(1) == (3, "loaded")
    assert len(list(package.rglob("*.nbc"))) == 1


def test_a_run_that_outlives_a_reinstall_does_not_mislead_the_next(package):
    old = imported()
    (package / "constants.py").write_text("FACTOR = 3")
    assert old(1) == 2
    assert outcome(1) == (3, "compiled")


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize(
    "damaged",
    [lambda old: b"", lambda old: old[:100], lambda old: old[:-300] + bytes(200) + old[-100:]],
    ids=["emptied", "cut", "zeroed"],
)
def test_a_damaged_cache_is_compiled_again(package, pattern, damaged):
    outcome()
    (path,) = package.rglob(pattern)
    path.write_bytes(damaged(path.read_bytes()))
    assert outcome() == (42, "compiled")
    assert outcome() == (42, "loaded")


def test_a_full_disk_stops_no_kernel(package, full_disk):
    with full_disk():
        assert outcome() == (42, "compiled")
    assert outcome() == (42, "compiled")
    assert outcome() == (42, "loaded")


def test_a_kernel_is_sent_to_a_worker_by_name(package):
    scale = imported()
    assert pickle.loads(pickle.dumps(scale)) is scale
