"""The rules that keep the notebooks readable in order."""

import json
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
CODE = {
    path.stem: "\n".join(
        "".join(cell["source"])
        for cell in json.loads(path.read_bytes())["cells"]
        if cell["cell_type"] == "code"
    )
    for path in sorted((ROOT / "nbs").glob("*.ipynb"))
}
HOME = {
    f"jstdci.{found[1]}": notebook
    for notebook, code in CODE.items()
    if (found := re.search(r"^# ?\| default_exp (\S+)", code, re.M))
}


def imports(code):
    """The exported modules that some code imports."""
    for module, names in re.findall(r"^\s*from (jstdci\S*) import (\([^)]*\)|.*)", code, re.M):
        candidates = [module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))]
        yield from (name for name in candidates if name in HOME)


def test_imports_are_found_in_each_form():
    code = "from jstdci import corpora, load\n    from jstdci.jst import (\n    prior,\n)"
    assert list(imports(code)) == ["jstdci.corpora", "jstdci.jst.prior"]


def test_a_notebook_imports_only_from_those_before_it():
    ahead = [(nb, name) for nb, code in CODE.items() for name in imports(code) if HOME[name] > nb]
    assert ahead == []


def test_jst_and_dci_never_import_each_other():
    pairs = {
        (module.split(".")[1], name.split(".")[1])
        for module, notebook in HOME.items()
        for name in imports(CODE[notebook])
    }
    assert ("adapt", "jst") in pairs and not pairs & {("jst", "dci"), ("dci", "jst")}
