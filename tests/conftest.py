import os
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of benchmark corpora."""
    if not os.environ.get("JSTDCI_DATA"):
        pytest.skip("needs the benchmark corpora: set JSTDCI_DATA to their folder")
    return Path(os.environ["JSTDCI_DATA"]).resolve()


@pytest.fixture
def full_disk():
    """A context in which the operating system refuses to let any file grow past 2,000 bytes."""
    resource = pytest.importorskip("resource")

    @contextmanager
    def limited():
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    return limited


@pytest.fixture
def hearing_ctrl_c():
    """A process started in the background inherits a deaf ear."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds the example, and return what it printed."""
    from jstdci.cli import program
    from jstdci.corpora import load_example

    books, kitchen = load_example()
    monkeypatch.chdir(tmp_path)
    books.to_csv("books.csv", index=False)
    kitchen[["text"]].to_csv("kitchen.csv", index=False)

    def command(line, status=0):
        returned, printed = program.run(line.split()), capsys.readouterr()
        assert returned == status, printed.err
        return printed

    return command
