"""The built wheel works away from the checkout, read-only, with no development tool or extra."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[1]
# A name that maps to None cannot be imported.
PROGRAM = """
import sys
sys.modules.update(dict.fromkeys("nbdev fastcore IPython pytest dask distributed tomotopy".split()))
import jstdci.cli
print(jstdci.__file__)
jstdci.cli.main()
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder that holds the unpacked wheel, which is built from a source distribution."""
    folder = tmp_path_factory.mktemp("install")
    shutil.copytree(ROOT / "jstdci", folder / "source/jstdci")
    for name in "settings.ini setup.py pyproject.toml MANIFEST.in README.md LICENSE".split():  # noqa: SIM905
        shutil.copy(ROOT / name, folder / "source")
    build = [sys.executable, "-m", "build", "--no-isolation", "-o", folder, folder / "source"]
    subprocess.run(build, check=True, capture_output=True)
    with ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_holds_the_package_without_the_benchmark(installed):
    def files(root):
        paths = (path for path in (root / "jstdci").rglob("*") if path.is_file())
        return {p.relative_to(root) for p in paths if not {"__pycache__", "benchmark"} & {*p.parts}}

    assert files(installed) == files(ROOT) and not (installed / "jstdci/benchmark").exists()


def test_the_demo_runs_with_nowhere_to_cache_its_kernels(installed, tmp_path):
    # Permissions do not bind root, but nobody can make a folder where a file is.
    for package in installed.rglob("__init__.py"):
        (package.parent / "__pycache__").touch()
    (tmp_path / "file").touch()
    nowhere = dict.fromkeys(["XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "file/cache"))
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, "demo"],
        cwd=tmp_path,
        env=os.environ | nowhere | {"PYTHONPATH": str(installed)},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(str(installed)) and "Pivots" in done.stdout
